"""What a reader returns. Offsets count code points of the text as it was given."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Candidate:
    answer: str
    start: int
    end: int
    passage: int
    score: float
    sentence: str = ""
    """The sentence or line that holds it."""
    id: str | int | None = None
    """Its passage's, if that has one."""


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
    """The best span. When the text doesn't say, its fields are None and it is false in an `if`."""

    answer: str | None = None
    start: int | None = None
    end: int | None = None
    passage: int | None = None
    score: float | None = None
    no_answer_score: float | None = None
    candidates: list[Candidate] = field(default_factory=list)
    model: str = ""
    explanation: list[WordAttention] | None = None
    sentence: str | None = None
    id: str | int | None = None
    error: str | None = None
    """Why `answer_many` could not use this query."""

    def __bool__(self) -> bool:
        return self.answer is not None
