"""A training text, and the parts that it can be cut to."""

import random
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coattend.model.decoding.excerpts import Outline, choose, outline
from coattend.model.text.tokens import Ints, Text

TokenSpan = tuple[int, int]


@dataclass(eq=False)
class Paragraph:
    context: str
    text: Text
    article: list["Paragraph"]

    @cached_property
    def tokens(self) -> frozenset[int]:
        return frozenset(self.text.vocabulary_ids.tolist())

    @cached_property
    def outline(self) -> Outline:
        return outline(self.text)

    def sentence(self, first: int, last: int) -> slice:
        """The tokens of the sentences that hold the given ones."""
        held = self.outline.holding(first, last)
        start = int(self.outline.starts[held.start])
        return slice(start, start + int(self.outline.sizes[held].sum()))

    def excerpt(
        self, question: Ints, span: TokenSpan | None, size: int, chance: random.Random
    ) -> Ints:
        """The places that a scout might pick: the answer, what is near it, and lookalikes."""
        starts = self.outline.starts
        matches = self.text.vocabulary_ids[:, None] == np.unique(question)
        holds = np.logical_or.reduceat(matches, starts)
        likeness = holds @ (1 / holds.sum(0).clip(1)) + [chance.uniform(0, 0.7) for _ in starts]
        # With no answer, a wrong guess takes its place, so that the shape gives nothing away.
        guess = int((likeness + [chance.uniform(0, 1) for _ in starts]).argmax())
        held = self.outline.holding(*span) if span else slice(guess, guess + 1)
        likeness[max(held.start - 1, 0) : held.stop + 1] += chance.uniform(0, 1)
        likeness[held] = np.inf
        most = size + size // 4 + int(self.outline.sizes[held].sum())
        chosen = choose(self.outline, likeness, size, most, np.inf)
        return self.outline.places(list({*chosen, *range(held.start, held.stop)}))
