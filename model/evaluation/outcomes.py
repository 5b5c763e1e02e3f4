"""Asks a reader every question once, and scores the outcomes at any no-answer threshold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from coattend.model.answers import Candidate
from coattend.model.datasets import Example
from coattend.model.decoding.reading import Reading
from coattend.model.errors import InputError
from coattend.model.evaluation.metrics import grade
from coattend.model.query import Query
from coattend.model.reader import Reader
from coattend.model.store.config import ModelConfig

BACKWARDS = "\N{EMPTY SET}"
"""Stands for a span that ends before it starts. An empty answer would be scored as a refusal."""


@dataclass(frozen=True)
class Outcome:
    example: Example
    guess: Candidate
    no_answer_score: float | None
    evidence: float = 0.0
    log_length: float = 0.0

    def refused(self, threshold: float) -> bool:
        return self.no_answer_score is not None and self.no_answer_score > threshold

    def prediction(self, threshold: float = 1.0) -> str:
        return "" if self.refused(threshold) else self.guess.answer

    def grade(self, threshold: float = 1.0) -> tuple[float, float]:
        return grade(self.prediction(threshold), self.example.answers)


def ask_all(
    reader: Reader,
    examples: Sequence[Example],
    skipped: list[str] | None = None,
    max_answer_len: int | None = None,
    separate_argmaxes: bool = False,
) -> Iterator[Outcome]:
    """What the reader cannot use, such as a question past its limit, is noted in `skipped`."""
    queries = (Query(e.question, e.context, max_answer_len=max_answer_len) for e in examples)
    for example, reading in zip(examples, reader.read_many(queries), strict=True):
        try:
            if isinstance(reading, InputError):
                raise reading
            answer = reading.answer()
        except InputError as error:
            if skipped is not None:
                skipped.append(f"id {example.id!r}: {error}")
            continue
        guess = _argmax_span(example, reading) if separate_argmaxes else answer.candidates[0]
        yield Outcome(example, guess, answer.no_answer_score, reading.evidence, reading.log_length)


def _argmax_span(example: Example, reading: Reading) -> Candidate:
    """The papers' decoding, to compare with: its end may come before its start."""
    window, scores = max(reading.scored, key=lambda pair: pair[1].evidence)
    start = int(window.text.starts[scores.start.argmax()])
    end = int(window.text.ends[scores.end.argmax()])
    return Candidate(example.context[start:end] or BACKWARDS, start, end, 0, 0.0)


def em_and_f1(outcomes: Sequence[Outcome], threshold: float = 1.0) -> dict[str, float]:
    """Percentages. A threshold of 1 never abstains."""
    exact, overlap = zip(*(outcome.grade(threshold) for outcome in outcomes), strict=True)
    return {"em": 100 * fmean(exact), "f1": 100 * fmean(overlap)}


def refused_share(outcomes: Sequence[Outcome], threshold: float) -> float:
    return 100 * fmean(outcome.refused(threshold) for outcome in outcomes)


def scoring_threshold(config: ModelConfig, outcomes: Sequence[Outcome]) -> float:
    """A set whose questions all have answers is scored never abstaining, as SQuAD v1.1 is."""
    if all(outcome.example.answers for outcome in outcomes):
        return 1.0
    return config.decoding.strict_threshold or config.decoding.no_answer_threshold or 1.0
