"""Prints users' text so that it cannot steer the terminal."""

import re

from rich.console import Console

# C0 and C1 controls but for tab and line feed, what reorders a line, and undecoded bytes.
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SPACE = re.compile(r"\s+")


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def inert(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return inert(_SPACE.sub(" ", text))


def warn(place: str, message: str) -> None:
    console(stderr=True).print(one_line(f"{place}: {message}"))
