"""Cuts tokens into overlapping windows."""

from dataclasses import dataclass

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
    first: int = 0
    """The place of its first token in the passage."""
    explain: bool = False
    scouting: bool = False
    """Whether it is for the model's scout."""
    crowd: int = 1
    """How many windows want the cores at about the same time, itself among them."""
    scores: WindowScores | None = None


def cut(length: int, size: int, overlap: int) -> list[slice]:
    """The fewest windows that cover `length` tokens. They are of like size, so none is tiny."""
    if length <= size:
        return [slice(0, length)]
    fresh = length - overlap
    count = -(-fresh // (size - overlap))
    return [slice(i * fresh // count, (i + 1) * fresh // count + overlap) for i in range(count)]
