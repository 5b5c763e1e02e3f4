"""The model that a run starts from, and its training pairs."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import torch

from coattend.model.engines.loading import open_model
from coattend.model.errors import InputError
from coattend.model.networks import build_network
from coattend.model.networks.transformer.dcn import DcnTransformer
from coattend.model.store.config import POSITIONS, TEXT_POSITION, ModelConfig
from coattend.model.store.folder import VECTORS, WORDS
from coattend.model.store.models import Model
from coattend.model.text.tokens import Tokenizer
from coattend.model.training.data.batches import bucketed
from coattend.model.training.data.pairs import Pairs
from coattend.model.training.data.replay import replayed
from coattend.model.training.data.split import Files
from coattend.model.training.distil.lessons import Lessons
from coattend.model.training.fit.step import fast_at_bf16
from coattend.model.training.recipes import Recipe
from coattend.model.training.start.pretrained import add_marks, load_base, take_words
from coattend.model.training.start.pruning import take_layers
from coattend.model.training.start.rough import fit_rough_head
from coattend.model.training.start.vectors import base_vectors, read_glove

PRUNING_BATCHES, FOCUSING_BATCHES = 10, 100
ENCODER_INPUT = "encoder.weight_ih_l0"


@dataclass(frozen=True)
class Sources:
    """What a run draws on besides its recipe and data."""

    init: str | None = None
    teacher: str | None = None
    vectors: Path | None = None
    lessons: Path | None = None
    scout: str | None = None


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
    recipe: Recipe, sources: Sources, training: Files, lessons: Lessons | None, device: str
) -> tuple[Model, Pairs]:
    torch.manual_seed(recipe.seed)
    if sources.init:
        model = _continued(recipe, open_model(sources.init))
    elif recipe.architecture.transformer:
        model = load_base(recipe.base)
        if model.scout and recipe.architecture.network == "scout":
            model.network = model.scout
        if not recipe.keep_scout:
            model.scout, model.config = None, replace(model.config, scout=None)
        add_marks(model, recipe.architecture.as_prose)
        if recipe.words:
            take_words(model, load_base(recipe.words))
    else:
        model = _from_vectors(recipe, sources.vectors)
    pairs = Pairs(training, model.tokenizer, recipe, model.network.abstains, lessons)
    if recipe.replay and model.network.abstains:
        pairs.replayed = replayed(pairs)
    if isinstance(model.network, DcnTransformer) and not sources.init:
        drawn = (batch.to(device) for batch in bucketed(pairs.draw(), 8, pairs.window, False))
        with torch.autocast(device, torch.bfloat16, fast_at_bf16(recipe, device)):
            base = model.network.to(device).train()
            network = take_layers(base, recipe, islice(drawn, PRUNING_BATCHES)).to(device)
            if network.architecture.focused_layers and network.full_layers != base.full_layers:
                fit_rough_head(network, islice(drawn, min(FOCUSING_BATCHES, len(pairs) // 8 + 1)))
        model.network = network
        model.config = replace(model.config, architecture=network.architecture)
    if sources.scout:
        _add_scout(model, open_model(sources.scout))
    return model, pairs


def _continued(recipe: Recipe, trained: Model) -> Model:
    wanted = recipe.architecture
    if replace(trained.config.architecture, dropout=wanted.dropout) != wanted:
        raise InputError("--init keeps its model's architecture; of that, only dropout can be set.")
    network = build_network(wanted)
    network.load_state_dict(trained.network.state_dict())
    return replace(trained, config=replace(trained.config, architecture=wanted), network=network)


def _add_scout(model: Model, scout: Model) -> None:
    ours, theirs = (
        each.network.state_dict().get(WORDS, torch.zeros(1, 1)) for each in (model, scout)
    )
    alike = ours.shape == theirs.shape and torch.cosine_similarity(ours.cpu(), theirs).mean() > 0.98
    if not alike or model.config.architecture.marks != scout.config.architecture.marks:
        raise InputError("--scout must have the reader's word table and marks: see its words.")
    model.scout, model.config = (
        scout.network,
        replace(model.config, scout=scout.config.architecture),
    )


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
