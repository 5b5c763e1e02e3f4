"""A file's text, and the way back from a place in it to the file."""

from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import pairwise

from coattend.model import TooLargeError


@dataclass(frozen=True)
class Document:
    text: str
    page_starts: list[int] = field(default_factory=list)
    """The offset at which each page of a PDF begins."""
    notes: list[str] = field(default_factory=list)
    """A sentence for each part of the file that could not be read."""
    anchors: list[tuple[int, int]] = field(default_factory=list)
    """For plain text: after each mended line break, the offset in `text` and that in the file."""

    @property
    def pages(self) -> list[str]:
        """The text of each page, sheet or slide. Other files have none."""
        bounds = pairwise([*self.page_starts, len(self.text)])
        return [self.text[start:end].strip(" \n") for start, end in bounds]

    def page(self, offset: int) -> int | None:
        return bisect_right(self.page_starts, offset) or None

    def file_offset(self, offset: int) -> int:
        index = bisect_right(self.anchors, offset, key=lambda anchor: anchor[0])
        here, there = self.anchors[index - 1] if index else (0, 0)
        return there + offset - here


def check_length(characters: int, limit: int) -> None:
    if characters > limit:
        raise TooLargeError(f"file has more text than the limit of {limit:,} characters.")
