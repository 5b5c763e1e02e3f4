"""Reading: a text and a question in, the span that answers it out."""

import os
from typing import TYPE_CHECKING

from coattend.model.answers import Answer, Candidate
from coattend.model.errors import CoattendError, InputError, ModelError, TooLargeError
from coattend.model.query import Query

if TYPE_CHECKING:
    from coattend.model.reader import Reader

__all__ = [
    "Answer",
    "Candidate",
    "CoattendError",
    "InputError",
    "ModelError",
    "Query",
    "Reader",
    "TooLargeError",
]

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reads it when it is first imported


def __getattr__(name: str) -> object:
    # Reader brings in libraries whose import `coattend --help` should not wait for.
    if name == "Reader":
        from coattend.model.reader import Reader

        return Reader
    raise AttributeError(name)
