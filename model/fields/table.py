"""Fills a row for each document: what the command, the service and `Reader.table` all run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, tee
from typing import TYPE_CHECKING, NamedTuple, get_args

from coattend.model.decoding.reading import Reading
from coattend.model.errors import InputError
from coattend.model.fields.cells import Row, empty_cell
from coattend.model.fields.choice import choose
from coattend.model.fields.field import (
    DateOrder,
    Field,
    GivenDocument,
    GivenField,
    as_fields,
    queries,
)
from coattend.model.fields.values import Values
from coattend.model.query import Query

if TYPE_CHECKING:
    from coattend.model.reader import Reader


class Source(NamedTuple):
    id: str | int
    text: str
    page_starts: Sequence[int] = ()


def check_questions(reader: "Reader", fields: Sequence[Field]) -> None:
    """A question that the model cannot take is one error, and not one in every row."""
    for index, field in enumerate(fields):
        try:
            for question in field.questions:
                reader.start(Query(question, []))
        except InputError as error:
            raise InputError(f"field {index + 1}: {error}") from None


def read_table(
    reader: "Reader",
    given: Iterable[GivenField],
    documents: Iterable[GivenDocument],
    date_order: DateOrder | None = None,
    exact: bool = False,
) -> Iterator[Row]:
    if isinstance(documents, str | Mapping):
        raise InputError("documents must be a list.")
    if date_order not in (None, *get_args(DateOrder)):
        raise InputError("date_order must be dmy or mdy.")
    check_questions(reader, fields := as_fields(given))
    sources, ahead = tee(_source(*each) for each in enumerate(documents))
    readings = reader.read_many(q for each in ahead for q in queries(fields, each.text, exact))
    count = sum(len(field.questions) for field in fields)
    for source in sources:
        yield fill_row(fields, source, list(islice(readings, count)), date_order)


def fill_row(
    fields: Sequence[Field],
    source: Source,
    readings: Sequence[Reading | InputError],
    date_order: DateOrder | None,
) -> Row:
    """`readings` are those of `queries(fields, source.text)`, finished."""
    for reading in readings:
        if isinstance(reading, InputError):
            return failed_row(fields, source.id, str(reading).replace("context", "text", 1))
    values, left = Values(source.text, date_order), (r for r in readings if isinstance(r, Reading))
    cells = {
        field.name: choose(
            field.type, list(islice(left, len(field.questions))), values, source.page_starts
        )
        for field in fields
    }
    return Row(id=source.id, error=None, fields=cells)


def failed_row(fields: Sequence[Field], name: str | int, error: str) -> Row:
    return Row(id=name, error=error, fields={field.name: empty_cell() for field in fields})


def _source(index: int, given: GivenDocument) -> Source:
    if isinstance(given, str):
        return Source(index, given)
    parts = given if isinstance(given, Mapping) else getattr(given, "__dict__", {})
    if not isinstance(parts.get("text"), str):
        raise InputError(f"documents[{index}] has no text; read_document gives that of a file.")
    return Source(parts.get("id", index), parts["text"], parts.get("page_starts") or ())
