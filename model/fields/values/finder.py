"""The values of one text, found only where they are asked for."""

from bisect import bisect_right

from coattend.model.fields.field import DateOrder, FieldType
from coattend.model.fields.values.dates import Dates
from coattend.model.fields.values.mention import Mention
from coattend.model.fields.values.quantities import Quantities

_MARGIN = 120
"""More characters than a value has, so that none is read in part."""


class Values:
    def __init__(self, text: str, date_order: DateOrder | None = None) -> None:
        self.text, self._dates, self._quantities = text, Dates(text, date_order), Quantities(text)

    def touching(self, kind: FieldType, start: int, end: int) -> list[Mention]:
        """The values of this type that the span touches, in order."""
        around = max(start - _MARGIN, 0), end + _MARGIN
        found = dates = list(self._dates.between(*around))
        if kind != "date":
            find = self._quantities.amounts if kind == "money" else self._quantities.numbers
            found = [each for each in find(*around) if not _within(each, dates)]
        return [each for each in found if each.start < end and start < each.end]


def _within(mention: Mention, dates: list[Mention]) -> bool:
    later = bisect_right(dates, mention.start, key=lambda date: date.end)
    return later < len(dates) and dates[later].start < mention.end
