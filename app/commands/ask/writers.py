"""Writes bulk results to standard output, as JSON Lines or as CSV for a spreadsheet."""

import csv
import io
import json
import re
import sys
from dataclasses import asdict

from coattend.app.commands.ask.bulk import Result
from coattend.app.commands.terminal import inert

_FORMULA = re.compile(r"\s*[-+=@\uff0b\uff0d\uff1d\uff20]|\t")
_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?")


class JsonLinesWriter:
    def write(self, result: Result) -> None:
        row, outcome = result
        fields = {"error": outcome} if isinstance(outcome, str) else asdict(outcome)
        fields.pop("explanation", None)
        given = row.fields.get("id")
        name = given if isinstance(given, int) else row.label("id") or None
        head = {"row": row.number, "id": name, "question": row.label("question")}
        print(json.dumps(head | fields), flush=True)


class CsvWriter:
    def __init__(self, top_k: int) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Excel takes a file without the byte-order mark for one in a local code page.
            encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8-sig"
            sys.stdout.reconfigure(encoding=encoding, errors="replace", newline="")
        columns = ["row", "id", "question", "answer", "score", "start", "end", "no_answer_score"]
        columns += [f"{name}_{k}" for k in range(2, top_k + 1) for name in ("answer", "score")]
        # Every text is quoted, lest a spreadsheet that splits at semicolons find a formula in it.
        self._writer = csv.DictWriter(sys.stdout, [*columns, "error"], quoting=csv.QUOTE_NONNUMERIC)
        self._writer.writeheader()

    def write(self, result: Result) -> None:
        row, outcome = result
        cells: dict[str, object] = {"row": row.number}
        cells |= {name: row.label(name) for name in ("id", "question")}
        if isinstance(outcome, str):
            cells["error"] = outcome
        else:
            names = ("answer", "score", "start", "end", "no_answer_score")
            cells |= {name: getattr(outcome, name) for name in names}
            for rank, other in enumerate(outcome.candidates[1:], 2):
                cells |= {f"answer_{rank}": other.answer, f"score_{rank}": other.score}
        self._writer.writerow({name: _cell(value) for name, value in cells.items()})
        sys.stdout.flush()


def _cell(value: object) -> object:
    """An apostrophe makes a spreadsheet show what it would otherwise run."""
    if not isinstance(value, str):
        return round(value, 4) if isinstance(value, float) else value
    text = inert(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
