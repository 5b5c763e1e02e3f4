"""Turns a tree of HTML into the text that a browser shows."""

import re
import sys
from collections.abc import Iterator

import turbohtml
from turbohtml import Element, Node, Text
from turbohtml.cssom import computed_style

from coattend.app.documents.document import Document
from coattend.app.documents.limits import check_length
from coattend.app.documents.shape import fraction, grid_text, lowered, raised, tick_box
from coattend.app.documents.symbols import counted

Style = dict[str, str]
_PROPERTIES = (
    *("display", "visibility", "float", "overflow-y", "max-height"),
    *("font-size", "vertical-align", "white-space", "list-style-type"),
)
_NEVER_SHOWN = {"script", "style", "template", "datalist", "rp", "rt", "desc", "annotation"}
_BLOCKS = "p h1 h2 h3 h4 h5 h6 pre blockquote table ul ol dl hr title section article figure"
_LINES = (
    "div li tr dt dd caption figcaption header footer nav aside address summary details main "
    "center form fieldset legend text textarea"
)
_GAPS = (
    dict.fromkeys(_BLOCKS.split(), "\n\n")
    | dict.fromkeys(_LINES.split(), "\n")
    | dict.fromkeys(("button", "input", "select"), " ")
)
_DISPLAY_GAPS = {"inline-block": " ", "inline-flex": " ", "table-cell": "\t"} | dict.fromkeys(
    ("block", "flex", "grid", "list-item", "table", "table-row"), "\n"
)
_WIDTH = {"": 0, " ": 1, "\t": 2, "\n": 3, "\n\n": 4}
_LIST_STYLES = {"lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
_SPACE = re.compile(r"[ \t\r\n\f]+")
_ZERO = re.compile(r"0[a-z%]*")
_UNSEEN_CHARACTERS = dict.fromkeys(map(ord, "\xad\u200b\u034f\ufeff")) | {0xA0: " "}
_MOST_SPANNED = 50
_DEEPEST = 512  # the parser nests no deeper


def render(page: turbohtml.Document, max_characters: int) -> Document:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 8 * _DEEPEST))
    renderer = _Renderer(max_characters)
    return Document(renderer.text_of(page, None), notes=list(renderer.notes))


class _Flow:
    """Text, in which gaps that meet become the widest of them."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.gap = self.marker = ""

    def part(self, gap: str) -> None:
        if _WIDTH[gap] > _WIDTH[self.gap] and not self.marker:
            self.gap = gap

    def write(self, text: str) -> None:
        if text:
            self.pieces += (self.gap if self.pieces else "", self.marker, text)
            self.gap = self.marker = ""

    def write_spaced(self, text: str) -> None:
        self.part(" " * text.startswith(" "))
        self.write(text.strip(" "))
        self.part(" " * text.endswith(" "))


class _Renderer:
    def __init__(self, max_characters: int) -> None:
        self.notes: dict[str, None] = {}
        self._size, self._max_characters = 0, max_characters
        self._verbatim = self._lists = 0

    def text_of(self, node: Node, style: Style | None) -> str:
        self._children(node, style, flow := _Flow())
        return "".join(flow.pieces)

    def _children(self, node: Node, style: Style | None, flow: _Flow) -> None:
        markers = _markers(node, style)
        side_by_side = style is not None and style["display"].endswith(("flex", "grid"))
        after_link = False
        for child in node.children:
            if isinstance(child, Text):
                self._text(child.text, style, flow)
            elif isinstance(child, Element) and (shown := self._style_if_shown(child)):
                flow.part("\t" if side_by_side else " " * (after_link and child.tag == "a"))
                if child.tag == "li":
                    flow.part("\n")
                    flow.marker += next(markers, "")
                self._element(child, shown, flow)
            after_link = isinstance(child, Element) and child.tag == "a"

    def _text(self, text: str, style: Style | None, flow: _Flow) -> None:
        if style is None:
            return
        if style["visibility"] in ("hidden", "collapse") or _ZERO.fullmatch(style["font-size"]):
            self._leave_out(text, "Hidden")
            return
        if self._verbatim or style["white-space"].startswith("pre"):
            flow.write(text.translate(_UNSEEN_CHARACTERS).rstrip("\n"))
            flow.part(text[len(text.rstrip("\n")) :][:2])
        else:
            flow.write_spaced(text := _SPACE.sub(" ", text.translate(_UNSEEN_CHARACTERS)))
        self._count(len(text.strip()))

    def _style_if_shown(self, element: Element) -> Style | None:
        if element.tag in _NEVER_SHOWN:
            return None
        if element.tag in ("iframe", "frame"):
            self.notes["Frames were not read."] = None
            return None
        computed = computed_style(element)
        style = {name: computed[name].lower() for name in _PROPERTIES}
        if element.tag in ("html", "body"):  # pages hide these until a script has run
            return style
        clipped = style["overflow-y"] == "hidden" and _ZERO.fullmatch(style["max-height"])
        closed = element.tag == "dialog" and element.attr("open") is None
        if style["display"] == "none" or element.attr("hidden") is not None or clipped or closed:
            self._leave_out(element.text, "Hidden")
        elif element.tag in ("s", "del", "strike") or "line-through" in (
            element.attr("style") or ""
        ):
            self._leave_out(element.text, "Struck")
        else:
            return style
        return None

    def _leave_out(self, text: str, kind: str) -> None:
        if text.strip():
            self.notes[f"{kind} text was left out."] = None

    def _element(self, element: Element, style: Style, flow: _Flow) -> None:
        tag, is_list = element.tag, element.tag in ("ul", "ol")
        gap = "\n" if is_list and self._lists else _GAPS.get(tag)
        gap = gap or _DISPLAY_GAPS.get(style["display"], " " * (style["float"] != "none"))
        flow.part(gap)
        if tag == "br":
            flow.part("\n\n" if flow.gap == "\n" else "\n")
        elif tag == "table":
            flow.write(self._table(element))
        elif tag in ("img", "input", "select"):
            self._text(_value(element), style, flow)
        elif tag == "sup" or style["vertical-align"] == "super":
            flow.write_spaced(raised(self.text_of(element, style)))
        elif tag == "sub" or style["vertical-align"] == "sub":
            flow.write_spaced(lowered(self.text_of(element, style)))
        elif tag in ("mfrac", "msup", "msub") and len(parts := _elements(element)) == 2:
            first, second = (self.text_of(part, style) for part in parts)
            shift = {"msup": raised, "msub": lowered}.get(tag)
            flow.write(first + shift(second) if shift else fraction(first, second))
        else:
            self._verbatim += tag in ("pre", "textarea")
            self._lists += is_list
            self._children(element, style, flow)
            self._verbatim -= tag in ("pre", "textarea")
            self._lists -= is_list
        if tag == "li":
            flow.marker = ""
        flow.part(gap)
        if tag == "dt" and _next_tag(element) == "dd" and flow.pieces:  # they make a row
            flow.gap, flow.marker = "", "\t"
        elif tag == "dd":
            flow.marker = ""

    def _table(self, table: Element) -> str:
        rows: list[list[str]] = []
        spanned: dict[int, int] = {}  # for a column, the last row that a cell above reaches
        for cells in self._rows(table):
            row: list[str] = []
            for cell, style in cells:
                while spanned.get(len(row), -1) >= len(rows):
                    row.append("")
                    self._count(1)
                across = min(max(_integer(cell, "colspan", 1), 1), _MOST_SPANNED)
                last = len(rows) + _integer(cell, "rowspan", 1) - 1
                spanned |= dict.fromkeys(range(len(row), len(row) + across), last)
                row += [self.text_of(cell, style), *[""] * (across - 1)]
            rows.append(row)
        return grid_text(rows)

    def _rows(self, group: Element) -> Iterator[list[tuple[Element, Style]]]:
        for child, style in self._shown(group):
            if child.tag == "tr":
                yield [cell for cell in self._shown(child) if cell[0].tag in ("td", "th")]
            elif child.tag == "caption":
                yield [(child, style)]
            else:
                yield from self._rows(child)

    def _shown(self, parent: Element) -> list[tuple[Element, Style]]:
        return [(e, style) for e in _elements(parent) if (style := self._style_if_shown(e))]

    def _count(self, characters: int) -> None:
        self._size += characters
        check_length(self._size, self._max_characters)


def _elements(parent: Node) -> list[Element]:
    return [child for child in parent.children if isinstance(child, Element)]


def _next_tag(element: Element) -> str:
    return next((node.tag for node in element.next_siblings if isinstance(node, Element)), "")


def _integer(element: Element, name: str, default: int) -> int:
    found = re.match(r"\s*(-?\d{1,9})", element.attr(name) or "")
    return int(found[1]) if found else default


def _markers(node: Node, style: Style | None) -> Iterator[str]:
    """The number before each item of an ordered list."""
    if isinstance(node, Element) and node.tag == "ol" and style:
        kind = style["list-style-type"]
        items = [item for item in _elements(node) if item.tag == "li"] if kind != "none" else []
        step = 1 if node.attr("reversed") is None else -1
        number = _integer(node, "start", 1 if step > 0 else len(items)) - step
        for item in items:
            number = _integer(item, "value", number + step)
            yield f"{counted(number, _LIST_STYLES.get(kind) or node.attr('type') or '1')}. "


def _value(element: Element) -> str:
    """What a picture stands for, or what a form's field holds."""
    if element.tag == "img":
        return element.attr("alt") or ""
    if element.tag == "select":
        chosen = element.select("option[selected]") or element.select("option")[:1]
        return ", ".join(option.text.strip() for option in chosen)
    kind = (element.attr("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return tick_box(element.attr("checked") is not None)
    return "" if kind in ("hidden", "password") else element.attr("value") or ""
