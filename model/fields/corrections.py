"""Finds in a document what a person typed into its cell, however differently it is spelt."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import cache

import regex

from coattend.model.datasets.mentions import Span, locate
from coattend.model.errors import InputError
from coattend.model.fields.field import Field, FieldType
from coattend.model.fields.values import Mention, Values
from coattend.model.fields.values.mention import Meaning

Entry = str | Decimal | date
"""What a spreadsheet made of the typing."""

_NOTHING = regex.compile(r"(?i)[\s\p{Pd}]*|n\.?/?a\.?|none|null|not (?:given|stated|found)")
_INSIDE = regex.compile(r"(?V1)(?<=[\w--\p{Han}])[\w--\p{Han}]|(?<=\d)[.,]\d|(?<=\d[.,])\d")
_PLACE = "\ue000"


class Corrections:
    def __init__(self, text: str) -> None:
        values = Values(text)
        self._text = text
        self._mentions = cache(lambda kind: values.touching(kind, 0, len(text)))

    def find(self, field: Field, entry: Entry, offered: Span | None) -> Span | None:
        """The span that `entry` means, or None for no answer. Raises InputError.

        `offered` is the reader's span, which stands as long as the cell still says the same.
        """
        written = f"{entry:f}" if isinstance(entry, Decimal) else str(entry).strip()
        if offered and written.split() == self._text[slice(*offered)].split():
            return offered
        if _NOTHING.fullmatch(written):
            return None
        question = " ".join(field.questions)
        if field.type == "text" and (span := self._by_words(written, question, offered)):
            return span
        kind, meanings = _meanings(field.type, entry)
        if spans := self._by_value(kind, meanings):
            same = (span for span in spans if _overlap(span, offered))
            return next(same, None) or self._likeliest(spans, question)
        if not meanings and (span := self._by_words(written, question, offered)):
            return span
        raise InputError("is not in the document.")

    def _by_words(self, written: str, question: str, offered: Span | None) -> Span | None:
        """An answer that was only trimmed or lengthened stays where it was."""
        span = locate(written, self._text, question, offered[0] or 1) if offered else None
        if not span or not _overlap(span, offered):
            span = locate(written, self._text, question, None)
        return span if span and not any(_INSIDE.match(self._text, edge) for edge in span) else None

    def _by_value(self, kind: FieldType, meanings: Sequence[Meaning]) -> list[Span]:
        """Of that very value; or else of one that lacks its sign, its year or its day."""
        for wanted in (set(meanings), {part for each in meanings for part in _looser(each)}):
            if found := [each for each in self._mentions(kind) if wanted & set(each.meanings)]:
                likely = [each for each in found if not _settled_otherwise(each, wanted)]
                return [(each.start, each.end) for each in likely or found]
        return []

    def _likeliest(self, spans: Sequence[Span], question: str) -> Span:
        """Gives the places one spelling, so that `locate` can choose among them."""
        marked = list(self._text.replace(_PLACE, " "))
        for start, end in spans:
            marked[start:end] = _PLACE.ljust(end - start)
        found = locate(_PLACE, "".join(marked), question, None)
        return next(span for span in spans if found and span[0] == found[0])


def _meanings(kind: FieldType, entry: Entry) -> tuple[FieldType, Sequence[Meaning]]:
    """The sort of value that was typed, if it is one, and what it can mean."""
    figure: FieldType = "money" if kind == "money" else "number"
    if isinstance(entry, date):
        return "date", [entry.isoformat()]
    if isinstance(entry, Decimal):
        return figure, [entry]
    sorts: list[FieldType] = [kind] if kind != "text" else ["date", figure]
    for sort in sorts:
        found = Values(entry := entry.strip()).touching(sort, 0, len(entry))
        if len(found) == 1 and (kind != "text" or found[0].end - found[0].start == len(entry)):
            return sort, found[0].meanings
    return kind, []


def _settled_otherwise(mention: Mention, wanted: set[Meaning]) -> bool:
    """Whether the document itself shows that it means something else."""
    if (value := mention.value) is None:
        return False
    if isinstance(value, str):
        return value not in wanted
    return Decimal(value["amount"] if isinstance(value, dict) else str(value)) not in wanted


def _looser(meaning: Meaning) -> list[Meaning]:
    return [-meaning] if isinstance(meaning, Decimal) else [f"-{meaning[4:]}", meaning[:7]]


def _overlap(span: Span, other: Span | None) -> bool:
    return other is not None and span[0] < other[1] and other[0] < span[1]
