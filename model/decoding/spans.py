"""Searches scored windows for the best spans that do not overlap."""

import heapq
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from coattend.model.text.tokens import Floats, Text
from coattend.model.text.units import Kind
from coattend.model.text.windows import WindowScores


class Span(NamedTuple):
    log_probability: float
    passage: int
    start: int
    end: int
    log_support: float
    """What its score comes from: it may count the spans that say much the same."""


class WindowSpans:
    """The spans of one window: whole words, start before end, at most `max_words` long."""

    def __init__(
        self,
        text: Text,
        passage: int,
        scores: WindowScores,
        weight: float,
        max_words: int,
        crossing_doubt: float = 0.0,
        reach: float = 0.0,
    ) -> None:
        """`weight` is the log-probability of the window, which every span in it shares."""
        self.text, self.passage, self.weight, self.max_words = text, passage, weight, max_words
        self.reranked = scores.reranked or {}
        start, end = scores.start.copy(), scores.end.copy()
        # A vote for a place inside a value is a vote for the whole of it.
        if len(inside := np.flatnonzero(text.kinds == Kind.VALUE)):
            heads = np.flatnonzero(np.diff(text.starts[inside], prepend=-1))
            firsts, lasts = inside[heads], inside[np.append(heads[1:], len(inside)) - 1]
            start[firsts] = np.logaddexp.reduceat(start[inside], heads)
            end[lasts] = np.logaddexp.reduceat(end[inside], heads)
        # A vote to end on a full stop is a vote to end just before it.
        before_stop = np.flatnonzero(text.is_stop[1:])
        end[before_stop] = np.logaddexp(end[before_stop], end[before_stop + 1])
        self.start = np.where(text.can_start, start, -np.inf)
        self.end = np.where(text.can_end, end, -np.inf)
        self.words_through = text.opens_word.cumsum()
        self.words_before = self.words_through - text.opens_word
        # Torn between two answers, a network may give the start of one and the end of the other.
        self.crossing_doubt, self.reach = crossing_doubt, reach
        self.parts = (text.opens_sentence | (text.kinds == Kind.CELL)).cumsum()

    def best(self, low: int, high: int) -> Span | None:
        """The best span among tokens [low, high)."""
        if low >= high:
            return None
        start, end = self.start[low:high], self.end[low:high]
        before, through = self.words_before[low:high], self.words_through[low:high]
        first, last = int(start.argmax()), int(end.argmax())
        score = start[first] + end[last]
        # A span with a word in it has first <= last. Mostly the two maxima already form one.
        doubt, parts = self.crossing_doubt, self.parts[low:high]
        doubted = self.reranked or (doubt and parts[first] != parts[last])
        if doubted or not 1 <= through[last] - before[first] <= self.max_words:
            words = through - before[:, None]
            table = np.where(
                (words >= 1) & (words <= self.max_words), start[:, None] + end, -np.inf
            )
            table -= np.float32(doubt) * (parts != parts[:, None])
            for (i, j), change in self.reranked.items():
                if low <= i <= j < high:
                    table[i - low, j - low] += change
            first, last = divmod(int(table.argmax()), high - low)
            score = table[first, last]
        if score == -np.inf:
            return None
        offsets = int(self.text.starts[low + first]), int(self.text.ends[low + last])
        support = self._support(start, end, first, last) if self.reach else float(score)
        return Span(self.weight + float(score), self.passage, *offsets, self.weight + support)

    def _support(self, start: Floats, end: Floats, first: int, last: int) -> float:
        """Doubt about a word more or less is no doubt that the answer is here."""
        reach = math.ceil(self.reach * (last - first + 1))
        starts = start[max(first - reach, 0) : min(first + reach, last) + 1]
        ends = end[max(last - reach, first) : last + reach + 1]
        return float(np.logaddexp.reduce(starts) + np.logaddexp.reduce(ends))


def best_spans(windows: Sequence[WindowSpans]) -> Iterator[Span]:
    """Yields the best span, then the best that overlaps none before it, and so on."""
    heap: list[tuple[float, int, int, int, Span]] = []
    taken: list[Span] = []

    def offer(index: int, low: int, high: int) -> None:
        if span := windows[index].best(low, high):
            heapq.heappush(heap, (-span.log_probability, index, low, high, span))

    for index, window in enumerate(windows):
        offer(index, 0, len(window.text))
    while heap:
        _, index, low, high, span = heapq.heappop(heap)
        blocker = next((other for other in taken if _overlap(span, other)), None)
        if blocker is None:
            yield span
            taken.append(blocker := span)
        first, last = windows[index].text.covering(blocker.start, blocker.end)
        offer(index, low, min(first, high - 1))
        offer(index, max(last, low) + 1, high)


def _overlap(a: Span, b: Span) -> bool:
    return a.passage == b.passage and a.start < b.end and b.start < a.end
