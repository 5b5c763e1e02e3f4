"""Fits a model's scores, no-answer thresholds and doubt of long texts to held-out questions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coattend.model.datasets import Example
from coattend.model.decoding.reading import log_odds, sigmoid
from coattend.model.evaluation.outcomes import Outcome
from coattend.model.evaluation.variations import among_others, off_topic, sample
from coattend.model.store.config import Decoding

REFUSED = 0.03
"""With no near misses to go by, the default threshold refuses this share of the questions."""
FEWEST_NEAR_MISSES = 10
NEAR_MISSES = 0.3
"""The default threshold is the best where this share of the questions are near misses..."""
CAUGHT = 0.83
"""...made stricter, up to the strict threshold, until it refuses this share of them."""
BARS, DOUBTS = np.linspace(-4, 4, 161), np.linspace(0, 0.6, 13)
"""What is tried: as the evidence needed to answer, and as `length_doubt`."""
LONG_QUESTIONS, PADDING, LONGEST_PADDED = 200, 12, 3000


def lengthened(examples: Sequence[Example]) -> list[Example]:
    """Some of the questions, with their texts among others. If all have answers, some lose them."""
    short = [example for example in examples if len(example.context) <= LONGEST_PADDED]
    lacking = all(example.answers for example in short)
    return [
        (off_topic if lacking and index % 3 == 2 else among_others)(example, short, PADDING)
        for index, example in enumerate(sample(short, LONG_QUESTIONS))
    ]


def calibrate(raw: Decoding, outcomes: Sequence[Outcome], long: Sequence[Outcome]) -> Decoding:
    """`outcomes` were given under `raw`, which nothing is fitted in; `long` are `lengthened`."""
    natural = [o for o in outcomes if not o.example.paraphrase_of] or outcomes
    if raw.no_answer_threshold is None:
        return _fit_scores(raw, [o for o in natural if o.example.answers])
    strict, evidence = None, [o.evidence for o in natural if o.example.answers] or [0.0]
    lacking = [o.evidence for o in natural if not o.example.answers]
    if len(lacking) >= FEWEST_NEAR_MISSES:
        best, strict = (
            BARS[_gain(natural, share, BARS[:, None]).argmax()] for share in (NEAR_MISSES, 0.5)
        )
        bar = np.clip(np.quantile(lacking, CAUGHT), best, strict)
    else:
        bar = np.clip(np.quantile(evidence, REFUSED), BARS[0], 0)
    long = [o for o in (*natural, *long) if o.log_length]
    bars = bar + DOUBTS[:, None] * [o.log_length for o in long]
    return replace(
        _fit_scores(raw, natural),
        no_answer_threshold=round(sigmoid(-bar), 3),
        strict_threshold=None if strict is None else round(sigmoid(-strict), 3),
        length_doubt=round(float(DOUBTS[_gain(long, NEAR_MISSES, bars).argmax()]), 2),
    )


def _gain(outcomes: Sequence[Outcome], near_misses: float, bars: np.ndarray) -> np.ndarray:
    """For each row of `bars`, the F1 gained by answering where the evidence is above it.

    The step is softened, so that no single question decides, and a tie goes to even odds.
    """
    answerable = np.array([bool(o.example.answers) for o in outcomes], bool)
    right = (
        np.array([o.grade()[1] for o in outcomes]) * (1 - near_misses) / max(answerable.sum(), 1)
    )
    gains = np.where(answerable, right, -near_misses / max((~answerable).sum(), 1))
    answered = (1 + np.tanh(np.array([o.evidence for o in outcomes]) - bars)) / 2
    pull = 0.1 * np.square(bars).sum(1) / max(bars.shape[1] * len(outcomes), 1)
    total: np.ndarray = answered @ gains - pull
    return total


def _fit_scores(raw: Decoding, outcomes: Sequence[Outcome]) -> Decoding:
    """Platt scaling by Newton's method, pulled towards no change where there is little data.

    The target is F1, not exact match: a training set has one answer to a question, so exact match
    on it calls many spans wrong that a second labeller would have given.
    """
    features = np.reshape([[log_odds(outcome.guess.score), 1.0] for outcome in outcomes], (-1, 2))
    target = np.array([outcome.grade()[1] for outcome in outcomes])
    prior, weights = np.array([1.0, 0.0]), np.zeros(2)
    for _ in range(30):
        fitted = np.exp(-np.logaddexp(0, -features @ weights))
        gradient = features.T @ (fitted - target) + weights - prior
        curvature = (features.T * fitted * (1 - fitted)) @ features + np.eye(2)
        weights -= np.linalg.solve(curvature, gradient)
    slope, bias = weights.round(4).tolist()
    # The slope stays positive, or candidates would no longer come best first.
    return replace(raw, score_slope=max(slope, 0.05), score_bias=bias)
