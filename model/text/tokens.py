"""Turns text into tokens that know which whole words of the original they cover."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
import regex
import tokenizers
from numpy.typing import NDArray

from coattend.model.text.columns import column_names
from coattend.model.text.marks import find_marks
from coattend.model.text.sentences import sentence_ends
from coattend.model.text.units import Kind, find_units, without_stuck_emoji

Ints = NDArray[np.int32]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float32]

# The tokenizer needs hundreds of bytes for each character, so long texts go to it in pieces.
_PIECE = regex.compile(r"(?s).{1,16384}(?:.{0,4096}?(?=\s)|.{0,4096})")
_PIECES_AT_ONCE = 16
_CAPITALS = regex.compile(r"\b[A-Z]{4,}+\b")
NAME_TOKENS = 8
"""The most that a column's name takes before a cell, its colon included."""
LONE_SPACE = "\u2581"
"""SentencePiece's token for a space alone. Its offsets claim the letter that follows."""


@dataclass(frozen=True)
class Text:
    """One entry for each token."""

    ids: Ints
    """[tokens], or [tokens, 1 + characters] for a network that embeds characters."""
    starts: Ints
    ends: Ints
    can_start: Bools
    can_end: Bools
    kinds: NDArray[np.int8]
    opens_word: Bools
    opens_sentence: Bools
    """The marks before a sentence count as its beginning."""

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, tokens: slice | Ints) -> "Text":
        return Text(*(column[tokens] for column in vars(self).values()))

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in vars(self).values())

    @property
    def is_stop(self) -> Bools:
        return np.equal(self.kinds, Kind.STOP)

    @property
    def vocabulary_ids(self) -> Ints:
        return self.ids if self.ids.ndim == 1 else self.ids[:, 0]

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The first and last token that the characters [start, end) touch."""
        first = self.ends.searchsorted(start, "right")
        return int(first), int(self.starts.searchsorted(end, "left")) - 1


class Tokenizer:
    def __init__(
        self,
        backend: tokenizers.Tokenizer,
        characters: int = 0,
        marks: Sequence[int] = (),
        as_prose: bool = False,
    ) -> None:
        """The settings are those of an `Architecture`."""
        backend.no_padding()
        backend.no_truncation()
        backend.encode_special_tokens = True  # "[SEP]" in a user's text is only text
        self.backend = backend
        self.characters, self.as_prose = characters, as_prose
        self._space = backend.token_to_id(LONE_SPACE) or -1
        self.marks = np.array(marks, np.int32)

    def __call__(self, text: str) -> Text:
        return self.many([text])[0]

    def question(self, text: str) -> Text:
        """How a question is laid out means nothing, so it gets no marks."""
        text = self._cleared(text)
        return self._snap(text, self._encode([text])[0], marked=False)

    def many(self, texts: Sequence[str]) -> list[Text]:
        texts = list(map(self._cleared, texts))
        pairs = zip(texts, self._encode(texts), strict=True)
        return [self._snap(*pair, marked=bool(len(self.marks))) for pair in pairs]

    def _encode(self, texts: Sequence[str]) -> list[Ints]:
        pieces = ((row, piece) for row, text in enumerate(texts) for piece in _PIECE.finditer(text))
        found: list[list[Ints]] = [[np.empty((0, 3), np.int32)] for _ in texts]
        while group := list(islice(pieces, _PIECES_AT_ONCE)):
            encodings = self.backend.encode_batch(
                [self._recased(piece[0]) for _, piece in group], add_special_tokens=False
            )
            for (row, piece), encoding in zip(group, encodings, strict=True):
                tokens = np.empty((len(encoding), 3), np.int32)  # id, start, end
                tokens[:, 0] = encoding.ids
                tokens[:, 1:] = np.reshape(encoding.offsets, (-1, 2)) + piece.start()
                spaces = tokens[:, 0] == self._space
                tokens[spaces, 2] = tokens[spaces, 1]
                found[row].append(tokens)
        return list(map(np.concatenate, found))

    def ids(self, text: str) -> Ints:
        """The ids of a short text: quicker, where offsets are not needed."""
        return self.question(text).ids if self.characters else self.vocabulary_ids(text)

    def vocabulary_ids(self, text: str) -> Ints:
        encoding = self.backend.encode(self._recased(self._cleared(text)), add_special_tokens=False)
        return np.array(encoding.ids, np.int32)

    def _cleared(self, text: str) -> str:
        return without_stuck_emoji(text) if self.as_prose else text

    def _recased(self, text: str) -> str:
        """A word in capitals falls into meaningless pieces. Every character keeps its place."""
        return _CAPITALS.sub(lambda word: word[0].capitalize(), text) if self.as_prose else text

    def _added(self, text: str) -> Ints:
        """[tokens, 3]: the id, offset and kind of each token that stands for no characters."""
        offsets, kinds = find_marks(text).T
        marks = np.column_stack([self.marks[kinds - Kind.CELL], offsets, kinds])
        return np.concatenate([marks, self.names(text)], dtype=np.int32)

    def names(self, text: str) -> Ints:
        """Those of the added tokens that name the columns of cells."""
        spelt = cache(lambda name: self.vocabulary_ids(f"{name}:")[-NAME_TOKENS:].tolist())
        named = column_names(text) if self.as_prose else ()
        rows = ((each, offset, Kind.SPACE) for offset, name in named for each in spelt(name))
        return np.fromiter(rows, (np.int32, 3))

    def _snap(self, text: str, tokens: Ints, marked: bool) -> Text:
        """Widens each token to the units it touches, whatever the tokenizer's idea of a word."""
        invisible = np.full(len(tokens), Kind.SPACE, np.int8)
        if marked and len(tokens):
            added = self._added(text)
            places = tokens[:, 2].searchsorted(added[:, 1], "right")
            tokens = np.insert(tokens, places, added[:, [0, 1, 1]], 0)
            invisible = np.insert(invisible, places, added[:, 2])
        after_all = np.array([[len(text), len(text), Kind.SPACE]], np.int32)
        unit_starts, unit_ends, unit_kinds = np.concatenate([find_units(text), after_all]).T
        first = unit_ends[:-1].searchsorted(tokens[:, 1], "right")
        last = unit_starts[:-1].searchsorted(tokens[:, 2], "left") - 1
        kinds = np.minimum(unit_kinds[first], unit_kinds[last]).astype(np.int8)
        kinds[(kinds == Kind.STOP) & (first < last)] = Kind.SYMBOL
        kinds = np.where(first <= last, kinds, invisible)
        can_start = (kinds < Kind.SPACE) & (kinds != Kind.STOP)
        can_end = can_start.copy()
        can_start[1:] &= first[1:] > last[:-1]
        can_end[:-1] &= last[:-1] < first[1:]
        starts, ends = unit_starts[first], np.where(last < 0, 0, unit_ends[last])

        # The first token that is, or comes right before, the first unit of each sentence.
        opens_sentence = np.zeros(len(tokens) + 1, bool)
        opens_sentence[starts.searchsorted([0, *sentence_ends(text)])] = True
        ids = self._spell(text, tokens) if self.characters else tokens[:, 0].copy()
        opens_word = can_start & (kinds <= Kind.VALUE)
        return Text(ids, starts, ends, can_start, can_end, kinds, opens_word, opens_sentence[:-1])

    def _spell(self, text: str, tokens: Ints) -> Ints:
        """Each id, then the token's first characters as numbers from 1 to 255, padded with 0."""
        points = np.frombuffer((text + " ").encode("utf-32-le"), np.int32)
        places = tokens[:, 1:2] + np.arange(self.characters)
        spelling = np.where(places < tokens[:, 2:], points.take(places, mode="clip") % 255 + 1, 0)
        return np.column_stack([tokens[:, 0], spelling])
