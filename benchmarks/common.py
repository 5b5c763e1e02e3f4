"""What the benchmarks share: the peers, the data files and the output."""

import platform
import re
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from coattend.model.datasets import Example, read_dataset
from coattend.model.evaluation.metrics import grade

if TYPE_CHECKING:
    from coattend.model import Reader

DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
CORPUS = Path(__file__).parents[1] / "corpus"
ROBERTA = "deepset/roberta-base-squad2"


@cache
def load_set(data: Path, name: str) -> list[Example]:
    """The file in `data`, or in the project's corpus, whose name ends in `name`.json."""
    for path in [*data.glob(f"*{name}.json*"), *CORPUS.glob(f"{name}.json*")]:
        return read_dataset(path).examples
    raise SystemExit(f"{data} has no {name}.json; docs/models.md says where to get it.")


def timed(reader: "Reader", example: Example) -> tuple[float, float]:
    """Milliseconds, and F1 never abstaining."""
    started = time.perf_counter()
    answer = reader.answer(example.question, example.context)
    elapsed = time.perf_counter() - started
    return 1000 * elapsed, 100 * grade(answer.candidates[0].answer, example.answers)[1]


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints Markdown, ready for the docs."""
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(row), "|")


def cpu_name() -> str:
    """With the vector instructions that decide how fast int8 is."""
    info = Path("/proc/cpuinfo")
    described = info.read_text() if info.exists() else ""
    name = re.search(r"model name\s*: (.*)", described)
    flags = [flag for flag in ("avx2", "avx512f", "avx512_vnni", "avx_vnni") if flag in described]
    return f"{name[1] if name else platform.processor()} ({', '.join(flags) or platform.machine()})"
