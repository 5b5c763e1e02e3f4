"""Turns text into tokens that know which whole words of the original they cover."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import regex
import tokenizers
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float32]

# A span is made of whole units. The group that matched tells the unit's kind.
_WORD, _STOP = 1, 2
_UNIT = regex.compile(
    r"""(?V1x)
      ( \p{Han}\p{M}* | [[\p{L}\p{N}\p{M}]--\p{Han}]+ )
    | ( (?: [,;:] | (?<!\.\p{L}) \. (?![\p{L}\p{N}]) ) (?!\p{M}) )  # not those of U.S. or .5
    | ( (?![\s\p{Cc}\p{Cf}]) \X )
    """
)
# The tokenizer needs hundreds of bytes for each character, so long texts go to it in pieces.
_PIECE = regex.compile(r"(?s).{1,16384}(?:.{0,4096}?(?=\s)|.{0,4096})")
_PIECES_AT_ONCE = 16


@dataclass(frozen=True)
class Text:
    """One entry for each token."""

    ids: Ints
    """[tokens], or [tokens, 1 + characters] for a network that embeds characters."""
    starts: Ints
    ends: Ints
    can_start: Bools
    can_end: Bools
    is_stop: Bools
    """Punctuation that closes a clause, which belongs to no answer's edge."""
    opens_word: Bools

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, tokens: slice | Ints) -> "Text":
        return Text(*(column[tokens] for column in vars(self).values()))

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in vars(self).values())

    @property
    def vocabulary_ids(self) -> Ints:
        return self.ids if self.ids.ndim == 1 else self.ids[:, 0]

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The first and last token that the characters [start, end) touch."""
        first = self.ends.searchsorted(start, "right")
        return int(first), int(self.starts.searchsorted(end, "left")) - 1


class Tokenizer:
    def __init__(self, backend: tokenizers.Tokenizer, characters: int = 0) -> None:
        backend.no_padding()
        backend.no_truncation()
        backend.encode_special_tokens = True  # "[SEP]" in a user's text is only text
        self.backend = backend
        self.characters = characters

    def __call__(self, text: str) -> Text:
        return self.many([text])[0]

    def many(self, texts: Sequence[str]) -> list[Text]:
        pieces = ((row, piece) for row, text in enumerate(texts) for piece in _PIECE.finditer(text))
        found: list[list[Ints]] = [[np.empty((0, 3), np.int32)] for _ in texts]
        while group := list(islice(pieces, _PIECES_AT_ONCE)):
            encodings = self.backend.encode_batch(
                [piece[0] for _, piece in group], add_special_tokens=False
            )
            for (row, piece), encoding in zip(group, encodings, strict=True):
                tokens = np.empty((len(encoding), 3), np.int32)  # id, start, end
                tokens[:, 0] = encoding.ids
                tokens[:, 1:] = np.reshape(encoding.offsets, (-1, 2)) + piece.start()
                found[row].append(tokens)
        return [self._snap(*pair) for pair in zip(texts, map(np.concatenate, found), strict=True)]

    def ids(self, text: str) -> Ints:
        """The ids of a short text: quicker, where offsets are not needed."""
        return self(text).ids if self.characters else self.vocabulary_ids(text)

    def vocabulary_ids(self, text: str) -> Ints:
        return np.array(self.backend.encode(text, add_special_tokens=False).ids, np.int32)

    def _snap(self, text: str, tokens: Ints) -> Text:
        """Widens each token to the units it touches, whatever the tokenizer's idea of a word."""
        matches = ((*unit.span(), unit.lastindex) for unit in _UNIT.finditer(text))
        after_all = (len(text), len(text), 0)
        units = np.fromiter(chain(chain.from_iterable(matches), after_all), np.int32).reshape(-1, 3)
        unit_starts, unit_ends, kinds = units.T
        first = unit_ends[:-1].searchsorted(tokens[:, 1], "right")
        last = unit_starts[:-1].searchsorted(tokens[:, 2], "left") - 1
        visible = first <= last
        is_stop = visible & (first == last) & (kinds[first] == _STOP)
        can_start, can_end = visible & ~is_stop, visible & ~is_stop
        can_start[1:] &= first[1:] > last[:-1]
        can_end[:-1] &= last[:-1] < first[1:]
        opens_word = can_start & ((kinds[first] == _WORD) | (kinds[last] == _WORD))
        ends = np.where(last < 0, 0, unit_ends[last])
        ids = self._spell(text, tokens) if self.characters else tokens[:, 0].copy()
        return Text(ids, unit_starts[first], ends, can_start, can_end, is_stop, opens_word)

    def _spell(self, text: str, tokens: Ints) -> Ints:
        """Each id, then the token's first characters as numbers from 1 to 255, padded with 0."""
        points = np.frombuffer((text + " ").encode("utf-32-le"), np.int32)
        places = tokens[:, 1:2] + np.arange(self.characters)
        spelling = np.where(places < tokens[:, 2:], points.take(places, mode="clip") % 255 + 1, 0)
        return np.column_stack([tokens[:, 0], spelling])
