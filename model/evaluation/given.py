"""Scores answers that another system gave, in the official script's {id: answer} form."""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from coattend.model.datasets import Example
from coattend.model.datasets.lines import read_lines
from coattend.model.errors import InputError
from coattend.model.evaluation.metrics import grade


def score_given(path: Path, examples: Sequence[Example]) -> dict[str, float]:
    try:
        with path.open("rb") as stream:
            given = json.loads("".join(read_lines(stream)))
    except (OSError, ValueError, InputError) as error:
        raise InputError(f"Cannot read {path} as JSON: {str(error).rstrip('.')}.") from error
    if not isinstance(given, dict) or not all(isinstance(text, str) for text in given.values()):
        raise InputError(f"{path} must be one JSON object from question id to answer text.")
    grades = [grade(given[e.id], e.answers) if e.id in given else (0, 0) for e in examples]
    return {
        "questions": len(examples),
        "missing": sum(example.id not in given for example in examples),
        "em": 100 * fmean(exact for exact, _ in grades),
        "f1": 100 * fmean(overlap for _, overlap in grades),
    }
