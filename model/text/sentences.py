"""What a sentence is. A line that was not merely wrapped is one too."""

import regex

_REACH = 240
_NOT_AN_END = r"(?<!\b(?:\p{L}|Mrs?|Ms|Dr|Prof|St|No|Fig|vs|al)|(?:^|\n) {0,8}[\d.]{1,8})"
_WRAPPED = r"(?<=[^\n\t]{50})\n {0,8}\p{Ll}[^\s:]{0,40}+[ \r\n]"
_END = regex.compile(
    rf"""(?:\.(?<={_NOT_AN_END}\.)|[!?])["'\p{{Pf}})\]]{{0,4}}(?=\s++[^\p{{Ll}}])"""
    rf"""|(?!{_WRAPPED})\n|\u3002"""
)


def sentence_ends(text: str) -> list[int]:
    """The offset after each sentence but the last."""
    return [found.end() for found in _END.finditer(text)]


def sentence_around(text: str, start: int, end: int) -> tuple[str, str]:
    """What comes before the span and after it. A very long sentence is cut, with an ellipsis."""
    low, high = max(start - _REACH, 0), min(end + _REACH, len(text))
    ends = [found.end() for found in _END.finditer(text, low, high)]
    if (earlier := [offset for offset in ends if offset <= start]) or not low:
        before = text[max(earlier, default=0) : start]
    else:
        before = "…" + text[low:start].split(" ", 1)[-1]
    if later := [offset for offset in ends if offset >= end]:
        after = text[end : later[0]]
    else:
        after = text[end:] if high == len(text) else text[end:high].rsplit(" ", 1)[0] + "…"
    return before.lstrip(), after.rstrip()
