"""Lays a question and a text out in one row, as a Hugging Face checkpoint's tokenizer does."""

from typing import NamedTuple

import numpy as np
import tokenizers

from coattend.model.text.tokens import LONE_SPACE, Floats, Ints

_NEVER = -1e4


class Pair(NamedTuple):
    ids: Ints
    types: Ints
    places: Ints
    """Of the token that stands for "no answer", then of the text's tokens."""


class PairLayout:
    def __init__(
        self, backend: tokenizers.Tokenizer, null_id: int | None, text_first: bool
    ) -> None:
        """Learns the special tokens and the types from a sample pair."""
        sample = backend.encode("a", "a")
        sides, self._text_side = sample.sequence_ids, 0 if text_first else 1
        # A run for each special token, and one for each side.
        runs = [i for i, side in enumerate(sides) if side is None or sides.index(side) == i]
        self._sides = [sides[i] for i in runs]
        self._ids = [sample.ids[i] for i in runs]
        self._types = [sample.type_ids[i] for i in runs]
        self._null = self._ids.index(null_id) if null_id in self._ids else 0
        self._space = backend.token_to_id(LONE_SPACE) or -1
        self.special_tokens: int = sides.count(None)

    def pair(self, question: Ints, text: Ints) -> Pair:
        runs = [
            [special] if side is None else text if side == self._text_side else question
            for special, side in zip(self._ids, self._sides, strict=True)
        ]
        lengths = list(map(len, runs))
        null, first = (sum(lengths[:i]) for i in (self._null, self._sides.index(self._text_side)))
        places = np.append(null, first + np.arange(len(text)))
        return Pair(np.concatenate(runs), np.repeat(self._types, lengths), places)

    def pick(self, pair: Pair, logits: Floats) -> Floats:
        """[1 + m, 2] of a row's start and end logits: those for "no answer", then the text's."""
        picked: Floats = logits[pair.places]
        # Checkpoints differ in whether they start an answer on a word or on the space before it.
        spaces = np.flatnonzero(pair.ids[pair.places[:-1]] == self._space)
        picked[spaces + 1, 0] = np.logaddexp(picked[spaces, 0], picked[spaces + 1, 0])
        picked[spaces, 0] = _NEVER
        return picked
