"""Reads the questions in JSON and JSON Lines, be they flat or nested as in SQuAD and MRQA."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from coattend.model.datasets.headings import field_names
from coattend.model.datasets.lines import is_unicode
from coattend.model.datasets.row import NOT_UTF8, Row, too_long
from coattend.model.errors import InputError, TooLargeError

_DECODER = json.JSONDecoder(strict=False)  # a tab typed into a string is a tab
_SPACE = re.compile(r"[\s\ufeff]*")
_NESTING = ("data", "paragraphs", "qas")
_INHERITED = ("title", "area", "context")
_USUAL = frozenset({"question", "context", "answers"})


def json_lines_rows(lines: Iterable[str], longest: int) -> Iterator[Row]:
    questions = count(1)
    for number, line in enumerate(lines, 1):
        if len(line) > longest:
            yield Row("line", number, {}, too_long(longest))
        elif not is_unicode(line):
            yield Row("line", number, {}, NOT_UTF8)
        else:
            try:
                values = _parse(line)
            except json.JSONDecodeError as error:
                yield Row("line", number, {}, _not_json("it", error, f"column {error.pos + 1}"))
                continue
            for value in values:
                if _nests(value):
                    yield from (_row("question", next(questions), q) for q in _flatten(value, {}))
                elif not (isinstance(value, dict) and value.keys() == {"header"}):  # as in MRQA
                    yield _row("line", number, value)


def json_rows(lines: Iterable[str], longest: int) -> Iterator[Row]:
    """From one JSON document, which has to be read whole."""
    held, size = [], 0
    for number, line in enumerate(lines, 1):
        if (size := size + len(line)) > longest:
            raise TooLargeError(f"file is JSON of over {longest:,} characters; use JSON Lines.")
        if not is_unicode(line):
            raise InputError(f"line {number}: {NOT_UTF8}")
        held.append(line)
    try:
        values = _parse("".join(held))
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise InputError(_not_json("file", error, where)) from None
    questions = (question for value in values for question in _flatten(value, {}))
    for number, question in enumerate(questions, 1):
        yield _row("question", number, question)


def _parse(text: str) -> list[Any]:
    """Every value in the text: none if it is blank, several if they follow one another."""
    values, position = [], 0
    while (space := _SPACE.match(text, position)) and (position := space.end()) < len(text):
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError:
            raise
        except (RecursionError, ValueError):
            raise json.JSONDecodeError("Too deep or too long a value", text, position) from None
        values.append(value)
    return values


def _not_json(subject: str, error: json.JSONDecodeError, where: str) -> str:
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"{subject} is not valid JSON at {where}: {cause[0].lower()}{cause[1:]}."


def _flatten(value: object, inherited: dict[str, Any]) -> Iterator[object]:
    """Each question, with the title, area and context of the article and paragraph around it."""
    for item in value if isinstance(value, list) else [value]:
        if not isinstance(item, dict):
            yield item
        elif "question" not in item and (key := _nests(item)):
            around = {name: item[name] for name in _INHERITED if name in item}
            yield from _flatten(item[key], inherited | around)
        else:
            yield inherited | item


def _row(unit: str, number: int, value: object) -> Row:
    if not isinstance(value, dict):
        return Row(unit, number, {}, "it is not a JSON object.")
    if not (value.keys() >= _USUAL and "".join(value).islower()):
        try:
            value = dict(zip(field_names(value), value.values(), strict=True))
        except InputError as error:
            return Row(unit, number, {}, str(error))
    return Row(unit, number, value)


def _nests(value: object) -> str | None:
    """The field under which an object holds its questions, unless it is a question itself."""
    if not isinstance(value, dict) or "question" in value:
        return None
    return next((key for key in _NESTING if isinstance(value.get(key), list)), None)
