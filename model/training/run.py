"""A whole training run: from data files to a calibrated model folder."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from rich.console import Console
from rich.progress import track

from coattend.model.cache import Cache
from coattend.model.datasets import Example
from coattend.model.engines.devices import choose_device
from coattend.model.engines.eager import EagerEngine
from coattend.model.engines.engine import Loaded
from coattend.model.engines.loading import Loader
from coattend.model.errors import InputError
from coattend.model.evaluation.outcomes import Outcome, ask_all, em_and_f1, scoring_threshold
from coattend.model.evaluation.variations import sample
from coattend.model.reader import Reader
from coattend.model.store.catalog import find_folder, model_name
from coattend.model.store.config import CONFIG_FILE, Decoding, ModelConfig
from coattend.model.store.folder import SCOUT, publish, read_folder
from coattend.model.store.models import write_model
from coattend.model.store.tensors import Rounder
from coattend.model.training.calibration import calibrate, lengthened
from coattend.model.training.data.batches import batches
from coattend.model.training.data.pairs import Pairs
from coattend.model.training.data.split import Files, hold_out
from coattend.model.training.distil.lessons import Lessons, lesson_key, read_lessons
from coattend.model.training.distil.teaching import teach, untaught
from coattend.model.training.fit.checkpoint import CHECKPOINT_FILE, Checkpoint
from coattend.model.training.fit.curves import draw_curves
from coattend.model.training.fit.loop import fit
from coattend.model.training.fit.step import Step
from coattend.model.training.recipes import UNFITTED, Recipe, named_recipe, override
from coattend.model.training.rounding import rounders
from coattend.model.training.start.sources import Sources, check_sources, starting_point

CURVE_QUESTIONS = 500
ROUNDING_PAIRS = 128


def resolve_recipe(name: str, init: str | None, settings: Sequence[str]) -> Recipe:
    recipe = named_recipe(name, fine_tuning=init is not None)
    if init is not None:
        if (folder := find_folder(init)) is None:
            raise InputError(f"--init takes a shipped model or a Coattend folder, not {init}.")
        trained = ModelConfig.read(folder)
        if trained.architecture.network != recipe.architecture.network:
            raise InputError(f"{init} is a {trained.architecture.network}; use that recipe.")
        recipe = replace(recipe, architecture=trained.architecture, decoding=trained.decoding)
    return override(recipe, settings)


def train(
    recipe: Recipe,
    files: dict[str, list[Example]],
    out: Path,
    sources: Sources,
    console: Console,
    *,
    device: str = "auto",
    overwrite: bool = False,
    shared: str = "",
) -> ModelConfig:
    """Trains on `files`, which go by name, and returns the config that it leaves in `out`."""
    check_sources(recipe, sources)
    device = choose_device(device)
    checkpoint = _claim(out, _digest(recipe, sources, files), overwrite)
    training, held = hold_out(list(files.values()), recipe.held_out)
    shares = recipe.shares(list(map(len, files.values())))
    held = [
        _affordable(e, share / max(shares), recipe) for e, share in zip(held, shares, strict=True)
    ]
    model, pairs = starting_point(
        recipe, sources, training, _lessons(sources, training, device), device
    )
    step, kept = Step(model, recipe, device), recipe.decoding
    abstaining = 0.5 if model.network.abstains else None
    raw = Decoding(**{n: getattr(kept, n) for n in UNFITTED}, no_answer_threshold=abstaining)
    model.config = ModelConfig(model.config.architecture, raw, scout=model.config.scout)
    live = Reader("", Loaded(model.config, model.tokenizer, EagerEngine(model.network, Cache(0))))
    watched = sample(next(filter(None, held), []), CURVE_QUESTIONS)
    if not any(next(ask_all(live, [example]), None) for file in held for example in file):
        raise InputError("No held-out question is within the reader's limits.")
    console.print(
        f"Training on {len(pairs):,} questions, with {sum(map(len, held)):,} held out; "
        f"{device}, {'bfloat16' if step.bf16 else 'float32'}."
    )

    scores: dict[str, Any] = {}
    if sources.init:
        initial = Reader.load(sources.init, device=device)
        scores["before"] = _scores(initial.config, files, _ask(initial, held, console))
        del initial

    def validate() -> float:
        return em_and_f1(list(ask_all(live, watched)))["f1"]

    out.mkdir(parents=True, exist_ok=True)
    history = fit(step, pairs, checkpoint, validate, console)
    if recipe.validations:
        history.f1s.append((history.examples, validate()))

    settings = asdict(recipe) | {"base": model_name(recipe.base), "data": list(files)}
    settings["words"] = recipe.words and model_name(recipe.words)
    settings |= {
        key: value.name if isinstance(value, Path) else model_name(value)
        for key, value in vars(sources).items()
        if value
    }
    settings |= {"examples": history.examples, "seconds": round(history.seconds), "device": device}
    del settings["architecture"], settings["decoding"]

    # Calibrate the model as it is served: from its stored weights, on the tuned engine. Until it is
    # published, the folder is still the model that it was.
    rounding = _rounders(step, pairs) if recipe.bits < 8 else {}
    config = replace(write_model(model, out, recipe.bits, shared, rounding), recipe=settings)
    stored = Reader("", Loader(device, None, False, Cache()).stored(read_folder(out, config)))
    long = lengthened([example for file in held for example in file]) if abstaining else []
    *outcomes, on_long = _ask(stored, [*held, long], console)
    config = replace(config, decoding=calibrate(raw, [o for f in outcomes for o in f], on_long))
    config = replace(config, scores=scores | {"held_out": _scores(config, files, outcomes)})
    publish(out, config)
    draw_curves(history, out)
    checkpoint.path.unlink()
    return config


def _rounders(step: Step, pairs: Pairs) -> dict[str, Rounder]:
    drawn = islice(batches(pairs, 0, "cpu"), ROUNDING_PAIRS // pairs.recipe.batch_size)
    seen = [batch.to(step.device) for batch in drawn]
    found: dict[str, Rounder] = {}
    for prefix, network in zip(("", SCOUT), step.networks, strict=False):
        with torch.autocast(step.device, torch.bfloat16, step.bf16):
            found |= rounders(network, seen, prefix)
    return found


def _lessons(sources: Sources, training: Files, device: str) -> Lessons | None:
    if sources.teacher:
        examples = untaught([example for file in training for example in file], {})
        taught = teach(Reader.load(sources.teacher, device=device), examples)
        return {lesson_key(example): lesson for example, lesson in taught}
    return read_lessons(sources.lessons)[0] if sources.lessons else None


def _affordable(held: list[Example], weight: float, recipe: Recipe) -> list[Example]:
    """Files count in calibration as they do in training, and scoring must not outlast that."""
    characters = sum(len(example.context) for example in held)
    fitting = len(held) * recipe.held_out_characters // max(characters, 1)
    return sample(held, max(min(round(recipe.held_out_questions * weight), fitting), 1))


def _digest(recipe: Recipe, sources: Sources, files: dict[str, list[Example]]) -> str:
    digest = hashlib.sha256(repr((recipe, sources)).encode())
    for examples in files.values():
        digest.update(repr([(e.question, e.answers, len(e.context)) for e in examples]).encode())
    return digest.hexdigest()


def _claim(out: Path, run: str, overwrite: bool) -> Checkpoint:
    checkpoint = Checkpoint(out / CHECKPOINT_FILE, run)
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; --out takes a folder.")
    if overwrite or checkpoint.is_ours():
        return checkpoint
    if checkpoint.path.exists():
        raise InputError(f"{out} holds a run with other settings or data; --overwrite discards it.")
    if (out / CONFIG_FILE).exists() or any(out.glob("*.safetensors")) or any(out.glob("*.json")):
        raise InputError(f"{out} already holds a model or its files; --overwrite replaces them.")
    return checkpoint


def _ask(reader: Reader, held: Files, console: Console) -> list[list[Outcome]]:
    def asked(examples: list[Example]) -> list[Outcome]:
        outcomes = ask_all(reader, examples)
        return list(
            track(outcomes, "Held-out questions", len(examples), console=console, transient=True)
        )

    return [asked(examples) for examples in held]


def _scores(
    config: ModelConfig, files: dict[str, list[Example]], outcomes: list[list[Outcome]]
) -> dict[str, dict[str, float]]:
    return {
        name: {"questions": len(file)}
        | {k: round(v, 2) for k, v in em_and_f1(file, scoring_threshold(config, file)).items()}
        for name, file in zip(files, outcomes, strict=True)
        if file
    }
