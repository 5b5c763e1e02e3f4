"""Opens the files that the command line names."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, NamedTuple

from coattend.app.commands.terminal import one_line, warn
from coattend.app.documents import FILE_BYTES, Document, read_document
from coattend.model import InputError
from coattend.model.engines.devices import cores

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


def read_sources(paths: Iterable[Path], max_characters: int) -> Iterator[Source]:
    """The files that can be read, in order, parsed on all cores. Each other one is reported."""
    for path, parsed in _parsing(paths, max_characters):
        try:
            document = parsed.result()
        except InputError as error:
            warn(f"coattend: {name_of(path)}", str(error))
            continue
        for note in document.notes:
            warn(name_of(path), note)
        yield Source(path, document)


def _parsing(paths: Iterable[Path], limit: int) -> Iterator[tuple[Path, Future[Document]]]:
    pool, ahead = ThreadPoolExecutor(cores()), deque[tuple[Path, Future[Document]]]()
    try:
        for path in paths:
            source = sys.stdin.buffer.read(FILE_BYTES + 1) if path == STDIN else path
            ahead.append((path, pool.submit(read_document, source, max_characters=limit)))
            if len(ahead) > 2 * cores():
                yield ahead.popleft()
        yield from ahead
    finally:
        pool.shutdown(wait=False)
