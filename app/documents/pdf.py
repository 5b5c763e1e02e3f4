"""Reads a PDF's text page by page, and says which pages it could not read."""

import re
import unicodedata
import zlib
from bisect import bisect_right
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from coattend.app.documents.document import Document, check_length
from coattend.app.documents.wraps import unwrap
from coattend.model import InputError

_UNKNOWN = "\ufffd"
_DAMAGED = "file is a damaged or incomplete PDF."
_PACKED = re.compile(rb"(?s)>>\s*stream\r?\n(x[\x01\x5e\x9c\xda].*?)\r?\n?endstream")
_CHUNK = 2**14
_PAGES_NAMED = 10
_STAMP = 80
"""A page with fewer characters over a large picture is a scan with a stamp or a page number."""
# PDFium reports a hyphen that ends a line as U+0002, without the line break.
_SPELLING = {0x02: "-\n", 0x0D: ""} | {
    ligature: unicodedata.normalize("NFKC", chr(ligature)) for ligature in range(0xFB00, 0xFB07)
}


def read_pdf(data: bytes, max_characters: int) -> Document:
    pages, scans, garbled, size = [], [], [], 0
    try:
        with closing(pdfium.PdfDocument(data)) as pdf:
            if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:  # PDFium would read what is left
                raise InputError(_DAMAGED)
            for number, page in enumerate(pdf, 1):
                with closing(page):
                    text = _page_text(page, max_characters)
                    if not text or (len(text) < _STAMP and _is_a_picture(page)):
                        scans.append(number)
                if _UNKNOWN in text:
                    garbled.append(number)
                pages.append(text)
                check_length(size := size + len(text), max_characters)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("file is encrypted; save a copy without the password.") from None
        raise InputError(_DAMAGED) from None

    if not size:
        raise InputError("file has no text, so it is probably a scan; run OCR on it first.")
    if 2 * sum(page.count(_UNKNOWN) for page in pages) > size:
        raise InputError("file has fonts that don't say which letters they show; run OCR on it.")
    notes = ["The file is damaged, so text may be missing or wrong."] if _is_corrupt(data) else []
    if scans:
        notes.append(f"Little or no text was found on {_named(scans)}; a scan needs OCR first.")
    if garbled:
        notes.append(f"Characters that could not be read show as {_UNKNOWN} on {_named(garbled)}.")
    return Document(*_join(pages), notes)


def _page_text(page: pdfium.PdfPage, max_characters: int) -> str:
    with closing(page.get_textpage()) as characters:
        check_length(count := characters.count_chars(), max_characters)
        handle = characters.raw
        text = "".join(
            _UNKNOWN
            if raw.FPDFText_HasUnicodeMapError(handle, index)
            else chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF) or 0xFFFD)
            for index in range(count)
        )
    paired = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return paired.translate(_SPELLING).strip()


def _is_a_picture(page: pdfium.PdfPage) -> bool:
    bounds = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(2 * area > page.get_width() * page.get_height())


def _is_corrupt(data: bytes) -> bool:
    """PDFium reads a compressed stream as far as it can, and ignores its checksum."""
    if b"/Encrypt" in data:
        return False
    try:
        for stream in _PACKED.finditer(data):
            unpacker, (start, end) = zlib.decompressobj(), stream.span(1)
            for at in range(start, end, _CHUNK):
                unpacker.decompress(data[at : min(at + _CHUNK, end)])
    except zlib.error:
        return True
    return False


def _join(pages: list[str]) -> tuple[str, list[int]]:
    """The text and where each page starts. A sentence may run on from one page to the next."""
    parts, starts, size = [], [], 0
    for page in pages:
        gap = "" if not (size and page) else "\n" if page[0].islower() else "\n\n"
        parts.append(gap + page)
        starts.append(size + len(gap))
        size += len(gap) + len(page)
    document = unwrap("".join(parts))
    anchors = [(0, 0), *document.anchors]
    before = (anchors[bisect_right(anchors, at, key=lambda a: a[1]) - 1] for at in starts)
    return document.text, [
        here + at - there for at, (here, there) in zip(starts, before, strict=True)
    ]


def _named(pages: list[int]) -> str:
    listed = ", ".join(map(str, pages[:_PAGES_NAMED]))
    more = f" and {len(pages) - _PAGES_NAMED:,} more" if len(pages) > _PAGES_NAMED else ""
    return f"page{'s' * (len(pages) > 1)} {listed}{more}"
