"""What every network takes and gives.

In shapes, B is the batch, m the text's tokens, n the question's and l the width.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from coattend.model.text.tokens import Ints

MASKED = -1e4  # finite in half precision, and zero after any softmax


class Tokens(NamedTuple):
    ids: Tensor  # [B, length], or [B, length, 1 + characters], of which a network may use fewer
    mask: Tensor  # [B, length], False on the padding at the end of each row

    @classmethod
    def pad(cls, rows: Sequence[Ints], length: int = 0) -> "Tokens":
        lengths = np.array([len(row) for row in rows])
        mask = np.arange(max(length, lengths.max())) < lengths[:, None]
        ids = np.zeros(mask.shape + rows[0].shape[1:], np.int64)
        ids[mask] = np.concatenate(rows)
        return cls(torch.from_numpy(ids), torch.from_numpy(mask))

    @property
    def vocabulary_ids(self) -> Tensor:
        return self.ids if self.ids.ndim == 2 else self.ids[..., 0]

    def to(self, device: torch.device | str) -> "Tokens":
        return Tokens(self.ids.to(device), self.mask.to(device))


class Reranking(NamedTuple):
    spans: Tensor  # [B, candidates, 2], first and last token
    before: Tensor  # [B, candidates], log-probabilities among the candidates
    after: Tensor


@dataclass
class Logits:
    start: Tensor  # [B, m], MASKED on padding
    end: Tensor
    null: Tensor | None = None  # [B], the score of "no answer here"
    attention: Tensor | None = None  # [B, n, m], each row sums to 1
    length: Tensor | None = None  # [B, longest], over answer lengths from 1 word up
    reranking: Reranking | None = None
    earlier: list[tuple[Tensor, Tensor]] = field(default_factory=list)
    """Start and end in the guesses before the last, for a network that makes several."""

    @property
    def guesses(self) -> list[tuple[Tensor, Tensor]]:
        return [*self.earlier, (self.start, self.end)]

    @property
    def evidence(self) -> Tensor:
        """[B], the log of all spans' weight, against that of no answer if there is one."""
        spans = self.start.logsumexp(1) + self.end.logsumexp(1)
        return spans if self.null is None else spans - self.null


class Network(nn.Module, ABC):
    encodes = True
    """Whether `encode` does work that is worth caching."""
    explains = True
    static_shapes = True
    """Whether shapes follow from the input's shapes alone, as CUDA graphs need."""
    abstains = False

    @abstractmethod
    def encode(self, text: Tokens) -> Tensor:
        """[B, m + extra, l]: all that can be worked out without the question."""

    @abstractmethod
    def score(self, encoded: Tensor, text: Tokens, question: Tokens) -> Logits: ...

    def forward(self, text: Tokens, question: Tokens) -> Logits:
        return self.score(self.encode(text), text, question)


def mask_logits(logits: Tensor, mask: Tensor) -> Tensor:
    return logits.masked_fill(~mask, MASKED)


def span_logits(pair: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Splits [B, m, 2] into masked start and end logits, in full precision."""
    return mask_logits(pair[..., 0].float(), mask), mask_logits(pair[..., 1].float(), mask)


def in_question(text: Tokens, question: Tokens) -> Tensor:
    """[B, m, 1]: whether each token of the text also occurs in the question."""
    same = text.vocabulary_ids[:, :, None] == question.vocabulary_ids[:, None]
    return (same & question.mask[:, None]).any(2, keepdim=True) & text.mask[..., None]
