"""Fits a model's scores and no-answer thresholds to held-out questions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coattend.model.decoding.reading import log_odds
from coattend.model.evaluation.outcomes import Outcome
from coattend.model.store.config import Decoding

REFUSED = 0.03
"""The share of answerable questions that the default threshold is set to refuse."""
THRESHOLD_RANGE = (0.5, 0.98)
FEWEST_FOR_THRESHOLD = 30


def calibrate(decoding: Decoding, files: Sequence[Sequence[Outcome]]) -> Decoding:
    """`files` must have been answered with a score slope of 1 and a bias of 0."""
    answerable = [o for file in files for o in file if o.example.answers]
    natural = [o for o in answerable if not o.example.paraphrase_of] or answerable
    if natural:
        slope, bias = fit_scores(natural)
        decoding = replace(decoding, score_slope=slope, score_bias=bias)
    if decoding.no_answer_threshold is None:
        return decoding
    if len(natural) >= FEWEST_FOR_THRESHOLD:
        quantile = np.quantile([o.no_answer_score or 0.0 for o in natural], 1 - REFUSED)
        threshold = round(float(np.clip(quantile, *THRESHOLD_RANGE)), 3)
        decoding = replace(decoding, no_answer_threshold=threshold)
    mixed = [o for file in files if not all(o.example.answers for o in file) for o in file]
    if len(mixed) >= FEWEST_FOR_THRESHOLD:
        decoding = replace(decoding, strict_threshold=strict_threshold(mixed))
    return decoding


def fit_scores(outcomes: Sequence[Outcome]) -> tuple[float, float]:
    """Platt scaling by Newton's method, pulled towards no change where there is little data.

    The target is F1, not exact match: a training set has one answer to a question, so exact match
    on it calls many spans wrong that a second annotator would have given.
    """
    features = np.array([[log_odds(outcome.guess.score), 1.0] for outcome in outcomes])
    target = np.array([outcome.grade()[1] for outcome in outcomes])
    prior, weights = np.array([1.0, 0.0]), np.zeros(2)
    for _ in range(30):
        fitted = np.exp(-np.logaddexp(0, -features @ weights))
        gradient = features.T @ (fitted - target) + weights - prior
        curvature = (features.T * fitted * (1 - fitted)) @ features + np.eye(2)
        weights -= np.linalg.solve(curvature, gradient)
    # The slope stays positive, or candidates would no longer come best first.
    return round(max(float(weights[0]), 0.05), 4), round(float(weights[1]), 4)


def strict_threshold(outcomes: Sequence[Outcome]) -> float:
    """The threshold of the best F1 if half the questions were unanswerable."""
    doubt = np.array([outcome.no_answer_score for outcome in outcomes])
    answerable = np.array([bool(outcome.example.answers) for outcome in outcomes])
    gain_by_answering = np.where(
        answerable,
        np.array([outcome.grade()[1] for outcome in outcomes]) / max(answerable.sum(), 1),
        -1 / (~answerable).sum(),
    )
    thresholds = np.arange(1, 100) / 100
    return float(thresholds[((doubt <= thresholds[:, None]) @ gain_by_answering).argmax()])
