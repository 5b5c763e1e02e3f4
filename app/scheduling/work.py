"""Estimates the work in a request: first in tokens, then in seconds of a given model."""

from collections.abc import Sequence

from coattend.model.query import Query
from coattend.model.store.config import Decoding
from coattend.model.text.windows import Window

_CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_CALL = 16  # what a window costs however short it is
_UNMEASURED_SECONDS = 2e-4
# However fast the network, a token has still to be parsed, tokenised and held in memory.
_LEAST_SECONDS = 1e-5
_SMOOTHING = 0.05


def work_in(query: Query, text_tokens: float | None = None) -> float:
    """The tokens that the network may have to read, the question in every window included."""
    if text_tokens is None:
        text_tokens = sum(map(len, query.passages)) / _CHARACTERS_PER_TOKEN
    window = min(query.window or Decoding.window, Decoding.window)
    windows = len(query.passages) + text_tokens // window
    return text_tokens + windows * (len(query.question) / _CHARACTERS_PER_TOKEN + _TOKENS_PER_CALL)


def work_of(window: Window) -> int:
    return len(window.text) + len(window.question) + _TOKENS_PER_CALL


class Pace:
    """A running mean of the time that one model takes for a token, on this machine."""

    def __init__(self) -> None:
        self._tokens = self._seconds = 0.0

    def record(self, windows: Sequence[Window], seconds: float) -> None:
        self._seconds = self._seconds * (1 - _SMOOTHING) + seconds
        self._tokens = self._tokens * (1 - _SMOOTHING) + sum(map(work_of, windows))

    def seconds_for(self, tokens: float) -> float:
        each = self._seconds / self._tokens if self._tokens else _UNMEASURED_SECONDS
        return tokens * max(each, _LEAST_SECONDS)
