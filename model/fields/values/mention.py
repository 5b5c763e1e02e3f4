"""A place in a text that holds a number, an amount or a date."""

from dataclasses import dataclass
from decimal import Decimal

from coattend.model.fields.cells import Value

Meaning = Decimal | str
"""A number, or a date: YYYY-MM-DD, --MM-DD without a year, YYYY-MM without a day."""


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    value: Value | None
    """None where the text leaves it open."""
    meanings: tuple[Meaning, ...]
    """All that a person might take it for."""
    doubtful: bool = False
    """Whether the value rests on a convention that this text may not follow."""
