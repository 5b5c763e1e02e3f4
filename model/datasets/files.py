"""Turns a labelled file's rows into examples, and says why any row is left out."""

from dataclasses import replace
from itertools import count
from pathlib import Path

from coattend.model.datasets.example import Dataset, Example
from coattend.model.datasets.formats import Rows, read_rows
from coattend.model.datasets.labels import read_answers
from coattend.model.datasets.lines import LONGEST
from coattend.model.datasets.row import NOT_UTF8, Row
from coattend.model.errors import InputError
from coattend.model.store.config import QUESTION_TOKENS
from coattend.model.text.units import find_units


def read_dataset(path: Path) -> Dataset:
    """Reads SQuAD JSON, MRQA or flat JSON Lines, or CSV, gzipped or not. Raises InputError."""
    try:
        with path.open("rb") as stream:
            return _dataset(read_rows(stream, LONGEST))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def _dataset(source: Rows) -> Dataset:
    if source.columns and not {"answer", "answers"} & set(source.columns):
        raise InputError("file has no column named answer.")
    dataset = Dataset([])
    contexts: dict[str, str] = {}
    for row in source.rows:
        if row.fault == NOT_UTF8:  # skipping would quietly drop every row that has an accent
            raise InputError(f"{row.place}: {row.fault}")
        try:
            dataset.examples.append(_example(row, contexts))
        except InputError as error:
            dataset.skipped.append(f"{row.place}: {error}")
    _make_ids_unique(dataset.examples)
    return dataset


def _example(row: Row, contexts: dict[str, str]) -> Example:
    question = row.text("question")
    if not any(map(str.isalnum, question)):
        raise InputError("question has no words.")
    # A tokenizer finds no fewer tokens than there are units.
    if len(question) > QUESTION_TOKENS and len(find_units(question)) > QUESTION_TOKENS:
        raise InputError(f"question is too long; the limit is {QUESTION_TOKENS} tokens.")
    given = row.fields.get("context")
    context = contexts.get(given) if isinstance(given, str) else None
    if context is None:
        context = row.text("context")
        if not any(map(str.isalnum, context)):
            raise InputError("context has no words.")
        contexts[context] = context
    return Example(
        row.label("id") or row.label("qid"),
        question,
        context,
        *read_answers(row.fields, question, context),
        row.label("title"),
        row.label("paraphrase_of") or None,
        row.label("area"),
    )


def _make_ids_unique(examples: list[Example]) -> None:
    """A missing id becomes the example's number, and a repeated one gets that as a suffix."""
    given = {example.id for example in examples}
    used = {""}
    for index, example in enumerate(examples):
        name = example.id
        if name in used:
            stem = f"{name}-{index + 1}" if name else str(index + 1)
            names = (f"{stem}-{n}" if n else stem for n in count())
            name = next(free for free in names if free not in given and free not in used)
            examples[index] = replace(example, id=name)
        used.add(name)
