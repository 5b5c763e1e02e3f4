"""Reads a row's answers, in whichever shape its format gives them."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

from coattend.model.datasets.literals import read_literal
from coattend.model.datasets.mentions import Span, locate
from coattend.model.datasets.row import as_text
from coattend.model.errors import InputError

Label = tuple[str, int | None]
"""An answer, and the offset that the file claims for it."""
_NONE = ("answers", "[]")


def read_answers(
    fields: Mapping[str, Any], question: str, context: str
) -> tuple[tuple[str, ...], Span | None]:
    """The accepted answers, and the span of the first that is in the context."""
    if fields.get("is_impossible") is True:
        return (), None
    name = "answers" if "answers" in fields else "answer"
    if name not in fields:
        raise InputError("answer is missing; an empty one means that the text doesn't say.")
    given, start = fields[name], fields.get("answer_start")
    # What looks like a list may be a quotation from the context, as "[1]" is.
    if isinstance(given, str) and (given.strip() not in context or (name, given) == _NONE):
        given = read_literal(given)
    labels = _labels(given, read_literal(start) if isinstance(start, str) else start)
    if not labels:
        return (), None
    answers = [text for text, _ in labels]
    if "detected_answers" in fields:
        labels = _detected(fields["detected_answers"]) + labels
    for text, offset in labels:
        if span := locate(text, context, question, offset):
            if (found := context[span[0] : span[1]]) not in answers:
                answers = [found, *(answer for answer in answers if answer != text)]
            return tuple(answers), span
    raise InputError("answer is not in the context.")


def _labels(given: object, start: object) -> list[Label]:
    pairs: list[tuple[object, object]] = []
    for answer, offset in zip_longest(_listed(given), () if start is None else _listed(start)):
        if not isinstance(answer, dict):
            pairs.append((answer, offset))
        elif "text" not in answer:
            raise InputError("answer has no text field.")
        elif isinstance(answer["text"], list):  # Hugging Face keeps parallel lists
            pairs += zip_longest(answer["text"], _listed(answer.get("answer_start")))
        else:
            pairs.append((answer["text"], answer.get("answer_start")))
    return [
        (text, _offset(offset))
        for answer, offset in pairs
        if (text := as_text("answer", answer).strip())
    ]


def _detected(given: object) -> list[Label]:
    """MRQA lists the answers that occur in the context apart from those that it accepts."""
    labels = []
    for found in _listed(given):
        if isinstance(found, dict):
            for text, spans in zip_longest(
                _listed(found.get("text")), _listed(found.get("char_spans"))[:1]
            ):
                starts = _listed(spans.get("start") if isinstance(spans, dict) else spans)
                labels += _labels(text, starts[:1])
    return labels


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _offset(value: object) -> int | None:
    if isinstance(value, int):
        return value if value >= 0 else None
    digits = str(value).strip().removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 12 else None
