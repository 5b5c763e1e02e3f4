"""Makes new texts from old ones by swapping words for similar ones, in text and question alike.

A long run meets each text hundreds of times, and would otherwise learn it by heart.
"""

import math
import random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from coattend.model.text.tokens import Ints, Tokenizer

CHOICES = 12
COMMON = 0.03
"""Words in more than this share of the texts carry the grammar, and stay."""
MOST = 0.5
"""The largest share of a text's other words that is swapped."""


class Swaps:
    def __init__(self, vectors: Tensor, tokenizer: Tokenizer, rarity: dict[int, float]) -> None:
        pieces = [tokenizer.backend.id_to_token(index) or "" for index in range(len(vectors))]
        common = {token for token, value in rarity.items() if value < -math.log(COMMON)}
        self.free = np.array(
            [piece.lstrip("#").isalnum() and i not in common for i, piece in enumerate(pieces)]
        )
        self.similar = np.zeros((len(pieces), CHOICES), np.int32)
        unit = functional.normalize(vectors.detach() - vectors.detach().mean(0))
        inside_word = np.array([piece.startswith("##") for piece in pieces])
        for kind in (inside_word, ~inside_word):
            tokens = np.flatnonzero(self.free & kind)
            if len(tokens) <= CHOICES:
                self.free[tokens] = False
                continue
            group = unit[tokens]
            nearest = [(rows @ group.T).topk(CHOICES + 1).indices for rows in group.split(1024)]
            self.similar[tokens] = tokens[torch.cat(nearest)[:, 1:].cpu().numpy()]

    def __call__(self, question: Ints, text: Ints, chance: random.Random) -> tuple[Ints, Ints]:
        share = chance.uniform(0, MOST)
        words = dict.fromkeys(text[self.free[text]].tolist())
        swapped = {
            word: self.similar[word, chance.randrange(CHOICES)]
            for word in words
            if chance.random() < share
        }

        def applied(ids: Ints) -> Ints:
            return np.array([swapped.get(word, word) for word in ids.tolist()], np.int32)

        return applied(question), applied(text)
