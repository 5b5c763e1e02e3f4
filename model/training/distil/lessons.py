"""Lessons: a teacher's scores for training questions, kept in a file by character offset.

So the teacher reads each question once, ahead of training, and may have any vocabulary.
"""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coattend.model.datasets import Example
from coattend.model.errors import InputError
from coattend.model.text.tokens import Floats, Ints, Text

UNLISTED = 1.0
"""How far below the last listed log-probability all other tokens are put."""


class Lesson(NamedTuple):
    starts: Ints
    """The likeliest offsets of the answer's first character."""
    start_scores: Floats
    ends: Ints
    end_scores: Floats

    def logits(self, text: Text, places: Ints) -> Floats:
        """[places, 2] for a student's tokens. A place of -1 is a token from another text."""
        lowest = np.array([self.start_scores.min(), self.end_scores.min()]) - UNLISTED
        logits = np.full((len(text) + 1, 2), lowest, np.float32)
        logits[text.ends.searchsorted(self.starts, "right"), 0] = self.start_scores
        logits[text.starts.searchsorted(self.ends) - 1, 1] = self.end_scores
        logits[-1] = lowest
        return logits[places]


Lessons = dict[str, Lesson]


def lesson_key(example: Example) -> str:
    return hashlib.sha256(repr((example.question, example.context)).encode()).hexdigest()[:20]


def lesson_line(example: Example, lesson: Lesson) -> str:
    columns = [[round(value, 1) for value in column.tolist()] for column in lesson]
    return json.dumps([lesson_key(example), *columns], separators=(",", ":")) + "\n"


def read_lessons(path: Path) -> tuple[Lessons, set[str]]:
    """The lessons, and the teachers that the file's lines of one string name."""
    kinds = np.int32, np.float32, np.int32, np.float32
    try:
        with path.open(encoding="utf-8") as lines:
            rows = list(map(json.loads, lines))
        return {
            key: Lesson(*(np.array(*pair) for pair in zip(columns, kinds, strict=True)))
            for key, *columns in (row for row in rows if not isinstance(row, str))
        }, {row for row in rows if isinstance(row, str)}
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is not a file from coattend teach, or is damaged.") from error
