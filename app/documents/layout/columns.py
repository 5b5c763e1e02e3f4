"""Finds columns of prose, and puts a page's parts in reading order."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from coattend.app.documents.layout.page import Row, Rules, Run
from coattend.app.documents.layout.rows import rows_of
from coattend.app.documents.layout.wraps import runs_on

_MOST_SPLITS = 5
_NARROWEST_COLUMN, _NARROWEST_GUTTER, _TALLEST_GAP = 7, 0.6, 3.6


class Region(NamedTuple):
    rows: list[Row]
    is_column: bool


class _Paragraph(NamedTuple):
    first_row: int
    last_row: int
    lines: list[Run]


def regions_of(rows: list[Row], rules: Rules, depth: int = 0) -> Iterator[Region]:
    done = 0
    side_by_side = any(len(a.runs) > 1 or a.pitch(b) < 0.9 for a, b in pairwise(rows))
    paragraphs = _paragraphs(rows) if side_by_side and depth < _MOST_SPLITS else []
    prose = {line for paragraph in paragraphs for line in paragraph.lines}
    tried: dict[int, int] = {}  # for a gutter that was not one, the row at which it ended
    for paragraph in paragraphs:
        for gutter in _gaps_beside(paragraph, rows):
            key = round(gutter[1] / paragraph.lines[0].size)
            if paragraph.first_row < max(done, tried.get(key, 0)):
                continue
            start, end, middle = _band(rows, rules, paragraph, gutter, done)
            runs = [run for row in rows[start:end] for run in row.runs]
            left = rows_of(run for run in runs if run.left < middle)
            right = rows_of(run for run in runs if run.left >= middle)
            tried[key] = end
            if _are_columns(left, right, prose):
                yield Region(rows[done:start], depth > 0)
                yield from regions_of(left, rules, depth + 1)
                yield from regions_of(right, rules, depth + 1)
                done = end
    yield Region(rows[done:], depth > 0)


def _paragraphs(rows: list[Row]) -> list[_Paragraph]:
    """Stacks of lines that are about as long as each other, and that run on."""
    stacks: list[list[tuple[int, Run]]] = []
    growing: list[list[tuple[int, Run]]] = []
    for at, row in enumerate(rows):
        growing = [s for s in growing if row.base - s[-1][1].base < 2.1 * row.size][-16:]
        for run in row.runs:
            if run.right - run.left < _NARROWEST_COLUMN * run.size or run.text.count(" ") < 2:
                continue
            stack = next((s for s in growing if abs(s[-1][1].left - run.left) < 3 * run.size), None)
            if stack is None:
                stacks.append(stack := [])
                growing = [*growing[-16:], stack]
            stack.append((at, run))
    found = (_Paragraph(s[0][0], s[-1][0], [run for _, run in s]) for s in stacks if len(s) > 2)
    return [paragraph for paragraph in found if _is_prose(paragraph.lines)]


def _is_prose(lines: list[Run]) -> bool:
    widths = [line.right - line.left for line in lines]
    running = sum(runs_on(a.text, b.text) for a, b in pairwise(lines))
    punctuated = any(mark in line.text for line in lines for mark in ".,;")
    return punctuated and 3 * running >= len(lines) and median(widths) > 0.75 * max(widths)


def _gaps_beside(paragraph: _Paragraph, rows: list[Row]) -> Iterator[tuple[float, float]]:
    left = min(line.left for line in paragraph.lines)
    right = max(line.right for line in paragraph.lines)
    runs = [run for row in rows[paragraph.first_row : paragraph.last_row + 1] for run in row.runs]
    if before := [run.right for run in runs if run.right < left]:
        yield max(before), left
    if after := [run.left for run in runs if run.left > right]:
        yield right, min(after)


def _band(
    rows: list[Row], rules: Rules, paragraph: _Paragraph, gutter: tuple[float, float], top: int
) -> tuple[int, int, float]:
    """The rows through which the gutter stays clear, and its middle."""
    (left, right), ends = gutter, []
    for step, stop in ((-1, top), (1, len(rows) - 1)):
        at = paragraph.first_row
        while at != stop:
            above, below = rows[min(at, at + step)], rows[max(at, at + step)]
            narrowed = _narrowed(left, right, rows[at + step])
            middle = sum(narrowed) / 2
            if (
                narrowed[1] - narrowed[0] < _NARROWEST_GUTTER * paragraph.lines[0].size
                or below.base - above.base > _TALLEST_GAP * max(above.size, below.size)
                or rules.between(above, below, middle, middle)
            ):
                break
            (left, right), at = narrowed, at + step
        ends.append(at)
    return ends[0], ends[1] + 1, (left + right) / 2


def _narrowed(left: float, right: float, row: Row) -> tuple[float, float]:
    for run in row.runs:
        if run.right > left and run.left < right:
            left, right = max((left, run.left), (run.right, right), key=lambda g: g[1] - g[0])
    return left, right


def _are_columns(left: list[Row], right: list[Row], prose: set[Run]) -> bool:
    """As opposed to cells of a table, which start level with each other."""
    if not left or not right or _start_level(left, right):
        return False
    if min(_share(left, prose), _share(right, prose)) > 0.3:
        return True
    main, side = (left, right) if _share(left, prose) > _share(right, prose) else (right, left)
    if sum(len(row.runs) > 1 for row in main) > len(main) / 4 or _share(main, prose) < 0.6:
        return False
    if len(side) < 4:  # the end of a text, in a last column
        return side is right and any(runs_on(a.text, b.text) for a, b in pairwise(left[-1:] + side))
    return median(a.pitch(b) for a, b in pairwise(side)) < 2 and len(main) > 5


def _share(rows: list[Row], prose: set[Run]) -> float:
    lengths = [(len(run.text), run in prose) for row in rows for run in row.runs]
    return sum(size for size, is_prose in lengths if is_prose) / sum(size for size, _ in lengths)


def _start_level(left: list[Row], right: list[Row]) -> bool:
    """Whether blocks start side by side, though those above them ended at different heights."""
    starts = [
        {round(b.base / 2): a.base for a, b in pairwise(rows) if a.pitch(b) > 1.5}
        for rows in (left, right)
    ]
    level = starts[0].keys() & starts[1].keys()
    uneven = any(abs(starts[0][at] - starts[1][at]) > left[0].size / 2 for at in level)
    return uneven and len(level) >= 0.7 * max(map(len, starts))
