"""Searches scored windows for the best spans that do not overlap."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from coattend.model.text import Text
from coattend.model.windows import WindowScores

EDGES = 8
"""How many of the likeliest starts, and of the likeliest ends, a consensus is drawn from."""
EXACTNESS = 0.3
"""In a consensus, the worth of an exact match on top of its F1 of 1."""


class Span(NamedTuple):
    log_probability: float
    passage: int
    start: int
    end: int


class WindowSpans:
    """The spans of one window: whole words, start before end, at most `max_words` long."""

    def __init__(
        self,
        text: Text,
        passage: int,
        scores: WindowScores,
        weight: float,
        max_words: int,
        consensus: bool = False,
    ) -> None:
        """`weight` is the log-probability of the window, which every span in it shares."""
        self.text, self.passage, self.weight, self.max_words = text, passage, weight, max_words
        self.reranked, self.consensus = scores.reranked or {}, consensus
        # A vote to end on a full stop is a vote to end just before it.
        end = scores.end.copy()
        before_stop = np.flatnonzero(text.is_stop[1:])
        end[before_stop] = np.logaddexp(end[before_stop], end[before_stop + 1])
        self.start = np.where(text.can_start, scores.start, -np.inf)
        self.end = np.where(text.can_end, end, -np.inf)
        self.words_through = text.opens_word.cumsum()
        self.words_before = self.words_through - text.opens_word

    def best(self, low: int, high: int) -> Span | None:
        """The best span among tokens [low, high)."""
        if low >= high:
            return None
        start, end = self.start[low:high], self.end[low:high]
        before, through = self.words_before[low:high], self.words_through[low:high]
        first, last = int(start.argmax()), int(end.argmax())
        score = start[first] + end[last]
        # A span with a word in it has first <= last. Mostly the two maxima already form one.
        if self.reranked or not 1 <= through[last] - before[first] <= self.max_words:
            words = through - before[:, None]
            table = np.where(
                (words >= 1) & (words <= self.max_words), start[:, None] + end, -np.inf
            )
            for (i, j), change in self.reranked.items():
                if low <= i <= j < high:
                    table[i - low, j - low] += change
            first, last = divmod(int(table.argmax()), high - low)
            score = table[first, last]
        if score == -np.inf:
            return None
        first, last = low + first, low + last
        if self.consensus:
            first, last = self._agreed(first, last, low, high)
        offsets = int(self.text.starts[first]), int(self.text.ends[last])
        return Span(self.weight + float(score), self.passage, *offsets)

    def _agreed(self, first: int, last: int, low: int, high: int) -> tuple[int, int]:
        """Moves a span's edges to where it shares most words with the likely spans, on average.

        Doubt over where a long answer ends splits its probability, and a stub of it then wins.
        """
        firsts, lasts = (
            np.union1d(low + np.argsort(-scores[low:high])[:EDGES], [own])
            for scores, own in ((self.start, first), (self.end, last))
        )
        firsts, lasts = (grid.ravel() for grid in np.meshgrid(firsts, lasts))
        words = self.words_through[lasts] - self.words_before[firsts]
        scores = self.start[firsts] + self.end[lasts]
        valid = (words >= 1) & (words <= self.max_words) & (scores > -np.inf)
        firsts, lasts, words, scores = firsts[valid], lasts[valid], words[valid], scores[valid]
        before, through = self.words_before[firsts], self.words_through[lasts]
        shared = np.minimum.outer(through, through) - np.maximum.outer(before, before)
        overlap = 2 * shared.clip(0) / np.add.outer(words, words)
        chances = np.exp(scores - scores.max())
        worth = overlap @ chances + EXACTNESS * chances
        best = np.where((firsts <= last) & (lasts >= first), worth, -1).argmax()
        return int(firsts[best]), int(lasts[best])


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
