"""Gathers runs into rows, and the runs of a row into cells."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from operator import attrgetter

import numpy as np

from coattend.app.documents.layout.page import NO_SPACES, Row, Rules, Run
from coattend.app.documents.shape import lowered, raised

_USUAL_SPACE, _WIDEST_SPACE, _WIDEST_AFTER_STOP, _WIDEST_STRETCHED = 0.65, 0.8, 1.3, 3.5
_NARROWEST_SPACE, _LEVEL = 0.12, 0.04
_LONGEST_MARK = _MOST_STRETCHED = 12
_NEAR = 3  # rows
_LEFT = attrgetter("left")


def rows_of(runs: Iterable[Run]) -> list[Row]:
    groups: list[list[Run]] = []
    for run in sorted(runs, key=attrgetter("base")):
        first = groups[-1][0] if groups else run
        if groups and run.base - first.base <= 0.45 * min(run.size, first.size):
            groups[-1].append(run)
        else:
            groups.append([run])
    return [Row(sorted(group, key=_LEFT)) for group in groups]


def rows_of_cells(runs: list[Run], rules: Rules) -> list[Row]:
    """Each run of the result is a whole cell, or a whole line of prose."""
    rows = rows_of(runs)
    if _seat_marks(rows):
        rows = rows_of(runs)
    cells = []
    for at, row in enumerate(rows):
        cuts = rules.crossing(row)
        near = rows[max(at - _NEAR, 0) : at] + rows[at + 1 : at + 1 + _NEAR]
        for other in near:
            if len(other.runs) > 1 and abs(other.pitch(row)) < 2 * _NEAR:
                cuts = sorted(cuts + _tight_columns(row, other, near))
        pieces = [piece for run in row.runs for piece in _cut(run, cuts)] if cuts else row.runs
        cells.append(Row(_merged(pieces, cuts, near)) if len(pieces) > 1 else row)
    return cells


def _seat_marks(rows: list[Row]) -> bool:
    """Puts each superscript and subscript on the line of the text that it touches."""
    marks = []
    for at, row in enumerate(rows):
        for run in row.runs:
            if len(run.text) <= _LONGEST_MARK:
                hosts = (_host(run, other) for other in rows[max(at - 2, 0) : at + 3])
                if host := next(filter(None, hosts), None):
                    marks.append((run, host.base, host.size))
    for run, base, size in marks:
        run.text = (raised if run.base < base else lowered)(run.text)
        run.base, run.size, run.spaces = base, size, NO_SPACES
    return bool(marks)


def _host(mark: Run, row: Row) -> Run | None:
    if abs(row.base - mark.base) > 1.2 * max(row.size, mark.size):
        return None
    at = bisect_left(row.runs, mark.left, key=_LEFT)
    for run in row.runs[max(at - 1, 0) : at + 2]:
        rise, gap = (
            (run.base - mark.base) / run.size,
            -run.overlap(mark.left, mark.right) / run.size,
        )
        if 0.45 < mark.size / run.size < 0.9:
            if -0.3 < gap < 0.4 and (0.18 < rise < 0.7 or -0.45 < rise < -0.08):
                return run
        elif run.left < mark.left and -0.1 < gap < 0.1 and 0.25 < rise < 0.6:
            return run if mark.text.isdigit() and mark.size < 1.05 * run.size else None
    return None


def _tight_columns(row: Row, model: Row, near: list[Row]) -> list[float]:
    """Where cells that nearly touch part, going by a row beside them that has more room."""
    cuts = []
    gaps = sum(b.left - a.right > _WIDEST_SPACE * row.size for a, b in pairwise(row.runs))
    for before, after in pairwise(model.runs):
        gutter = (after.left - before.right) / model.size
        at = bisect_left(row.runs, before.right, key=_LEFT)
        if gutter < _USUAL_SPACE or not at or (run := row.runs[at - 1]).right <= after.left:
            continue
        widths = np.diff(run.spaces).ravel()
        if not len(widths) or (usual := widths.min()) > 0.55 * row.size:
            return []  # monospaced words line up by chance
        first = int(run.spaces[:, 1].searchsorted(before.right))
        fitting = [
            (left + right) / 2
            for left, right in run.spaces[first : first + _LONGEST_MARK].tolist()
            if left < after.left
            and (
                _lined_up(right, after.left, row.size)
                or _lined_up(left, before.right, row.size)
                or (gaps > 1 and gutter < 2.5)
                or right - left > 1.5 * usual
            )
        ]
        if not fitting or not _is_in_a_column(after, [r for r in near if r is not model]):
            return []  # text runs across this gap, so the row is not of that table
        cuts.append(fitting[-1])
    return cuts if len(cuts) + gaps > 1 else []


def _is_in_a_column(run: Run, near: list[Row]) -> bool:
    """Unlike a word of a justified line."""
    figure = not any(map(str.isalpha, run.text[-2:])) and any(map(str.isdigit, run.text))
    return (
        figure
        or (run.text[0].isupper() and " " in run.text)
        or any(_starts_level(run, row) for row in near)
    )


def _lined_up(one: float, other: float, size: float) -> bool:
    return abs(one - other) < _LEVEL * size


def _cut(run: Run, cuts: list[float]) -> Iterator[Run]:
    if not len(run.spaces) or not _any_between(cuts, run.left, run.right):
        yield run
        return
    words, start, left = run.text.split(" "), 0, run.left
    for end, (stop, resume) in enumerate([*run.spaces.tolist(), (run.right, run.right)], 1):
        if end == len(words) or _any_between(cuts, stop, resume):
            text = " ".join(words[start:end])
            yield Run(text, left, stop, run.base, run.size, run.spaces[start : end - 1])
            start, left = end, resume


def _any_between(places: list[float], left: float, right: float) -> bool:
    at = bisect_left(places, left)
    return at < len(places) and places[at] <= right


def _merged(runs: list[Run], cuts: list[float], near: list[Row]) -> list[Run]:
    groups, texts, right = [[runs[0]]], [[runs[0].text]], runs[0].right
    for at, (before, run) in enumerate(pairwise(runs), 1):
        gap = (run.left - right) / max(run.size, before.size)
        if run.text == before.text and run.left - before.left < 0.15 * run.size:
            continue  # drawn twice, to look bold
        if not _any_between(cuts, right, run.left) and _is_a_space(gap, runs, at, near):
            groups[-1].append(run)
            texts[-1].append(" " * (gap > _NARROWEST_SPACE or gap < -1) + run.text)
        else:
            groups.append([run])
            texts.append([run.text])
        right = max(right, run.right)
    cells = []
    for group, text in zip(groups, texts, strict=True):
        line, end = Row(group), max(run.right for run in group)
        cells.append(Run("".join(text), group[0].left, end, line.base, line.size))
    return cells


def _is_a_space(gap: float, runs: list[Run], at: int, near: list[Row]) -> bool:
    """Whether the gap before `runs[at]`, in ems, parts words rather than cells."""
    run = runs[at]
    if run.detached and gap > _NARROWEST_SPACE and len(runs) > 2:
        edges = ((_starts_level, run), (_ends_level, run), (_ends_level, runs[at - 1]))
        if len(run.text) > 1 and any(level(one, row) for level, one in edges for row in near):
            return False
    if gap <= _USUAL_SPACE or gap > _WIDEST_STRETCHED:
        return gap <= _USUAL_SPACE
    slack = 1 if len(run.spaces) or " " not in run.text else 4  # OCR places text less exactly
    if sum(_starts_level(run, row, slack) for row in near) > 1:
        return False
    widest = _WIDEST_AFTER_STOP if _ends_a_sentence(runs[at - 1].text, run.text) else _WIDEST_SPACE
    return gap <= widest or _is_stretched(runs, at, near)


def _starts_level(run: Run, row: Row, slack: float = 1) -> bool:
    at = bisect_left(row.runs, run.left - _LEVEL * slack * run.size, key=_LEFT)
    return at < len(row.runs) and _lined_up(row.runs[at].left, run.left, slack * run.size)


def _ends_level(run: Run, row: Row) -> bool:
    at = bisect_left(row.runs, run.right, key=_LEFT)
    return at > 0 and _lined_up(row.runs[at - 1].right, run.right, run.size)


def _ends_a_sentence(text: str, following: str) -> bool:
    return text[-1] in ".!?" and text[-3:-1].islower() and " " in following


def _is_stretched(runs: list[Run], at: int, near: list[Row]) -> bool:
    """Whether the gap before `runs[at]` is a space in a justified line."""
    run, gap = runs[at], runs[at].left - runs[at - 1].right

    def is_alike(place: int) -> bool:
        """Whether the gap before that run, and the spaces in the runs beside it, are as wide."""
        inner = [
            r.spaces[0, 1] - r.spaces[0, 0] for r in runs[place - 1 : place + 1] if len(r.spaces)
        ]
        return all(
            abs(space - gap) < 0.3 * gap
            for space in (runs[place].left - runs[place - 1].right, *inner)
        )

    if not is_alike(at):
        return False
    first = last = at
    while first > max(at - _MOST_STRETCHED, 0) and is_alike(first):
        first -= 1
    while last + 1 < min(at + _MOST_STRETCHED, len(runs)) and is_alike(last + 1):
        last += 1
    words = runs[first : last + 1]
    if 2 * sum(word.text[0].isalpha() for word in words) <= len(words):
        return False
    even = all(_lined_up(b.left - a.right, gap, 2 * run.size) for a, b in pairwise(words))
    flush = any(_ends_level(words[-1], row) for row in near)
    if even and flush and len(words) > 2 and any(word.text.islower() for word in words):
        return sum(_ends_level(runs[at - 1], row) or _starts_level(run, row) for row in near) <= (
            len(near) > 3
        )
    # Otherwise the words must start and end with a line of prose above or below.
    for row in near:
        place = bisect_left(row.runs, run.left, key=_LEFT)
        if place and (line := row.runs[place - 1]).text.count(" ") > 1 and line.right > run.left:
            ends = ((line.left, r.left) for r in words), ((line.right, r.right) for r in words)
            if all(any(abs(a - b) < 0.2 * run.size for a, b in pairs) for pairs in ends):
                return True
    return False
