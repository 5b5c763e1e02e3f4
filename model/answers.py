"""What a reader returns. Offsets count code points of the text as it was given."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Candidate:
    answer: str
    start: int
    end: int
    passage: int
    score: float


@dataclass(frozen=True)
class Attended:
    """A word of the text, and the share of one question word's attention that it got."""

    start: int
    end: int
    passage: int
    weight: float


@dataclass(frozen=True)
class WordAttention:
    """A word of the question, its offsets there, and the words it attended to most."""

    word: str
    start: int
    end: int
    attention: list[Attended]


@dataclass(frozen=True)
class Answer:
    """The best span. Its five fields are None when the text doesn't say."""

    answer: str | None
    start: int | None
    end: int | None
    passage: int | None
    score: float | None
    no_answer_score: float | None
    candidates: list[Candidate]
    model: str
    explanation: list[WordAttention] | None = None
