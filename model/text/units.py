"""What a word is, and what a value is. A span is made of whole units.

Every pattern here consumes what it scans, or looks a bounded way around, so time is linear.
"""

from enum import IntEnum
from itertools import chain

import numpy as np
import regex
from numpy.typing import NDArray


class Kind(IntEnum):
    """Of a unit, and of the tokens that cover it. The first four number the pattern's groups."""

    WORD = 1
    VALUE = 2
    """A word with punctuation in it: a number, time, version, date, code, e-mail address or URL."""
    STOP = 3
    """Punctuation that closes a clause, or an emoji stuck to a word: no answer's edge."""
    SYMBOL = 4
    SPACE = 5
    """A token that covers nothing visible. So do the marks, which follow."""
    CELL = 6
    LINE = 7
    PARAGRAPH = 8


_LETTER = r"[[\p{L}\p{N}\p{M}]--\p{Han}]"
_IN_URL = rf"(?:{_LETTER}|[!\#-'*-/:;=?@_~]|\([^\s()]{{0,64}}\))"
_URL = rf"(?i:[a-z][a-z0-9+]{{1,15}}://|www\.){_IN_URL}+(?<![.,;:!?'*])"
_EMAIL = rf"{_LETTER}(?:{_LETTER}|[._+'%-]){{0,63}}+@[\w-]{{1,63}}+(?:\.[\w-]{{1,63}}+)+"
_CODE = r"(?<![\w-])(?=[-A-Z\d]{0,40}\d{3})[A-Z][A-Z\d]*+(?:-[A-Z\d]++)++(?!\w|[.,:/]\d)"
# A dash is a sign only where nothing that it could join stands right before it.
_JOINABLE = r"[[\w\p{Pe}\p{Pd}%°.+/'\u2032\u2033]--\p{Han}]"
_SIGN = rf"(?<!{_JOINABLE})[-+±\u2010-\u2013\u2212](?:\p{{Sc}}|[A-Z]{{1,2}}\$)?"
_POINT = r"(?<![\w.\p{Pe}\p{Pf}%]|\w\")\."
_JOINT = r"""
      (?<=\d) (?: [.,:/'\u2019] (?=\d)
                | \. (?=x\b)                                       # 3.x
                | [\u00a0\u2009\u202f] (?=\d{3}\b)                 # 1 000
                | (?<=(?<![\w.,])\d{1,3}) [ ] (?=(?:\d{3}[ ]){0,3}\d{3}(?:,\d\d\b|\s?€))
                | (?<=\b\d{1,4}) - (?=\d\d?-\d{2,4}(?!\d))         # 2024-03-05
                | (?<=\b\d{1,4}-\d\d?) - (?=\d{2,4}(?!\d))
                | (?<=\dT[\d:.]{5,15}) [-+] (?=\d\d:?\d\d)         # a timestamp's zone
                | (?<=\d\.\d{1,4}) - (?=(?:alpha|beta|rc|dev|pre)(?![a-z])) )
    | (?<=\d[eE]) [-+] (?=\d)                                      # 1e-5
    | (?<=\d-(?:alpha|beta|rc|dev|pre)) \. (?=\d)
"""
_SYMBOL = r"""(?> \p{Regional_Indicator}{2} | [^\s\p{Cc}\p{Cf}] )
    (?: [\p{Grapheme_Extend}\p{M}\p{Emoji_Modifier}] | \u200d\p{So} )*+"""
_STUCK_EMOJI = rf"(?=\p{{Emoji_Presentation}}) (?: (?<=\p{{L}}) {_SYMBOL} | {_SYMBOL} (?=\p{{L}}) )"
_STUCK = regex.compile(f"(?V1x){_STUCK_EMOJI}")
_UNIT = regex.compile(
    rf"""(?V1x)
      (?P<word> {_LETTER}++ (?=[ ]\p{{L}}) )  # most units, so first
    | (?P<value> {_URL} | {_EMAIL} | {_CODE} )
    | (?P<value> (?: {_SIGN} \.? | {_POINT} ) (?=\d) {_LETTER}++ (?: (?:{_JOINT}) {_LETTER}++ )*+
               | {_LETTER}++ (?: (?:{_JOINT}) {_LETTER}++ )++ )
    | (?P<word> \p{{Han}}\p{{M}}* | {_LETTER}++ )
    # The points of U.S. and of ./run are no stops.
    | (?P<stop> (?: [,;:] | (?<!\.\p{{L}}) \. (?![\p{{L}}\p{{N}}/]|\./) ) (?!\p{{M}}) )
    | (?P<stop> {_STUCK_EMOJI} )
    | (?P<symbol> {_SYMBOL} )
    """
)


def find_units(text: str) -> NDArray[np.int32]:
    """[units, 3]: the start, end and kind of each."""
    matches = ((*unit.span(), unit.lastindex) for unit in _UNIT.finditer(text))
    return np.fromiter(chain.from_iterable(matches), np.int32).reshape(-1, 3)


def without_stuck_emoji(text: str) -> str:
    """They break a word into bytes. Zero-width spaces keep every other character in its place."""
    return _STUCK.sub(lambda emoji: "\u200b" * len(emoji[0]), text)


def words(text: str) -> list[str]:
    """The words and values of a text, in order."""
    return [unit[0] for unit in _UNIT.finditer(text) if unit.lastindex in (Kind.WORD, Kind.VALUE)]
