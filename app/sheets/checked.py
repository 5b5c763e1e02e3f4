"""Reads the rows of a workbook that a person marked as checked, as labelled questions."""

import json
from collections.abc import Iterator
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from coattend.app.sheets import layout
from coattend.app.sheets.layout import key
from coattend.app.sheets.opening import Cells, sheets_of
from coattend.model import InputError
from coattend.model.datasets import Dataset, Example
from coattend.model.fields.corrections import Corrections, Entry
from coattend.model.fields.field import Field, as_fields

_YES = {"yes", "y", "x", "true", "1", "ok", "done", "checked", "ja", "oui", "si", "sí", *"✓✔☑✅"}
_NO = {"", "no", "n", "false", "0", "-", "☐"}
_ROWS_SNIFFED = 20


class _Marked(NamedTuple):
    number: int
    cells: dict[str, object]
    """By the key of each heading."""

    @property
    def file(self) -> str:
        return str(self.cells[key(layout.FILE)])

    @property
    def mark(self) -> str:
        mark = self.cells[key(layout.CHECKED)]
        return "" if mark is None else key(mark).strip("\ufe0f.!")


def count_checked(path: Path) -> int:
    """How many rows bear any mark. None do in a file that is not such a workbook."""
    try:
        with path.open("rb") as file, sheets_of(file) as sheets:
            return len(_marked_rows(sheets))
    except (InputError, OSError):
        return 0


def read_checked(path: Path) -> Dataset:
    """An example for each phrasing of each field of each checked row. Raises InputError."""
    try:
        with path.open("rb") as file, sheets_of(file) as sheets:
            return _dataset(sheets)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _dataset(sheets: dict[str, Iterator[Cells]]) -> Dataset:
    if missing := [name for name in (layout.FIELDS, layout.TEXTS) if name not in sheets]:
        raise InputError(
            f"file has no sheet named {missing[0]}. Give a whole workbook of coattend table, "
            "or save other questions as CSV UTF-8."
        )
    if not (rows := _marked_rows(sheets)):
        raise InputError(f"no row is checked; type yes under {layout.CHECKED} in those that are.")
    asked = [(*cells, None, None)[:3] for cells in islice(sheets[layout.FIELDS], 1, None)]
    fields = as_fields({"name": n, "question": q, "type": t} for n, q, t in asked if n or q)
    wanted = {key(row.file) for row in rows}
    texts = {key(each[0]): each for each in sheets[layout.TEXTS] if each and key(each[0]) in wanted}

    dataset, seen = Dataset([]), dict[str, int]()
    for heading in layout.headings(fields):
        if key(heading) not in rows[0].cells:
            dataset.skipped.append(f"no column is headed {heading}, so that field is left out.")
    for row in rows:
        try:
            if row.mark not in _YES:
                raise InputError(f"its mark under {layout.CHECKED} is neither yes nor no.")
            if (first := seen.setdefault(key(row.file), row.number)) != row.number:
                raise InputError(f"row {first} is of the same file.")
            if key(row.file) not in texts:
                raise InputError("the workbook has no text under this name.")
            _add_row(dataset, fields, row, texts[key(row.file)])
        except InputError as error:
            dataset.skipped.append(f"row {row.number} ({row.file}): {error}")
    return dataset


def _marked_rows(sheets: dict[str, Iterator[Cells]]) -> list[_Marked]:
    """Goes by headings alone, as sheets get renamed and rows and columns moved."""
    for name, cells in sheets.items():
        if name in (layout.FIELDS, layout.TEXTS):
            continue
        rows = enumerate(cells, 1)
        for _, header in islice(rows, _ROWS_SNIFFED):
            columns = {key(each): index for index, each in reversed(list(enumerate(header)))}
            if key(layout.FILE) in columns and key(layout.CHECKED) in columns:
                every = (
                    _Marked(
                        number, {h: row[i] if i < len(row) else None for h, i in columns.items()}
                    )
                    for number, row in rows
                )
                return [row for row in every if row.mark not in _NO]
    raise InputError(f"no sheet has the headings {layout.FILE} and {layout.CHECKED}.")


def _add_row(dataset: Dataset, fields: list[Field], row: _Marked, stored: Cells) -> None:
    try:
        text = layout.unpacked(stored[2:])
        spans = [None if start is None else (start, end) for start, end in json.loads(stored[1])]
        columns = list(zip(fields, layout.headings(fields), spans, strict=True))
    except (ValueError, TypeError, IndexError):
        raise InputError(f"the sheet {layout.TEXTS} or {layout.FIELDS} has been edited.") from None
    corrections = Corrections(text)
    for field, heading, offered in columns:
        if key(heading) not in row.cells:
            continue
        entry = _entry(row.cells[key(heading)])
        if offered and entry == layout.shown(answer := text[slice(*offered)]):
            entry = answer
        try:
            span = corrections.find(field, entry, offered)
        except InputError as error:
            dataset.skipped.append(f"row {row.number} ({row.file}), {heading}: {entry} {error}")
            continue
        answers = (text[slice(*span)],) if span else ()
        for index, question in enumerate(field.questions, 1):
            name = f"{row.file}: {heading}: {index}"
            dataset.examples.append(Example(name, question, text, answers, span, row.file))


def _entry(cell: object) -> Entry:
    match cell:
        case None:
            return ""
        case datetime():
            return cell.date()
        case date():
            return cell
        case time():
            return f"{cell.hour}:{cell.minute:02}"
        case int() | float() if not isinstance(cell, bool):
            return Decimal(f"{cell:.15g}")
    return str(cell)
