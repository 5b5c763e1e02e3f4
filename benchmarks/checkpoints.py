"""Times Hugging Face checkpoints as `--model` runs them on a CPU, against PyTorch, taking turns.

    python benchmarks/checkpoints.py LABELLED_FILE [--model NAME]... [--questions N]

F1 is for the answerable questions, never abstaining.
"""

import time
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer
from common import DISTILBERT, ROBERTA, cpu_name, print_table

from coattend.model import Reader
from coattend.model.datasets import Example, read_dataset
from coattend.model.evaluation.metrics import grade
from coattend.model.evaluation.variations import sample


def measure(name: str, examples: list[Example], threads: int | None, cpu_time: bool) -> list[str]:
    clock = time.process_time if cpu_time else time.perf_counter
    readers = [Reader.load(name, device="cpu", threads=threads, exact=e) for e in (True, False)]
    seconds, spans = [0.0, 0.0], [list[str](), list[str]()]
    for example in examples:
        for side, reader in enumerate(readers):
            started = clock()
            answer = reader.answer(example.question, example.context)
            seconds[side] += clock() - started
            spans[side].append(answer.candidates[0].answer)
    slow, quick = (1000 * total / len(examples) for total in seconds)
    f1 = (
        fmean(100 * grade(span, e.answers)[1] for span, e in zip(side, examples, strict=True))
        for side in spans
    )
    same = fmean(a == b for a, b in zip(*spans, strict=True))
    figures = f"{slow:.1f}", f"{quick:.1f}", f"{slow / quick:.1f}", *(f"{x:.1f}" for x in f1)
    return [f"{name}, {readers[1].engine.precision}", *figures, f"{same:.1%}"]


def main(
    file: Path,
    model: list[str] | None = None,
    questions: int = 150,
    threads: int | None = None,
    cpu_time: Annotated[bool, typer.Option(help="For one thread on a busy machine.")] = False,
) -> None:
    examples = sample([e for e in read_dataset(file).examples if e.answers], questions)
    rows = [measure(name, examples, threads, cpu_time) for name in model or [DISTILBERT, ROBERTA]]
    print(f"{cpu_name()}, {len(examples):,} questions")
    print_table(["", "PyTorch ms", "ms", "Times as fast", "PyTorch F1", "F1", "Same span"], rows)


if __name__ == "__main__":
    typer.run(main)
