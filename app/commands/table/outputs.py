"""Writes a table as a workbook, CSV or JSON Lines."""

import csv
import io
import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import IO

from coattend.app.commands.ask.writers import csv_cell
from coattend.app.sheets.layout import MOST_ROWS, Labels, Record
from coattend.model import InputError, TooLargeError
from coattend.model.fields.cells import Cell
from coattend.model.fields.field import Field

_COLUMNS = {
    "text": [""],
    "number": ["", "_value"],
    "date": ["", "_value"],
    "money": ["", "_value", "_currency"],
}


def check_output(out: Path, inputs: Iterable[Path], rows: int) -> None:
    """Says before any work is done what would stop the output, or be lost to it."""
    if out.suffix.lower() not in (".xlsx", ".csv", ".jsonl"):
        raise InputError("--out must end in .xlsx, .csv or .jsonl.")
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Cannot write {out}: name a file in a folder that exists.")
    if out.resolve() in map(Path.resolve, inputs):
        raise InputError(f"{out} is an input of this run; give --out another name.")
    if out.suffix.lower() == ".xlsx" and rows > MOST_ROWS:
        raise TooLargeError(f"A sheet holds {MOST_ROWS:,} rows; write .csv or .jsonl.")
    _keep_checked_rows(out)


def _keep_checked_rows(out: Path) -> None:
    if out.suffix.lower() == ".xlsx" and out.exists():
        from coattend.app.sheets.checked import count_checked

        if count_checked(out):
            raise InputError(f"{out} has checked rows; move it, or give --out another name.")


def write_file(
    out: Path, fields: Sequence[Field], records: Iterable[Record], scratch: Path
) -> None:
    """`out` stays as it was until the new file is whole."""
    with (whole := scratch / "table").open("wb") as file:
        if out.suffix.lower() == ".xlsx":
            from coattend.app.sheets.workbook import write_workbook

            write_workbook(file, fields, records, scratch)
        elif out.suffix.lower() == ".csv":
            _write_csv(file, fields, records, "utf-8-sig")
        else:
            file.writelines(map(_json_line, records))
        file.flush()
        os.fsync(file.fileno())
    _keep_checked_rows(out)  # someone may have been checking it all this while
    if out.exists():
        shutil.copymode(out, whole)
    whole.replace(out)


def print_csv(fields: Sequence[Field], records: Iterable[Record]) -> None:
    # Excel takes a file without the byte-order mark for one in a local code page.
    encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8-sig"
    _write_csv(sys.stdout.buffer, fields, records, encoding)


def _json_line(record: Record) -> bytes:
    row = record.row
    line = {"file": row["id"], "error": row["error"], "notes": record.notes}
    return json.dumps(line | {"fields": row["fields"]}).encode() + b"\n"


def _write_csv(
    file: IO[bytes], fields: Sequence[Field], records: Iterable[Record], encoding: str
) -> None:
    text = io.TextIOWrapper(file, encoding, "replace", newline="", line_buffering=True)
    # Every text is quoted, lest a spreadsheet that splits at semicolons find a formula in it.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    labels = Labels(["file", *(last := ["review", "error", "notes"])])
    headings = [labels(field.name + end) for field in fields for end in _COLUMNS[field.type]]
    try:
        writer.writerow(map(csv_cell, ["file", *headings, *last]))
        for record in records:
            row, cells = record.row, record.row["fields"]
            entries = [entry for field in fields for entry in _entries(field, cells[field.name])]
            review = "; ".join(name for name, cell in cells.items() if cell["review"])
            notes = " ".join(record.notes)
            writer.writerow(map(csv_cell, [row["id"], *entries, review, row["error"], notes]))
    finally:
        text.detach()


def _entries(field: Field, cell: Cell) -> Iterator[object]:
    yield cell["answer"]
    value = cell["value"]
    if field.type == "money":
        yield from (value["amount"], value["currency"]) if isinstance(value, dict) else (None, None)
    elif field.type != "text":
        yield format(Decimal(str(value)), "f") if isinstance(value, float) else value
