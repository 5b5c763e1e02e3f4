"""Reads a PPTX, with a slide for a page."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from coattend.app.documents.document import Document, name_pages
from coattend.app.documents.limits import check_length
from coattend.app.documents.office.equations import equation_text
from coattend.app.documents.office.package import NOTHING, Element, Package, is_on
from coattend.app.documents.shape import blocks_text, lowered, raised, table_text
from coattend.app.documents.symbols import as_shown, counted

_STYLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_BRACKETS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_SCHEME = re.compile(r"([a-z]*(?:[LU]c)?)(.*)")
_SAME_ROW = 90_000  # a tenth of an inch
_FURNITURE = ("sldNum", "sldImg", "hdr")


class _Shape(NamedTuple):
    top: float
    left: float
    text: str


def read_slides(package: Package, part: str, root: Element, max_characters: int) -> Document:
    links = package.links(part)
    reader, pages, hidden, size = _SlideReader(package), [], [], 0
    for number, entry in enumerate(root.findall("sldIdLst/sldId"), 1):
        name = links[entry.attrib["r:id"]].part
        slide = package.xml(name)
        if is_on(slide.get("show", "1")):
            pages.append(reader.slide(name, slide))
            check_length(size := size + len(pages[-1]), max_characters)
        else:
            pages.append("")
            hidden.append(number)
    notes = [f"Hidden slides were left out: {name_pages(hidden, 'slide')}."] if hidden else []
    return Document.of_pages(pages, [*notes, *reader.notes])


class _SlideReader:
    def __init__(self, package: Package) -> None:
        self.notes: dict[str, None] = {}
        self._package = package
        self._layouts: dict[str, dict[str, Element]] = {}

    def slide(self, name: str, slide: Element) -> str:
        places = {}
        for layout in self._package.linked(name, "slideLayout"):
            if layout not in self._layouts:
                shapes = self._package.xml(layout).iter("sp")
                self._layouts[layout] = {_placeholder(s).get("idx", ""): s for s in shapes}
            places = self._layouts[layout]
        spoken = self._shapes(self._package.linked_xml(name, "notesSlide"), {})
        return blocks_text([self._shapes(slide, places), spoken and f"Notes: {spoken}"])

    def _shapes(self, parent: Element, places: dict[str, Element]) -> str:
        """From the top down. Lines of text that stand side by side are a row."""
        rows: list[list[_Shape]] = []
        for shape in sorted(self._placed(parent, places), key=lambda shape: shape.top):
            if rows and shape.top - rows[-1][0].top < _SAME_ROW:
                rows[-1].append(shape)
            else:
                rows.append([shape])
        lines = ([shape.text for shape in sorted(row, key=lambda s: s.left)] for row in rows)
        return blocks_text(("\n\n" if "\n" in "".join(row) else "\t").join(row) for row in lines)

    def _placed(self, parent: Element, places: dict[str, Element]) -> Iterator[_Shape]:
        for child in parent:
            if child.tag in ("cSld", "spTree", "AlternateContent", "Choice"):
                yield from self._placed(child, places)
            elif child.tag in ("sp", "grpSp", "graphicFrame"):
                kind, key = (_placeholder(child).get(name, "") for name in ("type", "idx"))
                text = "" if kind in _FURNITURE else self._shape_text(child, places)
                if text and any(is_on(e.get("hidden")) for e in child.findall("*/cNvPr")):
                    self.notes["Hidden text was left out."] = None
                elif text:
                    top, left = _corner(child) or _corner(places.get(key, NOTHING)) or (0, 0)
                    yield _Shape(-1e12 if kind in ("title", "ctrTitle") else top, left, text)

    def _shape_text(self, shape: Element, places: dict[str, Element]) -> str:
        if shape.tag == "grpSp":
            return self._shapes(shape, places)
        rows = shape.findall(".//tbl/tr")
        table = table_text([self._text(cell) for cell in row.findall("tc")] for row in rows)
        return table or self._text(shape)

    def _text(self, holder: Element) -> str:
        lines: list[str] = []
        counts: dict[int, int] = {}
        for paragraph in holder.findall("txBody/p"):
            if text := "".join(map(self._run, paragraph)).strip():
                lines.append(_label(paragraph, counts) + text)
        return "\n".join(lines)

    def _run(self, run: Element) -> str:
        if run.tag == "br":
            return "\n"
        if run.tag not in ("r", "fld"):
            return "".join(map(equation_text, run.iter("oMath")))
        looks, text = next(run.iter("rPr"), NOTHING), run.findtext("t", "")
        if looks.get("strike", "noStrike") != "noStrike":
            self.notes["Struck text was left out."] = None
            return ""
        fonts = {font.tag: font.get("typeface", "") for font in looks}
        symbols = re.sub("[\uf000-\uf0ff]", lambda s: as_shown(s[0], fonts.get("sym", "")), text)
        text = as_shown(symbols, fonts.get("latin", ""))
        height = float(looks.get("baseline", "0").rstrip("%"))
        return raised(text) if height > 0 else lowered(text) if height else text


def _placeholder(shape: Element) -> Element:
    return next(shape.iterfind("*/nvPr/ph"), NOTHING)


def _corner(shape: Element) -> tuple[float, float] | None:
    for offset in (*shape.findall("*/xfrm/off"), *shape.findall("xfrm/off")):
        return float(offset.attrib["y"]), float(offset.attrib["x"])
    return None


def _label(paragraph: Element, counts: dict[int, int]) -> str:
    """Its automatic number. `counts` holds how far each level has come."""
    level = int(next(paragraph.iterfind("pPr"), NOTHING).get("lvl", 0))
    numbering = paragraph.find("pPr/buAutoNum")
    for deeper in [at for at in counts if at >= level + (numbering is not None)]:
        del counts[deeper]
    if numbering is None or not (scheme := _SCHEME.match(numbering.get("type", ""))):
        return ""
    counts[level] = counts.get(level, int(numbering.get("startAt", 1)) - 1) + 1
    number = counted(counts[level], _STYLES.get(scheme[1], "1"))
    return _BRACKETS.get(scheme[2], "{}.").format(number) + " "
