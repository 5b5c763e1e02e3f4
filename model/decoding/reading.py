"""One question's way from windows to an answer."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, islice

import numpy as np

from coattend.model.answers import Answer, Candidate
from coattend.model.decoding.explanation import explain
from coattend.model.decoding.scouting import UNSCOUTED, Excerpt, longest_excerpt
from coattend.model.decoding.spans import Span, WindowSpans, best_spans
from coattend.model.errors import InputError
from coattend.model.query import Query
from coattend.model.store.config import Decoding
from coattend.model.text.sentences import sentence_around
from coattend.model.text.tokens import Ints, Text
from coattend.model.text.windows import Window, WindowScores, cut


def sigmoid(x: float) -> float:
    return math.exp(-np.logaddexp(0.0, -x))


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-300), 1 - 1e-7)
    return math.log(probability) - math.log1p(-probability)


def _no_surer(earlier: Candidate, later: Candidate) -> Candidate:
    return replace(later, score=min(earlier.score, later.score))


class Reading:
    """Hands out windows to be scored, so that a server can mix many readings in one batch.

    Call `take`, pass the windows to `Reader.score`, repeat until `done`, then call `answer`.
    With a scout, every window is the scout's, and those of its excerpt follow. Not thread-safe.
    """

    def __init__(
        self,
        query: Query,
        question: Text,
        texts: Sequence[Text],
        shape: tuple[int, int],
        decoding: Decoding,
        model: str,
        scout_marks: Ints | None = None,
    ) -> None:
        """`shape` is a window's size and overlap. `scout_marks` is None where no scout may look."""
        self.query, self.decoding, self.model = query, decoding, model
        self._texts, self._shape = texts, shape
        self._marks = scout_marks if sum(map(len, texts)) > UNSCOUTED else None
        self._excerpt: Excerpt | None = None
        self._windows = [
            Window(question, text[tokens], passage, tokens.start)
            for passage, text in enumerate(texts)
            if text.opens_word.any()
            for tokens in cut(len(text), *shape)
        ]
        if texts and not self._windows:
            raise InputError("context has no words.")
        self.tokens = sum(len(window.text) for window in self._windows)
        self._begin(scouting=self._marks is not None)

    def _begin(self, scouting: bool) -> None:
        for window in self._windows:
            window.scouting, window.explain = scouting, self.query.explain and not scouting
        self._unread, self._unscored = deque(self._windows), deque(self._windows)
        tokens = sum(len(window.text) for window in self._windows)
        self.scout_tokens_left = tokens if scouting else 0
        self.tokens_left = longest_excerpt(tokens, self._shape[0]) if scouting else tokens
        """The most that is still to be handed out for the reader itself."""

    def take(self, limit: int) -> list[Window]:
        """Up to `limit` windows; none while the next step waits for scores, or once done."""
        if self.done:
            return []
        windows = [self._unread.popleft() for _ in range(min(limit, len(self._unread)))]
        self.scout_tokens_left -= sum(len(w.text) for w in windows if w.scouting)
        self.tokens_left -= sum(len(w.text) for w in windows if not w.scouting)
        return windows

    @property
    def done(self) -> bool:
        while self._unscored and self._unscored[0].scores:
            self._unscored.popleft()
        if not self._unscored and self._marks is not None and not self._excerpt:
            self._excerpt = Excerpt(self._texts, self._windows, self._marks, self._shape)
            self._windows = list(self._excerpt.places)
            self._begin(scouting=False)
        return not self._unscored

    # What follows is for once it is done.

    @cached_property
    def _pieces(self) -> list[list[Window]]:
        """The unbroken stretches of each of the reader's windows. They share its evidence."""
        return [self._excerpt.pieces(w) if self._excerpt else [w] for w in self._windows]

    @property
    def scored(self) -> list[tuple[Window, WindowScores]]:
        """Each unbroken stretch that the reader read."""
        return [(piece, piece.scores) for each in self._pieces for piece in each if piece.scores]

    @cached_property
    def _best(self) -> tuple[Window, WindowScores]:
        """Only the best window counts, so that weak evidence cannot add up over a long text."""
        return max(self.scored, key=lambda pair: pair[1].evidence)

    @cached_property
    def evidence(self) -> float:
        """Where the text lacks the answer, a network is more often torn between several."""
        if not self._windows:
            return -math.inf
        weight = self.decoding.rival_doubt
        best = next(best_spans(self._own_spans), None) if weight else None
        return self._best[1].evidence + (weight * best.log_support if best else 0)

    @property
    def log_length(self) -> float:
        """The more text, the likelier that some part of it looks like an answer by chance."""
        return math.log(max(self.tokens / self.decoding.window, 1))

    @property
    def no_answer_score(self) -> float | None:
        if self.decoding.no_answer_threshold is None:
            return None
        return 1 - sigmoid(self.evidence - self.decoding.length_doubt * self.log_length)

    @property
    def refuses(self) -> bool:
        own, asked = self.decoding.no_answer_threshold, self.query.no_answer_threshold
        return own is not None and (self.no_answer_score or 0) > (own if asked is None else asked)

    def window_spans(self) -> list[WindowSpans]:
        asked = self.query.max_answer_len
        return self._window_spans(asked) if asked else self._own_spans

    @cached_property
    def _own_spans(self) -> list[WindowSpans]:
        """At the model's longest answer, which the evidence goes by whatever the query's is."""
        return self._window_spans(None)

    def _window_spans(self, max_words: int | None) -> list[WindowSpans]:
        if not self._windows:
            return []
        best = self._best[1]
        words = max_words or best.predicted_length or self.decoding.max_answer_len
        rules = words, self.decoding.crossing_doubt, self.decoding.score_reach
        return [
            WindowSpans(w.text, w.passage, scores, scores.evidence - best.evidence, *rules)
            for w, scores in self.scored
        ]

    def candidate(self, span: Span) -> Candidate:
        """The span's words, and its calibrated score."""
        decoding, (_, passage, start, end, log_support) = self.decoding, span
        answerable = 1.0 if decoding.no_answer_threshold is None else sigmoid(self.evidence)
        odds = log_odds(answerable * math.exp(log_support))
        score = sigmoid(decoding.score_slope * odds + decoding.score_bias)
        text = self.query.passages[passage]
        before, after = sentence_around(text, start, end)
        answer, passage_id = text[start:end], self.query.passage_id(passage)
        return Candidate(answer, start, end, passage, score, before + answer + after, passage_id)

    def answer(self) -> Answer:
        if not self._windows:  # a retriever found nothing
            return Answer(no_answer_score=1.0, model=self.model)
        spans = islice(best_spans(self.window_spans()), self.query.top_k)
        candidates = list(accumulate(map(self.candidate, spans), _no_surer))
        if not candidates:
            raise InputError("context has no word short enough to fit in a window.")
        explanation = None
        if self.query.explain:
            best = next(pieces for pieces in self._pieces if self._best[0] in pieces)
            explanation = explain(self.query.question, best)
        return Answer(
            **({} if self.refuses else vars(candidates[0])),
            no_answer_score=self.no_answer_score,
            candidates=candidates,
            model=self.model,
            explanation=explanation,
        )
