"""Turns work into seconds, by how a model has lately run on this machine."""

import time

from coattend.app.scheduling.work import Work

# However fast the network, a token has still to be parsed, tokenised and held in memory.
_LEAST_SECONDS = 1e-5
_SMOOTHING = 0.05
_MOST_SURPRISE = 3
FRESH_SECONDS = 60


class Rate:
    """A running mean of one amount for each unit of another."""

    def __init__(self, first: float = 0) -> None:
        self._first = first
        self._amount = self._units = self._recorded = 0.0

    def record(self, amount: float, units: float) -> None:
        """An outlier counts for little: the machine may have been paused."""
        self._first = self._first or amount / units
        amount = min(amount, _MOST_SURPRISE * self.each * units)
        self._amount = self._amount * (1 - _SMOOTHING) + amount
        self._units = self._units * (1 - _SMOOTHING) + units
        self._recorded = time.monotonic()

    @property
    def each(self) -> float:
        """A bad spell is forgotten in time, since work that it refuses could never correct it."""
        mean = self._amount / self._units if self._units else self._first
        stale = time.monotonic() - self._recorded > FRESH_SECONDS
        return min(mean, self._first) if stale else mean


class Pace:
    """Seconds here are the whole server's: two windows that run side by side share them."""

    def __init__(self) -> None:
        self.scout, self.reader = Rate(), Rate()
        self.excerpts = Rate(1)
        """How long they turn out, as a share of how long they might have been."""

    def record(self, work: Work, seconds: float) -> None:
        """`work` is all the scout's, or all the reader's."""
        (self.scout if work.scout else self.reader).record(seconds, work.tokens)

    def seconds_for(self, work: Work) -> float:
        read = work.reader + work.excerpt * self.excerpts.each
        seconds = work.scout * self.scout.each + read * self.reader.each
        return max(seconds, work.tokens * _LEAST_SECONDS)
