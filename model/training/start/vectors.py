"""Frozen word vectors for the LSTM readers: from a base model's table, or from a GloVe file."""

from pathlib import Path

import numpy as np
import tokenizers
import torch
from torch import Tensor

from coattend.model.errors import InputError
from coattend.model.store.folder import VECTORS
from coattend.model.store.models import Model
from coattend.model.text.tokens import Floats
from coattend.model.training.start.pretrained import split_like_bert

DEVIATION = 0.5
UNKNOWN = "[UNK]"


def base_vectors(base: Model, width: int) -> Tensor:
    """The first principal components of the base's table; an LSTM reader's as it is, if it fits."""
    state = base.network.state_dict()
    table: Tensor = state[VECTORS if VECTORS in state else "embeddings.words"]
    if VECTORS in state and table.shape[1] <= width:
        return table
    if width > table.shape[1]:
        raise InputError(f"vector_width can be at most the base model's, {table.shape[1]}.")
    centred = (table - table.mean(0)).double()
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, :width]
    axes = axes * axes.gather(0, axes.abs().argmax(0, keepdim=True)).sign()  # the same everywhere
    vectors: Tensor = centred @ axes
    return (vectors * DEVIATION / vectors.std()).float()


def read_glove(path: Path) -> tuple[tokenizers.Tokenizer, Tensor]:
    """A tokenizer for the file's words, and their vectors. Row 0 stands for any other word.

    Text is read uncased, so of words that differ only in case or accents the first is kept.
    """
    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel({UNKNOWN: 0}, UNKNOWN))
    split_like_bert(backend)
    rows: dict[str, Floats] = {}
    width = 0
    try:
        with path.open(encoding="utf-8-sig", newline="\n") as file:
            for number, line in enumerate(file, 1):
                parts = line.rstrip().replace("\t", " ").split(" ")
                if parts == [""] or (number == 1 and _is_header(parts)):
                    continue
                width = width or len(parts) - 1
                word, vector = _entry(parts, width, f"{path}, line {number}")
                rows.setdefault(backend.normalizer.normalize_str(word).strip(), vector)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text.") from error
    if not rows:
        raise InputError(f"{path} holds no vectors.")
    vocabulary = {word: row for row, word in enumerate([UNKNOWN, *rows])}
    backend.model = tokenizers.models.WordLevel(vocabulary, UNKNOWN)
    table = torch.from_numpy(np.stack([np.zeros(width, np.float32), *rows.values()]))
    return backend, table * (DEVIATION / table.std())


def _is_header(parts: list[str]) -> bool:
    """word2vec and fastText put the count and the width on the first line."""
    return len(parts) == 2 and all(part.isdecimal() for part in parts)


def _entry(parts: list[str], width: int, where: str) -> tuple[str, Floats]:
    """The word may hold spaces, as a few in GloVe's own files do."""
    malformed = InputError(f"{where}: expected a word and {width or 'some'} finite numbers.")
    word = parts[:-width]
    if not word or (len(word) > 1 and word[-1].strip("-.e").replace(".", "").isdecimal()):
        raise malformed
    try:
        vector = np.array(parts[-width:], np.float32)
    except ValueError:
        raise malformed from None
    if not np.isfinite(vector).all():
        raise malformed
    return " ".join(word), vector
