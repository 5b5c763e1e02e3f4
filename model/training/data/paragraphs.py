"""A training text, and the parts that it can be cut to."""

import random
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from coattend.model.text.tokens import Ints, Text

TokenSpan = tuple[int, int]
SHORTEST_SENTENCE = 6
"""In tokens. Anything shorter is taken for an abbreviation."""


@dataclass
class Paragraph:
    context: str
    text: Text
    article: list["Paragraph"]

    @cached_property
    def tokens(self) -> frozenset[int]:
        return frozenset(self.text.vocabulary_ids.tolist())

    @cached_property
    def borders(self) -> Ints:
        """The first token of each sentence, then the number of tokens."""
        borders, text = [0], self.text
        for stop in np.flatnonzero(text.is_stop[:-SHORTEST_SENTENCE]):
            after_initial = text.ends[stop - 1] - text.starts[stop - 1] == 1
            long_enough = stop - borders[-1] >= SHORTEST_SENTENCE
            if self.context[text.starts[stop]] == "." and long_enough and not after_initial:
                borders.append(int(stop) + 1)
        return np.array([*borders, len(text)], np.int32)

    def sentence(self, first: int, last: int) -> slice:
        """The tokens of the sentences that hold the given ones."""
        low, high = self.borders.searchsorted([first, last], "right")
        return slice(int(self.borders[low - 1]), int(self.borders[high]))

    def excerpt(
        self, question: Ints, span: TokenSpan | None, size: int, chance: random.Random
    ) -> Ints:
        """The places of the answer's sentence and its likeliest lookalikes, `size` or just over."""
        sentences = [slice(*ends) for ends in pairwise(self.borders)]
        matches = self.text.vocabulary_ids[:, None] == np.unique(question)
        holds = np.stack([matches[sentence].any(0) for sentence in sentences])
        likeness = holds @ (1 / holds.sum(0).clip(1)) + [chance.uniform(0, 0.5) for _ in sentences]
        kept = np.zeros(len(self.text), bool)
        if span:
            kept[self.sentence(*span)] = True
            # The sentence before often names what the answer's own calls "it".
            likeness[self.borders[1:] == kept.argmax()] += 0.4
        for index in np.argsort(-likeness):
            if kept.sum() < size:
                kept[sentences[index]] = True
        return np.flatnonzero(kept).astype(np.int32)
