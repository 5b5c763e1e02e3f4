"""Reads CSV and TSV as a table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from coattend.app.documents.document import Document
from coattend.app.documents.limits import FILE_BYTES, check_length
from coattend.app.documents.shape import table_text
from coattend.app.documents.text.plain import decode
from coattend.model import InputError

_DELIMITERS = "\t;,|"  # of two that fit as well, the first is less likely to be part of a value
_DECLARED = re.compile(r'"?sep=([^\r\n"])"?[\r\n]+')
_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports keep a spreadsheet from dropping zeros
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 2**16

csv.field_size_limit(FILE_BYTES)


def read_csv(data: bytes, max_characters: int) -> Document:
    source = decode(data)
    if declared := _DECLARED.match(source):
        source, delimiter = source[declared.end() :], declared[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda mark: _fit(source[:_SAMPLE_CHARACTERS], mark))
    return Document(table_text(_rows(source, delimiter, max_characters)))


def read_tsv(data: bytes, max_characters: int) -> Document:
    source = decode(data)
    try:
        return Document(table_text(_rows(source, "\t", max_characters)))
    except InputError:  # many programs write no quoting, so that a quotation mark is just text
        check_length(len(source.strip()), max_characters)
        return Document(table_text(line.split("\t") for line in source.splitlines()))


def _fit(sample: str, delimiter: str) -> int:
    """How many rows the delimiter cuts into the commonest number of cells, above one."""
    rows = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(rows, _SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)


def _rows(source: str, delimiter: str, limit: int) -> Iterator[list[str]]:
    # Strict parsing would refuse the spaces with which people line quoted cells up.
    source = re.sub(rf'" ++(?={re.escape(delimiter)}|[\r\n]|\Z)', '"', source)
    lines = io.StringIO(source, newline="")
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    size = done = 0
    try:
        for row in rows:
            check_length(size := size + sum(len(cell.strip()) for cell in row), limit)
            done = rows.line_num
            yield [found[1] if (found := _AS_TEXT.fullmatch(cell)) else cell for cell in row]
    except csv.Error:
        raise InputError(
            f"file has quotation marks that do not pair up at line {done + 1:,}; "
            "inside a quoted cell, write each one twice."
        ) from None
