"""Tells a line that the layout wrapped from one that its writer ended."""

import re

from coattend.app.documents.layout.page import Run

WRAP = "\v"
"""Stands where a wrapped line ended, until the hyphens are settled."""
BULLETS = "•◦▪▫■□●○‣\u2043∙·➢➤►▶❖♦✓✔☐☑☒*\u2013\u2014-"
MARKER = re.compile(
    rf"[{BULLETS}]|\d{{1,2}}(?:\.\d{{1,2}})+\.?|\(?(?:\d{{1,3}}|[A-Za-z]|[ivx]{{2,4}})[.)]"
)
_ITEM = re.compile(
    rf"[{BULLETS[:-3]}]|- |\(?(?:\d{{1,2}}|[a-z]|[ivx]{{2,4}})[.)] "
    r"|\d{1,2}(?:\.\d{1,2})+\.? [A-Z]"
    r"|\[[X ]\]|[A-Z][\w'./#()-]{0,30}(?: [\w'./#()-]{1,30}){0,4} ?:(?: |$)"
    r"|\[?\d{4}-\d\d-\d\d[ T]\d\d:|([-=_*])\1{3}"
)
_STOP = re.compile(r"[.!?:][\"')\]\u2019\u201d]?$")
_PLAIN_WORD = re.compile(r"[(\"'\u2018\u201c]?[^\W\d_]+(?![\w.+-]{0,40}[@:/]\S|\.\w|\w)")
_UNFINISHED = re.compile(
    r"\b(?:[Ss]ections?|[Cc]lauses?|[Aa]rticle|[Pp]aragraph|Figure|Table|an?|the|of|in|to|by|as|at"
    r"|one|two|three|four|five|six|ten|twelve|thirty|sixty|ninety)$"
)


def is_unfinished(text: str) -> bool:
    """Whether it ends in a word after which "4.2" or "(6)" starts no item."""
    return bool(_UNFINISHED.search(text[-12:]))


def starts_an_item(text: str) -> bool:
    """A list item, a clause, a `Label: value` or a line of a log."""
    return bool(_ITEM.match(text))


def ends_a_sentence(text: str) -> bool:
    return bool(_STOP.search(text[-2:]))


def starts_in_mid_sentence(text: str) -> bool:
    word = _PLAIN_WORD.match(text)
    return word is not None and word[0].islower()


def runs_on(line: str, below: str) -> bool:
    """Whether the words alone say that a sentence goes on."""
    return starts_in_mid_sentence(below) and not ends_a_sentence(line) and not starts_an_item(below)


def reach(line: Run, below: Run) -> float:
    """How far right the line would come with the first word of the next."""
    word = len(below.text.partition(" ")[0].partition("-")[0])
    return line.right + (word + 1) * (below.right - below.left) / len(below.text)


def same_size(one: Run, other: Run) -> bool:
    return 0.88 < one.size / other.size < 1.14
