"""Finds the name of each table cell's column, so that a reader need not count cells to learn it."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

LONGEST_NAME = 40
"""In characters. A line with a longer cell is prose, or a row of data."""
MOST_COLUMNS = 100
SLIPS = 2, -2, 1, -1, 0
"""A cell may be this many characters out of line with its name. The last counts first."""
_PARTED = regex.compile(r"\t|\||\S[ ]{2,}+\S")
_CELL = regex.compile(r"[^\s|]++(?:[^\S\t][^\s|]++)*+")
_RULE = regex.compile(r"[^\p{L}\p{N}]*+")
_DIGIT = regex.compile(r"\d")
_VALUE = regex.compile(
    r"""(?x)(?! \D* (?:19|20)\d\d \D* $ )  # a year can name a column, and so can "2-year rate"
    (?: \P{L}*\d (?!.*\p{L}{4}) | .* (?: \d{3} | \p{Sc}\d | :[ ] ) )"""
)


class Cell(NamedTuple):
    text: str
    offset: int
    edges: tuple[int, int]
    """Where it begins and ends in its line."""
    column: int
    """How many tabs and bars stand before it."""


Row = list[Cell]


class Table:
    """A row of names, and the rows with several cells that follow it."""

    def __init__(self, head: Row) -> None:
        self.head, self.rows = head, list[Row]()
        self.by_column = {name.column: name for name in head}
        self.by_edge = [
            {name.edges[side] + slip: name for slip in SLIPS for name in head} for side in (0, 1)
        ]

    def names(self, row: Row) -> list[tuple[Cell, Cell]]:
        """Pairs cells with names: by their tabs or bars, by their order, or by how they line up."""
        if last := self.head[-1].column:
            fitting = row if min(last, 2) <= row[-1].column <= last else []
            return [(cell, name) for cell in fitting if (name := self.by_column.get(cell.column))]
        if len(row) == len(self.head):
            return list(zip(row, self.head, strict=True))
        lefts, rights = self.by_edge
        found = ((cell, lefts.get(cell.edges[0]) or rights.get(cell.edges[1])) for cell in row)
        paired = [(cell, name) for cell, name in found if name]
        return paired if 2 * len(paired) > len(row) else []

    def is_ended_by(self, names: Row) -> bool:
        if len(self.rows) == 1 and _VALUE.match(self.rows[0][0].text[:LONGEST_NAME]):
            return True  # a form, where lines of labels and lines of values take turns
        return len(names) > 2 and len(self.names(names)) < len(names) - 1

    def is_resumed_by(self, row: Row) -> bool:
        """After an empty row of a sheet, or at the top of the next page."""
        return bool(row) and row[-1].column == self.head[-1].column > 1 and not _opens(row, None)

    @property
    def lists_labels(self) -> bool:
        """Two columns are labels and their values, unless they are blocks such as addresses."""
        narrow = not self.head[0].column and all(len(r) == 2 for r in (self.head, *self.rows))
        return narrow and not any(_DIGIT.search(row[0].text) for row in self.rows)


def column_names(text: str) -> Iterator[tuple[int, str]]:
    """The offset of each cell under a row of names, and its own column's name."""
    for table in _tables(text):
        for number, row in enumerate([] if table.lists_labels else table.rows):
            for cell, name in table.names(row):
                if not number or cell is not row[0]:  # the later first cells name their rows
                    yield cell.offset, name.text.rstrip(":")


def _tables(text: str) -> Iterator[Table]:
    table: Table | None = None
    offset, after_blank = 0, False
    for line in text.splitlines(keepends=True):
        row = _cells(line, offset) if _PARTED.search(line) and not _RULE.fullmatch(line) else []
        if table and after_blank and not line.isspace() and not table.is_resumed_by(row):
            yield table
            table = None
        if _opens(row, table):
            yield from filter(None, [table])
            table = Table(row)
        elif table and len(row) > 1:
            table.rows.append(row)
        offset, after_blank = offset + len(line), line.isspace()
    yield from filter(None, [table])


def _cells(line: str, offset: int) -> Row:
    row, column, after = [], 0, int(line.startswith("|"))
    for cell in _CELL.finditer(line):
        column += line.count("\t", after, cell.start()) + line.count("|", after, cell.start())
        row.append(Cell(cell[0], offset + cell.start(), cell.span(), column))
        after = cell.end()
    return row


def _opens(row: Row, table: Table | None) -> bool:
    """Whether the row names the columns of a new table, where `table` is the one before it."""
    if not 2 <= len(row) <= MOST_COLUMNS or any(len(cell.text) > LONGEST_NAME for cell in row):
        return False
    if not table and row[0].column == 1:  # an empty corner
        return True
    if (len(row) == 2 and row[1].text.count(" ") > 2) or any(_VALUE.match(c.text) for c in row):
        return False
    all_or_none_are_labels = len({cell.text.endswith(":") for cell in row}) == 1
    return all_or_none_are_labels and (not table or table.is_ended_by(row))
