"""Dates, in figures or with the month's name."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cached_property

import regex
from babel.dates import get_month_names
from dateutil import parser
from text_to_num import alpha2digit

from coattend.model.fields.field import DateOrder
from coattend.model.fields.values.mention import Mention

_ABBREVIATIONS = get_month_names("abbreviated", locale="en")
_MONTHS = {"sept": "Sep"} | {name.lower(): name for name in _ABBREVIATIONS.values()}
_MONTHS |= {
    name.lower(): _ABBREVIATIONS[number]
    for language in ("de", "es", "fr", "it", "nl", "pt", "en")
    for number, name in get_month_names("wide", locale=language).items()
}
_LEAP_YEAR = 2000

_GAP = r"(?:[ \u00a0]{1,8}(?:\r?\n[ ]{0,16})?|\r?\n[ ]{0,16})"
_NTH = r"""(?:(?:twenty|thirty)[- ])?
    (?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|[a-z]{3,5}teen)th
      |twentieth|thirtieth)"""
_D, _Y = r"(?:3[01]|[12]\d|0?[1-9])(?!\d)", r"(?:1[5-9]|2[01])\d\d(?!\d)"
_DAY = rf"(?P<day>{_D})(?:[ ]?(?:st|nd|rd|th)\b|er\b|º)?"
_MONTH = rf"(?P<month>{'|'.join(sorted(_MONTHS, key=len, reverse=True))})(?!\p{{L}})"
_YEAR = rf"(?:\.?,?{_GAP}(?:(?:de|of){_GAP})?|[-/.,])?(?P<year>{_Y})(?![.,]\d\d\b)"
_SHORT_YEAR = r"(?P<year>\d\d)(?![\w%]|[.,:]\d|[ ]?[ap]\.?m\b)"
_DATE = regex.compile(
    rf"""(?xi) (?<![\p{{L}}\d]|\d[.,/:]|\p{{Sc}}) (?:
        (?P<year>{_Y}) (?P<mark>[-/.]) (?P<month>{_D}|{_MONTH}) (?P=mark) (?P<day>{_D})
      | (?P<year>{_Y}) 年 (?P<month>{_D}) 月 (?P<day>{_D}) 日
      | (?P<first>{_D}) (?P<mark>[-/]|\.[ ]?|[ ]/[ ]) (?P<second>{_D}) (?P=mark) (?P<year>{_Y})
      | (?P<first>{_D}) (?P<mark>[-/]) (?P<second>{_D}) (?P=mark) (?P<year>\d\d) (?!\d)
      | (?=\d\d\.\d\d) (?P<first>{_D}) (?P<mark>\.) (?P<second>{_D}) \. (?P<year>\d\d) (?!\.?\d)
      | (?: {_DAY} | (?P<day>{_NTH}) ) (?: \.?{_GAP} (?:day{_GAP})? (?:(?:of|de){_GAP})? | [-/.] )?
        {_MONTH} (?! \.?{_GAP} {_D} [a-z]{{0,2}} ,?{_GAP} {_Y} )  # the 1 of "Page 1 May 12, 2025"
        (?: {_YEAR} | (?:[-/.]|[ ]['\u2019]?)? {_SHORT_YEAR} (?![ ](?-i:\p{{Ll}})) )?
      | {_MONTH} (?: [.,]?{_GAP} (?:the{_GAP})? | [-/.] )? (?: {_DAY} | (?P<day>{_NTH})\b )
        (?![.:]\d\d\b) (?: {_YEAR} | (?:[-/]|,[ ]['\u2019]) {_SHORT_YEAR} )?
      | {_MONTH} {_YEAR}
      | (?=\d\d/\d\d) (?P<first>{_D}) / (?P<second>{_D}) (?!/)
    ) (?!\d)"""
)
_STATED = {
    "dmy": regex.compile(r"(?i)\bdd[-/.]mm[-/.]yy"),
    "mdy": regex.compile(r"(?i)\bmm[-/.]dd[-/.]yy"),
}


class Dates:
    def __init__(self, text: str, order: DateOrder | None) -> None:
        """`order` is for a text that does not settle its own."""
        self._text, self._given_order = text, order

    def between(self, low: int, high: int) -> Iterator[Mention]:
        for found in _DATE.finditer(self._text, low, high):
            is_verb = found["month"] in ("may", "march") and not found["year"]
            if not is_verb and (readings := _readings(found)):
                meanings = tuple(dict.fromkeys(readings.values()))
                value = meanings[0] if len(meanings) == 1 else readings.get(self._order)
                whole = found["year"] and (found["day"] or found["first"])
                yield Mention(*found.span(), value if whole else None, meanings)

    @cached_property
    def _order(self) -> str:
        """That of the dates which can be read only one way, unless they disagree."""
        orders = {order for order, stated in _STATED.items() if stated.search(self._text)}
        for found in _DATE.finditer(self._text):
            if found["first"] and found["year"]:
                first, second = int(found["first"]), int(found["second"])
                if min(first, second) <= 12 < max(first, second):
                    orders.add("dmy" if first > 12 else "mdy")
        return orders.pop() if len(orders) == 1 else self._given_order or ""


def _readings(found: regex.Match[str]) -> dict[str, str]:
    """The date in each order that gives one."""
    year, day, month = found["year"], found["day"], found["month"]
    if found["first"]:
        first, second = found["first"], found["second"]
        orders = {"dmy": (first, second), "mdy": (second, first)}
    else:
        if day and not day.isdecimal():
            day = regex.sub(r"\D", "", alpha2digit(day, "en", 0))
        orders = {"": (day, month)}
    readings = {}
    for order, (day, month) in orders.items():
        with suppress(ValueError, KeyError):
            iso = _date(year, month, day).isoformat()
            readings[order] = f"-{iso[4:]}" if not year else iso if day else iso[:7]
    return readings


def _date(year: str | None, month: str, day: str | None) -> date:
    """With the month by name, since the parser would swap figures that it finds out of order."""
    name = _ABBREVIATIONS[int(month)] if month.isdecimal() else _MONTHS[month.lower()]
    written = f"{day or 1} {name} {year or _LEAP_YEAR}"
    return parser.parse(written, dayfirst=True).date()
