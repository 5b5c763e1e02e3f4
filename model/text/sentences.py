"""Finds the sentence around a span."""

import regex

_REACH = 240
_NOT_AN_END = r"(?<!\b(?:\p{L}|Mrs?|Ms|Dr|Prof|St|No|Fig|vs|al))"
_END = regex.compile(
    rf"""(?:{_NOT_AN_END}\.|[!?])["'\p{{Pf}})\]]*(?=\s+[^\s\p{{Ll}}])|[\n\u3002]"""
)


def sentence_around(text: str, start: int, end: int) -> tuple[str, str]:
    """What comes before the span and after it. A very long sentence is cut, with an ellipsis."""
    low, high = max(start - _REACH, 0), min(end + _REACH, len(text))
    earlier = [found.end() for found in _END.finditer(text, low, start + 1) if found.end() <= start]
    if earlier or not low:
        before = text[max(earlier, default=0) : start]
    else:
        before = "…" + text[low:start].split(" ", 1)[-1]
    if later := _END.search(text, end - 1, high):
        after = text[end : later.end()]
    else:
        after = text[end:] if high == len(text) else text[end:high].rsplit(" ", 1)[0] + "…"
    return before.lstrip(), after.rstrip()
