"""Tells `manu-` `facturer` from `well-` `known` where a line ends in a hyphen."""

import json
import re
from functools import cache, cached_property

from coattend.model.store.catalog import DEFAULT_MODEL, WEIGHTS

_WORD = re.compile(r"[^\W\d_]+")
_UNBROKEN = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_SHORTEST_WORD = 3  # the vocabulary lists nearly every pair of letters


class Hyphens:
    def __init__(self, text: str) -> None:
        self._text = text

    def splits_a_word(self, line: str, below: str) -> bool:
        """Goes by how the text spells the word elsewhere, and then by English."""
        if line.endswith("\xad"):
            return True
        before, after = _WORD.match(line[-2::-1]), _WORD.match(below)
        if not before or not after or after[0][0].isupper() != before[0][0].isupper():
            return False
        first, second = before[0][::-1].lower(), after[0].lower()
        if first + second in self._spellings:
            return True
        if f"{first}-{second}" in self._spellings:
            return False
        english = _english()
        return first + second in english or not {first, second} <= english

    @cached_property
    def _spellings(self) -> set[str]:
        """Each word, and each pair of words with a hyphen between them."""
        spellings = set()
        for compound in set(_UNBROKEN.findall(self._text.lower())):
            words = compound.split("-")
            spellings |= {*words, *map("{}-{}".format, words, words[1:])}
        return spellings


@cache
def _english() -> set[str]:
    """The default model's vocabulary holds the commonest words whole."""
    tokenizer = json.loads((WEIGHTS / DEFAULT_MODEL / "tokenizer.json").read_bytes())
    words = {word for word in tokenizer["model"]["vocab"] if len(word) >= _SHORTEST_WORD}
    return words | {"a", "as", "by", "in", "of", "on", "so", "to", "up"}
