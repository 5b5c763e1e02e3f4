"""What a table is made of. It is plain data, the same in Python, over HTTP and in JSON Lines."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import TypedDict

from coattend.model.text.sentences import sentence_around


class Money(TypedDict):
    amount: str
    currency: str | None


Value = str | int | float | Money


class Cell(TypedDict):
    answer: str | None
    value: Value | None
    score: float | None
    review: bool
    start: int | None
    end: int | None
    page: int | None
    sentence: str | None


class Row(TypedDict):
    id: str | int
    error: str | None
    fields: dict[str, Cell]


def empty_cell(review: bool = False) -> Cell:
    return Cell(
        answer=None,
        value=None,
        score=None,
        review=review,
        start=None,
        end=None,
        page=None,
        sentence=None,
    )


def cell_at(text: str, page_starts: Sequence[int], start: int, end: int) -> Cell:
    """A text field's cell for this span, as yet without a score."""
    answer, (before, after) = text[start:end], sentence_around(text, start, end)
    return Cell(
        answer=answer,
        value=answer,
        score=None,
        review=False,
        start=start,
        end=end,
        page=bisect_right(page_starts, start) or None,
        sentence=before + answer + after,
    )
