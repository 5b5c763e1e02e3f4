"""Reads plain text, which is never rewritten."""

import json

from coattend.app.documents.document import Document
from coattend.model import InputError


def read_plain(data: bytes, max_characters: int) -> Document:
    return Document(decode(data))


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32. The bytes of an older code page don't say which one it is."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        if b"\0" not in data:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(f"file is not UTF-8 at line {line:,}; save it as UTF-8.") from None
    else:
        if 20 * text.count("\0") <= len(text):  # some exports leave a stray one
            return text
    raise InputError("file is neither text nor of another type that can be read.")
