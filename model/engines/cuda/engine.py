"""Runs a network on a GPU: half precision, a few fixed shapes, a CUDA graph for each."""

import threading
from collections.abc import Sequence
from itertools import product

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import sdpa_kernel

from coattend.model.cache import Cache
from coattend.model.engines.cuda.graphs import ATTENTION, Graphed
from coattend.model.engines.eager import EagerEngine
from coattend.model.networks.network import Network, Tokens
from coattend.model.store.config import QUESTION_TOKENS
from coattend.model.text.tokens import Ints
from coattend.model.text.windows import Window, WindowScores

ROWS = (1, 4, 16, 32, 64)
QUESTION_LENGTHS = (30, QUESTION_TOKENS)
# Graphs reuse their buffers, and a capture must not meet another model's work.
_GPU = threading.Lock()


class CudaEngine(EagerEngine):
    precision = "float16"

    def __init__(self, network: Network, cache: Cache, window: int, characters: int = 0) -> None:
        super().__init__(network.to("cuda", torch.float16), cache)
        self.text_lengths = (window * 2 // 5, window * 3 // 5, window)
        self.token_budget = self.batch_size * window
        self.token_shape = (1 + characters,) if characters else ()
        encode, score = super().run_encode, super().run_score
        self._encode = Graphed(encode) if network.static_shapes else encode
        self._score = Graphed(score) if network.static_shapes else score

    def score(self, windows: Sequence[Window]) -> list[WindowScores]:
        with _GPU, sdpa_kernel(ATTENTION):
            return super().score(windows)

    @torch.no_grad()
    def warm_up(self) -> None:
        for rows, m, n in product(reversed(ROWS), self.text_lengths, QUESTION_LENGTHS):
            with _GPU, sdpa_kernel(ATTENTION):
                text = self.pad_text([np.ones((m, *self.token_shape), np.int32)] * rows)
                question = self.pad_question([np.ones((n, *self.token_shape), np.int32)] * rows)
                self.run_score(self.run_encode(*text)["encoded"], *text, *question)

    def pad_text(self, rows: list[Ints]) -> Tokens:
        return self._pad(rows, self.text_lengths)

    def pad_question(self, rows: list[Ints]) -> Tokens:
        return self._pad(rows, QUESTION_LENGTHS)

    def _pad(self, rows: list[Ints], lengths: Sequence[int]) -> Tokens:
        if not self.network.static_shapes:
            return Tokens.pad(rows).to("cuda")
        count, longest = next(count for count in ROWS if count >= len(rows)), max(map(len, rows))
        filler = [rows[0][:1]] * (count - len(rows))
        return Tokens.pad(rows + filler, next(length for length in lengths if length >= longest))

    def run_encode(self, *text: Tensor) -> dict[str, Tensor]:
        return self._encode(*text)

    def run_score(self, *inputs: Tensor) -> dict[str, Tensor]:
        return self._score(*inputs)
