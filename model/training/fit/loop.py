"""The training loop: spends a budget of time and epochs, and saves its state as it goes."""

import math
import time
from collections.abc import Callable

import torch
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from coattend.model.errors import InputError
from coattend.model.training.data.batches import batches
from coattend.model.training.data.pairs import Pairs
from coattend.model.training.fit.checkpoint import Checkpoint, History
from coattend.model.training.fit.step import Step

WARM_UP = 0.05
DECAY = 0.7
STEPS_A_REPORT = 20
CHECKPOINTS = 10
LONGEST_UNSAVED = 300.0


def schedule(spent: float, anneal: bool) -> float:
    """The share of the full learning rate, once a share `spent` of the budget is gone."""
    return max(0.0, min(spent / WARM_UP, 1.0, (1 - spent) / DECAY if anneal else 1.0))


def fit(
    step: Step,
    pairs: Pairs,
    checkpoint: Checkpoint,
    validate: Callable[[], float],
    console: Console,
) -> History:
    network, recipe = step.networks, step.recipe
    history = checkpoint.restore(network, step.optimiser)
    if history.examples:
        console.print(f"Resuming after {history.examples:,} examples.")
    started = time.monotonic() - history.seconds
    saved_at = history.seconds
    save_every = min(recipe.minutes * 60 / CHECKPOINTS, LONGEST_UNSAVED)

    def spent() -> float:
        history.seconds = time.monotonic() - started
        by_epochs = history.examples / max(pairs.wanted, 1)
        return max(history.seconds / (recipe.minutes * 60), by_epochs)

    columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), "{task.description}"
    stream = batches(pairs, history.examples, step.device)
    losses = []
    network.train()
    with Progress(*columns, console=console, speed_estimate_period=120) as progress:
        bar = progress.add_task("starting", total=1.0)
        while (share := spent()) < 1:
            losses.append(step(next(stream), recipe.learning_rate * schedule(share, recipe.anneal)))
            history.examples += recipe.batch_size
            if len(losses) == STEPS_A_REPORT:
                loss, losses = float(torch.stack(losses).mean()), []
                if not math.isfinite(loss):
                    raise InputError("The loss is no longer finite; try a lower learning_rate.")
                history.losses.append((history.examples, loss))
                rate = history.examples / history.seconds
                progress.update(bar, description=f"loss {loss:.3f}, {rate:,.0f} examples/s")
            progress.update(bar, completed=share)

            if len(history.f1s) + 1 <= share * recipe.validations:
                network.eval()
                history.f1s.append((history.examples, validate()))
                network.train()
                console.print(
                    f"{share:4.0%} {progress.tasks[0].description}, "
                    f"held-out F1 {history.f1s[-1][1]:.1f}"
                )
            if history.seconds - saved_at >= save_every:
                checkpoint.save(network, step.optimiser, history)
                saved_at = history.seconds
        progress.update(bar, completed=1.0)
    checkpoint.save(network, step.optimiser, history)
    network.eval()
    return history
