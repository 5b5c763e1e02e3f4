"""Tells what kind of file some bytes are, and hands them to its reader."""

import json

from coattend.app.documents.document import Document, check_length
from coattend.app.documents.isolated import read_isolated
from coattend.app.documents.markup import email_text, html_text, markdown_text
from coattend.app.documents.wraps import unwrap
from coattend.model import InputError, TooLargeError

FILE_BYTES = 100_000_000
PDF = "application/pdf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
MARKDOWN, HTML, EMAIL = "text/markdown", "text/html", "message/rfc822"
MEDIA_TYPES = {
    ".txt": "text/plain",
    ".md": MARKDOWN,
    ".markdown": MARKDOWN,
    ".html": HTML,
    ".htm": HTML,
    ".eml": EMAIL,
    ".pdf": PDF,
    ".docx": DOCX,
}

_MARKUP_PER_CHARACTER = {MARKDOWN: 2, HTML: 8}
"""How much longer than the limit on text a source may be. Parsing more would take too long."""
_OFFICE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_UNREAD = {
    (_OFFICE,): "is in an old Office format; save it as DOCX or PDF",
    (b"{\\rtf",): "is RTF; save it as DOCX, PDF or plain text",
    (b"\x1f\x8b",): "is a gzip archive; unpack it first",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*"): "is an image; run OCR on it first",
}


def read_document(data: bytes, media_type: str, max_characters: int) -> Document:
    """PDF and DOCX are known by their bytes, the rest by `media_type`. Raises InputError."""
    if len(data) > FILE_BYTES:
        raise TooLargeError(f"file is larger than the limit of {FILE_BYTES:,} bytes.")
    if not data:
        raise InputError("file is empty.")
    document = _read(data, media_type, max_characters)
    check_length(len(document.text), max_characters)
    if not any(map(str.isalnum, document.text)):
        raise InputError("file has no text.")
    return document


def _read(data: bytes, media_type: str, limit: int) -> Document:
    if data.startswith(_OFFICE) and _ENCRYPTED in data:
        raise InputError("file is encrypted; save a copy without the password.")
    for signatures, cause in _UNREAD.items():
        if data.startswith(signatures):
            raise InputError(f"file {cause}.")
    if data.startswith(b"PK\x03\x04"):
        return read_isolated("word", data, limit)
    if data.startswith(b"%PDF-") or media_type == PDF:
        return read_isolated("pdf", data, limit)
    if media_type == DOCX:
        return read_isolated("word", data, limit)
    if media_type == EMAIL:
        return email_text(data, limit)
    source = _decode(data)
    check_length(len(source) // _MARKUP_PER_CHARACTER.get(media_type, 1), limit)
    if media_type == MARKDOWN:
        return Document(markdown_text(source))
    return Document(html_text(source)) if media_type == HTML else unwrap(source)


def _decode(data: bytes) -> str:
    """Unicode only: the bytes of an older code page don't say which one it is."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        if b"\0" not in data:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(f"file is not UTF-8 at line {line:,}; save it as UTF-8.") from None
    else:
        if "\0" not in text:
            return text
    raise InputError("file is neither text nor a PDF or DOCX.")
