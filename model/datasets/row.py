"""One question of a file, before anything is made of its fields."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from coattend.model.datasets.lines import is_unicode
from coattend.model.errors import InputError

NOT_UTF8 = "its text is not UTF-8; save the file as UTF-8 (in a spreadsheet, as CSV UTF-8)."


class Row(NamedTuple):
    unit: str
    """What `number` counts: a spreadsheet's rows, the lines of JSON Lines, or questions."""
    number: int
    fields: Mapping[str, Any]
    fault: str | None = None
    """Why the row could not be parsed."""

    @property
    def place(self) -> str:
        return f"{self.unit} {self.number}"

    def text(self, name: str) -> str:
        """A field that must hold something. Raises InputError."""
        if self.fault:
            raise InputError(self.fault)
        if name not in self.fields:
            raise InputError(f"{name} is missing.")
        text = as_text(name, self.fields[name])
        if not text or text.isspace():
            raise InputError(f"{name} is blank.")
        return text

    def label(self, name: str) -> str:
        """An optional field, such as an id. Empty where there is none."""
        if (value := self.fields.get(name)) is None:
            return ""
        text = str(value).strip()
        return text if text.isascii() else text.encode(errors="replace").decode()


def as_text(name: str, value: object) -> str:
    """Exports write a year as a number and an empty cell as null or NaN."""
    if isinstance(value, str):
        if not (value.isascii() or is_unicode(value)):
            raise InputError(f"{name} has a lone surrogate.")
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    raise InputError(f"{name} is not text.")


def too_long(longest: int) -> str:
    return f"it is longer than the limit of {longest:,} characters."
