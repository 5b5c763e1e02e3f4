"""Times Coattend and its peers on the CPU, text in to answer out, on the same dev questions.

    python benchmarks/speed.py DATA_FOLDER [--threads N] [--questions N] [--documents N]

The readers take turns on each question, so that a noisy machine slows all alike.
"""

from pathlib import Path
from statistics import median

import torch
import typer
from common import DISTILBERT, ROBERTA, cpu_name, load_set, print_table, timed
from int8_peer import quantised
from rich.progress import track
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from coattend.model import Reader
from coattend.model.cache import Cache
from coattend.model.datasets import Example
from coattend.model.evaluation.variations import among_others, sample
from coattend.model.store.catalog import DEFAULT_MODEL

DOCUMENT_CHARACTERS = 100_000


def document(example: Example, pool: list[Example]) -> Example:
    """The paragraph among just enough others."""
    longer = (among_others(example, pool, others) for others in range(100, 300))
    return next(each for each in longer if len(each.context) >= DOCUMENT_CHARACTERS)


def multiply_adds(reader: Reader, examples: list[Example]) -> float:
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        for example in examples:
            reader.answer(example.question, example.context)
    return counter.get_total_flops() / 2 / len(examples)


def report(title: str, results: dict[str, list[tuple[float, float]]]) -> None:
    ours = median(ms for ms, _ in results[DEFAULT_MODEL])
    rows = []
    for name, runs in results.items():
        times, f1s = zip(*runs, strict=True)
        figures = median(times), sum(times) / len(times), median(times) / ours, sum(f1s) / len(f1s)
        rows.append([name, *map(format, figures, (",.1f", ",.1f", ".2f", ".1f"))])
    print_table([title, "Median ms", "Mean ms", f"Median against {DEFAULT_MODEL}", "F1"], rows)
    print()


def main(data: Path, threads: int = 1, questions: int = 200, documents: int = 5) -> None:
    def load(name: str, cache: int = 0, exact: bool = False) -> Reader:
        return Reader.load(name, device="cpu", threads=threads, exact=exact, cache=Cache(cache))

    pool = load_set(data, "dev-v1.1")
    readers = {
        DEFAULT_MODEL: load(DEFAULT_MODEL),
        f"{DEFAULT_MODEL}, exact": load(DEFAULT_MODEL, exact=True),
        "DistilBERT, PyTorch": load(DISTILBERT),
        "DistilBERT, ONNX Runtime int8": quantised(load(DISTILBERT), threads),
        "RoBERTa, PyTorch": load(ROBERTA),
    }
    remembering = load(DEFAULT_MODEL, cache=2**28)
    print(f"{cpu_name()}, {threads} threads, PyTorch {torch.__version__}\n")
    for reader in readers.values():
        for example in pool[:3]:
            timed(reader, example)

    short = sample(pool, questions)
    long = [document(example, pool) for example in sample(pool, documents)]
    for title, examples in (("New paragraph", short), ("100,000 characters", long)):
        names = [name for name in readers if examples is short or "RoBERTa" not in name]
        seen = f"{DEFAULT_MODEL}, text seen before"
        results: dict[str, list[tuple[float, float]]] = {name: [] for name in (*names, seen)}
        for example in track(examples, title, transient=True):
            for name in names:
                results[name].append(timed(readers[name], example))
            remembering.answer("Which zeppelin hummed?", example.context)
            results[seen].append(timed(remembering, example))
        report(f"{title} ({len(examples)} questions)", results)

    counted = [f"{DEFAULT_MODEL}, exact", "DistilBERT, PyTorch", "RoBERTa, PyTorch"]
    rows = [[name, f"{multiply_adds(readers[name], short[::10]) / 1e9:.2f}"] for name in counted]
    print_table(["", "Billions of multiply-adds a question"], rows)


if __name__ == "__main__":
    typer.run(main)
