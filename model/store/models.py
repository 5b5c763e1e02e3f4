"""Models as PyTorch networks, from a folder and back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from coattend.model.networks import build_network
from coattend.model.networks.network import Network
from coattend.model.store.config import Architecture, ModelConfig
from coattend.model.store.folder import SCOUT, WORDS, Stored, Tensors, read_folder, write_files
from coattend.model.store.tensors import Rounder, floats
from coattend.model.text.tokens import Tokenizer


@dataclass
class Model:
    config: ModelConfig
    tokenizer: Tokenizer
    network: Network
    scout: Network | None = None


def load_model(folder: Path) -> Model:
    return build_model(read_folder(folder))


def build_model(stored: Stored) -> Model:
    def build(architecture: Architecture, tensors: Tensors, **shared: torch.Tensor) -> Network:
        state = {name: torch.from_numpy(floats(value)) for name, value in tensors.items()} | shared
        network = build_network(architecture)
        shapes = {name: value.shape for name, value in network.state_dict().items()}
        if shapes != {name: value.shape for name, value in state.items()}:
            raise stored.misfit()
        network.load_state_dict(state, assign=True)
        return network.eval()

    config = stored.config
    model = Model(config, stored.tokenizer, build(config.architecture, stored.tensors))
    if config.scout:
        words = {WORDS: model.network.get_parameter(WORDS).detach()}
        model.scout = build(config.scout, stored.scout_tensors, **words)
    return model


def write_model(
    model: Model,
    folder: Path,
    bits: int = 8,
    shared: str = "",
    rounders: Mapping[str, Rounder] | None = None,
) -> ModelConfig:
    """Writes the model's files, and gives the config that `publish` makes them the folder's by."""
    state = model.network.state_dict()
    if model.scout:
        state |= {SCOUT + n: value for n, value in model.scout.state_dict().items() if n != WORDS}
    arrays = {name: value.cpu().numpy() for name, value in state.items()}
    files = write_files(folder, model.tokenizer, arrays, bits, shared, rounders or {})
    return replace(model.config, files=files, parameters=sum(a.size for a in arrays.values()))
