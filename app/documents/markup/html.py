"""Reads HTML and XHTML."""

import re
from contextlib import suppress

import turbohtml

from coattend.app.documents.document import UNKNOWN, Document
from coattend.app.documents.markup.rendering import render

_MEDIA_RULE = re.compile(r"@media([^{}@]*+)\{((?:[^{}@]*+\{[^{}@]*+\})*+)\s*+\}")
_NOT_A_WIDE_SCREEN = re.compile(r"print|speech|max-|<|prefers-|portrait|\bnot\b|-ms-|-webkit-")


def read_html(data: bytes | str, max_characters: int) -> Document:
    """Bytes are decoded as a browser would decode them."""
    page = turbohtml.parse(data, positions=False)
    for style in page.select("style"):  # the cascade skips media rules, and knows no `media`
        unused = _NOT_A_WIDE_SCREEN.search(style.attr("media") or "")
        style.set_text("" if unused else _MEDIA_RULE.sub(_on_a_wide_screen, style.text))
    document = render(page, max_characters)
    if UNKNOWN in document.text:
        document.notes.append(f"Characters that could not be read show as {UNKNOWN}.")
    return document


def read_xhtml(data: bytes, max_characters: int) -> Document:
    """As XML, in which `<script/>` is closed. What is not well-formed is read as HTML."""
    from lxml import etree
    from lxml.html import xhtml_to_html

    with suppress(etree.XMLSyntaxError):
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
        xhtml_to_html(root)
        html = etree.tostring(root, method="html", encoding="unicode")
        return read_html(html, max_characters)
    return read_html(data, max_characters)


def _on_a_wide_screen(rule: re.Match[str]) -> str:
    return "" if _NOT_A_WIDE_SCREEN.search(rule[1]) else rule[2]
