"""Chooses a field's cell from the finished readings of its phrasings."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import regex

from coattend.model.decoding.reading import Reading
from coattend.model.decoding.spans import Span, WindowSpans, best_spans
from coattend.model.fields.cells import Cell, cell_at, empty_cell
from coattend.model.fields.field import FieldType
from coattend.model.fields.values import Mention, Values

SURE = 0.7
"""A cell with a lower score is marked for review."""
RIVAL = 0.2
"""A value stands in for the reader's own choice if it is at least this likely beside it."""
_LIKELY = math.log(0.003)
_LONGEST_MARKED = 500
_REACH = 12
"""How many tokens of "up to" or "a month" may lie around a value in a span that counts for it."""
_COUNTED_FROM = regex.compile(
    r"(?i)\b(?:day|week|month|year)s?'? (?:after|before|from|of|foll|prior)"
)


def choose(
    kind: FieldType, readings: Sequence[Reading], values: Values, page_starts: Sequence[int]
) -> Cell:
    """The surest answer of any phrasing, marked for review if another phrasing disagrees."""
    cells = [_cell(kind, reading, values, page_starts) for reading in readings]
    best = max(cells, key=lambda cell: (cell["score"] or 0, bool(cell["sentence"]), cell["review"]))
    best["review"] |= any(_disagree(best, cell) for cell in cells)
    return best


def marked_cell(
    kind: FieldType,
    values: Values,
    page_starts: Sequence[int],
    start: int,
    end: int,
    chosen: object = None,
) -> Cell:
    """The cell for a span that a person marked. `chosen` may settle a date that is ambiguous."""
    cell = cell_at(values.text, page_starts, start, end)
    if kind == "text":
        return cell
    mentions = values.touching(kind, start, end) if end - start <= _LONGEST_MARKED else []
    if len(mentions) == 1 and mentions[0].value is None and isinstance(chosen, str):
        whole = [each for each in mentions[0].meanings if len(str(each)) == len("YYYY-MM-DD")]
        if chosen in whole:
            return {**cell, "value": chosen}
    return _with_value(cell, mentions)


def _with_value(cell: Cell, mentions: Sequence[Mention]) -> Cell:
    """A typed cell has a value only if its answer holds exactly one, and leaves no doubt of it."""
    value = mentions[0].value if len(mentions) == 1 else None
    review = cell["review"] or value is None or mentions[0].doubtful
    return {**cell, "value": value, "review": review}


def _cell(kind: FieldType, reading: Reading, values: Values, page_starts: Sequence[int]) -> Cell:
    doubt, decoding = reading.no_answer_score or 0, reading.decoding
    if reading.refuses:
        return empty_cell(review=doubt < (1 + (decoding.no_answer_threshold or 0)) / 2)
    windows = reading.window_spans()
    if not (best := next(best_spans(windows), None)):
        return empty_cell(review=True)

    def scored(span: Span, review: bool = False) -> Cell:
        score = reading.candidate(span).score
        review = review or score < SURE or doubt > (decoding.strict_threshold or 1)
        cell = cell_at(values.text, page_starts, span.start, span.end)
        return {**cell, "score": score, "review": review}

    if kind == "text":
        return scored(best)
    held = values.touching(kind, best.start, best.end)
    if kind == "date" and held and _COUNTED_FROM.search(values.text[best.start : held[0].start]):
        held = []  # "30 days after 1 March" is not 1 March
    elif likeliest := _likeliest(kind, windows, values):
        mention, probability = likeliest
        if probability >= RIVAL * math.exp(best.log_probability):
            logged = math.log(min(probability, 1))
            span = Span(logged, 0, mention.start, mention.end, logged)
            return _with_value(scored(span, review=held != [mention]), [mention])
    if held:  # in a long clause, or a range
        span = best._replace(start=held[0].start, end=held[-1].end)
        return _with_value(scored(span, review=True), held)
    place = scored(best)
    return {**empty_cell(review=True), "page": place["page"], "sentence": place["sentence"]}


def _likeliest(
    kind: FieldType, windows: Sequence[WindowSpans], values: Values
) -> tuple[Mention, float] | None:
    """The likeliest value, at its likeliest place, with the probability of all its places."""
    places: dict[int, tuple[float, Mention]] = {}
    for window in windows:
        for mention, probability in _weighed(kind, window, values):
            if probability > places.get(mention.start, (0,))[0]:
                places[mention.start] = probability, mention
    totals = defaultdict[object, float](float)
    for probability, mention in places.values():
        totals[mention.meanings or mention.start] += probability
    ranked = [(totals[m.meanings or m.start], own, m) for own, m in places.values()]
    total, _, best = max(ranked, key=lambda each: each[:2], default=(0, 0, None))
    return (best, total) if best else None


def _weighed(
    kind: FieldType, window: WindowSpans, values: Values
) -> Iterator[tuple[Mention, float]]:
    """Each value, with the probability of all the spans that touch it and no other."""
    tokens = window.text
    likely = np.flatnonzero(np.maximum(window.start, window.end) + window.weight > _LIKELY)
    if not len(likely):
        return
    mentions = values.touching(kind, int(tokens.starts[likely[0]]), int(tokens.ends[likely[-1]]))
    edges = [(0, -1), *(tokens.covering(m.start, m.end) for m in mentions), (len(tokens), 0)]
    start, end = np.exp(window.start + window.weight), np.exp(window.end)
    for index, mention in enumerate(mentions):
        (_, earlier), (first, last), (later, _) = edges[index : index + 3]
        low = min(max(earlier + 1, first - _REACH), first)
        high = max(min(later, last + 1 + _REACH), last + 1)
        yield mention, float(start[low : last + 1].sum() * end[first:high].sum())


def _disagree(one: Cell, other: Cell) -> bool:
    if not one["answer"] or not other["answer"] or one["value"] == other["value"]:
        return False
    return one["answer"] not in other["answer"] and other["answer"] not in one["answer"]
