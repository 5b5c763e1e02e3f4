"""Reads the rows of a spreadsheet's CSV."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from coattend.model.datasets.headings import field_name, field_names
from coattend.model.datasets.lines import is_unicode
from coattend.model.datasets.row import NOT_UTF8, Row, too_long
from coattend.model.errors import InputError

_DELIMITERS = ",;\t|"
_LONGEST_HEADER = 2**16
_NEEDED = ("question", "context")
_UNIQUE = (*_NEEDED, "answer", "answers", "answer_start", "id", "title")
_BAD_QUOTES = "its quotation marks do not pair up; inside a quoted cell, write each one twice."

csv.field_size_limit(2**31 - 1)  # the default would refuse a context of 131,073 characters


class Header(NamedTuple):
    line: int
    """How many lines come before it: a title, say."""
    names: list[str]
    headings: list[str]
    """The names before any stood in for another."""
    delimiter: str
    padded: bool
    """Whether spaces follow the delimiters, as in a file typed by hand."""


def find_header(lines: Sequence[str], needed: Sequence[str] = _NEEDED) -> Header | None:
    """The first line that names all the `needed` columns."""
    for index, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter), [])
            names = field_names(cells)
            if all(name in names for name in needed):
                if twice := [name for name in _UNIQUE if names.count(name) > 1]:
                    raise InputError(f"file has more than one column named {twice[0]}.")
                headings = list(map(field_name, cells))
                return Header(index, names, headings, delimiter, f"{delimiter} " in line)
    return None


def missing_header(lines: Sequence[str]) -> InputError:
    for present, absent in (_NEEDED, _NEEDED[::-1]):
        if find_header(lines, [present]):
            return InputError(f"file has no column named {absent}.")
    return InputError("file is neither JSON nor CSV with the headings question and context.")


def table_rows(lines: Iterator[str], header: Header, longest: int) -> Iterator[Row]:
    """From the lines below the header. Rows are numbered as a spreadsheet shows them.

    A short row lacks its last fields, which is not the same as having them empty.
    """
    names = header.names
    for number, cells in zip(count(header.line + 2), _records(lines, header, longest)):
        if isinstance(cells, str):
            yield Row("row", number, {}, cells)
        elif any(cell.strip() for cell in cells[len(names) :]):
            fault = (
                f"it has {len(cells)} cells under {len(names)} headings; "
                f"put quotation marks around a cell that holds {header.delimiter!r}."
            )
            yield Row("row", number, {}, fault)
        elif any(map(str.strip, cells)) and not _repeats(header, cells):
            yield Row("row", number, dict(zip(names, cells, strict=False)))


def _repeats(header: Header, cells: list[str]) -> bool:
    """Files that were joined end to end have their header again further down."""
    pairs = zip(cells, header.headings, strict=False)
    return all(field_name(cell) == heading for cell, heading in pairs)


def _records(lines: Iterator[str], header: Header, longest: int) -> Iterator[list[str] | str]:
    """Each record's cells, or its fault. A stray quotation mark costs only its own line."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        size = 0
        while line := again.popleft() if again else next(lines, ""):
            size = len(line) + (size if taken else 0)
            taken.append(line)
            if size > longest:
                raise InputError(too_long(longest) if len(taken) == 1 else _BAD_QUOTES)
            yield line

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=header.delimiter, skipinitialspace=header.padded, strict=True
            ):
                yield cells if all(map(is_unicode, taken)) else NOT_UTF8
                taken.clear()
            return
        except (csv.Error, InputError) as error:
            yield str(error) if isinstance(error, InputError) else _BAD_QUOTES
            again.extendleft(reversed(taken[1:]))
            taken.clear()
