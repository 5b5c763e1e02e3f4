"""Writes the workbook that people check, a row at a time."""

import json
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from coattend.app.sheets import layout
from coattend.app.sheets.layout import Labels, Record, packed, shown
from coattend.model.fields.cells import Cell
from coattend.model.fields.field import Field

HOVER_NOTES = 5_000
"""Notes stay in memory to the end, and slow a spreadsheet down. Details has every cell."""
SHADE = "#FFE699"
_EXACT_DIGITS = 15
_TEXT = "@"
_DETAILS = {"File": 36, "Field": 18, "Answer": 30, "Value": 16, "Currency": 11, "Score": 9}
_DETAILS |= {"Review": 10, "Page": 8, "Sentence": 100}


def write_workbook(
    file: IO[bytes], fields: Sequence[Field], records: Iterable[Record], scratch: Path | None = None
) -> None:
    """With a `scratch` folder, memory stays flat. Without one, nothing touches the disk."""
    options = {"constant_memory": True, "tmpdir": scratch} if scratch else {"in_memory": True}
    book = _Book(xlsxwriter.Workbook(file, options | {"use_zip64": True}), fields)
    for record in records:
        book.add(record)
    book.close()


class _Sheet:
    def __init__(self, book: "_Book", name: str, widths: dict[str, int]) -> None:
        self._book, self.raw, self._columns = book, book.raw.add_worksheet(name), len(widths)
        self.row = 0
        self.raw.freeze_panes(1, 1)
        for column, (heading, width) in enumerate(widths.items()):
            self.raw.set_column(column, column, width)
            self.put(column, heading, bold=True, bottom=1)

    def put(self, column: int, value: object, num_format: str = "General", **style: object) -> None:
        """Text is only ever written as text."""
        place = self.row, column, value, self._book.style(num_format=num_format, **style)
        if isinstance(value, str) and value:
            self.raw.write_string(self.row, column, shown(value), place[-1])
        elif isinstance(value, date):
            self.raw.write_datetime(*place)
        elif isinstance(value, int | float | Decimal):
            self.raw.write_number(*place)
        else:
            self.raw.write_blank(*place)

    def append(self, values: Iterable[object]) -> None:
        self.row += 1
        for column, value in enumerate(values):
            self.put(column, value)

    def add_filter(self) -> None:
        self.raw.autofilter(0, 0, self.row, self._columns - 1)


class _Book:
    def __init__(self, raw: Any, fields: Sequence[Field]) -> None:
        self.raw, self._fields, self._files = raw, fields, Labels()
        self._styles: dict[object, Any] = {}
        self._notes_left = HOVER_NOTES
        widths = {
            heading: min(max(len(heading) + 4, 32 if field.type == "text" else 16), 40)
            for heading, field in zip(layout.headings(fields), fields, strict=True)
        }
        widths = {layout.FILE: 36, layout.CHECKED: 11} | widths | {layout.NOTES: 60}
        self._answers = _Sheet(self, layout.ANSWERS, widths)
        self._details = [_Sheet(self, layout.DETAILS, _DETAILS)]
        sheet = _Sheet(self, layout.FIELDS, {"name": 24, "question": 60, "type": 10})
        for field in fields:
            for question in field.questions:
                sheet.append([field.name, question, field.type])
        self._texts = _Sheet(self, layout.TEXTS, {layout.FILE: 36, "Spans": 20, "Text": 100})

    def style(self, **properties: object) -> Any:
        if (known := tuple(properties.items())) not in self._styles:
            self._styles[known] = self.raw.add_format(properties | {"valign": "top"})
        return self._styles[known]

    def add(self, record: Record) -> None:
        answers, row = self._answers, record.row
        name, cells = self._files(str(row["id"])), [row["fields"][f.name] for f in self._fields]
        answers.append([name, "yes" if record.checked else None])
        for column, (field, cell) in enumerate(zip(self._fields, cells, strict=True), 2):
            answers.put(column, *_entry(field, cell), **_shade(cell["review"]))
            if cell["sentence"] and self._notes_left:
                self._notes_left -= 1
                answers.raw.write_comment(
                    answers.row, column, _note(cell), {"width": 360, "height": 130}
                )
            self._add_details(name, field, cell)
        notes = " ".join(filter(None, [row["error"], *record.notes]))
        answers.put(len(cells) + 2, notes, **_shade(bool(row["error"])))
        if record.text:
            spans = json.dumps([[cell["start"], cell["end"]] for cell in cells])
            self._texts.append([name, spans, *packed(record.text)])

    def _add_details(self, name: str, field: Field, cell: Cell) -> None:
        if not cell["sentence"] and not cell["answer"] and not cell["review"]:
            return
        if self._details[-1].row == layout.MOST_ROWS:
            title = f"{layout.DETAILS} {len(self._details) + 1}"
            self._details.append(_Sheet(self, title, _DETAILS))
        sheet, value = self._details[-1], cell["value"]
        sheet.append([name, field.name, cell["answer"]])
        if field.type != "text" and value is not None:
            sheet.put(3, *_entry(field, cell))
        sheet.put(4, value["currency"] if isinstance(value, dict) else None)
        sheet.put(5, cell["score"], "0%")
        sheet.put(6, "yes" if cell["review"] else None, **_shade(cell["review"]))
        sheet.put(7, cell["page"])
        sheet.put(8, cell["sentence"])

    def close(self) -> None:
        choices = {"validate": "list", "source": ["yes", "no"], "show_error": False}
        self._answers.raw.data_validation(1, 1, max(self._answers.row, 1), 1, choices)
        for sheet in (self._answers, *self._details):
            sheet.add_filter()
        try:
            self.raw.close()
        except FileCreateError as error:  # it wraps the OSError of a full disk
            raise error.args[0] from None


def _entry(field: Field, cell: Cell) -> tuple[object, str]:
    """The value and its format; or the document's own words, where a cell cannot hold the value."""
    value, answer = cell["value"], cell["answer"]
    if field.type == "text":
        return answer, _TEXT
    if field.type == "date":
        exact = isinstance(value, str) and value >= "1900-03"  # where spreadsheets' dates agree
        return date.fromisoformat(str(value)) if exact else value or answer, "yyyy-mm-dd"
    if value is None:
        return answer, "General"
    number = Decimal(value["amount"] if isinstance(value, dict) else str(value))
    if len(number.normalize().as_tuple().digits) > _EXACT_DIGITS and not isinstance(value, float):
        return answer, _TEXT
    if not isinstance(value, dict):
        return number, "0" if isinstance(value, int) and abs(value) >= 10**11 else "General"
    places = "0" * max(len(value["amount"].partition(".")[2]), 2)
    return number, f"#,##0.{places}" + (f' "{value["currency"]}"' if value["currency"] else "")


def _shade(doubtful: bool) -> dict[str, str]:
    return {"bg_color": SHADE} if doubtful else {}


def _note(cell: Cell) -> str:
    facts = [] if cell["answer"] else ["No value of this type. The likeliest place"]
    facts += [] if cell["score"] is None else [f"score {cell['score']:.0%}"]
    facts += [] if cell["page"] is None else [f"page {cell['page']}"]
    return shown("\n".join(filter(None, [", ".join(facts), (cell["sentence"] or "")[:600]])))
