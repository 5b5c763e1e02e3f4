"""Harder versions of a set of questions, the same on every run."""

import random
from collections.abc import Sequence
from dataclasses import replace

from coattend.model.datasets import Example


def sample(examples: Sequence[Example], count: int) -> list[Example]:
    """A smaller sample is part of every larger one. It keeps the file's order."""
    order = list(range(len(examples)))
    random.Random(0).shuffle(order)
    return [examples[index] for index in sorted(order[:count])]


def _others(example: Example, pool: Sequence[Example], count: int) -> list[str]:
    """Distinct texts from other articles, and other areas if it has one; fewer if there are few."""
    drawn = random.Random(example.id).choices(pool, k=20 * count)
    return list(
        {
            other.context: None
            for other in drawn
            if other.context != example.context
            and not (example.title and other.title == example.title)
            and not (example.area and other.area == example.area)
        }
    )[:count]


def among_others(example: Example, pool: Sequence[Example], others: int) -> Example:
    """The paragraph at a random place among others."""
    paragraphs = _others(example, pool, others)
    paragraphs.insert(random.Random(example.question).randint(0, len(paragraphs)), example.context)
    return replace(example, context="\n\n".join(paragraphs), span=None)


def off_topic(example: Example, pool: Sequence[Example], paragraphs: int = 1) -> Example:
    """The question, asked of paragraphs from other articles."""
    context = "\n\n".join(_others(example, pool, paragraphs))
    return replace(example, context=context, answers=(), span=None)
