"""Named training recipes, and the settings that `--set` overrides. docs/training.md has them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import from_json

from coattend.model.errors import InputError
from coattend.model.store.config import Architecture, Decoding

MINILM = "cross-encoder/ms-marco-MiniLM-L12-v2"
ROBERTA = "deepset/roberta-base-squad2"
Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture
    decoding: Decoding

    # Where the weights start, and how they are stored.
    base: str = MINILM
    base_layers: list[NonNegativeInt] | None = None
    words: str = ""
    keep_scout: bool = True
    frozen: bool = False
    bits: Literal[5, 6, 8] = 8

    # The budget: training ends when either is spent, and the learning rate follows the nearer.
    minutes: PositiveFloat = 60.0
    epochs: NonNegativeFloat = 12.0

    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 3e-3
    muon: bool = False
    anneal: bool = True
    weight_decay: NonNegativeFloat = 0.0
    gradient_norm: PositiveFloat = 10.0
    earlier_weight: Share = 1.0
    sampled: bool = True
    seed: int = 0
    workers: NonNegativeInt = 4

    # The mix of data.
    balance: float = 1.0
    mix: list[NonNegativeFloat] | None = None
    near_misses: bool = True
    near_miss_credit: Share = 0.0
    negatives: Share = 0.0
    reframe: Share = 0.0
    excerpt: Share = 0.0
    noise: Share = 0.0
    replay: Annotated[float, Field(ge=0, le=0.9)] = 0.0
    teacher_weight: Share = 0.8
    temperature: PositiveFloat = 2.0

    held_out: Share = 0.04
    held_out_questions: PositiveInt = 5000
    held_out_characters: PositiveInt = 4_000_000
    validations: NonNegativeInt = 8

    def shares(self, sizes: Sequence[int]) -> list[float]:
        """How much is drawn from each of the files with these numbers of questions."""
        if self.mix and (len(self.mix) != len(sizes) or not sum(self.mix)):
            raise InputError(f"mix needs a share for each of the {len(sizes)} files, one above 0.")
        wanted = self.mix or [size**self.balance for size in sizes]
        return [share if size else 0 for share, size in zip(wanted, sizes, strict=True)]


_MINILM = Recipe(
    Architecture("dcn-minilm", dropout=0.1, separate_layers=4, joint_layers=6, focused_layers=3),
    Decoding(max_answer_len=100, no_answer_threshold=0.5),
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
_ROBERTA = replace(
    _MINILM,
    architecture=Architecture(
        "dcn-roberta", separate_layers=1, joint_layers=11, feed_forward=3072, as_prose=True
    ),
    decoding=replace(_MINILM.decoding, crossing_doubt=1.0, score_reach=0.5, rival_doubt=0.6),
    base=ROBERTA,
    frozen=True,
    batch_size=16,
    learning_rate=5e-5,
    earlier_weight=0.1,
    balance=0.5,
    negatives=0.06,
    reframe=0.12,
    excerpt=0.65,
    noise=0.15,
    held_out=0.05,
)
_SCOUT = replace(
    _ROBERTA,
    architecture=replace(
        _ROBERTA.architecture, network="scout", joint_layers=3, feed_forward=512, coattention=False
    ),
    base="deepset/tinyroberta-squad2",
    words=ROBERTA,
    keep_scout=False,
    learning_rate=1e-4,
    near_misses=False,
    negatives=0.1,
    reframe=0.06,
    excerpt=0.0,
)
_RECURRENT = "dcn-linear", "dcn-mlp", "dcn-lstm", "dcn-dynamic", "match-lstm-linear", "match-lstm"
RECIPES = {"dcn-roberta": _ROBERTA, "scout": _SCOUT, "dcn-minilm": _MINILM} | {
    name: Recipe(
        Architecture(name, dropout=0.1, vector_width=300, characters=12),
        Decoding(window=448, max_answer_len=15),
        muon=True,
    )
    for name in _RECURRENT
}

FINE_TUNING: dict[str, Any] = {
    "minutes": 8.0,
    "epochs": 4.0,
    "batch_size": 8,
    "muon": False,
    "frozen": True,
    "reframe": 0.1,
    "negatives": 0.25,
    "replay": 0.5,
    "held_out": 0.2,
    "held_out_questions": 500,
    "validations": 0,
}
"""What differs when a run starts from a trained model."""
UNFITTED = "window", "overlap", "max_answer_len", "crossing_doubt", "score_reach", "rival_doubt"


def named_recipe(name: str, fine_tuning: bool = False) -> Recipe:
    if name not in RECIPES:
        raise InputError(f"There is no recipe {name}; choose from {', '.join(RECIPES)}.")
    recipe = RECIPES[name]
    if fine_tuning:
        return replace(recipe, learning_rate=recipe.learning_rate / 2, **FINE_TUNING)
    return recipe


def override(recipe: Recipe, assignments: Sequence[str]) -> Recipe:
    """Applies `name=value` to the recipe, its architecture or its decoding."""
    settings = asdict(recipe)
    owners = dict.fromkeys(settings["architecture"], settings["architecture"])
    owners |= dict.fromkeys(UNFITTED, settings["decoding"]) | dict.fromkeys(settings, settings)
    for name, _, text in (assignment.partition("=") for assignment in assignments):
        if name not in owners:
            raise InputError(f"There is no setting {name}; docs/training.md lists them.")
        try:
            owners[name][name] = text if name in ("base", "words") else from_json(text.lower())
        except ValueError:
            owners[name][name] = text
    try:
        return TypeAdapter(Recipe).validate_python(settings)
    except ValidationError as error:
        first = error.errors()[0]
        name = [part for part in first["loc"] if isinstance(part, str)][-1]
        raise InputError(f"{name} is invalid: {first['msg'].rstrip('.')}.") from None
