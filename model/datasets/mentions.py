"""Finds where in a context an answer stands."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from functools import lru_cache

from coattend.model.text.sentences import sentence_ends
from coattend.model.text.units import Kind, find_units, words

Span = tuple[int, int]

# What a keyboard or a spreadsheet's autocorrect swaps for one another.
_LOOKALIKES = {
    character: f"[{group}]"
    for group in ("'\u2018\u2019", '"\u201c\u201d', "-\u2010\u2011\u2013\u2014\u2212")
    for character in group
}
_NEAR = 30  # characters at which a question's word counts half
_SENTENCE = 60  # characters that the end of a sentence adds to a distance
_REACH = 24  # characters around a place that tell whether it is inside a word or a value


def locate(answer: str, context: str, question: str, offset: int | None) -> Span | None:
    """Prefers whole words, then the mention nearest `offset`, or else the question's words."""
    if offset is not None and context.startswith(answer, offset):
        return offset, offset + len(answer)
    exact = _exact_mentions(answer, context)
    mentions = _whole_words(exact, context)
    if not mentions:
        loose = _loose_mentions(answer, context)
        mentions = _whole_words(loose, context) or exact or loose
    if len(mentions) < 2:
        return mentions[0] if mentions else None
    if offset:  # a wrong 0 is a placeholder rather than a near miss
        return min(mentions, key=lambda span: abs(span[0] - offset))
    index, stops = _index(context)
    places = [index[word] for word in sorted(set(words(question.lower()))) if word in index]
    return max(mentions, key=lambda span: sum(_closeness(span, at, stops) for at in places))


def _exact_mentions(answer: str, context: str) -> list[Span]:
    mentions, start = [], context.find(answer)
    while start >= 0:
        mentions.append((start, start + len(answer)))
        start = context.find(answer, start + 1)
    return mentions


def _loose_mentions(answer: str, context: str) -> list[Span]:
    """Whatever the case, white space, style of quotation marks and composition of accents."""
    spellings = {answer, unicodedata.normalize("NFC", answer), unicodedata.normalize("NFD", answer)}
    pattern = "|".join(
        r"\s+".join("".join(_LOOKALIKES.get(c) or re.escape(c) for c in w) for w in text.split())
        for text in sorted(spellings)
    )
    return [match.span() for match in re.finditer(pattern, context, re.IGNORECASE)]


def _whole_words(mentions: list[Span], context: str) -> list[Span]:
    return [span for span in mentions if not any(_inside_unit(context, i) for i in span)]


def _inside_unit(context: str, offset: int) -> bool:
    low = max(offset - _REACH, 0)
    units = find_units(context[low : offset + _REACH]).tolist()
    return any(start < offset - low < end for start, end, _ in units)


@lru_cache(1)  # questions on one context mostly follow one another
def _index(context: str) -> tuple[dict[str, list[int]], list[int]]:
    """Where each word starts, and where sentences end."""
    starts = defaultdict(list)
    for start, end, kind in find_units(context).tolist():
        if kind <= Kind.VALUE:
            starts[context[start:end].lower()].append(start)
    return starts, [end - 1 for end in sentence_ends(context)]


def _closeness(span: Span, starts: list[int], stops: list[int]) -> float:
    """How near a word comes to the span from outside it. A common word counts for less."""
    before, after = bisect_left(starts, span[0]), bisect_left(starts, span[1])
    between = [(start, span[0]) for start in starts[max(before - 1, 0) : before]]
    between += [(span[1], start) for start in starts[after : after + 1]]
    gaps = [
        high - low + _SENTENCE * (bisect_left(stops, high) - bisect_left(stops, low))
        for low, high in between
    ]
    return _NEAR / (_NEAR + min(gaps)) / math.sqrt(len(starts)) if gaps else 0.0
