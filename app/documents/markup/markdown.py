"""Reads Markdown as it is rendered. Angle brackets that are not plainly HTML stay as text."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from coattend.app.documents.document import Document
from coattend.app.documents.limits import check_length
from coattend.app.documents.markup.html import read_html
from coattend.app.documents.text.plain import decode

_FRONT_MATTER = re.compile(
    r"""(?sx) \s*+ (?: --- [ \t]*+\r?\n (?=(?:\#[^\n]*+\n|\r?\n)*+[\w"'-][\w"' -]*+:\s) .*?
                           \n(?:---|\.\.\.)
                     | \+\+\+ [ \t]*+\r?\n .*? \n\+\+\+ ) [ \t]*+(?:\r?\n|\Z)"""
)
_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]*+)[^<>]*+>")
_ALONE = {"br", "hr", "img", "wbr", "input", "source", "col"}
_STRUCTURE_NAMES = (
    "p div span a b i u s em strong small big sub sup del ins strike mark kbd code tt samp var q "
    "abbr cite font center h1 h2 h3 h4 h5 h6 ul ol li dl dt dd table thead tbody tfoot tr td th "
    "caption colgroup details summary blockquote pre figure figcaption picture section article "
    "header footer nav aside main html head body label button video audio svg path"
)
_STRUCTURE = set(_STRUCTURE_NAMES.split())
_SWALLOWING = {"script", "style", "template", "textarea", "title", "select", "iframe"}
"""Left open, these would take the rest of the file with them."""
_LONG_BLOCK = re.compile(r"(?im)^( {0,3})<(script|style|textarea|pre|!--)")
_LONG_BLOCK_END = re.compile(r"(?i)</(script|style|textarea|pre)>")


def read_markdown(data: bytes, max_characters: int) -> Document:
    source = decode(data)
    check_length(len(source), max_characters)
    front = _FRONT_MATTER.match(source)
    parser = MarkdownIt("commonmark", {"maxNesting": 40}).enable(["table", "strikethrough"])
    tokens = parser.parse(_escape_open_blocks(source[front.end() :] if front else source))
    for token in tokens:
        _escape_stray_tags(token)
    document = read_html(parser.renderer.render(tokens, parser.options, {}), max_characters)
    if front:
        document.notes.append("The front matter was left out.")
    return document


def _escape_open_blocks(source: str) -> str:
    """A line that starts with one of a few tags begins a block that only its end tag ends."""
    last_end = {end[1].lower(): end.start() for end in _LONG_BLOCK_END.finditer(source)}
    last_end["!--"] = source.rfind("-->")

    def escaped(opening: re.Match[str]) -> str:
        closed = last_end.get(opening[2].lower(), -1) > opening.start()
        return opening[0] if closed else f"{opening[1]}\u200b<{opening[2]}"  # shows as nothing

    return _LONG_BLOCK.sub(escaped, source)


def _escape_stray_tags(block: Token) -> None:
    is_html = block.type == "html_block"
    tokens = [block] if is_html else [t for t in block.children or () if t.type == "html_inline"]
    tags = [tag for token in tokens for tag in _TAG.finditer(token.content)]
    paired = {tag[2] for tag in tags if tag[1]} & {tag[2] for tag in tags if not tag[1]}
    # A block of HTML may be closed in a later one, but a tag in a sentence is closed in it.
    real = _ALONE | (_STRUCTURE | paired if is_html else paired - _SWALLOWING)
    for token in tokens:
        token.content = _TAG.sub(lambda t: t[0] if t[2] in real else escape(t[0]), token.content)
