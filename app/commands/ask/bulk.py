"""Answers a file of questions, a few rows at a time."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from coattend.model import Answer, InputError
from coattend.model.datasets.row import Row
from coattend.model.decoding.reading import Reading
from coattend.model.query import Query

if TYPE_CHECKING:
    from coattend.model import Reader

_ROWS_AT_ONCE, _CHARACTERS_AT_ONCE = 64, 200_000


class Result(NamedTuple):
    row: Row
    outcome: Answer | str
    """The answer, or why there is none."""


def answer_rows(reader: "Reader", rows: Iterable[Row], top_k: int) -> Iterator[Result]:
    """One result a row, in order."""
    group: list[tuple[Row, Reading | str]] = []
    characters = 0
    try:
        for row in rows:
            try:
                query = Query(row.text("question"), _context(row), top_k)
                characters += sum(map(len, query.passages))
                group.append((row, reader.start(query)))
            except InputError as error:
                group.append((row, str(error)))
            if len(group) == _ROWS_AT_ONCE or characters > _CHARACTERS_AT_ONCE:
                yield from _finish(reader, group)
                group, characters = [], 0
    except InputError:  # the file breaks off, but the rows before that still count
        yield from _finish(reader, group)
        raise
    yield from _finish(reader, group)


def _context(row: Row) -> str | list[str]:
    given = row.fields.get("context")
    if isinstance(given, list) and all(isinstance(passage, str) for passage in given):
        return given
    return row.text("context")


def _finish(reader: "Reader", group: list[tuple[Row, Reading | str]]) -> Iterator[Result]:
    reader.finish([reading for _, reading in group if isinstance(reading, Reading)])
    for row, reading in group:
        try:
            outcome = reading if isinstance(reading, str) else reading.answer()
        except InputError as error:
            outcome = str(error)
        yield Result(row, outcome)
