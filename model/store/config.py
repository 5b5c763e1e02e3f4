"""The settings stored in a model folder's config.json."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any

from annotated_types import Gt, Interval

from coattend.model.errors import InputError, ModelError

FORMAT_VERSION = 3
CONFIG_FILE = "config.json"

# These are part of the folder format, as networks were trained with them.
QUESTION_TOKENS = 128
"""The longest question that networks leave room for."""
POSITIONS = 512
TEXT_POSITION = QUESTION_TOKENS + 2
"""The text starts after the longest question, so its encoding suits every question."""
COATTENTION_SCALE = 1 / 8
FOCUS_HEAT = 2.0
"""Softens a rough guess, so that its runners-up keep some words around them too."""
FOCUS_REACH = 24
FOCUS_FADE = 6.0
"""A guess counts for the tokens within its reach, e times less every so many tokens."""

Size = Annotated[int, Gt(0)]


def widest_overlap(window: int) -> int:
    """Any more, and a text would be read over four times."""
    return window * 3 // 4


@dataclass(frozen=True)
class Architecture:
    """What builds a network. A default here is part of the folder format: never change one."""

    network: str
    vocabulary_size: int = 0
    width: Size = 100
    dropout: Annotated[float, Interval(ge=0, le=1)] = 0.0
    mark_shared: bool = True
    """Add a learned vector to the text's tokens that also occur in the question."""

    # Recurrent readers.
    vector_width: Size = 100
    characters: int = 0
    """How many of each token's characters are embedded beside its vector."""
    predict_length: bool = False
    rerank: bool = False
    pool: int = 4

    # Transformer readers.
    separate_layers: int = 0
    joint_layers: int = 0
    focused_layers: int = 0
    """How many of the last joint layers read only `focus` tokens of the text."""
    focus: Size = 64
    heads: Size = 12
    head_width: int = 0
    """0 divides `width` among the heads."""
    feed_forward: Size = 1536
    coattention: bool = True
    cls_id: int = 101
    sep_id: int = 102
    norm_epsilon: float = 1e-12
    marks: list[int] = field(default_factory=list)
    """The tokens for a cell's end, a line's, a paragraph's and an excerpt's gap, if it has any."""
    as_prose: bool = False
    """Read a table's cells each after its column's name, and words in CAPITALS as Capitals."""

    @property
    def transformer(self) -> bool:
        return self.joint_layers > 0


@dataclass(frozen=True)
class Decoding:
    """How a text is cut into windows, and how their scores become an answer."""

    window: int = 320
    overlap: int = 64
    max_answer_len: int = 60
    no_answer_threshold: float | None = None
    """None for a model that cannot abstain."""
    strict_threshold: float | None = None
    """The best threshold where half the questions are near misses, as in SQuAD 2.0."""
    length_doubt: float = 0.0
    """To be answered, a text of n windows needs this times ln(n) more evidence than one of one."""
    crossing_doubt: float = 0.0
    """Taken from the log-probability of a span that leaves its sentence, line or cell."""
    score_reach: float = 0.0
    """A span's score counts those whose edges are within this share of its length from its own."""
    rival_doubt: float = 0.0
    """The evidence counts the log-probability of the best span this many times."""
    score_slope: float = 1.0
    score_bias: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.overlap <= widest_overlap(self.window):
            raise InputError("overlap must be from 0 to three quarters of window.")
        if self.max_answer_len < 1:
            raise InputError("max_answer_len must be at least 1.")


@dataclass(frozen=True)
class ModelConfig:
    architecture: Architecture
    decoding: Decoding
    parameters: int = 0
    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of the tokenizer and each tensor file, by path from the folder."""
    recipe: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)
    scout: Architecture | None = None
    """A small network that sees every window, and picks an excerpt for this one to read."""

    @classmethod
    def read(cls, folder: Path) -> "ModelConfig":
        path = folder / CONFIG_FILE
        try:
            stored = json.loads(path.read_bytes())
            version = stored["format_version"]
            if version not in range(1, FORMAT_VERSION + 1):
                raise ModelError(
                    f"{path} has format version {version}, and this release reads versions "
                    f"1 to {FORMAT_VERSION}; upgrade Coattend."
                )
            if version == 1:  # it could stop before the end of a long text
                stored["decoding"].pop("skim", None)
            return cls(
                Architecture(**stored["architecture"]),
                Decoding(**stored["decoding"]),
                **{key: stored[key] for key in ("parameters", "files", "recipe", "scores")},
                scout=Architecture(**scout) if (scout := stored.get("scout")) else None,
            )
        except OSError as error:
            raise ModelError(f"Cannot read {path}: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{path} is damaged: {type(error).__name__}: {error}.") from error

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2) + "\n"
