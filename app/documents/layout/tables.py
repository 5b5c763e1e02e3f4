"""Finds the extent and the columns of a table, ruled or not, and joins its wrapped cells."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from statistics import median

from coattend.app.documents.layout.page import Row, Rules, Run
from coattend.app.documents.layout.wraps import WRAP, reach, runs_on, starts_an_item

_Line = dict[int, Run]
"""A line of the table: its text in each column."""
_HALF_LINE, _TIGHT, _BLANK_LINE, FARTHEST_ROW = 0.85, 1.6, 1.9, 3.4
_LOOK_AHEAD = 12
_MOST_COLUMNS = 200
_AMOUNT = re.compile(r"\W{0,3}(?:[A-Z]{3} ?)?\d[\d.,' ]*(?: ?[A-Z]{2,3}|\W{0,3})")
_CENTS = re.compile(r"\d[.,]\d\d\)?$")


def table_extent(rows: list[Row], first: int, top: int, rules: Rules) -> tuple[int, int]:
    """The rows of the table that `rows[first]`, which has several cells, begins."""
    start, last, fullest = first, first, rows[first]
    while start > top and _hangs_on(rows[start - 1], rows[start], rows[first]):
        start -= 1
    for at in range(first + 1, len(rows)):
        row, pitch = rows[at], rows[at - 1].pitch(rows[at])
        if pitch > FARTHEST_ROW or at - last > _LOOK_AHEAD:
            break
        if len(row.runs) == 1:
            if _spans(row.runs[0], fullest):
                break
            continue
        apart = max(a.pitch(b) for a, b in pairwise(rows[last : at + 1])) > _BLANK_LINE
        if apart and not _fits(row, fullest) and not _fits(row, rows[last]):
            break
        if at - last > 1 and apart and _is_a_heading(rows[at - 1], rows[last]):
            break
        last, fullest = at, max(fullest, row, key=lambda r: len(r.runs))
    spaced = any(_parted(a, b, rules) for a, b in pairwise(rows[start : last + 1]))
    end = last + 1
    while end < len(rows) and len(rows[end].runs) == 1 and not _spans(rows[end].runs[0], fullest):
        above, row = rows[end - 1], rows[end]
        goes_on = spaced or runs_on(above.runs[0].text, row.text) or _hangs_on(above, row, fullest)
        if _parted(above, row, rules) or starts_an_item(row.text) or not goes_on:
            break
        end += 1
    return start, end


def _hangs_on(above: Row, below: Row, model: Row) -> bool:
    """Whether the lone cell in one of the rows is part of a taller cell of the table."""
    lone = above if len(above.runs) == 1 and below.base <= model.base else below
    beyond_first = lone.runs[0].left > model.runs[0].right and not _spans(lone.runs[0], model)
    return above.pitch(below) < (_TIGHT if beyond_first else _HALF_LINE)


def _is_a_heading(row: Row, model: Row) -> bool:
    return row.size > 1.15 * model.size


def _spans(run: Run, model: Row) -> bool:
    at = bisect_right(model.runs, run.left, key=lambda cell: cell.right)
    return at + 1 < len(model.runs) and run.right > model.runs[at + 1].left


def _fits(row: Row, model: Row) -> bool:
    """Whether the cells of the shorter row sit under those of the longer, one for one."""
    short, long = sorted((row, model), key=lambda r: len(r.runs))
    places = [bisect_right(long.runs, run.left, key=lambda cell: cell.right) for run in short.runs]
    lined_up = [
        at < len(long.runs) and _aligned(run, long.runs[at])
        for run, at in zip(short.runs, places, strict=True)
    ]
    if len(short.runs) == len(long.runs):
        return places == list(range(len(places))) if len(places) > 2 else all(lined_up)
    if short is row and lined_up[0] and (len(places) > 2 or _is_amount(row.runs[-1])):
        return not any(_spans(run, long) for run in row.runs)  # figures need not be under headings
    return all(lined_up[short is row :])  # the label of a total may stand anywhere


def _aligned(one: Run, other: Run) -> bool:
    left, right = one.left - other.left, one.right - other.right
    return min(abs(left), abs(right), abs(left + right) / 2) < 0.5 * one.size


def _parted(above: Row, below: Row, rules: Rules, tight: float = _TIGHT) -> bool:
    span = below.runs[0].left, below.runs[-1].right
    return above.pitch(below) > tight or rules.between(above, below, *span)


def table_rows(rows: list[Row], rules: Rules) -> Iterator[list[str]]:
    """The cells of each row, with `WRAP` inside those that take several lines."""
    lines = _in_columns(rows)
    edges: dict[int, float] = {}
    for line in lines:
        for column, run in line.items():
            edges[column] = max(edges.get(column, run.right), run.right)
    pitches = [a.pitch(b) for a, b in pairwise(rows)]
    line_pitch = min((pitch for pitch in pitches if pitch > 1), default=_TIGHT)
    tight = min(_TIGHT, 1.15 * line_pitch)
    bands, spaces = [[lines[0]]], [0.0]
    fullest = len(lines[0])
    for at, line in enumerate(lines[1:], 1):
        above, below = rows[at - 1], rows[at]
        # The first line of a tall cell may stand half a line above the rest of its row.
        leads = at + 1 < len(rows) and pitches[at] < _HALF_LINE <= pitches[at - 1]
        if _parted(above, below, rules, tight) or (
            leads and len(line) < len(lines[at + 1]) <= fullest + 1 and fullest > 1
        ):
            fullest = 0
            bands.append([])
            spaces.append(above.pitch(below))
        bands[-1].append(line)
        fullest = max(fullest, len(line))
    blank_line = max(_BLANK_LINE, 1.5 * median(pitches or [0]), 1.5 * tight)
    # Blank lines may part whole blocks of rows. Rules, or the same space under most lines, do not.
    is_ruled = sum(_parted(a, b, rules, math.inf) for a, b in pairwise(rows)) > 1
    lone_lines = sum(len(band) == 1 and len(band[0]) > 1 for band in bands)
    in_lines = median(spaces[1:] or [0]) / line_pitch
    sure = len(bands) > 2 and (is_ruled or 2 * lone_lines > len(bands) or in_lines < 1.85)
    for band, space in zip(bands, spaces, strict=True):
        whole = len(bands) > 1 and _is_one_row(band, edges, sure)
        if space > blank_line and len(band[0]) > 1 and len(bands) < len(lines) / 2 and not whole:
            yield []
        for group in [band] if whole else _by_wraps(band, edges):
            cells = [""] * (max(map(max, group)) + 1)
            for column, runs in _stacks(group).items():
                cells[column] = WRAP.join(run.text for run in runs)
            yield cells


def _in_columns(rows: list[Row]) -> list[_Line]:
    """The fullest rows set the columns. A cell that spans several goes to the first."""
    most = max(len(row.runs) for row in rows)
    if most > _MOST_COLUMNS:
        return [dict(enumerate(row.runs)) for row in rows]
    spans: list[list[float]] = []
    for row in sorted(rows, key=lambda row: -len(row.runs)):
        for run in row.runs:
            at = bisect_right(spans, run.left, key=lambda span: span[1])
            if at == len(spans) or run.right < spans[at][0]:
                spans.insert(at, [run.left, run.right])
            elif at + 1 == len(spans) or run.right < spans[at + 1][0]:
                spans[at] = [min(spans[at][0], run.left), max(spans[at][1], run.right)]
    lines: list[_Line] = []
    users: list[dict[int, Run]] = [{} for _ in range(len(spans) + most)]
    # Lines that overlap in height count as one here.
    levels = accumulate((a.pitch(b) >= _HALF_LINE for a, b in pairwise(rows)), initial=0)
    for number, row in zip(levels, rows, strict=True):
        lines.append({})
        column = -1
        for run in row.runs:
            column = max(column + 1, bisect_right(spans, run.left, key=lambda span: span[1]))
            lines[-1][column] = users[column][number] = run
    # A heading set left over figures set right makes two spans that no row uses both of.
    merged, taken, count = [], dict[int, Run](), 0
    for using in users:
        if taken.keys() & using.keys() or _are_two_of_figures(taken.values(), using.values()):
            count, taken = count + 1, {}
        merged.append(count)
        taken |= using
    return [{merged[column]: run for column, run in line.items()} for line in lines]


def _are_two_of_figures(left: Iterable[Run], right: Iterable[Run]) -> bool:
    """Such as a statement's sums paid in and paid out, on a page with no headings."""
    before = [run.right for run in left if _is_amount(run)]
    after = [run.left for run in right if _is_amount(run)]
    return bool(before and after) and max(before) < min(after)


def _stacks(lines: list[_Line]) -> dict[int, list[Run]]:
    stacks: dict[int, list[Run]] = {}
    for line in lines:
        for column, run in line.items():
            stacks.setdefault(column, []).append(run)
    return stacks


def _is_one_row(band: list[_Line], edges: dict[int, float], sure: bool) -> bool:
    """Whether the lines between two rules or spaces are a row with tall cells."""
    stacks = _stacks(band)
    for runs in stacks.values():
        if sum(map(_is_amount, runs)) > 1 or sum(starts_an_item(run.text) for run in runs) > 1:
            return False
    tall = {column: runs for column, runs in stacks.items() if len(runs) > 1}
    single = len(stacks) - len(tall)
    if sure and single and len(stacks) > 1 and (min(stacks) not in tall or single >= len(tall)):
        return True
    pairs = [(a, b, edges[column]) for column, runs in tall.items() for a, b in pairwise(runs)]
    running = any(
        runs_on(a.text, b.text) and not runs[0].text.islower()
        for runs in tall.values()
        for a, b in pairwise(runs)
    )
    return running and all(reach(a, b) > edge - a.size for a, b, edge in pairs)


def _by_wraps(band: list[_Line], edges: dict[int, float]) -> Iterator[list[_Line]]:
    """With nothing between rows, a line belongs to the row above only if its cells ran on."""
    group, latest = [band[0]], dict(band[0])
    for above, line in pairwise(band):
        (base, size), *_ = ((run.base, run.size) for run in line.values())
        beside = base - next(iter(above.values())).base < _HALF_LINE * size
        beside = beside and all(
            column not in latest
            or (column not in above and _may_wrap(latest[column], run, edges[column]))
            for column, run in line.items()
        )
        fewest = math.inf if len(line) > 1 else 3 if len(latest) > 2 else 6
        wrapped = len(line) < len(latest) and all(
            column in latest and _wraps(latest[column], run, edges[column], fewest)
            for column, run in line.items()
        )
        if not (wrapped or (beside and (len(group) == 1 or len(line) < len(latest)))):
            yield group
            group, latest = [], {}
        group.append(line)
        latest |= line
    yield group


def _may_wrap(above: Run, below: Run, edge: float) -> bool:
    if _is_amount(above) or _CENTS.search(below.text) or starts_an_item(below.text):
        return False
    return reach(above, below) >= edge - 0.15 * (edge - above.left)


def _wraps(above: Run, below: Run, edge: float, fewest: float) -> bool:
    """A full line of `fewest` words is taken to go on even where the next starts with a capital."""
    if not _may_wrap(above, below, edge):
        return False
    words = above.text.count(" ") + 1
    return (words > 1 and runs_on(above.text, below.text)) or words >= fewest


def _is_amount(run: Run) -> bool:
    return bool(_AMOUNT.fullmatch(run.text) or _CENTS.search(run.text))
