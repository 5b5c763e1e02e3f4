"""Has a teacher read training questions, and writes down its lessons."""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from coattend.model.datasets import Example
from coattend.model.decoding.spans import WindowSpans
from coattend.model.reader import Reader
from coattend.model.store.config import QUESTION_TOKENS
from coattend.model.text.tokens import Floats, Ints
from coattend.model.text.windows import Window
from coattend.model.training.data.paragraphs import Paragraph
from coattend.model.training.distil.lessons import Lesson, Lessons, lesson_key

LISTED = 32
"""How many starts, and how many ends, a lesson keeps."""
_AT_ONCE = 128


def untaught(examples: Sequence[Example], lessons: Lessons) -> list[Example]:
    """Those with an answer, in a fixed random order. A paraphrase shares its original's lesson."""
    by_key = {lesson_key(e): e for e in examples if e.span and not e.paraphrase_of}
    return [by_key[key] for key in sorted(by_key) if key not in lessons]


def teach(
    teacher: Reader, examples: Sequence[Example], tokens: int = 192
) -> Iterator[tuple[Example, Lesson]]:
    """The teacher reads the answer's sentence, and lookalike ones until it has `tokens` tokens."""

    @lru_cache(_AT_ONCE)
    def paragraph(context: str) -> Paragraph:
        return Paragraph(context, teacher.tokenizer(context), [])

    def windows() -> Iterator[tuple[Example, Window]]:
        for example in examples:
            assert example.span
            whole, question = (
                paragraph(example.context),
                teacher.tokenizer.question(example.question),
            )
            first, last = whole.text.covering(*example.span)
            if first <= last and 0 < len(question) <= QUESTION_TOKENS:
                chance = random.Random(example.question)
                text = whole.text[
                    whole.excerpt(question.vocabulary_ids, (first, last), tokens, chance)
                ]
                if len(text) <= teacher.config.decoding.window and text.opens_word.any():
                    yield example, Window(question, text, 0)

    waiting = windows()
    while group := list(islice(waiting, _AT_ONCE)):
        teacher.score([window for _, window in group])
        for example, window in group:
            assert window.scores
            spans = WindowSpans(window.text, 0, window.scores, 0.0, len(window.text))
            starts = _likeliest(window.text.starts, spans.start)
            yield example, Lesson(*starts, *_likeliest(window.text.ends, spans.end))


def _likeliest(offsets: Ints, scores: Floats) -> tuple[Ints, Floats]:
    best = np.argsort(-scores)[: min(LISTED, np.isfinite(scores).sum())]
    return offsets[best], scores[best]
