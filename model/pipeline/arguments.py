"""What goes into the pipeline, in any of its shapes, and what comes out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from coattend.model.errors import InputError

_IDLE = frozenset({"batch_size", "num_workers", "padding"})
"""Accepted, and of no effect on a result."""


class Found(TypedDict):
    score: float
    start: int
    end: int
    answer: str


@dataclass(frozen=True)
class Parameters:
    top_k: int = 1
    handle_impossible_answer: bool = False
    max_answer_len: int | None = None
    max_seq_len: int | None = None
    max_question_len: int | None = None
    doc_stride: int | None = None
    align_to_words: bool = True

    def __post_init__(self) -> None:
        for name in ("top_k", "max_answer_len", "max_seq_len", "max_question_len", "doc_stride"):
            least = int(name != "doc_stride")
            if (value := getattr(self, name)) is not None and value < least:
                raise InputError(f"{name} must be at least {least}.")

    def updated(self, given: Mapping[str, Any]) -> "Parameters":
        return replace(self, **{k: v for k, v in given.items() if v is not None and k not in _IDLE})


def asked(
    inputs: Sequence[Any], question: str | Sequence[str] | None, context: str | Sequence[str] | None
) -> Iterable[tuple[str, str]]:
    """Each question with its context: a list, or an iterator where one was given."""
    match inputs, question, context:
        case ([str(question), str(context)], None, None) | ([], str(question), str(context)):
            return [_checked(question, context)]
        case [], [*questions], str(context):
            return [_checked(each, context) for each in questions]
        case [], [*questions], [*contexts]:
            if len(questions) != len(contexts):
                raise InputError("There must be as many contexts as questions.")
            return list(map(_checked, questions, contexts))
        case [Iterator() as items], None, None:
            return map(_from_item, items)
        case [Iterable() as items], None, None if not isinstance(items, Mapping):
            return list(map(_from_item, items))
        case [_, *_], None, None:
            return list(map(_from_item, inputs))
    raise InputError("Give a question and a context, or dicts that have both.")


def _from_item(item: Any) -> tuple[str, str]:
    if not isinstance(item, Mapping):
        raise InputError("Give a question and a context, or dicts that have both.")
    return _checked(item["question"], item["context"])


def _checked(question: str, context: str) -> tuple[str, str]:
    for name, text in ("question", question), ("context", context):
        if not text or not isinstance(text, str):
            raise InputError(f"{name} must be a string that is not empty.")
    return question, context
