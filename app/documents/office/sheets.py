"""Reads an XLSX, with a sheet for a page and each value as it is displayed."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import accumulate

from coattend.app.documents.document import Document
from coattend.app.documents.limits import check_length
from coattend.app.documents.office.number_formats import BUILT_IN, displayed, serial_of
from coattend.app.documents.office.package import NOTHING, Element, Package, is_on, value
from coattend.app.documents.shape import blocks_text, lowered, raised, table_text

_COLUMNS = 16_384
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_SHIFTS = {"superscript": raised, "subscript": lowered}


def read_sheets(package: Package, part: str, root: Element, max_characters: int) -> Document:
    links = package.links(part)
    book, pages = _Workbook(package, part, root, max_characters), []
    sheets = root.findall("sheets/sheet")
    for sheet in sheets:
        name = sheet.attrib["name"]
        if sheet.get("state", "visible") == "visible":
            text = book.sheet(links[sheet.attrib["r:id"]].part)
            pages.append(f"{name}\n{text}" if text and len(sheets) > 1 else text)
        else:
            book.notes[f"The hidden sheet {name} was left out."] = None
            pages.append("")
    return Document.of_pages(pages, list(book.notes))


class _Workbook:
    def __init__(self, package: Package, part: str, root: Element, max_characters: int) -> None:
        self.notes: dict[str, None] = {}
        self._package, self._size, self._max_characters = package, 0, max_characters
        self._from_1904 = is_on(next(root.iterfind("workbookPr"), NOTHING).get("date1904"))
        self._strings = []
        for strings in package.linked(part, "sharedStrings"):
            for element in package.stream(strings):
                if element.tag == "si":
                    self._strings.append(self._rich_text(element))
                    element.clear()
        styles = package.linked_xml(part, "styles")
        own = {
            int(f.attrib["numFmtId"]): f.get("formatCode", "") for f in styles.iterfind("*/numFmt")
        }
        codes, looks = BUILT_IN | own, styles.findall("cellXfs/xf")
        struck = {at for at, font in enumerate(styles.findall("fonts/font")) if _is_struck(font)}
        self._codes = {at: codes.get(int(x.get("numFmtId", 0)), "") for at, x in enumerate(looks)}
        self._struck = {at for at, x in enumerate(looks) if int(x.get("fontId", 0)) in struck}

    def sheet(self, part: str) -> str:
        texts = [table_text(self._rows(part))]
        for drawing in self._package.linked(part, "drawing"):
            self._package.links(drawing)  # for the notes on pictures and charts
            lines = (p.iterfind("*/t") for p in self._package.xml(drawing).iterfind(".//txBody/p"))
            texts.append("\n".join("".join(run.text or "" for run in runs) for runs in lines))
        return blocks_text(texts)

    def _rows(self, part: str) -> Iterator[list[str]]:
        edges = [0] * (_COLUMNS + 1)  # +1 where hidden columns start, and -1 where they end
        hidden_upto: list[int] = []
        last = 0
        for element in self._package.stream(part):
            if element.tag == "col" and is_on(element.get("hidden")):
                edges[int(element.attrib["min"]) - 1] += 1
                edges[min(int(element.attrib["max"]), _COLUMNS)] -= 1
            elif element.tag == "cols":
                hidden_upto = [0, *accumulate(map(bool, accumulate(edges)))]
            elif element.tag == "row":
                number = int(element.get("r", last + 1))
                if number > last + 1:
                    yield []
                last, cells = number, self._cells(element, hidden_upto)
                if not is_on(element.get("hidden")):
                    yield cells
                elif cells:
                    self.notes["Hidden rows were left out."] = None
                element.clear()

    def _cells(self, row: Element, hidden_upto: list[int]) -> list[str]:
        cells: list[str] = []
        column = -1
        for cell in row.iterfind("c"):
            column = _column(cell.attrib["r"]) if "r" in cell.attrib else column + 1
            if not (text := self._value(cell) if len(cell) else ""):
                continue
            before, upto = hidden_upto[column : column + 2] or (0, 0)
            if upto > before:
                self.notes["Hidden columns were left out."] = None
            else:
                cells += [*[""] * (column - before - len(cells)), text]
        if not is_on(row.get("hidden")):
            self._size += sum(map(len, cells)) + max(len(cells) - 1, 0)
            check_length(self._size, self._max_characters)
        return cells

    def _value(self, cell: Element) -> str:
        kind, stored, look = cell.get("t", "n"), cell.findtext("v"), int(cell.get("s", 0))
        if look in self._struck:
            self.notes["Struck text was left out."] = None
            return ""
        if kind == "inlineStr":
            return self._rich_text(next(cell.iterfind("is"), NOTHING))
        if not stored:
            if kind != "str" and cell.find("f") is not None:
                self.notes[
                    "Formulas with no saved result were left out; save the file in Excel."
                ] = None
            return ""
        if kind == "s":
            return self._strings[int(stored)]
        if kind == "b":
            return "TRUE" if is_on(stored) else "FALSE"
        if kind == "d":
            moment = datetime.fromisoformat(stored if "-" in stored else f"1899-12-30T{stored}")
            return displayed(serial_of(moment), self._codes.get(look) or BUILT_IN[14], False)
        if kind == "n":
            return displayed(float(stored), self._codes.get(look, ""), self._from_1904)
        return stored

    def _rich_text(self, string: Element) -> str:
        pieces = [string.findtext("t", "")]
        for run in string.iterfind("r"):
            if any(map(_is_struck, run.iterfind("rPr"))):
                self.notes["Struck text was left out."] = None
            else:
                pieces.append(_SHIFTS.get(value(run, "rPr/vertAlign"), str)(run.findtext("t", "")))
        return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), "".join(pieces))


def _is_struck(font: Element) -> bool:
    return any(is_on(strike.get("val", "1")) for strike in font.iterfind("strike"))


def _column(reference: str) -> int:
    column = 0
    for letter in reference.rstrip("0123456789")[:3].upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return column - 1
