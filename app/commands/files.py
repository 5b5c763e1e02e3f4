"""Finds the documents that a command line names, in folders too."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from coattend.app.commands.terminal import warn
from coattend.app.documents import SUFFIXES

_NOT_DOCUMENTS = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")
_KINDS_SHOWN = 5


def find_files(paths: Iterable[Path], besides: Iterable[Path] = ()) -> list[Path]:
    """Each file once, in order, and none of `besides` out of a folder.

    A folder gives its readable files by name, then its subfolders'; the rest get one warning.
    A path that is missing or cannot be listed is kept, so that reading it says what is wrong.
    """
    found: dict[str, Path] = {}
    unwanted, entered = set(map(os.path.realpath, besides)), set[str]()
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where it may not look)
            found.setdefault(os.path.realpath(path), path)
            continue
        others = Counter[str]()
        for file, readable in _walk(path, entered):
            if (real := os.path.realpath(file)) in unwanted:
                continue
            if readable:
                found.setdefault(real, file)
            else:
                others[file.suffix.lower() or "no suffix"] += 1
        if others:
            kinds = ", ".join(f"{kind} ({n:,})" for kind, n in others.most_common(_KINDS_SHOWN))
            more = " and others" * (len(others) > _KINDS_SHOWN)
            warn(str(path), f"passed over files of kinds that are not read: {kinds}{more}.")
    return list(found.values())


def _walk(top: Path, entered: set[str]) -> Iterator[tuple[Path, bool]]:
    """Follows links, but into no folder twice."""
    closed: list[OSError] = []
    for folder, subfolders, names in os.walk(top, onerror=closed.append, followlinks=True):
        if (real := os.path.realpath(folder)) in entered:
            subfolders.clear()
            continue
        entered.add(real)
        subfolders[:] = _visible(subfolders)
        for file in (Path(folder, name) for name in _visible(names)):
            is_pipe = os.path.exists(file) and not file.is_file()  # noqa: PTH110
            yield file, file.suffix.lower() in SUFFIXES and not is_pipe
    yield from ((Path(error.filename), True) for error in closed)


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith(_NOT_DOCUMENTS))
