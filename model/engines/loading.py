"""Pairs a named model with the engine that runs it best on a device."""

from dataclasses import replace
from pathlib import Path

import torch

from coattend.model.cache import Cache
from coattend.model.engines.cuda.engine import CudaEngine
from coattend.model.engines.eager import EagerEngine
from coattend.model.engines.engine import Engine
from coattend.model.engines.ensemble import EnsembleEngine, combine_configs
from coattend.model.engines.int8.engine import Int8Engine
from coattend.model.errors import ModelError
from coattend.model.networks.transformer.dcn import DcnTransformer
from coattend.model.store.catalog import ensemble_members, find_folder
from coattend.model.store.config import ModelConfig
from coattend.model.store.folder import Model, load_model
from coattend.model.store.huggingface import load_checkpoint
from coattend.model.text.tokens import Tokenizer


def choose_device(device: str) -> str:
    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if device not in ("cpu", "cuda"):
        raise ModelError(f"The device must be auto, cpu or cuda, not {device!r}.")
    if device == "cuda" and not torch.cuda.is_available():
        raise ModelError("The device cuda was asked for, but PyTorch finds no CUDA GPU.")
    return device


def open_model(model: str | Path) -> Model:
    folder = find_folder(model)
    return load_model(folder) if folder else load_checkpoint(str(model))


def load_engine(
    model: str | Path, device: str, threads: int | None, exact: bool, cache: Cache
) -> tuple[ModelConfig, Tokenizer, Engine]:
    device = choose_device(device)
    if threads:
        torch.set_num_threads(threads)
    members = [open_model(member) for member in ensemble_members(model)]
    tokenizer = max((member.tokenizer for member in members), key=lambda each: each.characters)
    engines = [
        _engine(replace(member, tokenizer=tokenizer), device, exact, cache) for member in members
    ]
    if len(members) == 1:
        config, engine = members[0].config, engines[0]
    else:
        config, engine = combine_configs(members), EnsembleEngine(members, engines)
    if exact:
        config = replace(config, decoding=replace(config.decoding, skim=0))
    return config, tokenizer, engine


def _engine(model: Model, device: str, exact: bool, cache: Cache) -> Engine:
    network = model.network
    if device == "cuda" and not exact:
        return CudaEngine(network, cache, model.config.decoding.window, model.tokenizer.characters)
    if isinstance(network, DcnTransformer) and not exact:
        return Int8Engine(network, cache, torch.get_num_threads())
    return EagerEngine(network.to(device), cache)
