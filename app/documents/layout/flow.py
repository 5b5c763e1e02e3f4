"""Writes a region of a page as paragraphs, lines and tables."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from coattend.app.documents.layout.columns import Region
from coattend.app.documents.layout.page import Row, Rules, Run
from coattend.app.documents.layout.tables import table_extent, table_rows
from coattend.app.documents.layout.wraps import (
    BULLETS,
    MARKER,
    WRAP,
    ends_a_sentence,
    is_unfinished,
    reach,
    runs_on,
    same_size,
    starts_an_item,
)

_SHORTEST_PROSE, _SHORTEST_IN_A_COLUMN = 30, 14  # characters
_WIDEST_LEADING = 2.5
_RIGHT_MARGIN = 0.22  # of the page's width, at most


class Passage(NamedTuple):
    """Text that may continue the last column or page, or go on in the next."""

    text: str
    first: Run | None
    """Its first line, unless that is a table's."""
    last: Run | None
    """Its last line, if that is long enough to have been wrapped."""
    margin: float
    """Where its lines wrap."""

    def goes_on_in(self, other: "Passage") -> bool:
        last, first = self.last, other.first
        if not (last and first and same_size(last, first)) or starts_an_item(first.text):
            return False
        full = reach(last, first) > self.margin - last.size and not ends_a_sentence(last.text)
        return runs_on(last.text, first.text) or (full and len(first.text) > len(last.text) / 2)


def passage_of(region: Region, rules: Rules, page_width: float) -> Passage:
    rows = [_with_markers_joined(row) for row in region.rows]
    writer = _Writer(rows, region.is_column, page_width)
    pieces, done, last, margin = [], 0, None, 0.0
    for start, end in [*_tables(rows, rules), (len(rows), len(rows))]:
        for block in writer.blocks(done, start):
            pieces += [writer.gap_before(block.start), writer.prose(block)]
            last, (margin, _) = rows[start - 1].runs[0], writer.margin_of(block)
        if start < end:
            lines = map("\t".join, table_rows(rows[start:end], rules))
            pieces += [writer.gap_before(start), "\n".join(lines)]
            last = None
        done = end
    first = rows[0].runs[0] if len(rows[0].runs) == 1 else None
    last = last if last and len(last.text) >= writer.shortest - 5 else None
    return Passage("".join(pieces), first, last, margin)


def _tables(rows: list[Row], rules: Rules) -> Iterator[tuple[int, int]]:
    end = 0
    for at, row in enumerate(rows):
        if at >= end and len(row.runs) > 1:
            start, end = table_extent(rows, at, end, rules)
            yield start, end


def _with_markers_joined(row: Row) -> Row:
    """A bullet or a clause's number is part of the text that follows it."""
    if len(row.runs) == 1:
        return row
    runs = [row.runs[0]]
    for run in row.runs[1:]:
        marker = runs[-1]
        numbered = (
            len(row.runs) == 2 and MARKER.fullmatch(marker.text) and not run.text[0].isdigit()
        )
        bullet = len(marker.text) == 1 and marker.text in BULLETS[:-4]
        if (bullet or numbered) and run.left - marker.right < 4 * run.size:
            runs[-1] = Run(f"{marker.text} {run.text}", marker.left, run.right, run.base, run.size)
        else:
            runs.append(run)
    return Row(runs)


class _Writer:
    def __init__(self, rows: list[Row], is_column: bool, page_width: float) -> None:
        self._rows = rows
        self._pitches = [0.0, *(a.pitch(b) for a, b in pairwise(rows))]
        self.shortest = _SHORTEST_IN_A_COLUMN if is_column else _SHORTEST_PROSE
        lines = [row.runs[0] for row in rows]
        self._runs_on = [False, *(self._plainly_wraps(a, b) for a, b in pairwise(lines))]
        wrapped = [pitch for pitch, on in zip(self._pitches, self._runs_on, strict=True) if on]
        usual = sorted(pitch for pitch in wrapped or self._pitches if 1 <= pitch < _WIDEST_LEADING)
        leading = usual[len(usual) // 4] if usual else 1.2
        self._widest_pitch = max(1.22 * (leading if wrapped else min(leading, 1.7)), 1.45)
        right = max(row.runs[-1].right for row in rows)
        filled = (is_column and bool(wrapped)) or right > (1 - _RIGHT_MARGIN) * page_width
        self._margin = right if filled else float("inf")

    def _is_apart(self, at: int) -> bool:
        pitch = self._pitches[at]
        if not self._widest_pitch < pitch < _WIDEST_LEADING:
            return pitch > self._widest_pitch
        # One paragraph may be double-spaced.
        near = range(max(at - 2, 1), min(at + 3, len(self._rows)))
        full = reach(self._rows[at - 1].runs[-1], self._rows[at].runs[0]) > self._margin
        return not (
            full and any(self._runs_on[n] and abs(self._pitches[n] - pitch) < 0.1 for n in near)
        )

    def gap_before(self, at: int) -> str:
        return "" if not at else "\n\n" if self._is_apart(at) else "\n"

    def blocks(self, start: int, end: int) -> Iterator[range]:
        """Of the lines with no space between them."""
        for at in range(start + 1, end + 1):
            if at == end or self._is_apart(at):
                yield range(start, at)
                start = at

    def margin_of(self, block: range) -> tuple[float, bool]:
        """Where its lines wrap, and whether they plainly are prose."""
        running = self._runs_on[block.start + 1 : block.stop]
        if running and 4 * sum(running) >= len(running):
            return max(self._rows[at].runs[0].right for at in block), True
        return self._margin, False

    def prose(self, block: range) -> str:
        lines = [self._rows[at].runs[0] for at in block]
        running = self._runs_on[block.start + 1 : block.stop]
        margin, is_prose = self.margin_of(block)
        pieces = [lines[0].text]
        for (line, below), on in zip(pairwise(lines), running, strict=True):
            pieces += [self._between(line, below, on, margin, is_prose), below.text]
        return "".join(pieces)

    def _plainly_wraps(self, line: Run, below: Run) -> bool:
        length = len(line.text) + 1 + len(below.text.partition(" ")[0])
        broken = line.text[-1] in "-\u2010\xad" and line.text[-2:-1].isalpha()
        return (length >= self.shortest or broken) and runs_on(line.text, below.text)

    def _between(self, line: Run, below: Run, on: bool, margin: float, is_prose: bool) -> str:
        if not same_size(line, below) or below.left > line.right:
            return "\n"
        if line.text[-1] in "-\u2010" and line.text[-2:-1].isalnum() and len(line.text) > 20:
            return WRAP
        if not on and starts_an_item(line.text) and ":" in line.text[:40]:
            margin, is_prose = self._margin, False  # a label's value ends where it likes
        # The share of the line that the next word would have left empty.
        room = (margin - reach(line, below)) / (min(margin, 1e9) - line.left)
        if on:
            return WRAP if room < 0.3 or not is_prose else "\n"
        if room < 0.01 and is_unfinished(line.text):
            return WRAP
        if starts_an_item(below.text) or len(line.text) < self.shortest - 10:
            return "\n"
        if not ends_a_sentence(line.text):
            return WRAP if room < (0.15 if is_prose else 0.01) and _is_wordy(line.text) else "\n"
        if below.left - line.left > 0.8 * line.size and not starts_an_item(line.text):
            return "\n\n" if is_prose else "\n"  # an indent starts a paragraph
        return WRAP if room < (0.08 if is_prose else 0.01) else "\n"


def _is_wordy(text: str) -> bool:
    return 2 * sum(map(str.isalpha, text)) > len(text)
