"""Sets a page's headers, footers, footnotes and number apart from its body."""

import re
from statistics import median
from typing import NamedTuple

from coattend.app.documents.layout.page import Row
from coattend.app.documents.layout.tables import FARTHEST_ROW

_HEAD, _FOOT = 0.14, 0.82  # of the page's height
_MOST_LINES = 4
_PAGE_NUMBER = re.compile(
    r"(?i)\b(?:page|p\.|pg\.?) ?\d{1,5}(?: ?(?:of|/) ?\d{1,5})?\b"
    r"|(?:^|(?<=[\t|·•\u2013\u2014-]))[ \[-]{0,2}(\d{1,5})(?: ?(?:of|/) ?\d{1,5})?[ \]-]{0,2}"
    r"(?=$|[\t|·•\u2013\u2014])"
)
_AMOUNT = re.compile(r"\d[.,]\d\d(?![\d.])")
_FOOTNOTE = re.compile(r"[\d⁰¹²³⁴-⁹*†‡]")


class Parts(NamedTuple):
    head: list[Row]
    body: list[Row]
    foot: list[Row]


def parts_of(rows: list[Row], height: float) -> Parts:
    start, end = 0, len(rows)
    for at in range(1, min(_MOST_LINES, len(rows) - 1) + 1):
        if rows[at - 1].base < _HEAD * height and _set_off(rows, at, at + 1):
            start = at
            break
    for at in range(len(rows) - 1, max(start, len(rows) - _MOST_LINES - 1), -1):
        if rows[at].base > _FOOT * height and _set_off(rows, at, at - 1):
            end = at
            break
    usual = median(row.size for row in rows) if rows else 0
    for at in range(end - 1, start, -1):
        if rows[at].size > 0.92 * usual:
            break
        if rows[at - 1].size > 0.92 * usual and _FOOTNOTE.match(rows[at].text):
            end = at
    return Parts(rows[:start], rows[start:end], rows[end:])


def _set_off(rows: list[Row], at: int, inner: int) -> bool:
    """Whether the space above `rows[at]` is plainly more than that above `rows[inner]`."""
    pitch = rows[at - 1].pitch(rows[at])
    sides = rows[max(at - 2, 0) : at], rows[at : at + 2]
    outer = rows[at - 1] if inner > at else rows[at]
    numbered = len(outer.runs) == 2 and any(run.text.isdigit() for run in outer.runs)
    if pitch < FARTHEST_ROW and not numbered and all(any(r.runs[1:] for r in s) for s in sides):
        return False  # rows of one table
    usual = rows[inner - 1].pitch(rows[inner]) if 0 < inner < len(rows) else 0
    return pitch > 1.8 and pitch > min(1.2 * usual, 2.8)


class Furniture:
    """Knows the page numbers, and the lines that an earlier page has had in the same place."""

    def __init__(self, pages: list[Parts]) -> None:
        self.found = False
        self._several = len(pages) > 1
        self._seen: set[tuple[str, int]] = set()
        self._offsets = [
            {int(n) - at for row in (*p.head, *p.foot) for n in _PAGE_NUMBER.findall(row.text) if n}
            for at, p in enumerate(pages)
        ]

    def kept(self, rows: list[Row], page: int, body: list[Row]) -> list[Row]:
        near = {1}.union(
            *self._offsets[max(page - 2, 0) : page], *self._offsets[page + 1 : page + 3]
        )

        def unnumbered(number: re.Match[str]) -> str:
            return "" if not number[1] or int(number[1]) - page in near else number[0]

        kept = []
        for row in rows:
            text = _PAGE_NUMBER.sub(unnumbered, row.text).strip(" \t|·•\u2013\u2014-")
            place = round(row.base / row.size)
            repeated = any((text, place + step) in self._seen for step in (-1, 0, 1))
            is_content = _AMOUNT.search(text) or row.size > 1.2 * median(r.size for r in body)
            if self._several and (not text or (repeated and not is_content)):
                self.found = True
            else:
                kept.append(row)
            self._seen.add((text, place))
        return kept
