"""A file's text, its pages, and what was left out of it."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from coattend.model import InputError

UNKNOWN = "\ufffd"
"""Stands for a character that could not be read."""
DAMAGE_NOTE = "The file is damaged, so text may be missing or wrong."
_PAGES_NAMED = 10


@dataclass(frozen=True)
class Document:
    text: str
    page_starts: list[int] = field(default_factory=list)
    """The offset at which each page, sheet or slide begins."""
    notes: list[str] = field(default_factory=list)
    """A sentence for each part of the file that was left out, or read by OCR."""

    @classmethod
    def of_pages(cls, pages: Iterable[str], notes: list[str]) -> "Document":
        parts, starts, size = [], [], 0
        for page in pages:
            gap = "\n\n" if size and page else ""
            parts += [gap, page]
            starts.append(size + len(gap))
            size += len(gap) + len(page)
        return cls("".join(parts), starts, notes)

    @property
    def pages(self) -> list[str]:
        """The text of each page, sheet or slide. Other files have none."""
        bounds = pairwise([*self.page_starts, len(self.text)])
        return [self.text[start:end].strip(" \n") for start, end in bounds]

    def page(self, offset: int) -> int | None:
        """The number, from 1, of the page that holds `offset`."""
        return bisect_right(self.page_starts, offset) or None


class EncryptedError(InputError):
    def __init__(self) -> None:
        super().__init__("file is encrypted; save a copy without the password.")


class DamagedError(InputError):
    def __init__(self, kind: str) -> None:
        super().__init__(f"file is a damaged or incomplete {kind}.")


def name_pages(numbers: list[int], unit: str = "page") -> str:
    """For a note: "page 2", "slides 2, 5"."""
    listed = ", ".join(map(str, numbers[:_PAGES_NAMED]))
    more = f" and {len(numbers) - _PAGES_NAMED:,} more" if len(numbers) > _PAGES_NAMED else ""
    return f"{unit}{'s' * (len(numbers) > 1)} {listed}{more}"
