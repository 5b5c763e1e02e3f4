"""Reports a window's attention by word instead of by token."""

from collections.abc import Iterator, Sequence

import numpy as np

from coattend.model.answers import Attended, WordAttention
from coattend.model.text.tokens import Bools
from coattend.model.text.units import Kind
from coattend.model.text.windows import Window

WORDS_SHOWN = 16


def explain(question: str, pieces: Sequence[Window]) -> list[WordAttention]:
    """For each word of the question, the words of one window's pieces that it most attended to."""
    asked, explanation = pieces[0].question, []
    for token in np.flatnonzero(asked.opens_word):
        start, end = int(asked.starts[token]), int(asked.ends[token])
        attended = [word for piece in pieces for word in _attended(piece, asked.starts == start)]
        attended.sort(key=lambda word: -word.weight)
        explanation.append(WordAttention(question[start:end], start, end, attended[:WORDS_SHOWN]))
    return explanation


def _attended(piece: Window, asking: Bools) -> Iterator[Attended]:
    assert piece.scores
    assert piece.scores.attention is not None
    visible = np.flatnonzero(piece.text.kinds < Kind.SPACE)
    text = piece.text[visible.astype(np.int32)]
    _, heads, words = np.unique(text.starts, return_index=True, return_inverse=True)
    weights = np.bincount(words, piece.scores.attention[asking].mean(0)[visible])
    for word in np.argsort(-weights)[:WORDS_SHOWN]:
        start, end = int(text.starts[heads[word]]), int(text.ends[heads[word]])
        yield Attended(start, end, piece.passage, min(float(weights[word]), 1.0))
