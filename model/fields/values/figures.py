"""A number without its sign or unit, in figures or in words."""

from contextlib import suppress
from decimal import Decimal
from functools import cached_property

import regex
from babel import Locale
from babel.numbers import parse_decimal
from text_to_num import text2num

_SMALL = r"""(?:zero|one|two|three|(?:four|six|seven|nine)(?:teen)?|five|eight(?:een)?|ten|eleven
    |twelve|(?:thir|fif)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b"""
_LARGE = r"(?:hundred|thousand|million|billion)\b"
FIGURE = regex.compile(
    rf"""(?x)
      (?P<spaced> (?<![\d.,]) [1-9]\d{{0,2}} (?:[ ]\d{{3}}){{1,5}} (?:,\d\d?)? (?![.,]?\d|%)
        | (?<=\p{{Sc}}[ ]?|\b[A-Z]{{3}}[ ]|\bR[ ]?) \d{{1,3}} (?:[ ]\d{{3}}){{1,5}} \.\d\d\b )
    | (?: \d++ | (?<![\w.)]) \.\d++ )
      (?: (?: [.:/'\u2019] | (?<!\.\d\d), ) \d++ | [\u00a0\u2009\u202f]\d{{3}}(?!\d) )*+
      (?P<exponent> [eE][-+]?\d\d?\b )?
    | (?P<words> (?i: \b{_SMALL}
        (?: (?:-|\s{{1,8}}) (?:{_SMALL}|{_LARGE}) | (?<={_LARGE}) \s and \s {_SMALL} ){{0,20}} ) )
    """
)
_LONGEST = 28  # what Decimal keeps exactly
_OTHER_GROUPING = regex.compile(r"['\u2019\s]")
_SHAPES = {
    "en": regex.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?"),
    "de": regex.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"),
}
_LOCALES = {name: Locale(name) for name in _SHAPES}
# One decimal place proves nothing, as in clause 4.2, and neither does a time of day.
_PROOFS = {
    locale: regex.compile(
        rf"""(?x) (?<![\w.,]|(?i:section|clause|version)[ ])
        (?: \d+[{point}]\d\d | \d{{1,3}}(?:[{group}]\d{{3}})+[{point}]\d+
          | \d{{1,3}}(?:[{group}]\d{{3}}){{2,}} ) (?![.,]?\d|[ ]?(?:[ap]\.?m|h|Uhr)\b)"""
    )
    for locale, point, group in (("en", ".", ","), ("de", ",", "."))
}


def readings(found: regex.Match[str]) -> dict[str, Decimal]:
    """The number with a decimal point (en) and with a decimal comma (de), where it can be so."""
    if found["words"]:
        with suppress(ValueError):
            return {"en": Decimal(text2num(" ".join(found[0].lower().split()), "en"))}
        return {}
    exponent = found["exponent"] or ""
    digits = _OTHER_GROUPING.sub("", found[0].removesuffix(exponent))
    return {
        locale: parse_decimal(digits + exponent, _LOCALES[locale])
        for locale, shape in _SHAPES.items()
        if len(digits) <= _LONGEST and shape.fullmatch(digits)
    }


class Separators:
    """Tells what 1.234 and 1,234 mean in one text."""

    def __init__(self, text: str) -> None:
        self._text = text

    def settle(self, found: regex.Match[str], percent: bool) -> Decimal | None:
        possible = readings(found)
        if len(set(possible.values())) < 2:
            return next(iter(possible.values()), None)
        if len(self._proven) == 1:
            return possible[self._proven[0]]
        if percent and "." in found[0]:
            return possible["en"]
        # English text groups thousands with a comma, unless it shows otherwise.
        return possible["en"] if "," in found[0] and not self._proven else None

    @cached_property
    def _proven(self) -> list[str]:
        return [locale for locale, proof in _PROOFS.items() if proof.search(self._text)]
