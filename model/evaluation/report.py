"""One self-contained HTML page on where a reader goes wrong."""

import base64
import io
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coattend.model.evaluation.metrics import reliability
from coattend.model.evaluation.outcomes import Outcome, em_and_f1
from coattend.model.evaluation.summary import scores_and_matches

TEMPLATES = Path(__file__).resolve().parents[2] / "templates"
MISTAKES = 25
MARGIN = 600
"""Characters shown around a highlight, so that a mistake in a whole paper stays readable."""
LONGEST_PLOTTED = 20
_QUESTION_WORD = re.compile(r"\b(what|which|who|when|where|why|how many|how much|how)(?:m|se)?\b")
_LENGTHS = {0: "no answer", 1: "1", 2: "2", 3: "3", 5: "4 to 5", 10: "6 to 10"}


def question_word(outcome: Outcome) -> str:
    found = _QUESTION_WORD.search(outcome.example.question.lower())
    return found[1] if found else "other"


def true_length(outcome: Outcome) -> int:
    return len(outcome.example.answers[0].split()) if outcome.example.answers else 0


def length_band(outcome: Outcome) -> str:
    bands = (name for most, name in _LENGTHS.items() if true_length(outcome) <= most)
    return next(bands, "over 10")


def _breakdown(
    outcomes: Sequence[Outcome], key: Callable[[Outcome], str], threshold: float
) -> list[dict[str, Any]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[key(outcome)].append(outcome)
    return [
        {"name": name, "questions": len(group), **em_and_f1(group, threshold)}
        for name, group in groups.items()
    ]


def _picture(draw: Callable[[Axes], object]) -> str:
    figure = Figure(figsize=(4.6, 3.4), layout="constrained")
    draw(figure.subplots())
    figure.savefig(png := io.BytesIO(), format="png", dpi=130, metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


def _draw_lengths(axes: Axes, outcomes: Sequence[Outcome]) -> None:
    answerable = [outcome for outcome in outcomes if outcome.example.answers]
    series = [map(true_length, answerable), (len(o.guess.answer.split()) for o in answerable)]
    axes.hist(
        [[min(length, LONGEST_PLOTTED) for length in lengths] for lengths in series],
        bins=[edge - 0.5 for edge in range(1, LONGEST_PLOTTED + 2)],
        label=["true", "predicted"],
    )
    axes.set(xlabel=f"Words ({LONGEST_PLOTTED} stands for more too)", ylabel="Answers")
    axes.set_xticks([1, *range(5, LONGEST_PLOTTED + 1, 5)])
    axes.legend()


def _draw_reliability(axes: Axes, outcomes: Sequence[Outcome]) -> None:
    scores, shares, _ = zip(*reliability(*scores_and_matches(outcomes)), strict=True)
    axes.plot([0, 1], [0, 1], color="grey", linestyle=":", label="perfectly calibrated")
    axes.plot(scores, shares, marker="o", label="this model")
    axes.set(xlabel="Score", ylabel="Share exactly right")
    axes.legend()


def _pieces(outcome: Outcome) -> list[tuple[str, str]]:
    """The context as (text, classes), cut wherever the guess or the true answer starts or ends."""
    context = outcome.example.context
    spans = {"guess": (outcome.guess.start, outcome.guess.end), "true": outcome.example.span}
    marks = {name: span for name, span in spans.items() if span}
    edges = sorted({0, len(context), *(edge for span in marks.values() for edge in span)})
    pieces = []
    for start, end in pairwise(edges):
        classes = " ".join(name for name, span in marks.items() if span[0] <= start < span[1])
        text = context[start:end]
        if not classes and len(text) > 2 * MARGIN:
            text = (
                f"{text[:MARGIN] if start else ''} … {text[-MARGIN:] if end < len(context) else ''}"
            )
        pieces.append((text, classes))
    return pieces


def render_report(title: str, outcomes: Sequence[Outcome], summary: dict[str, Any]) -> str:
    threshold = summary["no_answer_threshold"]
    wrong = [outcome for outcome in outcomes if outcome.grade(threshold)[0] == 0]
    wrong.sort(key=lambda outcome: (outcome.grade(threshold)[1], -outcome.guess.score))
    by_word = _breakdown(outcomes, question_word, threshold)
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True)
    return environment.get_template("report.html").render(
        title=title,
        summary=summary,
        tables={
            "Question word": sorted(by_word, key=lambda row: -row["questions"]),
            "Words in the true answer": _breakdown(
                sorted(outcomes, key=true_length), length_band, threshold
            ),
        },
        pictures={
            "Predicted against true lengths": _picture(lambda axes: _draw_lengths(axes, outcomes)),
            "Reliability of the score": _picture(lambda axes: _draw_reliability(axes, outcomes)),
        },
        mistakes=[(outcome, _pieces(outcome)) for outcome in wrong[:MISTAKES]],
    )
