"""Reads Markdown, HTML and e-mail as the text that a reader of them sees."""

import email.policy
import re
from html.parser import HTMLParser

from markdown_it import MarkdownIt

from coattend.app.documents.document import Document, check_length
from coattend.app.documents.plain import decode
from coattend.app.documents.wraps import unwrap
from coattend.model import InputError

_UNSEEN = ("script", "style", "template")
_BLOCKS = "p h1 h2 h3 h4 h5 h6 pre blockquote table ul ol dl hr title section article figure"
_LINES = "br div li tr dt dd caption figcaption header footer nav aside address summary option"
_BREAKS = dict.fromkeys(_BLOCKS.split(), "\n\n") | dict.fromkeys(_LINES.split(), "\n")
_SPACE = re.compile(r"[ \t\r\n]+")


def read_markdown(data: bytes, max_characters: int) -> Document:
    source = decode(data)
    check_length(len(source), max_characters)
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    return Document(_visible_text(parser.render(source), max_characters))


def read_html(data: bytes, max_characters: int) -> Document:
    return Document(_visible_text(decode(data), max_characters))


def read_email(data: bytes, max_characters: int) -> Document:
    try:
        message = email.message_from_bytes(data, policy=email.policy.default)
        body = message.get_body(("plain", "html"))
        if body is None:
            raise InputError("file is an e-mail with no text in its body.")
        source = body.get_content(errors="strict")
        names = ("From", "To", "Date", "Subject")
        head = "".join(f"{name}: {message[name]}\n" for name in names if name in message)
        attached = any(part.is_attachment() for part in message.walk())
    except (UnicodeError, LookupError, RecursionError):
        raise InputError("file is an e-mail that cannot be decoded; save its text.") from None
    if body.get_content_subtype() == "html":
        text = _visible_text(source, max_characters)
    else:
        check_length(len(source), max_characters)
        text = unwrap(source).text
    return Document(f"{head}\n{text}".strip(), notes=["Attachments were not read."] * attached)


def _visible_text(html: str, max_characters: int) -> str:
    parser = _VisibleText(max_characters)
    parser.feed(html)
    parser.close()
    return "".join(parser.pieces).strip()


class _VisibleText(HTMLParser):
    def __init__(self, max_characters: int) -> None:
        super().__init__()
        self._size, self._max_characters = 0, max_characters
        self.pieces: list[str] = []
        self._gap = ""  # what parts the next text from the last
        self._hidden = self._verbatim = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._cross(tag, opening=True)
        if tag == "img":
            self.handle_data(dict(attrs).get("alt") or "")

    def handle_endtag(self, tag: str) -> None:
        self._cross(tag, opening=False)

    def handle_data(self, data: str) -> None:
        if self._hidden:
            return
        spaced = data if self._verbatim else _SPACE.sub(" ", data)
        text = spaced if self._verbatim else spaced.strip(" ")
        if spaced.startswith(" ") and not self._verbatim:
            self._gap = self._gap or " "
        if text:
            self._size += len(text)
            check_length(self._size, self._max_characters)
            self.pieces += (self._gap, text)
            self._gap = " " if spaced.endswith(" ") and not self._verbatim else ""

    def _cross(self, tag: str, opening: bool) -> None:
        if tag in _UNSEEN:
            self._hidden = opening
        if tag == "pre":
            self._verbatim = opening
        gap = "\t" if tag in ("td", "th") else _BREAKS.get(tag, "")
        self._gap = max(self._gap, gap, key=["", " ", "\t", "\n", "\n\n"].index)
