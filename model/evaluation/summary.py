"""The figures that `coattend evaluate` prints."""

from collections.abc import Sequence
from typing import Any

from coattend.model.evaluation.metrics import calibration_error
from coattend.model.evaluation.outcomes import Outcome, em_and_f1, refused_share
from coattend.model.store.config import ModelConfig


def summarise(config: ModelConfig, outcomes: Sequence[Outcome], threshold: float) -> dict[str, Any]:
    """Scores at `threshold`, and at the model's default one, which is what the service uses."""
    summary: dict[str, Any] = {"questions": len(outcomes), "no_answer_threshold": threshold}
    summary |= em_and_f1(outcomes, threshold)
    answerable = [outcome for outcome in outcomes if outcome.example.answers]
    unanswerable = [outcome for outcome in outcomes if not outcome.example.answers]
    if answerable and unanswerable:
        for name, part in (("answerable", answerable), ("unanswerable", unanswerable)):
            summary[name] = {"questions": len(part), **em_and_f1(part, threshold)}
    default = config.decoding.no_answer_threshold
    if default is not None and default != threshold:
        summary["at_default_threshold"] = {
            "no_answer_threshold": default,
            **em_and_f1(outcomes, default),
            "refused": refused_share(outcomes, default),
        }
    summary["calibration_error"] = calibration_error(*scores_and_matches(outcomes))
    return summary


def scores_and_matches(outcomes: Sequence[Outcome]) -> tuple[list[float], list[float]]:
    """Each best guess's score, and whether it was exactly right."""
    return [o.guess.score for o in outcomes], [o.grade()[0] for o in outcomes]
