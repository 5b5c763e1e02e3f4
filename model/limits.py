"""Checks a query before any work is spent on it. No message repeats the user's text."""

from dataclasses import dataclass

from coattend.model.errors import InputError, TooLargeError
from coattend.model.query import Query
from coattend.model.store.config import QUESTION_TOKENS

_CHARACTERS_PER_TOKEN = 128  # more than any token holds, so a longer question needs no tokenising


@dataclass(frozen=True)
class Limits:
    context_characters: int = 1_000_000
    question_tokens: int = QUESTION_TOKENS
    """Can be lowered, but not raised past the room that networks leave."""
    passages: int = 256
    top_k: int = 100

    def check(self, query: Query) -> None:
        if len(query.passages) > self.passages:
            raise TooLargeError(
                f"context has {len(query.passages):,} passages; the limit is {self.passages:,}."
            )
        if (characters := sum(map(len, query.passages))) > self.context_characters:
            raise TooLargeError(
                f"context has {characters:,} characters; the limit is {self.context_characters:,}."
            )
        self.check_question(len(query.question) // _CHARACTERS_PER_TOKEN)
        if not 1 <= query.top_k <= self.top_k:
            raise InputError(f"top_k must be from 1 to {self.top_k}.")
        if query.max_answer_len is not None and query.max_answer_len < 1:
            raise InputError("max_answer_len must be at least 1.")
        if query.no_answer_threshold is not None and not 0 <= query.no_answer_threshold <= 1:
            raise InputError("no_answer_threshold must be from 0 to 1.")

    def check_question(self, tokens: int) -> None:
        if tokens > (limit := min(self.question_tokens, QUESTION_TOKENS)):
            raise InputError(f"question is too long; the limit is {limit} tokens.")
