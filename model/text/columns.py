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


def column_names(text: str) -> Iterator[tuple[int, str]]:
    """The offset of each cell under a row of names, and its own column's name."""
    for head, *rows in _tables(text):
        # Two columns are labels and their values, unless they are blocks such as addresses.
        labelled = not head[0].column and len(head) == 2 and all(len(row) < 3 for row in rows)
        if labelled and not any(_DIGIT.search(row[0].text) for row in rows):
            continue
        for number, row in enumerate(rows):
            for cell, name in _under(head, row):
                if not number or cell is not row[0]:  # the later first cells name their rows
                    yield cell.offset, name.text.rstrip(":")


def _tables(text: str) -> Iterator[list[Row]]:
    """Each is a row of names, and the rows with several cells that follow it in its paragraph."""
    table, offset = list[Row](), 0
    for line in (*text.splitlines(keepends=True), ""):
        row = _cells(line, offset) if _PARTED.search(line) and not _RULE.fullmatch(line) else []
        offset += len(line)
        if not line.strip() or _opens_table(row, table):
            if len(table) > 1:
                yield table
            table = [row] if row else []
        elif table and len(row) > 1:
            table.append(row)


def _cells(line: str, offset: int) -> Row:
    row, column, after = [], 0, int(line.startswith("|"))
    for cell in _CELL.finditer(line):
        column += line.count("\t", after, cell.start()) + line.count("|", after, cell.start())
        row.append(Cell(cell[0], offset + cell.start(), cell.span(), column))
        after = cell.end()
    return row


def _opens_table(row: Row, table: list[Row]) -> bool:
    if not 2 <= len(row) <= MOST_COLUMNS or any(len(cell.text) > LONGEST_NAME for cell in row):
        return False
    if not table and row[0].column == 1:  # an empty corner
        return True
    if len(row) == 2 and row[1].text.count(" ") > 2:
        return False
    if any(_VALUE.match(cell.text) for cell in row) or len({c.text[-1] == ":" for c in row}) > 1:
        return False
    if len(table) == 2 and any(_VALUE.match(cell.text) for cell in table[1][:1]):
        return True  # a form, where lines of labels and lines of values take turns
    return not table or (len(row) > 2 and len(_under(table[0], row)) < len(row) - 1)


def _under(head: Row, row: Row) -> list[tuple[Cell, Cell]]:
    """Pairs cells with names: by their tabs or bars, by their order, or by how they line up."""
    if head[-1].column:
        fits = min(head[-1].column, 2) <= row[-1].column <= head[-1].column
        names = {name.column: name for name in head[: len(head) * fits]}
        return [(cell, names[cell.column]) for cell in row if cell.column in names]
    if len(row) == len(head):
        return list(zip(row, head, strict=True))
    lefts, rights = (
        {name.edges[side] + slip: name for slip in SLIPS for name in head} for side in (0, 1)
    )
    found = ((cell, lefts.get(cell.edges[0]) or rights.get(cell.edges[1])) for cell in row)
    paired = [(cell, name) for cell, name in found if name]
    return paired if 2 * len(paired) > len(row) else []
