"""Writes bulk results to standard output, as JSON Lines or as CSV for a spreadsheet."""

import csv
import io
import json
import re
import sys
from dataclasses import asdict

from coattend.app.commands.ask.bulk import Result
from coattend.app.commands.ask.report import SCRAP
from coattend.app.commands.terminal import inert

_FORMULA = re.compile(r"\s*[-+=@\uff0b\uff0d\uff1d\uff20]|\t")
_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?")
_UNUSED = ("explanation", "id", "error")  # of an answer; the row has an id of its own


class JsonLinesWriter:
    def write(self, result: Result) -> None:
        row, outcome, page = result
        fields: dict[str, object] = {"error": outcome}
        if not isinstance(outcome, str):
            fields = {name: value for name, value in asdict(outcome).items() if name not in _UNUSED}
        given = row.fields.get("id")
        name = given if isinstance(given, int) else row.label("id") or None
        head = {"row": row.number, "id": name, "question": row.label("question")}
        if "file" in row.fields:
            fields |= {"file": row.label("file"), "page": page}
        print(json.dumps(head | fields), flush=True)


class CsvWriter:
    def __init__(self, top_k: int, with_files: bool) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Excel takes a file without the byte-order mark for one in a local code page.
            encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8-sig"
            sys.stdout.reconfigure(encoding=encoding, errors="replace", newline="")
        columns = ["row", "id", "question", "answer", "score", "start", "end", "no_answer_score"]
        columns += [f"{name}_{k}" for k in range(2, top_k + 1) for name in ("answer", "score")]
        columns += ["error", "file", "page"] if with_files else ["error"]
        # Every text is quoted, lest a spreadsheet that splits at semicolons find a formula in it.
        self._writer = csv.DictWriter(
            sys.stdout, columns, extrasaction="ignore", quoting=csv.QUOTE_NONNUMERIC
        )
        self._writer.writeheader()

    def write(self, result: Result) -> None:
        row, outcome, page = result
        cells: dict[str, object] = {"row": row.number, "page": page}
        cells |= {name: row.label(name) for name in ("id", "question", "file")}
        if isinstance(outcome, str):
            cells["error"] = outcome
        else:
            names = ("answer", "score", "start", "end", "no_answer_score")
            cells |= {name: getattr(outcome, name) for name in names}
            for rank, other in enumerate(outcome.candidates[1:], 2):
                if other.score >= SCRAP:
                    cells |= {f"answer_{rank}": other.answer, f"score_{rank}": other.score}
        self._writer.writerow({name: csv_cell(value) for name, value in cells.items()})
        sys.stdout.flush()


def csv_cell(value: object) -> object:
    """An apostrophe makes a spreadsheet show what it would otherwise run."""
    if not isinstance(value, str):
        return round(value, 4) if isinstance(value, float) else value
    text = inert(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
