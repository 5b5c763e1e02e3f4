"""Named training recipes, and the settings that `--set` overrides."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, get_args

from coattend.model.errors import InputError
from coattend.model.store.config import Architecture, Decoding

MINILM = "cross-encoder/ms-marco-MiniLM-L12-v2"
ROBERTA = "deepset/roberta-base-squad2"


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    decoding: Decoding = field(default_factory=lambda: Decoding(window=448, max_answer_len=15))

    # Where the weights start.
    base: str = MINILM
    """A pretrained BERT-style encoder or a dcn-minilm folder: the source of layers or vectors."""
    base_layers: list[int] | None = None
    """Which of the base's layers to keep; its first ones by default."""
    words: str = ""
    """A model whose word table replaces the base's, so that the two can share one."""
    frozen: bool = False
    """Leave the separate layers as they are, which halves the cost of a step."""

    # The budget: training ends when either is spent, and the learning rate follows the nearer.
    minutes: float = 60.0
    epochs: float = 12.0

    batch_size: int = 32
    learning_rate: float = 3e-3
    muon: bool = False
    """Update matrices with Muon, not AdamW. Weights that start at random learn sooner with it."""
    anneal: bool = True
    weight_decay: float = 0.0
    gradient_norm: float = 10.0
    sampled: bool = True
    """On a CPU, backpropagate through a sample of the tokens in transformer layers."""
    seed: int = 0

    # The mix of data.
    balance: float = 1.0
    """Files are drawn from in proportion to their size to this power."""
    mix: list[float] | None = None
    """Each file's share of the questions, in place of `balance`."""
    negatives: float = 0.0
    """The share of questions that are paired with a text that does not answer them."""
    near_misses: bool = True
    """Learn from the files' unanswerable questions. A scout does not: it has only to find."""
    reframe: float = 0.0
    """The share of texts that are put among other paragraphs or cut to one sentence."""
    excerpt: float = 0.0
    """The share of texts that are cut to an excerpt, as a scout cuts them."""
    noise: float = 0.0
    """The share of questions that are retyped: typos, bare keywords, no question mark."""

    # Distillation, when there is a teacher or there are lessons.
    teacher_weight: float = 0.8
    temperature: float = 2.0

    held_out: float = 0.04
    """The share of articles that is kept for validation and calibration."""
    held_out_questions: int = 5000
    held_out_characters: int = 4_000_000
    """The most that are asked from each file, and the most text that those may come to."""
    validations: int = 8
    """How many points the F1 curve gets."""
    workers: int = 4
    """Processes that make batches for a GPU."""


def _recurrent(network: str) -> Recipe:
    return Recipe(Architecture(network, dropout=0.1, vector_width=300, characters=12), muon=True)


_MINILM = Recipe(
    Architecture("dcn-minilm", dropout=0.1, separate_layers=4, joint_layers=6, focused_layers=3),
    Decoding(no_answer_threshold=0.9, length_doubt=0.25),
    minutes=600.0,
    epochs=3.0,
    batch_size=64,
    learning_rate=2e-4,
    weight_decay=0.01,
    gradient_norm=1.0,
    balance=0.75,
    negatives=0.15,
    reframe=0.3,
    noise=0.3,
)

_ROBERTA = Recipe(
    Architecture("dcn-roberta", separate_layers=1, joint_layers=11, feed_forward=3072),
    Decoding(max_answer_len=100, no_answer_threshold=0.5),
    base=ROBERTA,
    frozen=True,
    minutes=120.0,
    epochs=3.0,
    batch_size=16,
    learning_rate=5e-5,
    weight_decay=0.01,
    gradient_norm=1.0,
    balance=0.5,
    negatives=0.06,
    reframe=0.12,
    excerpt=0.65,
    noise=0.15,
    held_out=0.05,
)

RECIPES = {
    "dcn-roberta": _ROBERTA,
    "scout": replace(
        _ROBERTA,
        architecture=Architecture(
            "scout", separate_layers=1, joint_layers=3, heads=6, feed_forward=768, coattention=False
        ),
        base="deepset/tinyroberta-squad2",
        words=ROBERTA,
        frozen=False,
        learning_rate=1.5e-4,
        negatives=0.12,
        near_misses=False,
        excerpt=0.0,
    ),
    "dcn-minilm": _MINILM,
    "dcn-linear": _recurrent("dcn-linear"),
    "dcn-mlp": _recurrent("dcn-mlp"),
    "dcn-lstm": _recurrent("dcn-lstm"),
    "dcn-dynamic": _recurrent("dcn-dynamic"),
    "match-lstm-linear": _recurrent("match-lstm-linear"),
    "match-lstm": _recurrent("match-lstm"),
}

FINE_TUNING: dict[str, Any] = {
    "minutes": 8.0,
    "epochs": 4.0,
    "batch_size": 8,
    "muon": False,
    "frozen": True,
    "reframe": 0.1,
    "negatives": 0.25,
    "held_out": 0.2,
    "held_out_questions": 500,
    "validations": 0,
}
"""What differs when a run starts from a trained model."""

_SHARES = (
    "negatives",
    "reframe",
    "excerpt",
    "noise",
    "teacher_weight",
    "held_out",
    "dropout",
)
_POSITIVE = (
    "minutes",
    "batch_size",
    "learning_rate",
    "temperature",
    "width",
    "vector_width",
    "heads",
    "focus",
    "feed_forward",
)


def named_recipe(name: str, fine_tuning: bool = False) -> Recipe:
    if name not in RECIPES:
        raise InputError(f"There is no recipe {name}; choose from {', '.join(RECIPES)}.")
    recipe = RECIPES[name]
    if fine_tuning:
        return replace(recipe, learning_rate=recipe.learning_rate / 2, **FINE_TUNING)
    return recipe


def override(recipe: Recipe, assignments: Sequence[str]) -> Recipe:
    """Applies `name=value` to the recipe, its architecture or its decoding."""
    for assignment in assignments:
        name, _, text = assignment.partition("=")
        for part in ("architecture", "decoding", None):
            owner = getattr(recipe, part) if part else recipe
            if kind := next((each.type for each in fields(owner) if each.name == name), None):
                changed: Any = replace(owner, **{name: _parse(name, text, kind)})
                recipe = replace(recipe, **{part: changed}) if part else changed
                break
        else:
            raise InputError(f"There is no setting {name}; docs/training.md lists them.")
    return recipe


def _parse(name: str, text: str, kind: Any) -> object:
    allowed = [getattr(each, "__origin__", each) for each in get_args(kind) or (kind,)]
    try:
        value: Any = text if kind is str else json.loads(text.lower())
    except ValueError:
        value = text
    if type(value) is int and float in allowed:
        value = float(value)
    if type(value) not in allowed:
        raise InputError(f"{name} must be of type {allowed[0].__name__}, not {text!r}.")
    if isinstance(value, list) and not all(type(n) in (int, float) and n >= 0 for n in value):
        raise InputError(f"{name} must be a list of numbers from 0 up, not {text!r}.")
    if name == "mix" and value and not sum(value):
        raise InputError("mix must give some file a share above 0.")
    if name in _SHARES and not 0 <= value <= 1:
        raise InputError(f"{name} must be from 0 to 1.")
    if name in _POSITIVE and not value > 0:
        raise InputError(f"{name} must be above 0.")
    return value
