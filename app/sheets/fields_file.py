"""Reads a fields file: CSV or XLSX, with the columns name, question and type."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from coattend.app.sheets.opening import ZIP, Cells, sheets_of
from coattend.model import InputError, TooLargeError
from coattend.model.datasets.lines import read_lines
from coattend.model.datasets.row import Row
from coattend.model.datasets.table import find_header, table_rows
from coattend.model.fields.field import MOST_QUESTIONS, Field, as_field, joined

MOST_BYTES = 20_000_000
_MOST_LINES, _LINES_SNIFFED, _MOST_COLUMNS, _LONGEST_ROW = 10_000, 20, 64, 20_000
_NAMES, _TYPES = ("name", "field", "field_name"), ("type", "field_type", "data_type")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def read_fields(data: bytes) -> list[Field]:
    """Raises InputError, which names the row."""
    if len(data) > MOST_BYTES:
        raise TooLargeError(f"file is larger than the limit of {MOST_BYTES:,} bytes.")
    if data.startswith(_OLD_OFFICE):
        raise InputError("file is an old or encrypted Office file; save it as XLSX or CSV UTF-8.")
    if not data.startswith(ZIP):
        return _first_table([read_lines(io.BytesIO(data), _LONGEST_ROW)])
    with sheets_of(io.BytesIO(data), MOST_BYTES) as sheets:
        return _first_table(map(_as_lines, sheets.values()))


def _as_lines(rows: Iterable[Cells]) -> Iterator[str]:
    """So that a sheet is read by the same rules as CSV."""
    for cells in rows:
        padded = islice(chain(cells, [None] * _MOST_COLUMNS), _MOST_COLUMNS)
        csv.writer(line := io.StringIO()).writerow(padded)
        yield line.getvalue()


def _first_table(tables: Iterable[Iterator[str]]) -> list[Field]:
    """A table with names wins over a list of bare questions."""
    heads = [(list(islice(lines, _LINES_SNIFFED)), lines) for lines in tables]
    for needed in (*((name, "question") for name in _NAMES), ("question",)):
        for head, lines in heads:
            if header := find_header(head, needed):
                if twice := [n for n in (*_NAMES, *_TYPES) if header.names.count(n) > 1]:
                    raise InputError(f"file has more than one column named {twice[0]}.")
                below = islice(chain(head[header.line + 1 :], lines), _MOST_LINES)
                name = needed[0] if len(needed) > 1 else "question"
                kind = next((each for each in _TYPES if each in header.names), "type")
                return _fields(table_rows(below, header, _LONGEST_ROW), name, kind)
    raise InputError("file has no column named question; begin it with name,question,type.")


def _fields(rows: Iterable[Row], name_column: str, type_column: str) -> list[Field]:
    fields: dict[str, Field] = {}
    for count, row in enumerate(rows, 1):
        if count > MOST_QUESTIONS:
            raise TooLargeError(f"file has more questions than the limit of {MOST_QUESTIONS}.")
        try:
            question, name = (_tidy(row.text(column)) for column in ("question", name_column))
            kind = row.label(type_column).lower()
            field = as_field({"name": name, "question": question, "type": kind})
            fields[name.casefold()] = joined(fields.get(name.casefold(), field), field)
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None
    if not fields:
        raise InputError("file has no fields below its headings.")
    return list(fields.values())


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())
