"""Times the default model on a GPU, text in to answer out.

    python benchmarks/gpu.py [LABELLED_FILE] [--peer HUGGING_FACE_MODEL]...

Without a file it asks about generated paragraphs, and F1 means little.
"""

import random
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Annotated

import torch
import typer
from common import print_table, timed

from coattend.model import Reader
from coattend.model.cache import Cache
from coattend.model.datasets import Example, read_dataset
from coattend.model.evaluation.outcomes import ask_all, em_and_f1
from coattend.model.evaluation.variations import sample
from coattend.model.store.catalog import DEFAULT_MODEL


def generated(count: int) -> list[Example]:
    chance = random.Random(0)
    examples = []
    for index in range(count):
        loads = {crate: chance.randint(2, 99) for crate in chance.sample(range(1000), 14)}
        text = " ".join(
            f"Crate {crate} holds {jars} jars of honey." for crate, jars in loads.items()
        )
        crate = chance.choice(list(loads))
        question = f"How many jars are in crate {crate}?"
        examples.append(Example(str(index), question, text, (str(loads[crate]),), None))
    return examples


def measure(name: str, exact: bool, examples: list[Example]) -> list[str]:
    reader = Reader.load(name, device="cuda", exact=exact, cache=Cache(0))
    started = time.perf_counter()
    reader.engine.warm_up()
    warm_up = time.perf_counter() - started
    few = sample(examples, 200)
    latency = median(timed(reader, e)[0] for e in few)
    document = "\n\n".join(example.context for example in few)[:100_000]
    long = median(timed(reader, replace(e, context=document))[0] for e in few[:15])
    started = time.perf_counter()
    outcomes = list(ask_all(reader, examples))
    rate = len(examples) / (time.perf_counter() - started)
    figures = warm_up, latency, long, rate, em_and_f1(outcomes)["f1"]
    formats = ".1f", ".2f", ".0f", ",.0f", ".2f"
    return [f"{name}, {reader.engine.precision}", *map(format, figures, formats)]


def main(
    file: Annotated[Path | None, typer.Argument()] = None, peer: list[str] | None = None
) -> None:
    examples = read_dataset(file).examples if file else generated(2000)
    readers = [
        (DEFAULT_MODEL, False),
        (DEFAULT_MODEL, True),
        *((name, False) for name in peer or []),
    ]
    rows = [measure(name, exact, examples) for name, exact in readers]
    print(
        f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, {len(examples):,} questions"
    )
    header = ["", "Warm-up s", "Median ms", "100,000 characters ms", "Questions a second", "F1"]
    print_table(header, rows)


if __name__ == "__main__":
    typer.run(main)
