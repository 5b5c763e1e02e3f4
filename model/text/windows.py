"""Cuts tokens into overlapping windows, and guesses which of them to read first."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from coattend.model.text.tokens import Floats, Text


@dataclass
class WindowScores:
    """What a network made of one window."""

    start: Floats
    """Log-probabilities for each token, given that the answer is in this window."""
    end: Floats
    evidence: float
    """The log-odds that it is here. Without a no-answer head, only differences mean anything."""
    attention: Floats | None = None
    """[question tokens, window tokens]"""
    predicted_length: int | None = None
    reranked: dict[tuple[int, int], float] | None = None
    """What a re-ranker adds to the log-probability of a (first, last) span."""


@dataclass(eq=False)
class Window:
    """The unit of work: a stretch of one passage, to be scored against a question."""

    question: Text
    text: Text
    passage: int
    explain: bool = False
    scores: WindowScores | None = None


def cut(length: int, size: int, overlap: int) -> list[slice]:
    """The fewest windows that cover `length` tokens. They are of like size, so none is tiny."""
    if length <= size:
        return [slice(0, length)]
    fresh = length - overlap
    count = -(-fresh // (size - overlap))
    return [slice(i * fresh // count, (i + 1) * fresh // count + overlap) for i in range(count)]


def likeliest_first(windows: Sequence[Window]) -> list[Window]:
    """Orders one question's windows by BM25 over word pieces."""
    terms = np.unique(windows[0].question.vocabulary_ids)
    counts = np.stack([(w.text.vocabulary_ids[:, None] == terms).sum(0) for w in windows])
    holding = (counts > 0).sum(0)
    rarity = np.log1p((len(windows) - holding + 0.5) / (holding + 0.5))
    relevance = (counts / (counts + 1.2)) @ rarity
    return [windows[i] for i in np.argsort(-relevance, kind="stable")]
