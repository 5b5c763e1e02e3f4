"""Reads and writes model folders: config.json, tokenizer.json and safetensors files."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import safetensors.torch
import tokenizers
import torch
from torch import Tensor

from coattend.model.errors import ModelError
from coattend.model.networks import build_network
from coattend.model.networks.network import Network
from coattend.model.store.config import ModelConfig
from coattend.model.text.tokens import Tokenizer

TOKENIZER_FILE = "tokenizer.json"
VECTORS_FILE = "vectors.safetensors"
VECTORS = "embedding.vectors"
_SCALE = ":scale"
_FILE_BYTES = 15_000_000
_SMALLEST_QUANTISED = 8192


@dataclass
class Model:
    config: ModelConfig
    tokenizer: Tokenizer
    network: Network


def quantise(matrix: Tensor, levels: int = 127) -> tuple[Tensor, Tensor]:
    """int8 values within ±levels, and the scale of each row."""
    scale = matrix.abs().amax(1).clamp_min(1e-12) / levels
    return (matrix / scale[:, None]).round().to(torch.int8), scale


def save_model(model: Model, folder: Path, shared: str = "") -> None:
    """Writes large matrices as int8, and the config last.

    `shared` is a path from `folder` for the tokenizer and the frozen word vectors, where several
    models can keep one copy.
    """
    state = {name: value.cpu() for name, value in model.network.state_dict().items()}
    contents = {Path(shared, TOKENIZER_FILE): model.tokenizer.backend.to_str().encode()}
    if VECTORS in state:
        vectors = _stored(VECTORS, state.pop(VECTORS))
        contents[Path(shared, VECTORS_FILE)] = safetensors.torch.save(vectors)
    shards: list[dict[str, Tensor]] = [{}]
    for name, value in state.items():
        stored = _stored(name, value)
        if shards[-1] and sum(t.nbytes for t in (shards[-1] | stored).values()) > _FILE_BYTES:
            shards.append({})
        shards[-1] |= stored
    for number, shard in enumerate(shards, 1):
        contents[Path(f"network-{number}.safetensors")] = safetensors.torch.save(shard)

    (folder / shared).mkdir(parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in contents.items():
        target = folder / path
        if path.parent.name and target.exists() and target.read_bytes() != content:
            raise ModelError(f"{target} belongs to other models and differs from this one's.")
        target.write_bytes(content)
    files = {path.as_posix(): hashlib.sha256(data).hexdigest() for path, data in contents.items()}
    parameters = sum(value.numel() for value in model.network.state_dict().values())
    replace(model.config, files=files, parameters=parameters).write(folder)


def _stored(name: str, value: Tensor) -> dict[str, Tensor]:
    if value.ndim != 2 or value.numel() < _SMALLEST_QUANTISED:
        return {name: value.contiguous()}
    values, scale = quantise(value)
    return {name: values.contiguous(), name + _SCALE: scale}


def load_model(folder: Path) -> Model:
    config = ModelConfig.read(folder)
    try:
        contents = {name: _read(folder / name, digest) for name, digest in config.files.items()}
        (tokenizer_file,) = (name for name in contents if name.endswith(TOKENIZER_FILE))
        backend = tokenizers.Tokenizer.from_buffer(contents.pop(tokenizer_file))
        state: dict[str, Tensor] = {}
        for content in contents.values():
            state |= safetensors.torch.load(content)
        for name in [name for name in state if name + _SCALE in state]:
            state[name] = state[name] * state.pop(name + _SCALE)[:, None]
        network = build_network(config.architecture)
        network.load_state_dict(state, assign=True)
    except (ValueError, KeyError, TypeError, AttributeError, RuntimeError) as error:
        raise ModelError(f"The files in {folder} do not fit its config.json.") from error
    return Model(config, Tokenizer(backend, config.architecture.characters), network.eval())


def _read(path: Path, digest: str) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error.strerror}.") from error
    if hashlib.sha256(content).hexdigest() != digest:
        raise ModelError(f"{path} is damaged: its checksum differs from the one in config.json.")
    return content
