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
    """Distinct paragraphs from other articles."""
    chance = random.Random(example.id)
    found: dict[str, None] = {}
    while len(found) < count:
        if (other := chance.choice(pool)).title != example.title:
            found[other.context] = None
    return list(found)


def among_others(example: Example, pool: Sequence[Example], others: int) -> Example:
    """The paragraph at a random place among others."""
    paragraphs = _others(example, pool, others)
    paragraphs.insert(random.Random(example.question).randint(0, others), example.context)
    return replace(example, context="\n\n".join(paragraphs), span=None)


def off_topic(example: Example, pool: Sequence[Example], paragraphs: int = 1) -> Example:
    """The question, asked of paragraphs from other articles."""
    context = "\n\n".join(_others(example, pool, paragraphs))
    return replace(example, context=context, answers=(), span=None)
