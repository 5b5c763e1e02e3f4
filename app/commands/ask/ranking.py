"""Chooses what to read: everything if that is quick, or else the passages that BM25 ranks first."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import regex

from coattend.app.commands.ask.sources import Source
from coattend.app.documents import Document
from coattend.model import CoattendError
from coattend.model.text.sentences import sentence_ends
from coattend.model.text.units import words

PASSAGE = 1_500
"""The most characters in a passage."""
_OPENING = 200
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_TABLES = """
    CREATE TABLE passages (file INTEGER, start INTEGER, text TEXT);
    CREATE VIRTUAL TABLE search USING fts5(
        text, about, content='', tokenize='porter unicode61 remove_diacritics 2'
    );
"""


class Stretch(NamedTuple):
    """A file's text, or a part of it."""

    file: int
    """Its place among the files that could be read."""
    start: int
    text: str


class Selection(NamedTuple):
    stretches: list[Stretch]
    files: list[Source]
    """Without their texts."""
    characters: int
    """In all the files."""

    @property
    def characters_read(self) -> int:
        return sum(len(stretch.text) for stretch in self.stretches)

    @property
    def files_read(self) -> int:
        return len({stretch.file for stretch in self.stretches})


def select(question: str, sources: Iterable[Source], budget: float) -> Selection:
    """At most `budget` characters, or one passage, in the files' order."""
    files, characters = list[Source](), 0

    def wholes() -> Iterator[Stretch]:
        nonlocal characters
        for path, document in sources:
            files.append(Source(path, Document("", document.page_starts)))
            characters += len(document.text)
            yield Stretch(len(files) - 1, 0, document.text)

    held, unread = [], wholes()
    for whole in unread:
        held.append(whole)
        if characters > budget:
            break
    else:
        return Selection(held, files, characters)
    try:
        # A database with no name spills to a file that no other process sees, so memory is flat.
        with closing(sqlite3.connect("")) as index:
            index.executescript(_TABLES)
            for whole in chain(held, unread):
                _add(index, whole, files[whole.file].path)
            chosen = _likeliest(index, question, budget)
    except sqlite3.OperationalError as error:
        raise CoattendError(f"Cannot index the files in the temporary folder: {error}.") from None
    return Selection(_joined(sorted(chosen)), files, characters)


def _add(index: sqlite3.Connection, whole: Stretch, path: Path) -> None:
    # A file's name and opening often say whose it is, which its later passages do not repeat.
    about = _searchable(" ".join([*words(path.stem), whole.text[:_OPENING]]))
    for start, end in pairwise(_cuts(whole.text)):
        text = whole.text[start:end]
        row = index.execute("INSERT INTO passages VALUES (?, ?, ?)", (whole.file, start, text))
        entry = row.lastrowid, _searchable(text), about
        index.execute("INSERT INTO search (rowid, text, about) VALUES (?, ?, ?)", entry)


def _cuts(text: str) -> Iterator[int]:
    """After a paragraph if one ends in a passage's second half, or else a sentence, or a word."""
    yield (start := 0)
    while len(text) - start > PASSAGE:
        start += PASSAGE // 2
        half = text[start : start + PASSAGE // 2]
        ends = [half.rfind("\n\n") + 2] if "\n\n" in half else sentence_ends(half)
        yield (start := start + (ends[-1] if ends else half.rfind(" ") + 1 or len(half)))
    yield len(text)


def _searchable(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)


def _likeliest(index: sqlite3.Connection, question: str, budget: float) -> list[Stretch]:
    terms = dict.fromkeys(words(_searchable(question).lower()))
    query = " OR ".join(f'"{term}"' for term in terms) or '""'  # no word holds a quotation mark
    ranked = "SELECT rowid FROM search(?) ORDER BY bm25(search, 1, 0.5), rowid"
    rows = chain(index.execute(ranked, [query]), index.execute("SELECT rowid FROM passages"))
    chosen: dict[int, Stretch] = {}
    for (row,) in rows:
        if row not in chosen:
            found = index.execute("SELECT * FROM passages WHERE rowid = ?", [row]).fetchone()
            if (budget := budget - len((passage := Stretch(*found)).text)) < 0 and chosen:
                break
            chosen[row] = passage
    return list(chosen.values())


def _joined(passages: list[Stretch]) -> list[Stretch]:
    """Neighbours are read as one, so that an answer may run across them."""
    stretches = passages[:1]
    for passage in passages[1:]:
        file, start, text = stretches[-1]
        if (file, start + len(text)) == (passage.file, passage.start):
            stretches[-1] = Stretch(file, start, text + passage.text)
        else:
            stretches.append(passage)
    return stretches
