"""What a table is given: fields, and documents to ask them of."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, cast, get_args

from coattend.model.errors import InputError, TooLargeError
from coattend.model.query import Query

FieldType = Literal["text", "number", "money", "date"]
DateOrder = Literal["dmy", "mdy"]
MOST_QUESTIONS = 256
LONGEST_NAME = 1_000


@dataclass(frozen=True)
class Field:
    name: str
    questions: tuple[str, ...]
    """Phrasings of one question."""
    type: FieldType = "text"


GivenField = Field | str | Mapping[str, Any]
"""A question, or {"name", "question", "type"}, where `question` may be a list."""


class Paged(Protocol):
    """What `read_document` gives."""

    @property
    def text(self) -> str: ...
    @property
    def page_starts(self) -> Sequence[int]: ...


GivenDocument = str | Mapping[str, Any] | Paged
"""A text, or {"id", "text", "page_starts"}. Without an id, it goes by its place in the list."""


def as_fields(given: Iterable[GivenField]) -> list[Field]:
    """Joins those of one name, as phrasings. Raises InputError."""
    if isinstance(given, str | Mapping):
        raise InputError("fields must be a list.")
    fields: dict[str, Field] = {}
    count = 0
    for index, each in enumerate(given):
        try:
            count += len((field := as_field(each)).questions)
            fields[field.name] = joined(fields.get(field.name, field), field)
        except InputError as error:
            raise InputError(f"fields[{index}]: {error}") from None
        if count > MOST_QUESTIONS:
            raise TooLargeError(f"fields has more questions than the limit of {MOST_QUESTIONS}.")
    if not fields:
        raise InputError("fields is empty.")
    return list(fields.values())


def as_field(given: GivenField) -> Field:
    if isinstance(given, Field):
        return given
    if isinstance(given, str):
        given = {"question": given}
    if not isinstance(given, Mapping) or not given.keys() <= {"name", "question", "type"}:
        raise InputError("a field is a question, or has the keys name, question and type.")
    asked = given.get("question")
    questions = tuple(asked) if isinstance(asked, list | tuple) else (asked,)
    if not questions or not all(isinstance(each, str) and each.strip() for each in questions):
        raise InputError("question is blank.")
    name, kind = given.get("name") or questions[0], given.get("type") or "text"
    if not isinstance(name, str) or not name.strip() or len(name) > LONGEST_NAME:
        raise InputError(f"name must have from 1 to {LONGEST_NAME:,} characters.")
    if any("\ud800" <= character <= "\udfff" for character in name):
        raise InputError("name has a lone surrogate.")
    if kind not in get_args(FieldType):
        raise InputError("type must be text, number, money or date.")
    return Field(name, questions, cast(FieldType, kind))


def joined(first: Field, second: Field) -> Field:
    """One field with the phrasings of both. Only one of them need give the type."""
    if "text" not in (first.type, second.type) and first.type != second.type:
        raise InputError(f"type is {second.type}, but {first.type} earlier for the same name.")
    questions = tuple(dict.fromkeys(first.questions + second.questions))
    return Field(first.name, questions, second.type if first.type == "text" else first.type)


def queries(fields: Sequence[Field], text: str, exact: bool = False) -> list[Query]:
    """Every phrasing of every field, in order."""
    return [Query(asked, text, exact=exact) for field in fields for asked in field.questions]
