"""Times the default model and its scout on a GPU, text in to answer out, beside RoBERTa.

    python benchmarks/gpu.py [LABELLED_FILE] [--peer MODEL]... [--questions N]

Without a file it asks about generated paragraphs, and F1 means little.
"""

import random
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median
from typing import Annotated

import torch
import typer
from common import ROBERTA, print_table

from coattend.model import Query, Reader
from coattend.model.cache import Cache
from coattend.model.datasets import Example, read_dataset
from coattend.model.evaluation.metrics import grade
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


def median_ms(reader: Reader, queries: list[Query]) -> float:
    times = []
    for query in queries:
        started = time.perf_counter()
        next(reader.answer_many([query]))
        times.append(time.perf_counter() - started)
    return 1000 * median(times)


def measure(reader: Reader, examples: list[Example], scouting: bool) -> list[str]:
    started = time.perf_counter()
    for engine in filter(None, [reader.engine, reader.scout]):
        engine.warm_up()
    warm_up = time.perf_counter() - started
    queries = [Query(e.question, e.context, exact=not scouting) for e in examples]
    few = queries[:: len(queries) // 200 + 1]
    document = "\n\n".join(query.passages[0] for query in few)[:100_000]
    latency = median_ms(reader, few)
    long = median_ms(reader, [replace(query, context=document) for query in few[:15]])
    started = time.perf_counter()
    spans = [answer.candidates[0].answer for answer in reader.answer_many(queries)]
    rate = len(examples) / (time.perf_counter() - started)
    f1 = fmean(100 * grade(span, e.answers)[1] for span, e in zip(spans, examples, strict=True))
    name = f"{reader.name}{' and its scout' * scouting}, {reader.engine.precision}"
    figures, formats = (warm_up, latency, long, rate, f1), (".1f", ".2f", ".0f", ",.0f", ".2f")
    return [name, *map(format, figures, formats)]


def main(
    file: Annotated[Path | None, typer.Argument()] = None,
    peer: list[str] | None = None,
    questions: int = 2000,
    device: Annotated[str, typer.Option(help="cpu only tries out this script.")] = "cuda",
) -> None:
    examples = read_dataset(file).examples if file else generated(questions)
    examples = sample([example for example in examples if example.answers], questions)
    models = [
        (DEFAULT_MODEL, False),
        (DEFAULT_MODEL, True),
        *((n, False) for n in peer or [ROBERTA]),
    ]
    rows = []
    for name, exact in models:
        reader = Reader.load(name, device=device, exact=exact, cache=Cache(0))
        for scouting in (True, False) if reader.scout else (False,):
            rows.append(measure(reader, examples, scouting))
    hardware = torch.cuda.get_device_name() if device == "cuda" else device
    print(f"{hardware}, PyTorch {torch.__version__}, {len(examples):,} questions")
    header = ["", "Warm-up s", "Median ms", "100,000 characters ms", "Questions a second", "F1"]
    print_table(header, rows)


if __name__ == "__main__":
    typer.run(main)
