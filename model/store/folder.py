"""Reads and writes model folders, without PyTorch: config.json, a tokenizer and safetensors."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
import tokenizers

from coattend.model.errors import ModelError
from coattend.model.store.config import CONFIG_FILE, ModelConfig
from coattend.model.store.tensors import Array, Quantised, Rounder, pack, quantise, unpack
from coattend.model.text.tokens import Floats, Tokenizer

VECTORS = "embedding.vectors"
WORDS = "embeddings.words"
SCOUT = "scout."
"""Begins the names of the scout's tensors. It uses the reader's word table and tokenizer."""
_FILE_BYTES = 15_000_000

Tensors = Mapping[str, Floats | Quantised]


class Packed(Tensors):
    """A network's tensors by name, each unpacked when it is asked for."""

    def __init__(self, stored: dict[str, Array]) -> None:
        self.stored = stored

    def __getitem__(self, name: str) -> Floats | Quantised:
        if name == WORDS and f"{WORDS}.0" in self.stored:
            count = sum(WORDS in part for part in self._names())
            return _whole([unpack(f"{WORDS}.{i}", self.stored) for i in range(count)])
        return unpack(name, self.stored)

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(WORDS if WORDS in name else name for name in self._names()))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _names(self) -> list[str]:
        return [name for name in self.stored if ":" not in name]


@dataclass
class Stored:
    folder: Path
    config: ModelConfig
    tokenizer: Tokenizer
    tensors: Tensors
    scout_tensors: Tensors
    """Without the word table."""

    def misfit(self) -> ModelError:
        return ModelError(f"The files in {self.folder} do not fit its {CONFIG_FILE}.")

    def check_layers(self) -> None:
        """Holds a transformer's tensors to its config, where no PyTorch network will."""
        config = self.config
        for wanted, tensors in (
            (config.architecture, self.tensors),
            (config.scout, self.scout_tensors),
        ):
            if wanted is None:
                continue
            names = set(tensors)
            layers = [f"separate.{i}" for i in range(wanted.separate_layers)]
            layers += [f"joint.{i}" for i in range(wanted.joint_layers)]
            norms = {name for name in names if name.endswith(".output_norm.bias")}
            if (
                norms != {f"{layer}.output_norm.bias" for layer in layers}
                or ("mix.weight" in names) != wanted.coattention
                or ("rough_span.bias" in names) != bool(wanted.focused_layers)
                or tensors["shared"].shape != (wanted.width,)
            ):
                raise self.misfit()


def read_folder(folder: Path, config: ModelConfig | None = None) -> Stored:
    """`config` takes the place of the folder's own, for files that are not yet published."""
    config = config or ModelConfig.read(folder)
    backend, stored = None, dict[str, Array]()
    for name, digest in config.files.items():
        content = _read(folder / name, digest)
        if name.endswith(".json"):
            backend = tokenizers.Tokenizer.from_str(content.decode())
        else:
            stored |= safetensors.numpy.load(content)
    if backend is None:
        raise ModelError(f"{folder / CONFIG_FILE} is damaged: it names no tokenizer.")
    built = config.architecture
    tokenizer = Tokenizer(backend, built.characters, built.marks, built.as_prose)
    scouts = {n.removeprefix(SCOUT): stored.pop(n) for n in list(stored) if n.startswith(SCOUT)}
    return Stored(folder, config, tokenizer, Packed(stored), Packed(scouts))


def _read(path: Path, digest: str) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error.strerror}.") from error
    if hashlib.sha256(content).hexdigest() != digest:
        raise ModelError(f"{path} is damaged: its checksum differs from the one in config.json.")
    return content


def _whole(parts: list[Floats | Quantised]) -> Floats | Quantised:
    if len(parts) == 1:
        return parts[0]
    return Quantised(*map(np.concatenate, zip(*map(quantise, parts), strict=True)))


def write_files(
    folder: Path,
    tokenizer: Tokenizer,
    state: dict[str, Floats],
    bits: int,
    shared: str,
    rounders: Mapping[str, Rounder],
) -> dict[str, str]:
    """Writes all but the config, beside any model that is there, and gives each file's checksum.

    `shared` is a path from `folder` for the tokenizer and the frozen word vectors, where several
    models can keep one copy. A word table has files of its own, as training leaves it unchanged.
    """
    contents = {Path(shared, "tokenizer.json"): tokenizer.backend.to_str().encode()}
    state = dict(state)
    if VECTORS in state:
        vectors = pack(VECTORS, state.pop(VECTORS), 8, by_row=True)
        contents[Path(shared, "vectors.safetensors")] = safetensors.numpy.save(vectors)
    if WORDS in state:
        words, word_bits = state.pop(WORDS), 8 if bits == 8 else 4
        parts = np.array_split(words, words.size * word_bits // 8 // _FILE_BYTES + 1)
        packed = (pack(f"{WORDS}.{i}", part, word_bits, True) for i, part in enumerate(parts))
        contents |= _sharded("words", packed)
    # Below 8 bits, only what has a rounder of its own loses little.
    packed = (
        pack(name, value, bits, False, rounders[name])
        if name in rounders
        else pack(name, value, 8, False)
        for name, value in state.items()
    )
    contents |= _sharded("network", packed)

    files = {}
    for path, content in contents.items():
        digest = hashlib.sha256(content).hexdigest()
        if (folder / path).exists() and (folder / path).read_bytes() != content:
            if path.parent.name:
                raise ModelError(
                    f"{folder / path} belongs to other models and differs from this one's."
                )
            path = path.with_stem(f"{path.stem}-{digest[:8]}")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        write_whole(folder / path, content)
        files[path.as_posix()] = digest
    return files


def _sharded(stem: str, tensors: Iterator[dict[str, Array]]) -> dict[Path, bytes]:
    shards: list[dict[str, Array]] = [{}]
    for packed in tensors:
        if shards[-1] and sum(t.nbytes for t in (shards[-1] | packed).values()) > _FILE_BYTES:
            shards.append({})
        shards[-1] |= {name: np.ascontiguousarray(value) for name, value in packed.items()}
    return {
        Path(f"{stem}-{number}.safetensors"): safetensors.numpy.save(shard)
        for number, shard in enumerate(shards, 1)
    }


def publish(folder: Path, config: ModelConfig) -> None:
    """Makes the folder this model in one step, then removes what only the one before it used."""
    try:
        before = ModelConfig.read(folder).files
    except ModelError:
        before = {}
    write_whole(folder / CONFIG_FILE, config.to_json().encode())
    for name in before.keys() - config.files.keys():
        if Path(name).name == name:  # never a shared file
            (folder / name).unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    """However the process ends, the file is as it was or has all of `content`."""
    partial = path.with_name(f"{path.name}.partial")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
