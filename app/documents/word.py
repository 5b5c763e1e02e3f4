"""Reads a DOCX as Word shows it with every tracked change accepted.

It walks the XML, because python-docx's `Paragraph.text` leaves out tracked insertions, content
controls and text boxes.
"""

import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from coattend.app.documents.document import Document, check_length
from coattend.model import InputError, TooLargeError

UNPACKED_BYTES = 200_000_000
_XML_OUT_OF_MEMORY = 2  # lxml reports libxml2's XML_ERR_NO_MEMORY as a syntax error
_BESIDE_THE_BODY = (
    RELATIONSHIP_TYPE.FOOTNOTES,
    RELATIONSHIP_TYPE.ENDNOTES,
    RELATIONSHIP_TYPE.HEADER,
    RELATIONSHIP_TYPE.FOOTER,
)
_TEXT = (qn("w:t"), qn("m:t"))
_PARAGRAPH, _BOX, _ROW, _CELL = map(qn, ("w:p", "w:txbxContent", "w:tr", "w:tc"))
_MARKS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_UNSEEN = (
    *map(qn, ("w:pPr", "w:del", "w:moveFrom", "w:rt")),
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",  # a second copy
)


def read_word(data: bytes, max_characters: int) -> Document:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check(archive.infolist())
        document = docx.Document(io.BytesIO(data))
        links = [link for kind in _BESIDE_THE_BODY for link in _links(document, kind)]
        roots = [document.element, *(parse_xml(link.target_part.blob) for link in links)]
    except InputError:
        raise
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError),
        *(OpcError, KeyError, ValueError, AttributeError, SyntaxError),
    ) as error:
        if getattr(error, "code", None) == _XML_OUT_OF_MEMORY:
            raise MemoryError from None
        raise InputError("file is a damaged or incomplete DOCX.") from None
    parts = dict.fromkeys("".join(_pieces(root)).strip() for root in roots)  # headers repeat
    text = "\n\n".join(filter(None, parts))
    check_length(len(text), max_characters)
    embeds = _links(document, RELATIONSHIP_TYPE.A_F_CHUNK)
    notes = ["An embedded document was not read; save the file again in Word."] if embeds else []
    return Document(text, notes=notes)


def _check(members: list[zipfile.ZipInfo]) -> None:
    if not any(member.filename.startswith("word/") for member in members):
        raise InputError("file is a ZIP archive or Office file, but not a DOCX.")
    if any(member.flag_bits & 1 for member in members):
        raise InputError("file is encrypted; save a copy without the password.")
    if sum(member.file_size for member in members) > UNPACKED_BYTES:
        raise TooLargeError(f"file unpacks to more than the limit of {UNPACKED_BYTES:,} bytes.")


def _links(document: Any, kind: str) -> list[Any]:
    return [link for link in document.part.rels.values() if link.reltype == kind]


def _pieces(element: Any) -> Iterator[str]:
    """A paragraph ends in a line break, and a table's row is a line with tabs between cells."""
    for child in element:
        if child.tag in _TEXT:
            yield child.text or ""
        elif child.tag in _MARKS:
            yield _MARKS[child.tag]
        elif child.tag == _CELL:
            yield "".join(_pieces(child)).strip() + "\t"
        elif child.tag in (_PARAGRAPH, _ROW):
            yield "".join(_pieces(child)).rstrip() + "\n"
        elif child.tag == _BOX:
            yield "\n" + "".join(_pieces(child))
        elif child.tag not in _UNSEEN:
            yield from _pieces(child)
