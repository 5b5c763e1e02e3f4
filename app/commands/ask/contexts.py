"""Finds the text that a row of a bulk run asks about: its `context`, or what its `file` holds."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache

from coattend.app.commands.terminal import warn
from coattend.app.documents import SUFFIXES, Document, read_document
from coattend.model import InputError
from coattend.model.datasets.row import Row

_FILES_KEPT = 1_000
_CHARACTERS_KEPT = 20_000_000


class Context(NamedTuple):
    text: str | Sequence[str]
    document: Document | None = None


class Contexts:
    def __init__(self, folder: Path, max_characters: int) -> None:
        """`folder` holds the file of questions."""
        self._folder, self._max_characters = folder, max_characters
        room = max(_CHARACTERS_KEPT, max_characters)
        self._parsed = LRUCache[Path, Document | str](
            room, lambda each: max(len(getattr(each, "text", "")), room // _FILES_KEPT)
        )

    def of(self, row: Row) -> Context:
        """Raises InputError."""
        given = row.fields.get("context")
        if isinstance(given, list) and all(isinstance(passage, str) for passage in given):
            return Context(given)
        if "file" in row.fields and not row.label("context"):
            document = self._document(row.text("file").strip())
            return Context(document.text, document)
        text = row.text("context")
        name = text.strip()
        if name[name.rfind(".") :].lower() in SUFFIXES and self._found(name):
            raise InputError("context is a file's name; put that in a column named file.")
        return Context(text)

    def _found(self, name: str) -> list[Path]:
        # Path.exists raises for a name that is too long.
        places = filter(os.path.exists, [self._folder / name, Path(name)])
        return list({os.path.realpath(path): path for path in places}.values())

    def _document(self, name: str) -> Document:
        if not (found := self._found(name)):
            raise InputError("file is neither beside the questions nor in the current folder.")
        if found[1:]:
            raise InputError(
                "file is both beside the questions and in the current folder; give its whole path."
            )
        if (path := found[0]) not in self._parsed:
            try:
                self._parsed[path] = document = read_document(path, "", self._max_characters)
                for note in document.notes:
                    warn(name, note)
            except InputError as error:
                self._parsed[path] = str(error)
        if isinstance(parsed := self._parsed[path], str):
            raise InputError(parsed)
        return parsed
