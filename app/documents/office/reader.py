"""Tells which Office file an archive is."""

import zipfile
import zlib
from xml.etree.ElementTree import ParseError

from coattend.app.documents.document import DamagedError, Document
from coattend.app.documents.office.package import Package
from coattend.app.documents.office.sheets import read_sheets
from coattend.app.documents.office.slides import read_slides
from coattend.app.documents.office.word.body import read_word
from coattend.model import InputError

_READERS = {"document": read_word, "workbook": read_sheets, "presentation": read_slides}
_XML_OUT_OF_MEMORY = 1  # expat reports it as a syntax error


def read_office(data: bytes, max_characters: int) -> Document:
    try:
        package = Package(data)
        for part in package.linked("", "officeDocument"):
            if part.endswith(".xml") and (root := package.xml(part)).tag in _READERS:
                document = _READERS[root.tag](package, part, root, max_characters)
                document.notes.extend(package.notes())
                return document
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ParseError) as error:
        if getattr(error, "code", None) == _XML_OUT_OF_MEMORY:
            raise MemoryError from None
        raise DamagedError("DOCX, XLSX or PPTX") from None
    raise InputError("file is a ZIP archive or Office file, but not a DOCX, XLSX or PPTX.")
