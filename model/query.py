"""What a reader is asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NotRequired, TypedDict


class Passage(TypedDict):
    """A text with an id of the caller's, which comes back on each span in it."""

    text: str
    id: NotRequired[str | int | None]


Context = str | Sequence[str | Passage]


@dataclass(frozen=True)
class Query:
    """A request to a reader. None stands for the model's own setting."""

    question: str
    context: Context
    top_k: int = 1
    max_answer_len: int | None = None
    no_answer_threshold: float | None = None
    explain: bool = False
    window: int | None = None
    """Tokens of text in a window, at most the model's own."""
    overlap: int | None = None
    exact: bool = False
    """Have the reader itself read every window, where a scout would pick an excerpt for it."""

    @cached_property
    def passages(self) -> Sequence[str]:
        if isinstance(self.context, str):
            return [self.context]
        return [each if isinstance(each, str) else each["text"] for each in self.context]

    def passage_id(self, passage: int) -> str | int | None:
        each = self.context if isinstance(self.context, str) else self.context[passage]
        return None if isinstance(each, str) else each.get("id")
