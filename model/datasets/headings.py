"""The names that people give to a question's fields."""

from collections.abc import Iterable

from coattend.model.errors import InputError

_OTHER_NAMES = {
    "question": ("questions", "query"),
    "context": ("contexts", "passage", "passages", "paragraph", "text"),
    "answer": ("answer_text", "answers.text"),
    "answer_start": ("answers.answer_start",),
    "file": ("files", "filename", "file_name", "path", "file_path"),
}


def field_name(heading: str) -> str:
    """`Answer Start` and `answer_start` are the same field."""
    return "_".join(heading.strip(" \t\"'\ufeff\u200b").lower().replace("-", " ").split())


def field_names(headings: Iterable[str]) -> list[str]:
    """Another name stands for a field where its own is absent. Raises InputError if two could."""
    names = list(map(field_name, headings))
    for own, others in _OTHER_NAMES.items():
        found = [] if own in names else [name for name in others if name in names]
        if len(found) == 1:
            names = [own if name in found else name for name in names]
        elif found and own != "file":
            raise InputError(f"{found[0]} or {found[1]} could be meant; name the right one {own}.")
    return names
