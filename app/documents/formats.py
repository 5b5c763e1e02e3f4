"""Tells what kind of file some bytes are, and hands them to its reader."""

from os import PathLike
from pathlib import Path

from coattend.app.documents.document import Document
from coattend.app.documents.isolated import read_isolated
from coattend.app.documents.plain import read_plain
from coattend.model import InputError, TooLargeError

FILE_BYTES = 100_000_000
MAX_CHARACTERS = 1_000_000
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
SUFFIXES = frozenset(MEDIA_TYPES)

_PARSERS = {
    PDF: "pdf:read_pdf",
    DOCX: "word:read_word",
    MARKDOWN: "markup:read_markdown",
    HTML: "markup:read_html",
    EMAIL: "markup:read_email",
}
_OFFICE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_UNREAD = {
    (_OFFICE,): "is in an old Office format; save it as DOCX or PDF",
    (b"{\\rtf",): "is RTF; save it as DOCX, PDF or plain text",
    (b"\x1f\x8b",): "is a gzip archive; unpack it first",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*"): "is an image; run OCR on it first",
}


def read_document(
    source: str | PathLike[str] | bytes, media_type: str = "", max_characters: int = MAX_CHARACTERS
) -> Document:
    """Reads the file at a path, or a file's bytes. Raises InputError, which names the cause.

    Binary formats are known by their bytes, the rest by `media_type` or else the path's suffix.
    """
    if isinstance(source, bytes):
        data = source
    else:
        media_type = media_type or MEDIA_TYPES.get(Path(source).suffix.lower(), "")
        try:
            with Path(source).open("rb") as file:
                data = file.read(FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"{error.strerror}.") from None
    if len(data) > FILE_BYTES:
        raise TooLargeError(f"file is larger than the limit of {FILE_BYTES:,} bytes.")
    if not data:
        raise InputError("file is empty.")
    document = _read(data, media_type, max_characters)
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
        media_type = DOCX
    elif data.startswith(b"%PDF-"):
        media_type = PDF
    if media_type in _PARSERS:
        return read_isolated(_PARSERS[media_type], data, limit)
    return read_plain(data, limit)
