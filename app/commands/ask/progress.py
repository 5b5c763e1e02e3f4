"""The progress bar of a bulk run."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, TypeVar

from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from coattend.app.commands.terminal import console

T = TypeVar("T")


def with_progress(results: Iterable[T], path: Path, file: IO[bytes]) -> Iterator[T]:
    """Goes by the bytes read, since counting the rows first would mean reading them twice.

    Results that scroll past on the terminal are their own sign of progress.
    """
    errors = console(stderr=True)
    size = path.stat().st_size if path.is_file() and file.seekable() else None
    with Progress(
        "{task.fields[rows]:,} rows",
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=errors,
        transient=True,
        redirect_stdout=False,
        disable=sys.stdout.isatty() or not errors.is_terminal,
    ) as progress:
        task = progress.add_task("", total=size, rows=0)
        for rows, result in enumerate(results, 1):
            yield result
            progress.update(task, completed=file.tell() if size else None, rows=rows)
