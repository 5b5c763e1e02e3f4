"""Runs a Hugging Face checkpoint of BERT's kind on a CPU, as an int8 graph like our own."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from coattend.model.engines.engine import Engine
from coattend.model.engines.int8.graph import Graph
from coattend.model.networks.network import Network
from coattend.model.store.config import Architecture
from coattend.model.store.huggingface import Checkpoint
from coattend.model.store.renaming import FAMILIES, renamed
from coattend.model.store.tensors import Quantised, quantise
from coattend.model.text.windows import Window, WindowScores

_WORDS_AT_ONCE = 8192  # a multilingual table is too large to copy whole


def int8_checkpoint(network: Network, threads: int) -> Engine | None:
    """None for a checkpoint that the graph cannot express."""
    assert isinstance(network, Checkpoint)
    settings: dict[str, Any] = network.model.config.to_dict()
    expressible = (
        settings["model_type"] in FAMILIES
        and settings.get("hidden_act", settings.get("activation")) == "gelu"
        and not settings.get("is_decoder")
    )
    return CheckpointEngine(network, settings, threads) if expressible else None


class CheckpointEngine(Engine):
    """Keeps nothing of the PyTorch model."""

    precision = "int8"
    explains = False

    def __init__(self, network: Checkpoint, settings: dict[str, Any], threads: int) -> None:
        self.layout, self.abstains, self.workers = network.layout, network.abstains, threads
        model, config = network.model, network.model.config
        tensors = renamed({n: value.numpy() for n, value in model.state_dict().items()}, settings)
        words = tensors["embeddings.words"]
        parts = map(quantise, np.array_split(words, len(words) // _WORDS_AT_ONCE + 1))
        self.words = Quantised(*map(np.concatenate, zip(*parts, strict=True)))
        self.positions = tensors["embeddings.positions"].copy()
        self.types = tensors["embeddings.types"][[0, int(network.uses_types)]]

        graph = Graph(tensors, settings.get("layer_norm_eps", Architecture.norm_epsilon))
        states = graph.norm("embedded", "embeddings.norm")
        if "embeddings.projection.weight" in tensors:
            states = graph.head(states, "embeddings.projection")
        layers = [f"joint.{i}" for i in range(config.num_hidden_layers)]
        states = graph.layers(states, layers, config.num_attention_heads)
        self.session = graph.open(["embedded"], {"spans": graph.head(states, "span")}, threads)

    def score(self, windows: Sequence[Window]) -> list[WindowScores]:
        return [self._score(window) for window in windows]

    def warm_up(self) -> None:
        self.session.warm_up()

    @np.errstate(invalid="ignore")  # the reader reports what is not finite
    def _score(self, window: Window) -> WindowScores:
        pair = self.layout.pair(window.question.vocabulary_ids, window.text.vocabulary_ids)
        places = self.positions[: len(pair.ids)] + self.types[pair.types]
        embedded = self.words.floats(pair.ids) + places
        (outputs,) = self.session.run({"embedded": embedded[None]}, window.crowd)[0]
        logits = self.layout.pick(pair, outputs)
        totals = np.logaddexp.reduce(logits[1:])
        start, end = (logits[1:] - totals).T
        return WindowScores(start, end, float(totals.sum() - self.abstains * logits[0].sum()))
