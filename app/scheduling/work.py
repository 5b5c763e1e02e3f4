"""Estimates the work in a query, in tokens, before any is spent on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from coattend.model.decoding.scouting import UNSCOUTED, longest_excerpt
from coattend.model.query import Query
from coattend.model.reader import Reader
from coattend.model.store.config import QUESTION_TOKENS, widest_overlap
from coattend.model.text.marks import find_marks
from coattend.model.text.tokens import Tokenizer
from coattend.model.text.windows import Window, cut

_TOKENS_PER_CALL = 16  # what a window costs however short it is
_STRETCH, _STRETCH_EVERY = 128, 4096
_OPENING = 4096
_FEWEST_STRETCHES, _MOST_STRETCHES = 4, 64


@dataclass(frozen=True)
class Work:
    """Tokens for each of a model's networks, the question in every window included."""

    scout: float = 0
    reader: float = 0
    excerpt: float = 0
    """The most that the reader may get, of an excerpt that the scout has yet to pick."""

    @classmethod
    def of(cls, windows: Iterable[Window], excerpt: float = 0) -> "Work":
        tokens = {True: 0, False: 0}
        for window in windows:
            tokens[window.scouting] += len(window.text) + len(window.question) + _TOKENS_PER_CALL
        return cls(tokens[True], tokens[False], excerpt)

    @property
    def tokens(self) -> float:
        return self.scout + self.reader + self.excerpt

    def __sub__(self, done: "Work") -> "Work":
        return Work(self.scout - done.scout, self.reader - done.reader, self.excerpt)


def estimate(asked: Sequence[tuple[Reader, Query]]) -> list[Work]:
    """A text that many of the queries share is sampled once."""
    density = cache(tokens_per_character)
    works = []
    for reader, query in asked:
        decoding = reader.config.decoding
        size = min(query.window or decoding.window, decoding.window)
        overlap = min(decoding.overlap, size // 2) if query.overlap is None else query.overlap
        overlap = min(max(overlap, 0), widest_overlap(size))  # `Reader.start` refuses the rest

        question = density(reader.tokenizer, query.question) * len(query.question)
        each_window = min(question, QUESTION_TOKENS) + _TOKENS_PER_CALL
        each_character = density(reader.tokenizer, *query.passages)
        lengths = [round(each_character * len(passage)) for passage in query.passages]
        parts = (part for length in lengths for part in cut(length, size, overlap))
        tokens = sum(part.stop - part.start + each_window for part in parts)
        if reader.scout and not query.exact and sum(lengths) > UNSCOUTED:
            excerpt = longest_excerpt(sum(lengths), size) + each_window
            works.append(Work(scout=tokens, excerpt=excerpt))
        else:
            works.append(Work(reader=tokens))
    return works


def tokens_per_character(tokenizer: Tokenizer, *passages: str) -> float:
    """From 0.2 in English to 3 in Chinese, so the model's own tokenizer reads an even sample."""
    text = " ".join(passages)
    opening = _encodable(text[:_OPENING])
    count = min(max(len(text) // _STRETCH_EVERY, _FEWEST_STRETCHES), _MOST_STRETCHES)
    if len(text) > count * _STRETCH:
        starts = ((2 * n + 1) * len(text) // (2 * count) - _STRETCH // 2 for n in range(count))
        text = "".join(text[start : start + _STRETCH] for start in starts)
    text = _encodable(text)
    marks = len(find_marks(text)) if len(tokenizer.marks) else 0
    # A stretch does not show its table's first row, so the opening stands for all the tables.
    names = len(tokenizer.names(opening)) * _cells(text) / max(_cells(opening), 1)
    return (len(tokenizer.vocabulary_ids(text)) + marks + names) / max(len(text), 1)


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()  # a lone surrogate is refused later


def _cells(text: str) -> int:
    return sum(map(text.count, ("\t", "|", "  ")))
