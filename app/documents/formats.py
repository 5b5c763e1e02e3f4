"""Tells what kind of file some bytes are, and hands them to its reader."""

import re
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name

from coattend.app.documents.document import Document, EncryptedError
from coattend.app.documents.isolation.pool import parse_isolated
from coattend.app.documents.limits import FILE_BYTES, MAX_CHARACTERS, check_length
from coattend.model import InputError, TooLargeError

_OOXML = "application/vnd.openxmlformats-officedocument."
_PLAIN, _PDF = "text.plain:read_plain", "pdf.reader:read_pdf"
_OFFICE, _IMAGE = "office.reader:read_office", "scans.images:read_image"
# A media type, its suffixes, and the module:function that reads it, imported on first use.
_FORMATS = (
    ("text/plain", ".txt .log", _PLAIN),
    ("text/csv", ".csv", "text.delimited:read_csv"),
    ("text/tab-separated-values", ".tsv", "text.delimited:read_tsv"),
    ("text/markdown", ".md .markdown", "markup.markdown:read_markdown"),
    ("text/html", ".html .htm", "markup.html:read_html"),
    ("application/xhtml+xml", ".xhtml", "markup.html:read_xhtml"),
    ("message/rfc822", ".eml", "markup.mail:read_mail"),
    ("application/pdf", ".pdf", _PDF),
    (f"{_OOXML}wordprocessingml.document", ".docx", _OFFICE),
    (f"{_OOXML}spreadsheetml.sheet", ".xlsx", _OFFICE),
    (f"{_OOXML}presentationml.presentation", ".pptx", _OFFICE),
    ("image/png", ".png", _IMAGE),
    ("image/jpeg", ".jpg .jpeg", _IMAGE),
    ("image/tiff", ".tif .tiff", _IMAGE),
)
MEDIA_TYPES = {suffix: kind for kind, suffixes, _ in _FORMATS for suffix in suffixes.split()}
SUFFIXES = frozenset(MEDIA_TYPES)
_BY_TYPE = {kind: reader for kind, _, reader in _FORMATS}
_BY_BYTES = {
    rb"(\xef\xbb\xbf)?\s{0,1024}%PDF-": _PDF,
    rb"PK\x03\x04": _OFFICE,
    rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]": _IMAGE,
}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_UNREAD = {
    _OLD_OFFICE: "is in an old Office or Outlook format; save it as DOCX, XLSX, PPTX, EML or PDF",
    rb"\{\\rtf": "is RTF; save it as DOCX, PDF or plain text",
    rb"\x1f\x8b": "is a gzip archive; unpack it first",
    rb"(?s)GIF8[79]a|RIFF.{4}WEBP|.{4}ftyp(hei[cx]|mif1|avif)": (
        "is a GIF, WebP, HEIC or AVIF image; save it as PNG or JPEG"
    ),
}


def read_document(
    source: str | PathLike[str] | bytes, media_type: str = "", max_characters: int = MAX_CHARACTERS
) -> Document:
    """Reads the file at a path, or a file's bytes. Raises InputError, which names the cause.

    Binary formats are known by their bytes, the rest by `media_type` or else the path's suffix.
    Threads may call this at once.
    """
    if isinstance(source, bytes):
        data = source
    else:
        media_type = media_type or media_type_of(source)
        try:
            with Path(source).open("rb") as file:
                data = file.read(FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"{error.strerror}.") from None
    if len(data) > FILE_BYTES:
        raise TooLargeError(f"file is larger than the limit of {FILE_BYTES:,} bytes.")
    harmless = _reader(data, media_type) == _PLAIN
    return (parse if harmless else parse_isolated)(data, media_type, max_characters)


def media_type_of(name: str | PathLike[str]) -> str:
    return MEDIA_TYPES.get(Path(name).suffix.lower(), "")


def parse(data: bytes, media_type: str, max_characters: int) -> Document:
    """Reads in this process, whose time and memory the caller must bound."""
    read = resolve_name(f"{__package__}.{_reader(data, media_type)}")
    try:
        document: Document = read(data, max_characters)
    except (InputError, MemoryError, ImportError, OSError):  # the last two are not the file's fault
        raise
    except Exception as error:  # each library has its own ways of failing on a malformed file
        raise InputError("file is damaged.") from error
    check_length(len(document.text), max_characters)
    if not any(map(str.isalnum, document.text)):
        raise InputError(" ".join(["file has no text.", *document.notes]))
    return document


def _reader(data: bytes, media_type: str) -> str:
    if not data:
        raise InputError("file is empty.")
    if data.startswith(_OLD_OFFICE) and _ENCRYPTED in data:
        raise EncryptedError
    for signature, cause in _UNREAD.items():
        if re.match(signature, data):
            raise InputError(f"file {cause}.")
    known = (reader for signature, reader in _BY_BYTES.items() if re.match(signature, data))
    return next(known, _BY_TYPE.get(media_type, _PLAIN))
