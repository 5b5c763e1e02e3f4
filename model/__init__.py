"""Reading: a text and a question in, the span that answers it out."""

from typing import TYPE_CHECKING

from coattend.model.answers import Answer, Candidate
from coattend.model.errors import CoattendError, InputError, ModelError, TooLargeError

if TYPE_CHECKING:
    from coattend.model.reader import Reader

__all__ = [
    "Answer",
    "Candidate",
    "CoattendError",
    "InputError",
    "ModelError",
    "Reader",
    "TooLargeError",
]


def __getattr__(name: str) -> object:
    # Reader brings in torch, which takes seconds that `coattend --help` should not spend.
    if name == "Reader":
        from coattend.model.reader import Reader

        return Reader
    raise AttributeError(name)
