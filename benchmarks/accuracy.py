"""Scores Coattend and its peers on the same questions, through the same Reader.

    python benchmarks/accuracy.py DATA_FOLDER [--model M]... [--task T]... [--sample N]

Answers are kept under --answers, so a stopped run goes on where it was.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from common import DISTILBERT, ROBERTA, load_set, print_table
from rich.progress import track

from coattend.model import Candidate, Reader
from coattend.model.datasets import Example
from coattend.model.evaluation.metrics import calibration_error
from coattend.model.evaluation.outcomes import Outcome, ask_all, em_and_f1, refused_share
from coattend.model.evaluation.summary import scores_and_matches
from coattend.model.evaluation.variations import among_others, off_topic, sample
from coattend.model.store.catalog import DEFAULT_MODEL

TASKS = ["squad1", "squad2", "nq", "off-topic", "off-topic-long", "among-19", "covid"]
FILES = {"squad2": "dev-v2.0", "nq": "natural-questions-dev", "covid": "covid-qa"}
MOST = {"off-topic": 2000, "off-topic-long": 300, "among-19": 1000, "covid": 300}


def questions(data: Path, task: str, count: int | None) -> list[Example]:
    pool = load_set(data, FILES.get(task, "dev-v1.1"))
    chosen = sample(pool, min(count or len(pool), MOST.get(task, len(pool))))
    if task == "among-19":
        return [among_others(example, pool, 19) for example in chosen]
    if task.startswith("off-topic"):
        return [off_topic(example, pool, 20 if task.endswith("long") else 1) for example in chosen]
    return chosen


def outcomes_of(reader: Reader, examples: list[Example], store: Path) -> list[Outcome]:
    store.parent.mkdir(parents=True, exist_ok=True)
    with store.open("a+", encoding="utf-8") as file:
        file.seek(0)
        known = {row["id"]: row for row in map(json.loads, file)}
        missing = [example for example in examples if example.id not in known]
        for start in track(range(0, len(missing), 4), f"{reader.name}: {store.stem}"):
            for new in ask_all(reader, missing[start : start + 4]):
                row = {"id": new.example.id, "guess": asdict(new.guess), "no": new.no_answer_score}
                known[new.example.id] = row
                print(json.dumps(row), file=file, flush=True)
    return [Outcome(e, Candidate(**known[e.id]["guess"]), known[e.id]["no"]) for e in examples]


def figures(
    reader: Reader, data: Path, task: str, count: int | None, folder: Path
) -> Iterator[tuple[str, float]]:
    outcomes = outcomes_of(reader, questions(data, task, count), folder / f"{task}.jsonl")
    decoding, label = reader.config.decoding, f"{task} ({len(outcomes):,})"
    default = decoding.no_answer_threshold or 1.0
    if not task.startswith("off-topic"):
        threshold = (decoding.strict_threshold or default) if task == "squad2" else 1.0
        for name, value in em_and_f1(outcomes, threshold).items():
            yield f"{label} {name.upper()}", value
    if task == "squad2":
        yield f"{label} F1, default threshold", em_and_f1(outcomes, default)["f1"]
    else:
        yield f"{label} % refused", refused_share(outcomes, default)
    if task == "squad1":
        error = calibration_error(*scores_and_matches(outcomes))
        yield f"{label} calibration error x 100", 100 * error
    if task == "among-19":
        alone = questions(data, "squad1", len(outcomes))
        f1 = em_and_f1(outcomes_of(reader, alone, folder / "squad1.jsonl"))["f1"]
        yield f"{label} F1 lost", f1 - em_and_f1(outcomes)["f1"]


def main(
    data: Path,
    model: list[str] = [DEFAULT_MODEL, DISTILBERT, ROBERTA],  # noqa: B006
    task: list[str] = TASKS,
    count: Annotated[int | None, typer.Option("--sample", help="Questions a task.")] = None,
    exact: Annotated[bool, typer.Option(help="Use float32 and read every window.")] = False,
    answers: Path = Path("runs/answers"),
    threads: int | None = None,
) -> None:
    rows: dict[str, list[str]] = {}
    for name in model:
        reader = Reader.load(name, threads=threads, exact=exact)
        digest = hashlib.sha256(repr((reader.config.files, reader.config.decoding)).encode())
        variant = f"{reader.device}-{reader.engine.precision}-{digest.hexdigest()[:12]}"
        folder = answers / reader.name.replace("/", "--") / variant
        for each in task:
            for label, value in figures(reader, data, each, count, folder):
                rows.setdefault(label, []).append(f"{value:.2f}")
    print_table(["", *model], [[label, *values] for label, values in rows.items()])


if __name__ == "__main__":
    typer.run(main)
