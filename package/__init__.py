"""Coattend: the exact span of a text that answers a question, or word that there is none."""

from importlib import import_module
from typing import TYPE_CHECKING

from coattend.model import (
    Answer,
    Candidate,
    CoattendError,
    InputError,
    ModelError,
    Query,
    TooLargeError,
)

if TYPE_CHECKING:
    from coattend.app.documents import Document, read_document
    from coattend.model.pipeline import pipeline
    from coattend.model.reader import Reader

__all__ = [
    "Answer",
    "Candidate",
    "CoattendError",
    "Document",
    "InputError",
    "ModelError",
    "Query",
    "Reader",
    "TooLargeError",
    "pipeline",
    "read_document",
]

# These bring in libraries whose import `coattend --help` should not wait for.
_LATE = {
    "Document": "app.documents",
    "Reader": "model.reader",
    "pipeline": "model.pipeline",
    "read_document": "app.documents",
}

if not TYPE_CHECKING:  # a type checker would take it as leave to import any name

    def __getattr__(name: str) -> object:
        if name not in _LATE:
            raise AttributeError(f"module 'coattend' has no attribute {name!r}")
        return getattr(import_module(f"coattend.{_LATE[name]}"), name)


def __dir__() -> list[str]:
    return __all__
