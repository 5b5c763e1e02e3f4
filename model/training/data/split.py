"""Holds out whole articles, so that validation sees only texts that training did not."""

import hashlib

from coattend.model.datasets import Example
from coattend.model.errors import InputError

Files = list[list[Example]]


def articles(files: Files) -> dict[str, str]:
    """Each text's article: its title in the first file whose titles tell texts apart, or itself."""
    found: dict[str, str] = {}
    for examples in files:
        if len({example.title for example in examples}) > 1:
            found = {e.context: e.title for e in examples if e.title} | found
    return {e.context: found.get(e.context, e.context) for examples in files for e in examples}


def _place(name: str) -> float:
    """From 0 to 1. It depends on the name alone, so files that share articles split alike."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) / 2**64


def hold_out(files: Files, share: float) -> tuple[Files, Files]:
    """Each file's training and held-out examples."""
    article_of = articles(files)
    groups = [[article_of[example.context] for example in examples] for examples in files]
    if len(set().union(*groups)) < 2:  # all about one text
        groups = [[example.question for example in examples] for examples in files]
    places = {name: _place(name) for name in set().union(*groups)}
    if len(places) < 2:
        raise InputError("Training needs at least two different questions: one is held out.")
    ordered = sorted(places.values())
    border = min(max(share, ordered[1]), ordered[-1])  # at least one article on each side

    def side(held: bool) -> Files:
        return [
            [e for e, name in zip(examples, names, strict=True) if (places[name] < border) == held]
            for examples, names in zip(files, groups, strict=True)
        ]

    return side(held=False), side(held=True)
