"""Finds where in a context an answer stands."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from functools import lru_cache

import regex

Span = tuple[int, int]

_LETTER = r"[[\p{L}\p{N}\p{M}]--\p{Han}]"
_WORD = regex.compile(rf"(?V1)\p{{Han}}|{_LETTER}+")
_INSIDE_WORD = regex.compile(rf"(?V1)(?<={_LETTER}){_LETTER}")
# What a keyboard or a spreadsheet's autocorrect swaps for one another.
_LOOKALIKES = {
    character: f"[{group}]"
    for group in ("'\u2018\u2019", '"\u201c\u201d', "-\u2010\u2011\u2013\u2014\u2212")
    for character in group
}
_NEAR = 30  # characters at which a question's word counts half
_SENTENCE = 60  # characters that the end of a sentence adds to a distance
_STOP = re.compile(r"[.!?]\s")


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
    places = [index[word] for word in sorted(set(_WORD.findall(question.lower()))) if word in index]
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
    return [span for span in mentions if not any(_INSIDE_WORD.match(context, i) for i in span)]


@lru_cache(1)  # questions on one context mostly follow one another
def _index(context: str) -> tuple[dict[str, list[int]], list[int]]:
    """Where each word starts, and where sentences end."""
    starts = defaultdict(list)
    for word in _WORD.finditer(context):
        starts[word[0].lower()].append(word.start())
    return starts, [stop.start() for stop in _STOP.finditer(context)]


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
