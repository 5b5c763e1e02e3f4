"""Answers a file of questions, a few rows at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from coattend.app.commands.ask.contexts import Contexts
from coattend.app.documents import Document
from coattend.model import Answer, InputError, Query
from coattend.model.datasets.row import Row
from coattend.model.decoding.reading import Reading

if TYPE_CHECKING:
    from coattend.model import Reader

_ROWS_AT_ONCE, _CHARACTERS_AT_ONCE = 64, 200_000


class Result(NamedTuple):
    row: Row
    outcome: Answer | str
    """The answer, or why there is none."""
    page: int | None = None


class _Started(NamedTuple):
    row: Row
    reading: Reading | str
    document: Document | None = None


def answer_rows(
    reader: "Reader", rows: Iterable[Row], options: Query, contexts: Contexts
) -> Iterator[Result]:
    """One result a row, in order. Each is asked with the settings of `options`."""
    group, characters = list[_Started](), 0
    try:
        for row in rows:
            try:
                question, (text, document) = row.text("question"), contexts.of(row)
                query = replace(options, question=question, context=text)
                characters += sum(map(len, query.passages))
                group.append(_Started(row, reader.start(query), document))
            except InputError as error:
                group.append(_Started(row, str(error)))
            if len(group) == _ROWS_AT_ONCE or characters > _CHARACTERS_AT_ONCE:
                yield from _finish(reader, group)
                group, characters = [], 0
    except InputError:  # the file breaks off, but the rows before that still count
        yield from _finish(reader, group)
        raise
    yield from _finish(reader, group)


def _finish(reader: "Reader", group: list[_Started]) -> Iterator[Result]:
    reader.finish([each.reading for each in group if isinstance(each.reading, Reading)])
    for row, reading, document in group:
        try:
            outcome = reading if isinstance(reading, str) else reading.answer()
        except InputError as error:
            outcome = str(error)
        start = None if isinstance(outcome, str) else outcome.start
        yield Result(row, outcome, document.page(start) if document and start is not None else None)
