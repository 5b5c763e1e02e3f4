"""The signs, codes and names of currencies, and which of them a text means."""

from functools import cached_property

import regex
from babel import Locale
from babel.core import get_global
from babel.numbers import get_currency_name

Codes = frozenset[str]
"""The ISO 4217 codes that a mark can stand for."""

_CODES = frozenset(
    code
    for history in get_global("territory_currencies").values()
    for code, _, ended, tender in history
    if tender and (ended is None or ended[0] >= 2015)
)
_FULL_NAMES = {
    get_currency_name(code, count, "en").lower(): code for code in _CODES for count in (1, 2)
}
_NOUNS = "dollars?|euros?|pounds?|francs?|pesos?|rupees?|dirhams?|yen|yuan|rand|kron(?:a|or|er?)"


def _called(*nouns: str) -> Codes:
    return frozenset(code for name, code in _FULL_NAMES.items() if name.endswith(nouns))


_SURE = {sign: code for code, sign in Locale("en").currency_symbols.items() if code in _CODES}
_SURE |= {"US$": "USD", "AU$": "AUD", "S$": "SGD", "SG$": "SGD", "J$": "JMD", "E£": "EGP"}
_SURE |= {"₦": "NGN", "₺": "TRY", "₽": "RUB", "₴": "UAH", "฿": "THB", "zł": "PLN", "Kč": "CZK"}
_SURE |= {"RM": "MYR", "RMB": "CNY", "Ksh": "KES", "KSh": "KES", "Php": "PHP", "Rp": "IDR"}
_SURE |= {"S/": "PEN", "Eur": "EUR", "pounds sterling": "GBP", "united states dollars": "USD"}
_SURE |= _FULL_NAMES | {code: code for code in _CODES}
_MARKS = {mark: frozenset([code]) for mark, code in _SURE.items()} | {
    "$": _called("dollar", "peso"),
    "C$": frozenset(["CAD", "NIO"]),
    "¥": _called("yen", "yuan"),
    "kr": _called("krona", "krone", "króna"),
    "Rs": _called("rupee"),
    "Fr": _called("franc"),
    "R": frozenset(["ZAR", "BRL"]),
    "N": frozenset(["NGN", "NAD"]),
}
_MARKS |= {
    noun: _called(noun)
    for noun in {name.split()[-1] for name in _FULL_NAMES}
    if regex.fullmatch(_NOUNS, noun)
}

_SIGN = r"(?:(?<!\p{L})(?:[A-Z]{1,2}|U\.S\.[ ]?))?\p{Sc}"
_LETTERS = r"(?<!\p{L})(?:[A-Z]{3}|Rs|kr|Fr|zł|Kč|RM|K[Ss]h|Php|Rp|Eur)(?!\p{L})"
_NAME = rf"(?i:pounds[ ]sterling|(?:\b\p{{Lu}}[\p{{L}}.]{{1,12}}[ ]){{0,2}}?\b(?:{_NOUNS})\b)"
_BEFORE = regex.compile(
    rf"(?r)(?P<mark>{_SIGN}|{_LETTERS}|(?<!\p{{L}})(?:R|N(?=\d+,)|S/))(?:(?<=Rs|kr|Fr)\.)?\p{{Zs}}{{0,8}}"
)
_AFTER = regex.compile(
    rf"(?:[.,]-)?\p{{Zs}}?(?P<mark>(?:{_SIGN}|{_LETTERS})(?!\p{{Zs}}?[-(]?\d)|{_NAME})"
)
_ANYWHERE = regex.compile(rf"{_SIGN}|{_LETTERS}|(?=\p{{Lu}}){_NAME}|\b(?:{_NOUNS})\b")
_DECLARES = regex.compile(r"(?ri)(?:\bin\s|currency\W{1,8}|\(|\p{Sc}[ ]?[\d.,]{1,20}[ ])")
_BESIDE_A_FIGURE = regex.compile(r"(?<=\d\s?)|\p{L}+\.?\s?[\d\p{Sc}]")
_ALSO_WORDS = frozenset(["ALL", "AMD", "BOB", "CUP", "GEL", "MAD", "MOP", "PEN", "SOS", "TOP"])


def _codes(mark: str) -> Codes | None:
    if (sign := mark.replace(".", "").replace(" ", "")) in _MARKS:
        return _MARKS[sign]
    if regex.search(r"\p{Sc}", mark):
        return frozenset()
    return _MARKS.get(" ".join(mark.lower().replace(".", "").split()))


def currency_before(text: str, place: int) -> tuple[int, Codes] | None:
    """The mark that ends at `place`, or a few spaces short of it, and where it starts."""
    found = _BEFORE.match(text, max(place - 20, 0), place)
    codes = _codes(found["mark"]) if found else None
    return None if not found or codes is None else (found.start(), codes)


def currency_after(text: str, place: int) -> tuple[int, Codes] | None:
    """The mark that follows `place`, and where it ends."""
    found = _AFTER.match(text, place, place + 60)
    codes = _codes(found["mark"]) if found else None
    return None if not found or codes is None else (found.end(), codes)


class Currencies:
    """Tells the currency of a bare $, or of an amount with no mark at all, in one text."""

    def __init__(self, text: str) -> None:
        self._text = text

    def settle(self, possible: Codes | None) -> str | None:
        if possible is None:
            used = {self.settle(codes) for codes in self._marks}
            return used.pop() if len(used) == 1 else None
        if len(possible) == 1:
            return min(possible)
        # "$50, or about CAD 68" does not make that $ Canadian, but "Prices are in CAD" does.
        named = [codes for codes in self._marks if len(codes) == 1 and codes <= possible]
        return min(named[0]) if len(named) == 1 and self._marks[named[0]] else None

    @cached_property
    def _marks(self) -> dict[Codes, bool]:
        """Each mark that is used, and whether the text says that its amounts are in it."""
        text, marks = self._text, dict[Codes, bool]()
        for found in _ANYWHERE.finditer(text):
            words, start = found[0].split(), found.start()
            while words and (codes := _codes(" ".join(words))) is None:
                start += len(words.pop(0)) + 1
            if not words or codes is None or words[0] in _ALSO_WORDS:
                continue
            declared = bool(_DECLARES.match(text, max(start - 30, 0), start))
            declared &= not regex.match(r"\p{Zs}?\d", text[found.end() : found.end() + 2])
            declared |= text[found.end() : found.end() + 2].lstrip(" ").startswith("$")
            if declared or not words[-1].isalpha() or _BESIDE_A_FIGURE.match(text, start):
                marks[codes] = marks.get(codes, False) or declared
        return marks
