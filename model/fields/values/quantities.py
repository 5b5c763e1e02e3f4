"""Numbers and amounts: a figure with the sign, scale and currency that stand around it."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import regex

from coattend.model.fields.cells import Money, Value
from coattend.model.fields.values.currencies import (
    Codes,
    Currencies,
    currency_after,
    currency_before,
)
from coattend.model.fields.values.figures import FIGURE, Separators, readings
from coattend.model.fields.values.mention import Mention

_POWERS = {"thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12}
_POWERS |= {"k": 3, "m": 6, "mm": 6, "mn": 6, "mio": 6, "b": 9, "bn": 9, "tn": 12}
_POWERS |= {"cent": -2, "¢": -2, "p": -2, "pence": -2}
_SCALE = regex.compile(
    r"""(?x) \s? (?P<word> (?i:thousand|lakh|crore|[mb]illion|trillion|bn|mn|mio) ) s?\b
    | (?P<letter> [kKmMbB]|MM|tn ) \b (?![²³/])
    | [ ]? (?P<minor> ¢ | cent(?=s?\b) | pence\b ) s? | (?P<minor> p\b (?!\.m) )"""
)
_PERCENT = regex.compile(r"(?i)\p{Zs}?%|\s(?:percent|per cent)\b")
_UNREAD = regex.compile(
    r"""(?x) [ ]?[¼-¾⅐-⅞] | [ ]\d/\d\b | [⁻⁰¹²³⁴-⁹]+ | \^-?\d+
    | [ ]?[x\u00d7][ ]?10(?:[⁻⁰¹²³⁴-⁹]+|\^-?\d+)
    | (?i: [- ] (?:and[ ](?:a|one|three)[- ])? (?:half|thirds?|quarters?(?<!\d.quarters?)) \b )"""
)
_MINUS = regex.compile(
    r"(?r)(?:(?<![\w\p{Pe}\p{Pd}%\p{Sc}])|(?<=\p{Sc}|\b[A-Z]{3}(?=-\d+[.,]\d)))[-\u2010-\u2013\u2212]"
    r"|(?<=\t)[-\u2013\u2212][ ]|\u2212[ ]|\b(?i:minus|negative)[ ]"
)
_RANGE_BEFORE = regex.compile(r"(?r)\d[ ]?\p{Sc}")
_MINUS_AFTER = regex.compile(r"(?m)(?<=[.,]\d\d)-(?=[ ]*(?:[\t\r]|$))")
_CREDIT = regex.compile(r"[ ]?(?:CR|DR|Cr|Dr)\b(?!\.?[ ]\p{Lu})")
_IN_A_CODE = regex.compile(r"(?r)[\p{L}_][-/]?")
_CODE_GOES_ON = regex.compile(r"[-/_]?\p{L}+\d|[ ]?[ap]\.?m\b")
_OWN_CELL = regex.compile(
    r"(?rmi)(?:^|[\t|:=]|[ ][ ]|[\d)][ ](?=\([^%]*\))|\b(?:is|was|are|were|of|to|at|from)[ ])[ ]*"
)
_ENDS_CELL = regex.compile(r"(?m)[ ]*(?:[\t\r]|$)|[ ]+[\d(]")
_IN_WORDS = regex.compile(r"(?ri)\b(?:dollars|euros|pounds|cents|only)\s+")
_COUNTS_THINGS = regex.compile(
    r"""(?xi) [- ]? (?: (?:business|working|calendar)[ ] )?
    (?: (?:day|week|month|year|hour|hr|minute|min|item|unit|mile|lb|litre|liter)s?
      | [km]?[glm] | [km]?wh | [kmgt]i?b | st | nd | rd | th ) \b | [ ]?°
    | (?<![.,]\d\d) [ ] (?!(?:per|an?|each|plus|in|incl|including|ex|excl|excluding|net|gross|for|on
        |by|to|and|or|if|is|was|with|due|monthly|yearly|after|before)\b) (?-i:\p{Ll})"""
)
_SCALED_TABLES = regex.compile(
    r"(?i)\bin (?:thousands|millions|billions)\b|\p{Sc}['\u2019 ]?000s?\b"
)


@dataclass
class _Quantity:
    start: int
    end: int
    amount: Decimal | None = None
    meanings: tuple[Decimal, ...] = ()
    currency: Codes | None = None
    percent: bool = False
    spelt: bool = False
    doubtful: bool = False

    def times(self, factor: Decimal | int) -> None:
        self.amount = None if self.amount is None else self.amount * factor
        self.meanings = tuple(meaning * factor for meaning in self.meanings)

    def mark(self, codes: Codes) -> None:
        self.currency = self.currency & codes if self.currency else codes


class Quantities:
    def __init__(self, text: str) -> None:
        self._text, self._separators, self._currencies = text, Separators(text), Currencies(text)

    def numbers(self, low: int, high: int) -> Iterator[Mention]:
        for each in self._between(low, high):
            amount = each.amount
            whole = amount is not None and amount == amount.to_integral_value()
            yield self._mention(each, None if amount is None else (int if whole else float)(amount))

    def amounts(self, low: int, high: int) -> Iterator[Mention]:
        for each in self._between(low, high):
            counts = each.spelt or _COUNTS_THINGS.match(self._text, each.end, each.end + 30)
            if each.percent or (each.currency is None and counts):
                continue
            money = None
            if each.amount is not None:
                currency = self._currencies.settle(each.currency)
                money = Money(amount=format(each.amount, "f"), currency=currency)
            yield self._mention(each, money)

    def _mention(self, quantity: _Quantity, value: Value | None) -> Mention:
        meanings = quantity.meanings
        if quantity.percent:  # a spreadsheet stores 20% as 0.2
            meanings += tuple(meaning / 100 for meaning in meanings)
        doubtful = quantity.doubtful or (self._has_scaled_tables and not quantity.percent)
        return Mention(quantity.start, quantity.end, value, meanings, doubtful)

    @cached_property
    def _has_scaled_tables(self) -> bool:
        return bool(_SCALED_TABLES.search(self._text))

    def _between(self, low: int, high: int) -> list[_Quantity]:
        found: list[_Quantity] = []
        for figure in FIGURE.finditer(self._text, low, high):
            last = found[-1] if found else None
            if (last and figure.start() < last.end) or not (quantity := self._read(figure)):
                continue
            if last and last.spelt and self._restates(last, quantity):
                found.pop()
            else:
                self._read_brackets(quantity)
            found.append(quantity)
        return found

    def _read(self, figure: regex.Match[str]) -> _Quantity | None:
        text, meanings = self._text, tuple(dict.fromkeys(readings(figure).values()))
        if not meanings and not regex.fullmatch(r"\d\d?/\d\d?", figure[0]):
            return None  # a time, a version
        quantity = _Quantity(*figure.span(), meanings=meanings, spelt=bool(figure["words"]))
        quantity.amount = self._separators.settle(figure, bool(_PERCENT.match(text, figure.end())))
        self._read_before(quantity)
        in_code = self._ends_at(_IN_A_CODE, quantity.start) and not quantity.spelt
        if (in_code and quantity.currency is None) or _CODE_GOES_ON.match(text, quantity.end):
            return None
        self._read_after(quantity)
        if figure["spaced"] and quantity.currency is None and not regex.search(",| 0", figure[0]):
            quantity.doubtful = True  # it may be two numbers
        elif len(meanings) > 1 and quantity.currency is not None:
            quantity.doubtful |= quantity.amount == min(meanings)  # money seldom has three places
        return quantity

    def _read_before(self, quantity: _Quantity) -> None:
        """As in -$5, $-5 and USD $5."""
        negative = False
        for _ in range(3):
            minus = None if negative else self._ends_at(_MINUS, quantity.start)
            if minus and not self._ends_at(_RANGE_BEFORE, minus.start()):
                negative, quantity.start = True, minus.start()
            elif before := currency_before(self._text, quantity.start):
                if quantity.spelt or (quantity.currency and not quantity.currency & before[1]):
                    break
                quantity.start = before[0]
                quantity.mark(before[1])
        quantity.times(-1 if negative else 1)

    def _read_after(self, quantity: _Quantity) -> None:
        text = self._text
        if unread := _UNREAD.match(text, quantity.end):
            quantity.end, quantity.amount, quantity.meanings = unread.end(), None, ()
        if percent := _PERCENT.match(text, quantity.end):
            quantity.end, quantity.percent = percent.end(), True
            return
        if scale := _SCALE.match(text, quantity.end):
            self._scale(quantity, scale)
        if minus := _MINUS_AFTER.match(text, quantity.end):
            quantity.end = minus.end()
            quantity.times(-1)
        after = currency_after(text, quantity.end)
        if after and (not quantity.currency or quantity.currency & after[1]):
            quantity.end = after[0]
            quantity.mark(after[1])
        if credit := _CREDIT.match(text, quantity.end):  # its sign depends on whose books these are
            quantity.end, quantity.amount = credit.end(), None

    def _scale(self, quantity: _Quantity, scale: regex.Match[str]) -> None:
        name = scale["word"] or scale["letter"] or scale["minor"]
        if scale["letter"] and quantity.currency is None:
            if not currency_after(self._text, scale.end()):
                if name in "mbB":  # metres, bytes
                    return
                quantity.doubtful = True
        elif scale["minor"]:
            quantity.mark(frozenset(["GBP"] if name[0] == "p" else []))
        quantity.end = scale.end()
        quantity.times(Decimal(1).scaleb(_POWERS[name.lower()]))

    def _restates(self, words: _Quantity, quantity: _Quantity) -> bool:
        """As in thirty (30). If so, `quantity` takes in the words."""
        opens = self._text[words.end : quantity.start].strip() == "("
        if not opens or not self._text.startswith(")", quantity.end):
            return False
        quantity.start, quantity.end = words.start, quantity.end + 1
        quantity.percent, quantity.spelt = quantity.percent or words.percent, True
        if words.currency:
            quantity.mark(words.currency)
        if words.meanings and words.meanings[0] in quantity.meanings:
            quantity.amount = quantity.meanings[quantity.meanings.index(words.meanings[0])]
        elif words.meanings:
            quantity.amount = None
        return True

    def _read_brackets(self, quantity: _Quantity) -> None:
        """In accounts they make a loss, and in prose an aside."""
        text, start, end = self._text, quantity.start - 1, quantity.end + 1
        if start < 0 or text[start] != "(" or not text.startswith(")", quantity.end):
            return
        inside = text[quantity.start : quantity.end]
        ends_cell = bool(_ENDS_CELL.match(text, end))
        if quantity.spelt or self._ends_at(_IN_WORDS, start) or _MINUS.search(inside):
            return
        if inside.isdecimal() and regex.match(r"[ ](?:\p{L}|\d{3}[- ]\d)", text[end : end + 6]):
            return  # an item of a list, an area code
        if before := currency_before(text, start):
            start = before[0]
            quantity.mark(before[1])
        elif not self._ends_at(_OWN_CELL, start):
            if quantity.percent or not ends_cell:
                quantity.doubtful |= not quantity.percent
                return
            if quantity.currency is not None or inside.isdecimal():
                quantity.amount = None  # Discount ($20), but also Pro plan ($20)
        if after := currency_after(text, end):
            end = after[0]
            quantity.mark(after[1])
        quantity.start, quantity.end = start, end
        quantity.times(-1)

    def _ends_at(self, backwards: regex.Pattern[str], place: int) -> regex.Match[str] | None:
        low = max(place - 40, 0)
        return backwards.match(self._text, low, place)
