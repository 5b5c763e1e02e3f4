"""Walks a DOCX's paragraphs, tables, text boxes, notes, headers and footers."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from coattend.app.documents.document import UNKNOWN, Document
from coattend.app.documents.formats import media_type_of, parse
from coattend.app.documents.limits import check_length
from coattend.app.documents.office.equations import equation_text
from coattend.app.documents.office.package import NOTHING, Element, Package, is_on, value
from coattend.app.documents.office.word.numbering import Numbering, format_number
from coattend.app.documents.office.word.styles import Properties, Styles, direct
from coattend.app.documents.shape import blocks_text, grid_text, lowered, raised, tick_box
from coattend.app.documents.symbols import as_shown

_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = ("pPr", "rPr", "sdtPr", "del", "moveFrom", "rt", "Fallback")  # the last is a second copy
_SHIFTS = {"superscript": raised, "subscript": lowered}
_SHIFTS_IN_A_LINE = _SHIFTS | {"moved up": raised, "moved down": lowered}
_NOTE_NUMBERS = {"footnote": "decimal", "endnote": "lowerRoman"}
_MOST_SPANNED = 63
_SHORT_LINE, _LONGEST_MARK = 80, 8
_LEAST_RISE, _LEAST_DROP = 4, 2


class _Block(NamedTuple):
    text: str
    tight: bool = False
    """Whether it is a line among lines, such as a list item, rather than a paragraph."""


class _Piece(NamedTuple):
    text: str
    shift: str = ""


def read_word(package: Package, part: str, root: Element, max_characters: int) -> Document:
    walker = _Walker(package, part, max_characters)
    texts = [walker.text(root)]
    for kind in _NOTE_NUMBERS:
        notes = {note.get("id"): note for note in package.linked_xml(part, f"{kind}s")}
        cited = walker.cited[kind].copy().items()
        lines = (f"{mark} {walker.text(notes.get(key, NOTHING))}".strip() for key, mark in cited)
        texts.append("\n".join(lines))
    margins = [*package.linked(part, "header"), *package.linked(part, "footer")]
    texts += dict.fromkeys(walker.text(package.xml(margin)) for margin in margins)
    text = blocks_text(texts)
    if UNKNOWN in text:
        walker.notes[f"Symbols that could not be read show as {UNKNOWN}."] = None
    return Document(text, notes=list(walker.notes))


class _Walker:
    def __init__(self, package: Package, part: str, max_characters: int) -> None:
        self.notes: dict[str, None] = {}
        self.cited: dict[str, dict[str, str]] = {kind: {} for kind in _NOTE_NUMBERS}
        self._package, self._links = package, package.links(part)
        self._styles = Styles(package.linked_xml(part, "styles"))
        self._numbering = Numbering(package.linked_xml(part, "numbering"))
        self._size, self._max_characters = 0, max_characters

    def text(self, container: Element) -> str:
        parts, last = [], _Block("")
        for block in self._blocks(container):
            if block.text.strip():
                parts += ["\n" if last.tight and block.tight else "\n\n", block.text]
            last = block
        return "".join(parts[1:])

    def _blocks(self, container: Element) -> Iterator[_Block]:
        carried: list[str] = []  # from paragraphs whose end was deleted or hidden
        for child in _within(container, ("p", "tbl", "altChunk")):
            if child.tag == "p":
                boxes: list[Element] = []
                ends = not _is_gone(child.find("pPr/rPr"))
                label, text = self._paragraph(child, boxes, counts=ends)
                carried.append(f"{label} {text.lstrip()}" if label and text.strip() else text)
                if not ends:
                    continue
                line = "".join(carried).strip(" \n").rstrip()
                is_a_line = 0 < len(line) <= _SHORT_LINE and line[-1] not in ".!?"
                yield _Block(line, is_a_line or bool(label and line))
                yield from (_Block(self.text(box)) for box in boxes)
            else:
                yield _Block("".join(carried))
                yield _Block(self._table(child) if child.tag == "tbl" else self._embedded(child))
            carried.clear()
        yield _Block("".join(carried))

    def _paragraph(self, paragraph: Element, boxes: list[Element], counts: bool) -> tuple[str, str]:
        """Its automatic number, and its text."""
        style_id = value(paragraph, "pPr/pStyle")
        style = self._styles.of(style_id)
        pieces = groupby(self._pieces(paragraph, style, boxes), lambda piece: piece.shift)
        text = ""
        for shift, group in pieces:
            mixed_number = shift == "fraction" and text[-1:].isdigit()
            shifts = _SHIFTS_IN_A_LINE if text[-1:].strip() else _SHIFTS
            text += " " * mixed_number + shifts.get(shift, str)("".join(p.text for p in group))
        self._count(len(text.strip()))
        listing = style | direct(paragraph.find("pPr/numPr"))
        if "numId" not in listing or not (counts or text.strip()):
            return "", text
        return self._numbering.next_label(listing["numId"], listing.get("ilvl"), style_id), text

    def _pieces(self, parent: Element, style: Properties, boxes: list[Element]) -> Iterator[_Piece]:
        for child in parent:
            if child.tag == "r":
                own = self._styles.of(value(child, "rPr/rStyle")) | direct(child.find("rPr"))
                if self._is_shown(child, looks := style | own):
                    yield from self._pieces(child, looks, boxes)
            elif child.tag == "t":
                text = as_shown(child.text or "", style.get("font", "")).replace("\xad", "")
                yield _Piece(text, _shift(style, text))
            elif child.tag == "sym":
                yield _Piece(as_shown(chr(int(child.attrib["char"], 16)), child.get("font", "")))
            elif child.tag in _MARKS:
                yield _Piece(_MARKS[child.tag])
            elif child.tag == "oMath":
                text = equation_text(child)
                yield _Piece(text, "fraction" * (len(child) > 0 and child[0].tag == "f"))
            elif child.tag in ("footnoteReference", "endnoteReference"):
                yield _Piece(self._cite(child))
            elif child.tag == "ffData":
                yield _Piece(_field_value(child))
            elif child.tag == "txbxContent":
                boxes.append(child)
            elif child.tag not in _UNSEEN and child.find("sdtPr/showingPlcHdr") is None:
                yield from self._pieces(child, style, boxes)

    def _is_shown(self, run: Element, looks: Properties) -> bool:
        hidden = is_on(looks.get("vanish"))
        if not (hidden or is_on(looks.get("strike")) or is_on(looks.get("dstrike"))):
            return True
        if run.findtext("t", "").strip():
            self.notes[f"{'Hidden' if hidden else 'Struck'} text was left out."] = None
        return False

    def _cite(self, reference: Element) -> str:
        kind = reference.tag.removesuffix("Reference")
        cited = self.cited[kind]
        mark = f"[{format_number(len(cited) + 1, _NOTE_NUMBERS[kind])}]"
        own_mark = is_on(reference.get("customMarkFollows"))
        return cited.setdefault(reference.attrib["id"], "" if own_mark else mark)

    def _table(self, table: Element) -> str:
        rows = []
        for row in _within(table, ("tr",)):
            if row.find("trPr/del") is None:
                cells = [""] * _span(row, "trPr/gridBefore", 0)
                for cell in _within(row, ("tc",)):
                    cells += [self.text(cell), *[""] * (_span(cell, "tcPr/gridSpan", 1) - 1)]
                rows.append(cells)
        return grid_text(rows)

    def _embedded(self, chunk: Element) -> str:
        """A file that a program put in for Word to convert."""
        part = self._links[chunk.attrib["r:id"]].part
        if not (media_type := media_type_of(part)):
            self.notes["An embedded document was not read; save the file again in Word."] = None
            return ""
        document = parse(self._package.read(part), media_type, self._max_characters)
        self._count(len(document.text))
        self.notes |= dict.fromkeys(document.notes)
        return document.text

    def _count(self, characters: int) -> None:
        self._size += characters
        check_length(self._size, self._max_characters)


def _within(parent: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """The children with these tags, also where a content control or the like wraps them."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, tags)


def _shift(looks: Properties, text: str) -> str:
    """Some programs make a superscript by moving a run up and giving it a size of its own."""
    height = looks.get("position", "")  # in half points
    could_be = "sz" in looks and len(text) <= _LONGEST_MARK and height.removeprefix("-").isdecimal()
    if could_be and not -_LEAST_DROP < int(height) < _LEAST_RISE:
        return "moved up" if int(height) > 0 else "moved down"
    return looks.get("vertAlign", "")


def _is_gone(mark: Element | None) -> bool:
    if mark is None:
        return False
    return is_on(direct(mark).get("vanish")) or any(e.tag in ("del", "moveFrom") for e in mark)


def _span(element: Element, path: str, default: int) -> int:
    return min(int(value(element, path, str(default))), _MOST_SPANNED)


def _field_value(field: Element) -> str:
    """Of an old-style tick box or drop-down, which leave no text behind."""
    if (box := field.find("checkBox")) is not None:
        checked = box.find("checked")
        return tick_box(
            is_on(value(box, "default") if checked is None else checked.get("val", "1"))
        )
    entries = [entry.get("val", "") for entry in field.findall("ddList/listEntry")]
    return entries[int(value(field, "ddList/result", "0"))] if entries else ""
