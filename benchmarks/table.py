"""Measures `coattend table`: its speed, its memory, typed fields, and learning from corrections.

python benchmarks/table.py speed | cores | memory | typed DATA_FOLDER | corrections DATA_FOLDER
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from datetime import date
from pathlib import Path
from typing import NamedTuple

import openpyxl
import table_documents as made
import typer
from common import ROBERTA, cpu_name, load_set, print_table

from coattend import Query, Reader, read_document
from coattend.model.datasets import Example
from coattend.model.evaluation.metrics import grade
from coattend.model.evaluation.variations import sample
from coattend.model.fields.field import FieldType
from coattend.model.fields.values import Values
from coattend.model.store.catalog import DEFAULT_MODEL, find_folder
from coattend.model.store.config import ModelConfig

app = typer.Typer(add_completion=False, no_args_is_help=True)
ASKS_FOR: dict[FieldType, re.Pattern[str]] = {
    "date": re.compile(r"(?i)^(?:by |until )?when\b|\b(?:date|deadline)\b"),
    "money": re.compile(r"(?i)^how much\b|\b(?:price|cost|total|amount|fee|charge|balance)\b"),
}


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def coattend(*arguments: object, cores: list[int] | None = None) -> Usage:
    """Runs the whole command, from start-up to exit."""
    started = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, "-m", "coattend.app", *map(str, arguments)],
        preexec_fn=(lambda: os.sched_setaffinity(0, cores)) if cores else None,
    )
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"coattend {arguments[0]} failed.")
    seconds = time.perf_counter() - started
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def invoices(folder: Path, files: int, fields: int, pdf: bool = True) -> list[object]:
    """Writes them, and gives the command that reads them."""
    (inside := folder / "in").mkdir()
    for seed in range(files):
        if pdf:
            made.write_pdf(inside / f"{seed:05}.pdf", made.invoice(seed))
        else:  # only the head, since memory does not need long texts to show a leak
            (inside / f"{seed:05}.txt").write_text(made.invoice(seed)[:300], encoding="utf-8")
    listed = made.write_fields(folder / "fields.csv", made.INVOICE_FIELDS[:fields])
    return ["table", inside, "--fields", listed, "--out", folder / "out.xlsx", "--device", "cpu"]


def plain_loop(texts: list[str]) -> tuple[float, float]:
    """Seconds and CPU seconds for a question at a time in PyTorch, once loaded and warm."""
    import torch
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    torch.set_num_threads(len(os.sched_getaffinity(0)))
    tokenizer = AutoTokenizer.from_pretrained(ROBERTA)
    network = AutoModelForQuestionAnswering.from_pretrained(ROBERTA).eval()
    windows = {"max_length": 384, "stride": 128, "truncation": "only_second"}

    @torch.inference_mode()
    def ask(question: str, text: str) -> None:
        for ids in tokenizer(question, text, return_overflowing_tokens=True, **windows).input_ids:
            network(torch.tensor([ids]))

    ask("Who?", texts[0])
    started, used = time.perf_counter(), time.process_time()
    for text in texts:
        for _, question, _ in made.INVOICE_FIELDS:
            ask(question, text)
    return time.perf_counter() - started, time.process_time() - used


@app.command()
def speed(files: int = 200, looped: int = 5, model: str = DEFAULT_MODEL) -> None:
    """Ten fields of one-page PDFs, against a plain loop that is timed on `looped` of them."""
    with tempfile.TemporaryDirectory() as folder:
        ours = coattend(*invoices(Path(folder), files, 10), "--model", model)
        texts = [read_document(path).text for path in sorted(Path(folder, "in").iterdir())[:looped]]
    seconds, cpu_seconds = (each * files / len(texts) for each in plain_loop(texts))
    print(f"{cpu_name()}, {len(os.sched_getaffinity(0))} cores, {files} files")
    print_table(
        ["", "Seconds", "CPU seconds"],
        [
            [f"{ROBERTA}, network alone", f"{seconds:.1f}", f"{cpu_seconds:.1f}"],
            [f"coattend table, {model}", f"{ours.seconds:.1f}", f"{ours.cpu_seconds:.1f}"],
            ["Times as fast", f"{seconds / ours.seconds:.1f}", f"{cpu_seconds / ours[1]:.1f}"],
        ],
    )


@app.command()
def cores(files: int = 80, model: str = DEFAULT_MODEL) -> None:
    """The same job on one core and on two."""
    if len(allowed := sorted(os.sched_getaffinity(0))) < 2:
        raise SystemExit("This needs two cores.")
    with tempfile.TemporaryDirectory() as folder:
        command = [*invoices(Path(folder), files, 10), "--model", model]
        one, two = (coattend(*command, cores=allowed[:count]).seconds for count in (1, 2))
    print(f"{cpu_name()}: {one:.1f} s on one core, {two:.1f} s on two, {one / two:.2f} times")


@app.command()
def memory(files: int = 500, fields: int = 1, model: str = "dcn-minilm", pdf: bool = False) -> None:
    """The peak for this many files, and for ten times as many."""
    peaks = []
    for count in (files, 10 * files):
        with tempfile.TemporaryDirectory() as folder:
            usage = coattend(*invoices(Path(folder), count, fields, pdf), "--model", model)
        peaks.append(usage.megabytes)
        print(f"{count:,} files: {usage.megabytes:.0f} MB, {usage.cpu_seconds:.0f} CPU seconds")
    print(f"Growth: {peaks[1] / peaks[0] - 1:.1%}")


def values_in(kind: FieldType, text: str, span: tuple[int, int] | None) -> list[object]:
    return [each.meanings for each in Values(text).touching(kind, *span)] if span else []


def kind_of(example: Example) -> FieldType | None:
    """By the wording of a question without an answer, and by wording or mark if it has one."""
    for kind, asks in ASKS_FOR.items():
        if example.span is None:
            if asks.search(example.question):
                return kind
        elif len(held := Values(example.context).touching(kind, *example.span)) == 1:
            words = example.context[held[0].start : held[0].end]
            plain = kind == "money" and not re.search(r"[^-\d\s.,()]", words)
            short = len(example.answers[0].split()) <= len(words.split()) + 4
            if short and (not plain or asks.search(example.question)):
                return kind
    return None


@app.command()
def typed(
    data: Path, name: str = "everyday-dev", questions: int = 10_000, model: str = DEFAULT_MODEL
) -> None:
    """Errors on date and amount questions, as a typed field and as text.

    By value, an answer is right if it holds the labelled date or amount and no other, whatever
    words are around it. By exact match, it must be the labelled words.
    """
    reader, errors = Reader.load(model), Counter[tuple[str, str]]()
    for example in sample([e for e in load_set(data, name) if kind_of(e)], questions):
        kind, text = kind_of(example), example.context
        assert kind
        fields = [
            {"name": each, "question": example.question, "type": each} for each in (kind, "text")
        ]
        (row,) = reader.table(fields, [text])
        group = "answerable" if example.span else "near misses"
        errors[group, "questions"] += 1
        for column, cell in ("typed", row["fields"][kind]), ("text", row["fields"]["text"]):
            span = (cell["start"], cell["end"]) if cell["answer"] else None
            same = values_in(kind, text, span) == values_in(kind, text, example.span)
            errors[group, f"{column}, by value"] += not same or bool(span) != bool(example.span)
            exact = grade(cell["answer"] or "", example.answers)[0]
            errors[group, f"{column}, by exact match"] += not exact
    judges, groups = ("by value", "by exact match"), ("answerable", "near misses")
    columns = ["questions", *(f"{c}, {judge}" for judge in judges for c in ("text", "typed"))]
    total = {column: sum(errors[group, column] for group in groups) for column in columns}
    rows = [[group, *(str(errors[group, column]) for column in columns)] for group in groups]
    print_table(["Errors", *columns], [*rows, ["all", *map(str, total.values())]])
    for judge in judges:
        print(f"{1 - total[f'typed, {judge}'] / total[f'text, {judge}']:.0%} fewer errors {judge}")


def docket_errors(folder: Path, model: str | Path, right: dict[str, dict]) -> Counter[str]:
    out = folder / "others.jsonl"
    coattend(
        "table", folder / "others", "--fields", folder / "f.csv", "--model", model, "--out", out
    )
    errors = Counter[str]()
    for row in map(json.loads, out.read_text(encoding="utf-8").splitlines()):
        for name, wanted in right[row["file"]].items():
            value = row["fields"][name]["value"]
            value = float(value["amount"]) if isinstance(value, dict) else value
            errors[name] += value != (str(wanted) if isinstance(wanted, date) else wanted)
    return errors


def overall_f1(model: str | Path, examples: list[Example]) -> float:
    answers = Reader.load(model).answer_many(Query(e.question, e.context) for e in examples)
    pairs = zip(answers, examples, strict=True)
    return 100 * sum(grade(given.answer or "", e.answers)[1] for given, e in pairs) / len(examples)


@app.command()
def corrections(
    data: Path,
    checked: int = 30,
    others: int = 40,
    questions: int = 600,
    model: str = DEFAULT_MODEL,
    train: bool = True,
    train_options: str = "",
) -> None:
    """Corrects a workbook of dockets as a person would, trains on it, and reads other dockets."""
    with tempfile.TemporaryDirectory() as name:
        folder, right = Path(name), {}
        for seed in range(checked + others):
            path = folder / ("checked" if seed < checked else "others") / f"{seed:03}.txt"
            text, right[str(path)] = made.docket(seed)
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        fields = made.write_fields(folder / "f.csv", made.DOCKET_FIELDS)
        before = docket_errors(folder, model, right)
        print(f"Before: {before.total()} errors in {others * len(before)} cells, {dict(before)}")
        if not train:
            return
        results, mine = folder / "results.xlsx", folder / "mine"
        coattend(
            "table", folder / "checked", "--fields", fields, "--model", model, "--out", results
        )
        book = openpyxl.load_workbook(results)
        for file, mark, *cells in book["Answers"].iter_rows(min_row=2):
            mark.value = "yes"
            for cell, wanted in zip(cells, right[file.value].values(), strict=False):
                cell.value = wanted
        book.save(results)
        options = ["--init", model, "--train", results, "--out", mine, *train_options.split()]
        training = coattend(
            "train", ModelConfig.read(find_folder(model)).architecture.network, *options
        )
        after = docket_errors(folder, mine, right)
        print(f"After: {after.total()} errors, {dict(after)}")
        print(f"{1 - after.total() / before.total():.0%} fewer errors")
        print(f"Training: {training.seconds / 60:.1f} minutes, {training[1] / 60:.1f} of CPU")
        dev = sample(load_set(data, "everyday-dev"), questions)
        scores = f"{overall_f1(model, dev):.1f} before, {overall_f1(mine, dev):.1f} after"
        print(f"everyday-dev, overall F1 on {len(dev)} questions: {scores}")


if __name__ == "__main__":
    app()
