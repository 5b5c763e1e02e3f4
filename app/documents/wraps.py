"""Takes out the line breaks that a PDF or a mail program put in the middle of sentences."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from coattend.app.documents.document import Document
from coattend.app.documents.hyphens import Hyphens

_LINE = re.compile(r"((?:>+(?: |(?=[\r\n]|\Z)))*)([ \t]*)([^\r\n]*)(\r\n?|\n|)")
_ITEM = re.compile(r"(?:[-*+•◦▪#|]+|\d{1,2}(?:\.\d{1,2})*[.)]|[A-Z][\w-]*(?: [\w-]+)?:)\s")
_NARROWEST, _WIDEST = 20, 160
_NEIGHBOURS = 2


class _Line(NamedTuple):
    start: int
    margin: int
    """Where an e-mail's quotation marks end."""
    text_start: int
    text: str
    stop: int
    """Where the line break is."""


def unwrap(source: str) -> Document:
    """Headings, lists and tables keep their lines. The anchors lead back to `source`."""
    pieces, anchors, size, done = [], [], 0, 0
    for start, end, replacement in _edits(source):
        if source[start:end] != replacement:
            pieces += [source[done:start], replacement]
            size += start - done + len(replacement)
            anchors.append((size, done := end))
    return Document("".join([*pieces, source[done:]]), anchors=anchors)


def _edits(source: str) -> Iterator[tuple[int, int, str]]:
    lines = [
        _Line(found.start(), found.end(1), found.start(3), found[3].rstrip(), found.end(3))
        for found in _LINE.finditer(source)
        if found[0]
    ]
    hyphens = Hyphens(source)
    if len(lines) > 1 and _quoted(lines[0]) and _quoted(lines[1]):
        yield 0, lines[0].margin, ""
    for index, below in enumerate(lines[1:], 1):
        line, near = lines[index - 1], lines[max(index - 1 - _NEIGHBOURS, 0) : index + _NEIGHBOURS]
        end = line.text_start + len(line.text)
        # One line that starts with > may mean "more than".
        in_quote = _quoted(below) and any(map(_quoted, [line, *lines[index + 1 : index + 2]]))
        if _quoted(below) != in_quote or not _wrapped(line, below, near):
            yield line.stop, below.margin if in_quote else below.start, "\n"
        elif line.text[-1] in "-\u2010\xad" and line.text[-2:-1].isalnum():
            yield end - hyphens.splits_a_word(line.text, below.text), below.text_start, ""
        else:
            yield end, below.text_start, " "


def _quoted(line: _Line) -> bool:
    return line.margin > line.start


def _wrapped(line: _Line, below: _Line, near: list[_Line]) -> bool:
    """Whether the sentence plainly goes on, or the next word would not have fitted."""
    if not line.text or not below.text or _ITEM.match(below.text) or "\t" in line.text:
        return False
    if line.margin - line.start != below.margin - below.start:
        return False
    needed = len(line.text) + 1 + len(below.text.split(maxsplit=1)[0])
    if needed < _NARROWEST:
        return False
    if below.text[0].islower() and line.text[-1] not in ".!?:":
        return True
    width = max(len(other.text) for other in near)
    return width <= _WIDEST and needed > 0.85 * width and any(map(str.isalnum, below.text))
