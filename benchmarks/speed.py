"""Times Coattend and its peers on the CPU, text in to answer out, on the same dev questions.

    python benchmarks/speed.py DATA_FOLDER [--threads N] [--questions N] [--documents N]

The readers take turns on each question, so that a noisy machine slows all alike.
"""

import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean, median

import typer
from common import DISTILBERT, ROBERTA, cpu_name, load_set, print_table, timed
from int8_peer import quantised
from rich.progress import track

from coattend import Reader
from coattend.model.cache import Cache
from coattend.model.datasets import Example
from coattend.model.evaluation.variations import among_others, sample

DOCUMENT_CHARACTERS = 100_000
SEEN = "dcn-roberta, text seen before"
WITH_TRANSFORMERS = f"""
import sys, torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer
name = "{ROBERTA}"
inputs = AutoTokenizer.from_pretrained(name)(sys.argv[1], sys.stdin.read(), return_tensors="pt")
with torch.inference_mode():
    print(AutoModelForQuestionAnswering.from_pretrained(name)(**inputs).start_logits.argmax())
"""


def document(example: Example, pool: list[Example]) -> Example:
    """The text among just enough others."""
    longer = (among_others(example, pool, others) for others in range(50, 300))
    return next(each for each in longer if len(each.context) >= DOCUMENT_CHARACTERS)


def take_turns(
    title: str, readers: dict[str, Reader], examples: list[Example], against: str
) -> None:
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in readers}
    for example in track(examples, title, transient=True):
        for name, reader in readers.items():
            if name == SEEN:
                reader.answer("Which zeppelin hummed?", example.context)
            results[name].append(timed(reader, example))
    means = {
        name: [fmean(column) for column in zip(*runs, strict=True)]
        for name, runs in results.items()
    }
    rows = [
        [n, f"{ms:,.1f}", f"{means[against][0] / ms:.2f}", f"{f1:.1f}"]
        for n, (ms, f1) in means.items()
    ]
    print_table([f"{title} ({len(examples)})", "Mean ms", f"Times {against}'s speed", "F1"], rows)
    print(flush=True)


def start_up(example: Example) -> None:
    commands = {
        "coattend ask": ["-m", "coattend.app", "ask", example.question],
        "transformers": ["-c", WITH_TRANSFORMERS, example.question],
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(3):
        for name, command in commands.items():
            started = time.perf_counter()
            given = example.context.encode()
            subprocess.run([sys.executable, *command], input=given, capture_output=True, check=True)
            seconds[name].append(time.perf_counter() - started)
    rows = [[name, f"{median(each):.2f}"] for name, each in seconds.items()]
    print_table(["From process start", "Median s"], rows)


def main(
    data: Path,
    threads: int = 1,
    questions: int = 200,
    documents: int = 2,
    graphs: Path = Path("runs/peers"),
) -> None:
    def load(name: str, cache: int = 0, exact: bool = False) -> Reader:
        return Reader.load(name, device="cpu", threads=threads, exact=exact, cache=Cache(cache))

    pool = [example for example in load_set(data, "everyday-dev") if example.answers]
    readers = {
        "dcn-roberta": load("dcn-roberta"),
        SEEN: load("dcn-roberta", cache=2**28),
        "dcn-minilm": load("dcn-minilm"),
        "RoBERTa, ONNX Runtime's int8": quantised(ROBERTA, threads, graphs),
        "RoBERTa, our int8": load(ROBERTA),
        "DistilBERT, ONNX Runtime's int8": quantised(DISTILBERT, threads, graphs),
    }
    print(f"{cpu_name()}, {threads} threads\n")
    for reader in readers.values():
        for example in pool[:3]:
            timed(reader, example)
    against, short = "RoBERTa, ONNX Runtime's int8", sample(pool, questions)
    take_turns("New texts", readers, short, against)
    in_pytorch = {
        "dcn-roberta": readers["dcn-roberta"],
        "RoBERTa, PyTorch": load(ROBERTA, exact=True),
    }
    take_turns("New texts", in_pytorch, short[::5], "RoBERTa, PyTorch")
    long = [document(example, pool) for example in sample(pool, documents)]
    take_turns("100,000 characters", readers, long, against)
    start_up(pool[0])


if __name__ == "__main__":
    typer.run(main)
