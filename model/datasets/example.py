"""A labelled question, whatever file it came from."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Example:
    id: str
    question: str
    context: str
    answers: tuple[str, ...]
    """Every accepted answer; none if the text doesn't say."""
    span: tuple[int, int] | None
    """Where one of the answers is in the context, in code points."""
    title: str = ""
    paraphrase_of: str | None = None
    area: str = ""
    """The kind of document, by which scores can be told apart."""


@dataclass
class Dataset:
    examples: list[Example]
    skipped: list[str] = field(default_factory=list)
    """For each row that could not be used: where it is, and why."""
