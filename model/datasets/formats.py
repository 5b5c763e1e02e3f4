"""Tells a file's format by its content, and streams its rows."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, NamedTuple

from coattend.model.datasets.json_rows import json_lines_rows, json_rows
from coattend.model.datasets.lines import read_lines
from coattend.model.datasets.row import Row
from coattend.model.datasets.table import find_header, missing_header, table_rows
from coattend.model.errors import InputError

_LINES_SNIFFED = 20


class Rows(NamedTuple):
    rows: Iterator[Row]
    columns: list[str] | None = None
    """A CSV file's headings. None for JSON."""


def read_rows(stream: IO[bytes], longest: int, source: str = "context") -> Rows:
    """Holds at most `longest` characters a row. Raises InputError if no row can be read.

    `source` names a column that a CSV file may have in place of `context`.
    """
    lines = read_lines(stream, longest)
    head = list(islice(lines, _LINES_SNIFFED))
    filled = [line for line in map(str.strip, head) if line]
    if not filled:
        raise InputError("file is empty.")
    if not filled[0].startswith(("{", "[")) and (
        header := find_header(head) or find_header(head, ["question", source])
    ):
        below = chain(head[header.line + 1 :], lines)
        return Rows(table_rows(below, header, longest), header.names)
    if _has_a_value_a_line(filled):
        return Rows(json_lines_rows(chain(head, lines), longest))
    if any(line.startswith(("{", "[")) for line in filled):
        return Rows(json_rows(chain(head, lines), longest))
    raise missing_header(head)


def _has_a_value_a_line(lines: list[str]) -> bool:
    """Whether a whole object fills a line, without the lines before it leading up to it."""
    for line in lines:
        if line.startswith("{") and line.endswith("}"):
            return True
        if line.endswith(("[", "{", ":")):
            return False
    return False
