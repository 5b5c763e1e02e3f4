"""What the writer of a workbook and its reader agree on."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from coattend.model.fields.cells import Row
from coattend.model.fields.field import Field

ANSWERS, DETAILS, FIELDS, TEXTS = "Answers", "Details", "Fields", "Texts"
FILE, CHECKED, NOTES = "File", "Checked", "Notes"
MOST_ROWS = 1_048_575
"""What a sheet has room for, below its headings."""
LONGEST_CELL = 32_767

_UNSAFE = r"\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff"
_UNSHOWN = re.compile(f"[{_UNSAFE}]")
_UNKEPT = re.compile(f"[{_UNSAFE}\u2028\u2029]|_(?=x)")
_PIECE = LONGEST_CELL // 7  # an escaped character takes six


@dataclass
class Record:
    """A row, with all that is known of its document."""

    row: Row
    text: str = ""
    notes: Sequence[str] = field(default_factory=list)
    checked: bool = False


class Labels:
    """Hands out names that stay apart, whatever a spreadsheet does to their case and spaces."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._counts = dict.fromkeys(map(key, taken), 1)

    def __call__(self, name: str) -> str:
        label = stem = " ".join(shown(name).split()) or "(no name)"
        while key(label) in self._counts:
            self._counts[key(stem)] += 1
            label = f"{stem} ({self._counts[key(stem)]})"
        self._counts[key(label)] = 1
        return label


def headings(fields: Iterable[Field]) -> list[str]:
    labels = Labels([FILE, CHECKED, NOTES])
    return [labels(each.name) for each in fields]


def key(label: object) -> str:
    return " ".join(str(label).casefold().split())


def shown(text: str) -> str:
    """As much of it as a cell can hold."""
    text = _UNSHOWN.sub("\ufffd", text[: LONGEST_CELL + 1].replace("\r\n", "\n"))
    if len(units := text.encode("utf-16-le")) > 2 * LONGEST_CELL:
        return units[: 2 * (LONGEST_CELL - 1)].decode("utf-16-le", "ignore") + "…"
    return text


def packed(text: str) -> list[str]:
    """Cells that keep every character through Excel and LibreOffice: JSON strings."""
    pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    quoted = (json.dumps(piece, ensure_ascii=False) for piece in pieces)
    return [_UNKEPT.sub(lambda found: f"\\u{ord(found[0]):04x}", each) for each in quoted]


def unpacked(cells: Iterable[object]) -> str:
    return "".join(json.loads(str(cell)) for cell in cells if cell is not None)
