"""The model that a run starts from, and its training pairs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import torch

from coattend.model.engines.loading import open_model
from coattend.model.errors import InputError
from coattend.model.networks import build_network
from coattend.model.networks.transformer.dcn import DcnTransformer
from coattend.model.store.config import POSITIONS, TEXT_POSITION, ModelConfig
from coattend.model.store.folder import VECTORS
from coattend.model.store.models import Model
from coattend.model.text.tokens import Tokenizer
from coattend.model.training.data.batches import collate
from coattend.model.training.data.pairs import Pairs
from coattend.model.training.data.split import Files
from coattend.model.training.distil.lessons import read_lessons
from coattend.model.training.recipes import Recipe
from coattend.model.training.start.pretrained import add_marks, load_base, take_words
from coattend.model.training.start.pruning import take_layers
from coattend.model.training.start.vectors import base_vectors, read_glove
from coattend.model.training.teachers import Teacher

PRUNING_BATCHES = 64
ENCODER_INPUT = "encoder.weight_ih_l0"


@dataclass(frozen=True)
class Sources:
    """What a run draws on besides its recipe and data."""

    init: str | None = None
    teacher: str | None = None
    vectors: Path | None = None
    lessons: Path | None = None


def check_sources(recipe: Recipe, sources: Sources) -> None:
    """Names a mistake before anything slow is loaded."""
    transformer = recipe.architecture.transformer
    if sources.vectors and (transformer or sources.init):
        raise InputError("--vectors is for an LSTM reader that is trained from the start.")
    if transformer and recipe.decoding.window > (most := POSITIONS - TEXT_POSITION - 1):
        raise InputError(f"window can be at most {most} for a transformer reader.")
    if sources.teacher and sources.lessons:
        raise InputError("Give --teacher or --lessons, not both.")


def starting_point(
    recipe: Recipe, sources: Sources, training: Files, device: str, teacher: Teacher | None = None
) -> tuple[Model, Pairs]:
    torch.manual_seed(recipe.seed)
    lessons = read_lessons(sources.lessons) if sources.lessons else None

    def pairs_for(model: Model) -> Pairs:
        tokenizer = teacher.shared_tokenizer(model.tokenizer) if teacher else model.tokenizer
        return Pairs(training, tokenizer, recipe, model.network.abstains, lessons)

    if sources.init:
        model = _continued(recipe, open_model(sources.init))
    elif recipe.architecture.transformer:
        return _from_layers(recipe, pairs_for, device)
    else:
        model = _from_vectors(recipe, sources.vectors)
    return model, pairs_for(model)


def _continued(recipe: Recipe, trained: Model) -> Model:
    if (
        replace(trained.config.architecture, dropout=recipe.architecture.dropout)
        != recipe.architecture
    ):
        raise InputError("--init keeps its model's architecture; of that, only dropout can be set.")
    network = build_network(recipe.architecture)
    network.load_state_dict(trained.network.state_dict())
    return Model(ModelConfig(recipe.architecture, recipe.decoding), trained.tokenizer, network)


def _from_layers(
    recipe: Recipe, pairs_for: Callable[[Model], Pairs], device: str
) -> tuple[Model, Pairs]:
    base, wanted = load_base(recipe.base), recipe.architecture
    if not isinstance(base.network, DcnTransformer):
        raise InputError(f"The base {recipe.base} has no transformer layers to start from.")
    add_marks(base, base.network)
    if recipe.words:
        take_words(base.network, load_base(recipe.words))
    pairs = pairs_for(base)
    drawn = pairs.draw()
    size = 8 if device == "cpu" else 32
    batches = (collate(list(islice(drawn, size))).to(device) for _ in range(PRUNING_BATCHES))
    kept = recipe.base_layers or list(range(wanted.separate_layers + wanted.joint_layers))
    network = take_layers(base.network.to(device), wanted, kept, batches)
    return Model(ModelConfig(network.architecture, recipe.decoding), base.tokenizer, network), pairs


def _from_vectors(recipe: Recipe, path: Path | None) -> Model:
    inherited = {}
    if path:
        backend, table = read_glove(path)
    else:
        base = load_base(recipe.base)
        backend, inherited = base.tokenizer.backend, base.network.state_dict()
        table = base_vectors(base, recipe.architecture.vector_width)
    architecture = replace(
        recipe.architecture, vocabulary_size=len(table), vector_width=table.shape[1]
    )
    network = build_network(architecture)
    network.get_buffer(VECTORS).copy_(table)
    for name, value in network.state_dict().items():  # the parts that a base reader has too
        old = inherited.get(name)
        if old is not None and old.shape == value.shape:
            value.copy_(old)
        elif old is not None and name == ENCODER_INPUT and len(old) == len(value):
            # One of the two embeds characters. New ones start with no effect.
            value.zero_()[:, : table.shape[1]] = old[:, : table.shape[1]]
    tokenizer = Tokenizer(backend, architecture.characters)
    return Model(ModelConfig(architecture, recipe.decoding), tokenizer, network)
