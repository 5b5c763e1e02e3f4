"""Turns a scout's scores into an excerpt for the reader, and the reader's back into the text."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coattend.model.decoding.excerpts import Outline, choose, outline, with_gaps
from coattend.model.text.tokens import Floats, Ints, Text
from coattend.model.text.windows import Window, WindowScores, cut

UNSCOUTED = 160
"""A text of no more tokens than this is read whole: a scout would cost more than it saves."""
LEAST, MOST = 56, 240
"""The tokens in the excerpt of one window, where the scout is sure and where it is lost."""
GROWTH = 160
"""How many more it may have each time that the text doubles."""
ENOUGH = 0.07
"""The interest that earns a segment its place."""
HEAT = 3.0
"""Softens the scout's choice among windows, as it is less often right than it thinks."""
NEIGHBOURS = 0.08
"""The share of a segment's interest that goes to those beside it."""


def longest_excerpt(tokens: float, window: int) -> int:
    return int(min(tokens, MOST + GROWTH * math.log2(max(tokens / window, 1))))


class Excerpt:
    """The likeliest segments of all the passages, in order, as windows for the reader."""

    def __init__(
        self, texts: Sequence[Text], scouted: Sequence[Window], marks: Ints, shape: tuple[int, int]
    ) -> None:
        """`shape` is the size of a window, and the overlap of two."""
        # The passages are laid end to end with a spare place between, so that each ends in a gap.
        self.texts, self.offsets = texts, np.cumsum([0, *(len(text) + 1 for text in texts)])
        outlines = {i: outline(texts[i]) for i in dict.fromkeys(w.passage for w in scouted)}
        votes, self.standing = _votes(scouted, self.offsets)
        interest = np.concatenate(
            [_interest(each, votes[:, self.offsets[i] :]) for i, each in outlines.items()]
        )
        joined = Outline.joined(outlines.values(), self.offsets[list(outlines)])
        most = longest_excerpt(self.offsets[-1], shape[0])
        places = joined.places(choose(joined, interest, LEAST, max(most, LEAST), ENOUGH))

        everything = np.concatenate([np.append(text.ids, 0) for text in texts], dtype=np.int32)
        ids, places = with_gaps(everything, places, marks)
        # Only the ids matter to a network. `pieces` gives back the rest.
        blank = replace(scouted[0].text[np.zeros(len(ids), np.int32)], ids=ids)
        first = scouted[0]
        self.places = {
            Window(first.question, blank[part], -1): places[part] for part in cut(len(ids), *shape)
        }

    def _weighed(self, window: Window) -> WindowScores:
        """The reader's scores, with the scout's opinion added.

        Among scraps of a long text, the reader cannot see that a lookalike is about another matter.
        The scout saw what stands around it.
        """
        scores = window.scores
        assert scores
        edges = np.stack([scores.start, scores.end]) + self.standing[self.places[window]] / 2
        kept = np.logaddexp.reduce(edges, 1, keepdims=True)
        start, end = edges - kept
        return replace(scores, start=start, end=end, evidence=scores.evidence + float(kept.sum()))

    def pieces(self, window: Window) -> list[Window]:
        """The unbroken stretches of a scored window, each a window of its own passage."""
        places, scores = self.places[window], self._weighed(window)
        found = []
        for run in np.split(np.arange(len(places)), np.flatnonzero(np.diff(places) != 1) + 1):
            if len(run := run[places[run] >= 0]):
                passage = int(self.offsets.searchsorted(places[run[0]], "right")) - 1
                first = int(places[run[0]] - self.offsets[passage])
                text = self.texts[passage][first : first + len(run)]
                attention = None if scores.attention is None else scores.attention[:, run]
                start, end = scores.start[run], scores.end[run]
                part = replace(scores, start=start, end=end, attention=attention)
                found.append(Window(window.question, text, passage, first, scores=part))
        return found


def _votes(scouted: Sequence[Window], offsets: np.ndarray) -> tuple[Floats, Floats]:
    """[3, places]: how likely the answer is to start on each token, to end on it, or to pass it.

    And each token's standing: the log-odds of its best window against the best of all.
    """
    votes = np.zeros((3, offsets[-1]), np.float32)
    standing = np.full(offsets[-1], -np.inf, np.float32)
    best = max(window.scores.evidence for window in scouted if window.scores)
    for window in scouted:
        assert window.scores
        edges = np.exp(np.stack([window.scores.start, window.scores.end]))
        inside = edges[0].cumsum() - edges[1].cumsum()
        odds = (window.scores.evidence - best) / HEAT
        first = offsets[window.passage] + window.first
        own = slice(first, first + len(inside))
        votes[:, own] = np.maximum(votes[:, own], math.exp(odds) * np.vstack([edges, inside]))
        standing[own] = np.maximum(standing[own], odds)
    return votes, standing


def _interest(outline: Outline, votes: Floats) -> Floats:
    starts, votes = outline.starts, votes[:, : outline.starts[-1] + outline.sizes[-1]]
    edges = np.add.reduceat(votes[:2], starts, 1).max(0)
    own = np.pad(np.maximum(edges, np.maximum.reduceat(votes[2], starts)), 1)
    interest: Floats = own[1:-1] + NEIGHBOURS * (own[:-2] + own[2:])
    return interest
