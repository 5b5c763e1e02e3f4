"""Runs a network on a GPU: half precision, a few fixed shapes, a CUDA graph for each."""

import copy
import logging
import math
import threading
from collections.abc import Sequence
from functools import partial
from itertools import product
from weakref import WeakValueDictionary

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import sdpa_kernel

from coattend.model.cache import Cache
from coattend.model.engines.cuda.graphs import ATTENTION, Graphed
from coattend.model.engines.eager import EagerEngine, encode, score
from coattend.model.networks.network import Network, Tokens
from coattend.model.networks.transformer.dcn import DcnTransformer
from coattend.model.store.config import QUESTION_TOKENS
from coattend.model.text.tokens import Ints
from coattend.model.text.windows import Window, WindowScores

ROWS = (1, 4, 16, 32, 64)
QUESTION_LENGTHS = (30, QUESTION_TOKENS)
FIFTHS = (1, 2, 3, 5)
"""Of a window: the lengths that texts are padded to. An excerpt mostly fits the first two."""
# Graphs reuse their buffers, and a capture must not meet another model's work.
_GPU = threading.Lock()
_WORD_TABLES = WeakValueDictionary[int, nn.Parameter]()
_log = logging.getLogger("coattend")


class CudaEngine(EagerEngine):
    def __init__(
        self, network: Network, cache: Cache, window: int, characters: int = 0, device: str = "cuda"
    ) -> None:
        """With `device`, the CPU can stand in."""
        dtype = torch.float16
        if not getattr(network, "fits_float16", True):
            dtype = torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float32
        with _GPU:
            super().__init__(network.to(device, dtype), cache)
            _share_words(network)
        self.text_lengths = [window * fifths // 5 for fifths in FIFTHS]
        self.batch_size, self.token_budget = ROWS[-1], ROWS[-1] * window
        self.token_shape = (1 + characters,) if characters else ()
        self._prepare(dtype)

    def _prepare(self, dtype: torch.dtype) -> None:
        """Graphs hold the network but not the engine, so no cycle keeps them once it is gone."""
        self.precision, self.cache_owner = str(dtype).removeprefix("torch."), object()
        steps = partial(encode, self.network), partial(score, self.network)
        self._encode, self._score = (
            Graphed(step, self.device, pure=True) if self.network.static_shapes else step
            for step in steps
        )

    def score(self, windows: Sequence[Window]) -> list[WindowScores]:
        with _GPU, sdpa_kernel(ATTENTION):
            scores = super().score(windows)
            if self.precision == "float16" and not all(math.isfinite(s.evidence) for s in scores):
                _log.warning("A network overflowed in float16, and will run in float32 from now.")
                # A copy, as another engine's graphs may point at the word table.
                self.network = copy.deepcopy(self.network).float()
                self._prepare(torch.float32)
                scores = super().score(windows)
            return scores

    @torch.no_grad()
    def warm_up(self) -> None:
        """Captures every shape, largest first, so that the others fit in its memory."""
        for rows in reversed(ROWS if self.network.static_shapes else ROWS[:1]):
            try:
                for m, n in product(reversed(self.text_lengths), reversed(QUESTION_LENGTHS)):
                    with _GPU, sdpa_kernel(ATTENTION):
                        text = self.pad_text(self._blank(rows, m))
                        question = self.pad_question(self._blank(rows, n))
                        self.run_score(self.run_encode(*text)["encoded"], *text, *question)
            except torch.OutOfMemoryError:
                if rows == 1:
                    raise
                self.batch_size = ROWS[ROWS.index(rows) - 1]

    def _blank(self, rows: int, length: int) -> list[Ints]:
        return [np.ones((length, *self.token_shape), np.int32)] * rows

    def pad_text(self, rows: list[Ints]) -> Tokens:
        return self._pad(rows, self.text_lengths)

    def pad_question(self, rows: list[Ints]) -> Tokens:
        return self._pad(rows, QUESTION_LENGTHS)

    def _pad(self, rows: list[Ints], lengths: Sequence[int]) -> Tokens:
        """Stays on the CPU: a graph copies it to its own buffers, and a checkpoint lays it out."""
        if not self.network.static_shapes:
            return Tokens.pad(rows)
        count, longest = next(count for count in ROWS if count >= len(rows)), max(map(len, rows))
        filler = [rows[0][:1]] * (count - len(rows))
        return Tokens.pad(rows + filler, next(length for length in lengths if length >= longest))

    def run_encode(self, *text: Tensor) -> dict[str, Tensor]:
        return self._encode(*text)

    def run_score(self, *inputs: Tensor) -> dict[str, Tensor]:
        return self._score(*inputs)


def _share_words(network: Network) -> None:
    """A reader and its scout have one word table, which moving each of them has made two."""
    if isinstance(network, DcnTransformer):
        own = network.embeddings.words
        same = (t for t in _WORD_TABLES.values() if t.device == own.device and t.equal(own))
        network.embeddings.words = words = next(same, own)
        _WORD_TABLES[id(words)] = words
