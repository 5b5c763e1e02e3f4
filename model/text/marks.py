"""Finds where a text's layout shows: the ends of its cells, lines and paragraphs."""

from collections.abc import Iterator

import numpy as np
import regex
from numpy.typing import NDArray

from coattend.model.text.units import Kind

MOST_CELLS = 8
"""More empty cells in a row than this tell a reader nothing more."""
_GAP = regex.compile(r"\s{2,}+|[\t-\r\x85\u2028\u2029]")
_BREAK = regex.compile(r"\r\n|[\n-\r\x85\u2028\u2029]")
_TYPED_AFTER_STOP = regex.compile(r"""(?<=[.!?,;]["'\p{Pf})]?)""")


def find_marks(text: str) -> NDArray[np.int32]:
    """[marks, 2]: the offset and kind of each. The white space around the whole text has none."""
    gaps = _GAP.finditer(text, len(text) - len(text.lstrip()), len(text.rstrip()))
    marks = [(gap.start(), kind) for gap in gaps for kind in _kinds(text, gap)]
    return np.array(marks, np.int32).reshape(-1, 2)


def _kinds(text: str, gap: regex.Match[str]) -> Iterator[Kind]:
    *ended, last = _BREAK.split(gap[0])
    if ended:
        yield Kind.LINE if len(ended) == 1 else Kind.PARAGRAPH
    if tabs := last.count("\t"):
        yield from [Kind.CELL] * min(tabs, MOST_CELLS)
    elif not ended and (len(last) > 2 or not _TYPED_AFTER_STOP.match(text, gap.start())):
        yield Kind.CELL  # columns that were lined up with spaces
