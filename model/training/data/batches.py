"""Groups training pairs of like length into padded batches."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from coattend.model.networks.network import MASKED, Tokens
from coattend.model.store.config import QUESTION_TOKENS
from coattend.model.training.data.pairs import Pair, Pairs

TEXT_STEP = 32
SHORT_QUESTION = 26


class Batch(NamedTuple):
    text_ids: Tensor
    text_mask: Tensor
    question_ids: Tensor
    question_mask: Tensor
    span: Tensor  # [B, 2], -1 where there is none
    words: Tensor  # [B], in the answer
    answerable: Tensor  # [B], the chance that the evidence should come to
    answerable_weight: Tensor  # [B]
    lesson: Tensor  # [B, m, 2], MASKED on padding and in rows that have none

    @property
    def inputs(self) -> tuple[Tokens, Tokens]:
        return Tokens(self.text_ids, self.text_mask), Tokens(self.question_ids, self.question_mask)

    def to(self, device: torch.device | str) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in self))


def collate(pairs: list[Pair], text_length: int = 0, question_length: int = 0) -> Batch:
    text = Tokens.pad([pair.text for pair in pairs], text_length)
    lessons = torch.full((*text.mask.shape, 2), MASKED)
    for row, pair in zip(lessons, pairs, strict=True):
        if pair.lesson is not None:
            row[: len(pair.lesson)] = torch.from_numpy(pair.lesson)
    return Batch(
        *text,
        *Tokens.pad([pair.question for pair in pairs], question_length),
        torch.tensor([pair.span or (-1, -1) for pair in pairs]),
        torch.tensor([pair.words for pair in pairs]),
        torch.tensor([1.0 if pair.span else pair.credit for pair in pairs]),
        torch.tensor([pair.answerable_weight for pair in pairs]),
        lessons,
    )


def _fixed_shape(pair: Pair, window: int) -> tuple[int, int]:
    """Few shapes, as each needs a CUDA graph of its own."""
    if len(pair.question) > SHORT_QUESTION:
        return window, QUESTION_TOKENS
    return max(2, -(-len(pair.text) // TEXT_STEP)) * TEXT_STEP, SHORT_QUESTION


def _size_class(pair: Pair) -> tuple[int, int]:
    """Narrow classes, as a CPU pays for every token of padding."""
    return int(math.log(max(len(pair.text), 32), 1.12)), int(math.log(len(pair.question) + 8, 1.3))


def bucketed(pairs: Iterator[Pair], size: int, window: int, fixed_shapes: bool) -> Iterator[Batch]:
    """With `fixed_shapes`, pads each batch to its bucket's bounds, as CUDA graphs need."""
    buckets: dict[tuple[int, int], list[Pair]] = defaultdict(list)
    for pair in pairs:
        shape = _fixed_shape(pair, window) if fixed_shapes else _size_class(pair)
        buckets[shape].append(pair)
        if len(buckets[shape]) == size:
            yield collate(buckets.pop(shape), *(shape if fixed_shapes else ()))


class _Share(IterableDataset[Any]):
    """One worker's batches, as arrays: they cross between processes faster than tensors do."""

    def __init__(self, pairs: Pairs, done: int) -> None:
        self.pairs, self.done = pairs, done

    def __iter__(self) -> Iterator[Any]:
        worker = get_worker_info()
        share = (worker.id, worker.num_workers) if worker else ()
        drawn = self.pairs.draw(self.done, *share)
        for batch in bucketed(drawn, self.pairs.recipe.batch_size, self.pairs.window, True):
            yield [tensor.numpy() for tensor in batch]


def batches(pairs: Pairs, done: int, device: str) -> Iterator[Batch]:
    """Without end. A GPU outruns one process, so several make its batches."""
    recipe = pairs.recipe
    if device == "cpu":
        return bucketed(pairs.draw(done), recipe.batch_size, pairs.window, False)
    shares = _Share(pairs, done)
    loader = DataLoader(shares, None, num_workers=recipe.workers, collate_fn=list)
    return (Batch(*map(torch.from_numpy, arrays)) for arrays in loader)
