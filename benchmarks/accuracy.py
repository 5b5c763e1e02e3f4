"""Scores Coattend and its peers on the same questions, through the same Reader.

    python benchmarks/accuracy.py DATA_FOLDER [--model M]... [--task T]... [--sample N]

Answers are kept under --answers, so a stopped run goes on where it was.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer
from common import ROBERTA, load_set, print_table
from rich.progress import track

from coattend import Candidate, Reader
from coattend.model.datasets import Example
from coattend.model.evaluation.outcomes import Outcome, ask_all, em_and_f1, refused_share
from coattend.model.evaluation.variations import among_others, off_topic, sample
from coattend.model.store.catalog import DEFAULT_MODEL

FILES = {
    "everyday": "everyday-dev",
    "written": "written-dev",
    "among-19": "everyday-dev",
    "squad1": "dev-v1.1",
    "squad2": "dev-v2.0",
    "off-topic": "dev-v1.1",
    "nq": "natural-questions-dev",
    "covid": "covid-qa",
}
MOST = {"off-topic": 1000, "among-19": 500, "covid": 300}
SURE, RIGHT = 0.8, 0.5
AT_ONCE = 32
Figures = Iterator[tuple[str, float]]


def questions(data: Path, task: str, count: int | None) -> list[Example]:
    pool = load_set(data, FILES[task])
    chosen = sample(pool, min(count or len(pool), MOST.get(task, len(pool))))
    if task == "among-19":
        return [among_others(example, pool, 19) for example in chosen]
    return [off_topic(example, pool) for example in chosen] if task == "off-topic" else chosen


def outcomes_of(reader: Reader, examples: list[Example], store: Path) -> list[Outcome]:
    store.parent.mkdir(parents=True, exist_ok=True)
    with store.open("a+", encoding="utf-8") as file:
        file.seek(0)
        known = {row["id"]: row for row in map(json.loads, file)}
        missing = [example for example in examples if example.id not in known]
        for start in track(range(0, len(missing), AT_ONCE), store.stem, transient=True):
            for new in ask_all(reader, missing[start : start + AT_ONCE]):
                row = {"id": new.example.id, "guess": asdict(new.guess), "no": new.no_answer_score}
                known[new.example.id] = row
                print(json.dumps(row), file=file, flush=True)
    return [Outcome(e, Candidate(**known[e.id]["guess"]), known[e.id]["no"]) for e in examples]


def everyday_figures(outcomes: list[Outcome], threshold: float) -> Figures:
    answerable = [o for o in outcomes if o.example.answers]
    yield "F1 on answerable questions, never abstaining", em_and_f1(answerable)["f1"]
    yield "overall", em_and_f1(outcomes, threshold)["f1"]
    for area in sorted({o.example.area for o in outcomes}):
        part = [o for o in outcomes if o.example.area == area]
        yield f"overall, {area}", em_and_f1(part, threshold)["f1"]
    near_misses = [o for o in outcomes if not o.example.answers]
    yield "% of near misses refused", refused_share(near_misses, threshold)
    sure = [o for o in outcomes if o.guess.score >= SURE and not o.refused(threshold)]
    right = [o.grade()[1] >= RIGHT for o in sure] or [False]
    yield f"% right of answers scored {SURE} or more", 100 * fmean(right)
    covered = sum(bool(o.example.answers) for o in sure) / len(answerable)
    yield "% of answerable questions among those", 100 * covered


def figures(reader: Reader, data: Path, task: str, count: int | None, folder: Path) -> Figures:
    outcomes = outcomes_of(reader, questions(data, task, count), folder / f"{task}.jsonl")
    decoding = reader.config.decoding
    default = decoding.no_answer_threshold or 1.0
    yield "questions", len(outcomes)
    if task in ("everyday", "written"):
        yield from everyday_figures(outcomes, default)
    elif task == "among-19":
        alone = questions(data, "everyday", len(outcomes))
        before = em_and_f1(outcomes_of(reader, alone, folder / "everyday.jsonl"), default)["f1"]
        yield "overall lost", before - em_and_f1(outcomes, default)["f1"]
    elif task == "squad2":
        yield (
            "F1, strict threshold",
            em_and_f1(outcomes, decoding.strict_threshold or default)["f1"],
        )
    else:
        if task != "off-topic":
            yield "F1, never abstaining", em_and_f1(outcomes)["f1"]
        yield "% refused", refused_share(outcomes, default)


def main(
    data: Path,
    model: list[str] = [DEFAULT_MODEL, "dcn-minilm", ROBERTA],  # noqa: B006
    task: list[str] = list(FILES),  # noqa: B006
    count: Annotated[int | None, typer.Option("--sample", help="Questions a task.")] = None,
    exact: Annotated[bool, typer.Option(help="Use float32, and no scout.")] = False,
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
                rows.setdefault(f"{each}: {label}", []).append(f"{value:.1f}")
    print_table(["", *model], [[label, *values] for label, values in rows.items()])


if __name__ == "__main__":
    typer.run(main)
