"""Picks an excerpt: the sentences and lines of most interest, with what they need to make sense."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from coattend.model.text.tokens import Floats, Ints, Text
from coattend.model.text.units import Kind

LONGEST_SEGMENT = 48
"""In tokens. A longer sentence is cut into like parts."""
LONGEST_HEADING = 14
LONGEST_OPENING = 24


@dataclass(frozen=True)
class Outline:
    """A text's segments: its sentences and lines, each with the marks before it."""

    starts: Ints
    sizes: Ints
    needs: Ints
    """[segments, 4]: its row's opening, its heading, its block's and its table's; or itself."""

    @classmethod
    def joined(cls, outlines: Iterable["Outline"], offsets: Iterable[int]) -> "Outline":
        """Of several texts, each beginning at its offset."""
        parts, segments = [], 0
        for each, offset in zip(outlines, offsets, strict=True):
            parts.append((each.starts + offset, each.sizes, each.needs + segments))
            segments += len(each.starts)
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def holding(self, first: int, last: int) -> slice:
        """The segments that hold these tokens."""
        low, high = self.starts.searchsorted([first, last], "right")
        return slice(int(low) - 1, int(high))

    def places(self, chosen: list[int]) -> Ints:
        """The tokens of the chosen segments, in the text's order."""
        ranges = [self.starts[i] + np.arange(self.sizes[i]) for i in sorted(chosen)]
        return np.concatenate(ranges, dtype=np.int32)


def outline(text: Text) -> Outline:
    starts = _segment_starts(text)
    sizes, index = np.diff(starts, append=len(text)), np.arange(len(starts))
    opens_block = (text.kinds[starts] == Kind.PARAGRAPH) | (index == 0)
    opens_line = opens_block | (text.kinds[starts] == Kind.LINE)
    line = opens_line.cumsum() - 1
    has_cells = np.logical_or.reduceat(text.kinds == Kind.CELL, starts[opens_line])[line]
    whole_line = opens_line & np.append(opens_line[1:], True)
    short = whole_line & (sizes <= LONGEST_HEADING) & ~has_cells
    is_heading = opens_block & short & ~text.is_stop[starts + sizes - 1]
    opens_table = has_cells & opens_line & (opens_block | ~np.roll(has_cells, 1))

    def latest(flags: np.ndarray) -> Ints:
        return np.maximum.accumulate(np.where(flags, index, 0))

    heading, opening = latest(is_heading), latest(opens_block)
    needs = [
        np.where(has_cells, latest(opens_line), index),
        np.where(is_heading[heading], heading, index),
        np.where(opens_line | (sizes[opening] <= LONGEST_OPENING), opening, index),
        np.where(has_cells, latest(opens_table), index),
    ]
    return Outline(starts, sizes, np.stack(needs, 1))


def _segment_starts(text: Text) -> Ints:
    starts = np.union1d(np.flatnonzero(text.opens_sentence), [0])
    sizes = np.diff(starts, append=len(text))
    long = sizes > LONGEST_SEGMENT
    cuts = [
        np.linspace(start, start + size, -(-size // LONGEST_SEGMENT), False, dtype=np.int32)
        for start, size in zip(starts[long], sizes[long], strict=True)
    ]
    # A cut moves on to the next word, unless that is far off. A column's name stays with its cell.
    unseen = text.kinds >= Kind.SPACE
    opens = (text.can_start | unseen) & ~np.roll(unseen, 1)
    words = np.append(np.flatnonzero(opens), len(text) + LONGEST_SEGMENT)
    inner = np.concatenate([starts[:0], *(each[1:] for each in cuts)])
    moved = words[words.searchsorted(inner)]
    return np.union1d(starts, np.where(moved - inner < LONGEST_SEGMENT // 2, moved, inner))


def choose(outline: Outline, interest: Floats, least: int, most: int, enough: float) -> list[int]:
    """Segments by falling interest, until there are `least` tokens and none left has `enough`.

    They come to no more than `most` tokens, unless the first alone does.
    """
    sizes, chosen, total = outline.sizes, set[int](), 0
    for segment in np.argsort(-interest, kind="stable")[:most].tolist():
        if total >= least and interest[segment] < enough:
            break
        for each in (segment, *outline.needs[segment].tolist()):
            if each not in chosen and (not chosen or total + sizes[each] <= most):
                chosen.add(each)
                total += sizes[each]
            elif segment not in chosen:
                break
    return sorted(chosen)


def with_gaps(ids: Ints, places: Ints, marks: Ints) -> tuple[Ints, Ints]:
    """The ids at `places`, with the gap's mark where some are left out; and their places, or -1."""
    if not len(marks):
        return ids[places], places
    gaps = np.flatnonzero(np.diff(places) != 1) + 1
    return np.insert(ids[places], gaps, marks[-1]), np.insert(places, gaps, -1)
