"""Streams the lines of a text file, gzipped or not."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from typing import IO, Any

from coattend.model.errors import InputError

LONGEST = 2**30
"""In characters: room for a whole data set on one line."""
_GZIP = b"\x1f\x8b"
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or ZIP archive",
    b"\xd0\xcf\x11\xe0": "an old or encrypted Office file",
    b"PAR1": "in Parquet format",
    b"%PDF": "a PDF",
}


def read_lines(stream: IO[bytes], longest: int = LONGEST) -> Iterator[str]:
    """Each line with its ending, cut after `longest` + 1 characters.

    Bytes that are not UTF-8 come through as lone surrogates, so that they spoil only their row.
    """
    try:
        source = io.BufferedReader(_Borrowed(stream))
        if source.peek(2).startswith(_GZIP):
            source = io.BufferedReader(_Borrowed(gzip.GzipFile(fileobj=source)))
        head = source.peek(4)[:4]
        if head in _NOT_TEXT:
            raise InputError(f"file is {_NOT_TEXT[head]}; save it as CSV UTF-8 or JSON Lines.")
        text = io.TextIOWrapper(source, json.detect_encoding(head), "surrogateescape", newline="")
        while line := text.readline(longest + 1):
            yield line
            while len(line) > longest and line[-1] not in "\r\n":
                line = text.readline(longest + 1)
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise InputError("file is a damaged or incomplete gzip archive.") from None
    except UnicodeDecodeError:
        raise InputError("file is not Unicode text; save it as UTF-8.") from None


class _Borrowed(io.RawIOBase):
    """Leaves its stream open, and waits for a full buffer where a pipe's `peek` would not."""

    def __init__(self, stream: IO[bytes] | gzip.GzipFile) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def is_unicode(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False
