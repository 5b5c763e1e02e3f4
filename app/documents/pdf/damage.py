"""Looks for the damage that PDFium passes over in silence."""

import re
import zlib
from collections.abc import Iterator

import numpy as np

_STREAM = re.compile(rb">>\s{0,64}stream(?:\r\n?|\n)")
_FIRST_FILTER = re.compile(rb"/Filter\s*+\[?\s*+/(\w+)\s*+/?(\w*)")
_START_OF_INDEX = re.compile(rb"startxref\s+(\d{1,12})")
_INDEX = re.compile(rb"\s*+(?:xref|\d+\s+\d+\s+obj)")
_NOT_ASCII85 = re.compile(rb"[^!-u]")
_ZEROED = bytes(48)
_CHUNK = 2**14
_LONGEST_DICTIONARY = 2048


def is_cut_short(data: bytes) -> bool:
    return b"%%EOF" not in data.rstrip(b"\0")[-4096:]


def is_damaged(data: bytes) -> bool:
    """Whether bytes were lost, zeroed or changed. PDFium reads what it can, and checks no sums."""
    data = data[max(data.find(b"%PDF-"), 0) :].rstrip(b"\0")
    offsets = _START_OF_INDEX.findall(data[-4096:])
    if offsets and not _INDEX.match(data, int(offsets[-1])) and int(offsets[-1]):
        return True
    return b"/Encrypt" not in data and any(_is_broken(*stream) for stream in _streams(data))


def _streams(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """What stands before each stream, and its content."""
    done = 0
    while (start := _STREAM.search(data, done)) and (
        end := data.find(b"endstream", start.end())
    ) > 0:
        yield data[done : start.end()], data[start.end() : end]
        done = end
    yield data[done:], b""


def _is_broken(before: bytes, content: bytes) -> bool:
    if _ZEROED in before:
        return True
    dictionary = before[-_LONGEST_DICTIONARY:].rpartition(b"obj")[2]
    if not (filters := _FIRST_FILTER.search(dictionary)):
        draws_text = b"Tj" in content or b"TJ" in content
        return (
            draws_text
            and b"/Length1" not in dictionary
            and b"/Subtype" not in dictionary
            and _ZEROED[:8] in content
        )
    if filters.groups() == (b"ASCII85Decode", b"FlateDecode"):
        digits = b"".join(content.partition(b"~")[0].split()).replace(b"z", b"!!!!!")
        return bool(_NOT_ASCII85.search(digits)) or not _inflates(_from_ascii85(digits))
    return filters[1] == b"FlateDecode" and bool(content.strip()) and not _inflates(content)


def _from_ascii85(digits: bytes) -> bytes:
    """`base64.a85decode` would take longer than reading the page."""
    groups = np.frombuffer(digits + b"u" * (-len(digits) % 5), np.uint8).reshape(-1, 5) - 33
    return bytes((groups @ 85 ** np.arange(4, -1, -1)).astype(">u4").tobytes())


def _inflates(packed: bytes) -> bool:
    unpacker = zlib.decompressobj()
    try:
        for at in range(0, len(packed), _CHUNK):
            if not unpacker.eof:
                unpacker.decompress(packed[at : at + _CHUNK])
    except zlib.error:
        return False
    return unpacker.eof or packed.rstrip(b"\r\n").endswith(b"\0\0\xff\xff")  # flushed, not closed
