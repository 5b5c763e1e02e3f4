"""Pairs a named model with the engines that run it best on a device.

PyTorch is imported only for a model that needs it.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from coattend.model.cache import Cache
from coattend.model.engines.devices import choose_device, cores
from coattend.model.engines.engine import Engine, Loaded
from coattend.model.engines.ensemble import ensemble
from coattend.model.store.catalog import ensemble_members, find_folder
from coattend.model.store.folder import WORDS, Stored, read_folder
from coattend.model.store.tensors import quantise

if TYPE_CHECKING:
    from coattend.model.networks.network import Network
    from coattend.model.store.models import Model


@dataclass(frozen=True)
class Loader:
    device: str
    threads: int | None
    exact: bool
    cache: Cache

    def named(self, model: str | Path) -> Loaded:
        loader = replace(self, device=choose_device(self.device))
        members = [loader._member(member) for member in ensemble_members(model)]
        return members[0] if len(members) == 1 else ensemble(members)

    def stored(self, stored: Stored) -> Loaded:
        if self.device == "cpu" and not self.exact and stored.config.architecture.transformer:
            return self._int8(stored)
        from coattend.model.store.models import build_model

        return self._pytorch(build_model(stored))

    def _member(self, name: str | Path) -> Loaded:
        if folder := find_folder(name):
            return self.stored(read_folder(folder))
        from coattend.model.engines.int8.checkpoint import int8_checkpoint
        from coattend.model.store.huggingface import load_checkpoint

        model, quick = load_checkpoint(str(name)), self.device == "cpu" and not self.exact
        if quick and (engine := int8_checkpoint(model.network, self.threads or cores())):
            return Loaded(model.config, model.tokenizer, engine)
        return self._pytorch(model)

    def _int8(self, stored: Stored) -> Loaded:
        from coattend.model.engines.int8.engine import Int8Engine

        config, threads = stored.config, self.threads or cores()
        stored.check_layers()
        words = quantise(stored.tensors[WORDS])
        engine = Int8Engine(config.architecture, stored.tensors, words, self.cache, threads)
        scout = None
        if config.scout:
            scout = Int8Engine(config.scout, stored.scout_tensors, words, self.cache, threads)
        return Loaded(config, stored.tokenizer, engine, scout)

    def _pytorch(self, model: "Model") -> Loaded:
        import torch

        from coattend.model.engines.cuda.engine import CudaEngine
        from coattend.model.engines.eager import EagerEngine

        if self.threads:
            torch.set_num_threads(self.threads)

        def engine(network: "Network") -> Engine:
            if self.device == "cuda" and not self.exact:
                window = model.config.decoding.window
                return CudaEngine(network, self.cache, window, model.tokenizer.characters)
            return EagerEngine(network.to(self.device), self.cache)

        scout = engine(model.scout) if model.scout and not self.exact else None
        return Loaded(model.config, model.tokenizer, engine(model.network), scout)


def open_model(model: str | Path) -> "Model":
    """As PyTorch networks."""
    from coattend.model.store.huggingface import load_checkpoint
    from coattend.model.store.models import load_model

    folder = find_folder(model)
    return load_model(folder) if folder else load_checkpoint(str(model))
