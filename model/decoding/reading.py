"""One question's way from windows to an answer."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from coattend.model.answers import Answer, Candidate
from coattend.model.decoding.explanation import explain
from coattend.model.decoding.spans import WindowSpans, best_spans
from coattend.model.errors import InputError
from coattend.model.store.config import Decoding
from coattend.model.text.windows import Window, WindowScores, likeliest_first

SURE = 2.0
"""The evidence at which skimming stops: about 88% that the answer is in a window already read."""


@dataclass(frozen=True)
class Query:
    """A request to a reader. None stands for the model's own setting."""

    question: str
    context: str | Sequence[str]
    top_k: int = 1
    max_answer_len: int | None = None
    no_answer_threshold: float | None = None
    explain: bool = False
    window: int | None = None
    """Tokens of text in a window, at most the model's own."""
    overlap: int | None = None

    @property
    def passages(self) -> Sequence[str]:
        return [self.context] if isinstance(self.context, str) else self.context


def sigmoid(x: float) -> float:
    return math.exp(-np.logaddexp(0.0, -x))


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-300), 1 - 1e-7)
    return math.log(probability) - math.log1p(-probability)


class Reading:
    """Hands out windows to be scored, so that a server can mix many readings in one batch.

    Call `take`, pass the windows to `Reader.score`, repeat until `done`, then call `answer`.
    Which windows get read never depends on how many are taken at a time. Not thread-safe.
    """

    def __init__(self, query: Query, windows: list[Window], decoding: Decoding, model: str) -> None:
        self.query, self.decoding, self.model = query, decoding, model
        skims = 0 < 2 * decoding.skim < len(windows)
        self._round_size = max(decoding.skim, query.top_k) if skims else len(windows)
        self._unread = deque(likeliest_first(windows) if skims else windows)
        self._taken: list[Window] = []
        self._round_start = 0
        self.tokens_left = sum(len(window.text) for window in windows)
        """The most work that is still to be handed out."""
        # The more text, the likelier that some part of it looks like an answer by chance.
        self._doubt = decoding.length_doubt * math.log(max(self.tokens_left / decoding.window, 1))

    def take(self, limit: int) -> list[Window]:
        """Up to `limit` windows; none while the next step waits for scores, or once done."""
        self._end_round()
        room = self._round_start + self._round_size - len(self._taken)
        windows = [self._unread.popleft() for _ in range(min(limit, room, len(self._unread)))]
        self._taken += windows
        self.tokens_left -= sum(len(window.text) for window in windows)
        return windows

    @property
    def done(self) -> bool:
        self._end_round()
        return not self._unread and all(w.scores for w in self._taken[self._round_start :])

    @property
    def scored(self) -> list[tuple[Window, WindowScores]]:
        return [(window, window.scores) for window in self._taken if window.scores]

    def _end_round(self) -> None:
        """Goes on to the next windows unless sure, so only a text read whole can go unanswered."""
        if len(self._taken) < self._round_start + self._round_size:
            return
        evidence = [w.scores.evidence for w in self._taken[self._round_start :] if w.scores]
        if len(evidence) == self._round_size:
            self._round_start = len(self._taken)
            if max(evidence) >= SURE and not self._abstains(max(evidence)):
                self._unread.clear()
                self.tokens_left = 0

    def _no_answer_score(self, evidence: float) -> float:
        return 1 - sigmoid(evidence - self._doubt)

    def _abstains(self, evidence: float) -> bool:
        own, asked = self.decoding.no_answer_threshold, self.query.no_answer_threshold
        if own is None:
            return False
        return self._no_answer_score(evidence) > (own if asked is None else asked)

    def answer(self) -> Answer:
        query, scored = self.query, self.scored
        best_window, best_scores = max(scored, key=lambda pair: pair[1].evidence)
        explanation = None
        if query.explain and best_scores.attention is not None:
            explanation = explain(query.question, best_window, best_scores.attention)

        # Only the best window counts, so that weak evidence cannot add up over a long text.
        no_answer_score, answerable = None, 1.0
        if self.decoding.no_answer_threshold is not None:
            answerable = sigmoid(best_scores.evidence)
            no_answer_score = self._no_answer_score(best_scores.evidence)

        candidates = self._candidates(best_scores, answerable)
        top, rest = candidates[0], (no_answer_score, candidates, self.model, explanation)
        if self._abstains(best_scores.evidence):
            return Answer(None, None, None, None, None, *rest)
        return Answer(top.answer, top.start, top.end, top.passage, top.score, *rest)

    def _candidates(self, best: WindowScores, answerable: float) -> list[Candidate]:
        query, decoding = self.query, self.decoding
        max_words = query.max_answer_len or best.predicted_length or decoding.max_answer_len
        windows = [
            WindowSpans(w.text, w.passage, scores, scores.evidence - best.evidence, max_words)
            for w, scores in self.scored
        ]
        candidates = []
        for log_probability, passage, start, end in islice(best_spans(windows), query.top_k):
            odds = log_odds(answerable * math.exp(log_probability))
            score = sigmoid(decoding.score_slope * odds + decoding.score_bias)
            text = query.passages[passage][start:end]
            candidates.append(Candidate(text, start, end, passage, score))
        if not candidates:
            raise InputError("context has no word short enough to fit in a window.")
        return candidates
