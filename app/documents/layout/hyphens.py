"""Joins wrapped lines, telling `manu-` `facturer` from `well-` `known`."""

import re
from functools import cache, cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from coattend.app.documents.layout.wraps import WRAP

if TYPE_CHECKING:
    from spellchecker import SpellChecker

_BREAK = re.compile(rf"([-\u2010\u2013\u2014\xad]){WRAP}(\f*)")
_LONGEST_WORD, _ENOUGH_BREAKS = 40, 5
_SHORT_WORDS = {"a", "as", "by", "in", "of", "on", "so", "to", "up"}

_SUSPENDED = ("and ", "or ")  # as in "pre- and post-war"


def join_wrapped(text: str) -> str:
    """A form feed after a `WRAP` is kept."""
    return _BREAK.sub(_Hyphens(text).joint, text).replace(WRAP, " ").replace("\xad", "")


def _words(text: str) -> list[str]:
    from coattend.model.text.units import words

    return words(text)


class _Hyphens:
    def __init__(self, text: str) -> None:
        self._text = text

    def joint(self, found: re.Match[str]) -> str:
        dash, feeds = found.groups()
        line, below = self._sides(found)
        if line[-1:].isspace() or (dash == "-" and below.startswith(_SUSPENDED)):
            return f"{dash} {feeds}"
        if dash == "\xad" or self._splits_a_word(found):
            return feeds
        return dash + feeds

    def _splits_a_word(self, found: re.Match[str]) -> bool:
        """Goes by how the text spells the word elsewhere, and then by English."""
        if not (halves := self._halves(found)):
            return False
        first, second = halves
        if first + second in self._spellings:
            return True
        if f"{first}-{second}" in self._spellings or self._is_never_hyphenated:
            return False
        return first + second in english() or not (_is_a_word(first) and _is_a_word(second))

    def _sides(self, found: re.Match[str]) -> tuple[str, str]:
        line = self._text[max(found.start() - _LONGEST_WORD, 0) : found.start()]
        return line, self._text[found.end() : found.end() + _LONGEST_WORD]

    def _halves(self, found: re.Match[str]) -> tuple[str, str] | None:
        """In lower case, if they could be halves of one word."""
        line, below = self._sides(found)
        if found[1] not in "-\u2010" or not (line[-1:].isalpha() and below[:1].isalpha()):
            return None
        if line[-1].isupper() != below[0].isupper() or "/" in line.split()[-1]:
            return None
        first, second = _words(line.split()[-1])[-1].lower(), _words(below.split()[0])[0].lower()
        return (first, second) if (first + second).isalpha() else None

    @cached_property
    def _is_never_hyphenated(self) -> bool:
        """Most programs break a line only at a hyphen that was typed."""
        pairs = list(filter(None, map(self._halves, _BREAK.finditer(self._text))))
        plain = sum(a + b in english() and not _is_a_word(b) for a, b in pairs)
        return len(pairs) >= _ENOUGH_BREAKS and 8 * plain < len(pairs)

    @cached_property
    def _spellings(self) -> set[str]:
        """Each word, and each pair of words with a hyphen between them."""
        tokens = set(self._text.lower().split())
        spellings = set(_words(" ".join(tokens)))
        for compound in (token for token in tokens if "-" in token):
            spellings.update(map("-".join, pairwise(_words(compound))))
        return spellings


def _is_a_word(letters: str) -> bool:
    listed = len(letters) > 2 and letters in english()
    return listed or letters in _SHORT_WORDS


@cache
def english() -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker()
