"""Progress bars, on standard error where that is a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, TypeVar

from coattend.app.commands.terminal import console

T = TypeVar("T")


def over_files(paths: list[Path]) -> Iterable[Path]:
    return _shown(paths, "files", len(paths), lambda done: done) if len(paths) > 1 else paths


def over_rows(results: Iterable[T], path: Path, file: IO[bytes]) -> Iterable[T]:
    """Goes by the bytes read, since counting the rows first would mean reading them twice."""
    if sys.stdout.isatty():  # results that scroll past are their own sign of progress
        return results
    size = path.stat().st_size if path.is_file() and file.seekable() else None
    return _shown(results, "rows", size, lambda _: file.tell() if size else None)


def _shown(
    items: Iterable[T], unit: str, total: int | None, reached: Callable[[int], int | None]
) -> Iterator[T]:
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    errors = console(stderr=True)
    with Progress(
        f"{{task.fields[done]:,}} {unit}",
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=errors,
        transient=True,
        redirect_stdout=False,
        disable=not errors.is_terminal,
    ) as progress:
        task = progress.add_task("", total=total, done=0)
        for done, item in enumerate(items, 1):
            yield item
            progress.update(task, completed=reached(done), done=done)
