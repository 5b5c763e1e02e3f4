"""Opens the files that the command line names."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, NamedTuple

from coattend.app.commands.terminal import one_line, warn
from coattend.app.documents import FILE_BYTES, MEDIA_TYPES, Document, read_document
from coattend.model import InputError, TooLargeError
from coattend.model.limits import Limits

STDIN = Path("-")


class Source(NamedTuple):
    path: Path
    document: Document


def name_of(path: Path) -> str:
    return "standard input" if path == STDIN else one_line(str(path))


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """Puts the file's name before any InputError."""
    try:
        stream = nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb")
    except OSError as error:
        raise InputError(f"{name_of(path)}: {error.strerror}.") from None
    try:
        with stream as file:
            yield file
    except InputError as error:
        raise type(error)(f"{name_of(path)}: {error}") from None


def read_sources(paths: list[Path], limits: Limits) -> list[Source]:
    """The files that can be read. Each of the others is reported."""
    if len(paths) > limits.passages:
        raise TooLargeError(f"{len(paths):,} files were given; the limit is {limits.passages:,}.")
    sources, room = [], limits.context_characters
    for path in paths:
        try:
            with opened(path) as file:
                media_type = MEDIA_TYPES.get(path.suffix.lower(), "")
                document = read_document(
                    file.read(FILE_BYTES + 1), media_type, limits.context_characters
                )
        except InputError as error:
            warn("coattend", str(error))
            continue
        if (room := room - len(document.text)) < 0:
            raise TooLargeError(
                f"Together the files pass the limit of {limits.context_characters:,} characters."
            )
        for note in document.notes:
            warn(name_of(path), note)
        sources.append(Source(path, document))
    return sources
