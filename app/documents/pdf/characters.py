"""A page's characters and their boxes, as arrays: a page has thousands, and Python is slow."""

import ctypes
import unicodedata
from collections import deque
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import PdfTextPage, raw

from coattend.app.documents.document import UNKNOWN
from coattend.app.documents.symbols import PRIVATE, as_shown

Codes = NDArray[np.uint32]
_ACCENTS = {
    ord(spacing): combining
    for spacing, combining in zip(
        "`\xb4\u02c6^\u02dc~\xaf\u02c9\u02d8\u02d9\xa8\u02da\u02dd\u02c7\xb8\u02db",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
} | {code: chr(code) for code in range(0x300, 0x330)}
_SPACES = [*range(9, 14), 0x20, 0x85, 0xA0, *range(0x2000, 0x200C), 0x2028, 0x2029, 0x202F, 0x3000]
_IS_SPACE, _IS_ACCENT = np.zeros((2, 0x110000), bool)
_IS_SPACE[_SPACES] = _IS_ACCENT[list(_ACCENTS)] = True
_LINE_END_HYPHENS = (0x02, 0xFFFE)
_BULLETS = {"\uf0b7": "•", "\uf0a7": "▪"}  # Word's, whichever font stands in
_ACCENT_REACH = 300  # characters

_KINDS = 16_381


def _quick(function: Any) -> Any:
    """Without declared argument types, and with pointers made once, a call takes half the time."""
    return ctypes.PYFUNCTYPE(ctypes.c_int)(ctypes.cast(function, ctypes.c_void_p).value or 0)


def _handle(characters: PdfTextPage) -> Any:
    return ctypes.byref(characters.raw.contents)


_get_box = _quick(raw.FPDFText_GetLooseCharBox)
_has_no_meaning = _quick(raw.FPDFText_HasUnicodeMapError)
_is_made_up = _quick(raw.FPDFText_IsGenerated)
_BATCH = 4096
_buffer = (ctypes.c_float * (4 * _BATCH))()
_boxes = np.frombuffer(_buffer, np.float32).reshape(-1, 4)
_slots = [ctypes.byref(_buffer, 16 * slot) for slot in range(_BATCH)]


def codes_of(characters: PdfTextPage) -> Codes:
    count = characters.count_chars()
    units = (ctypes.c_ushort * (2 * count + 1))()
    if raw.FPDFText_GetText(characters, 0, count, units) == count + 1:
        codes = np.frombuffer(units, np.uint16, count).astype(np.uint32)
    else:  # it left some out, so its places are not those of the boxes
        codes = np.fromiter(
            map(raw.FPDFText_GetUnicode, repeat(characters.raw), range(count)), "u4"
        )
    for hyphen in _LINE_END_HYPHENS:
        codes[codes == hyphen] = ord("-")
    return np.minimum(codes, 0x10FFFF)


def as_text(codes: Codes) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


def is_space(codes: Codes) -> NDArray[np.bool_]:
    return _IS_SPACE[codes]


def are_made_up(characters: PdfTextPage, indices: NDArray[np.intp]) -> list[int]:
    """Which of these spaces PDFium put in for a gap."""
    return list(map(_is_made_up, repeat(_handle(characters)), indices.tolist()))


def corners_of(characters: PdfTextPage, indices: NDArray[np.intp]) -> NDArray[np.float32]:
    """[n, 4]: boxes as tall as the font and as wide as each character's advance."""
    corners, handle = np.empty((len(indices), 4), np.float32), _handle(characters)
    for start in range(0, len(indices), _BATCH):
        batch = indices[start : start + _BATCH].tolist()
        deque(map(_get_box, repeat(handle), batch, _slots), maxlen=0)
        corners[start : start + _BATCH] = _boxes[: len(batch)]
    return corners


def name_glyphs(
    characters: PdfTextPage, indices: NDArray[np.intp], codes: Codes, widths: NDArray[np.float64]
) -> None:
    """Puts right the codes of symbols, and marks the glyphs whose font gives them no meaning."""
    # Asking about every character is slow, so one stands for all of its code and width.
    kinds = (codes * 131 + np.rint(widths * 20).astype(np.int64)) % _KINDS
    examples = np.full(_KINDS, -1)
    examples[kinds] = np.arange(len(codes))
    asked = examples[examples >= 0]
    unmapped = np.zeros(_KINDS, bool)
    unmapped[kinds[asked]] = list(
        map(_has_no_meaning, repeat(_handle(characters)), indices[asked].tolist())
    )
    for at in np.flatnonzero(
        unmapped[kinds] | (codes < 0x20) | (codes >> 8 == PRIVATE >> 8)
    ).tolist():
        codes[at] = ord(_meaning(characters, int(indices[at]), chr(codes[at])))


def _meaning(characters: PdfTextPage, index: int, given: str) -> str:
    private = ord(given) >> 8 == PRIVATE >> 8
    if not (private or given < " " or raw.FPDFText_HasUnicodeMapError(characters.raw, index)):
        return given
    font = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(characters.raw, index, font, len(font), None)
    name = font.value.decode("latin-1").rpartition("+")[2]
    shown = as_shown(given, name.removeprefix("Open") if private else name)
    return _BULLETS.get(given, UNKNOWN) if shown == given else shown


def place_accents(codes: Codes, boxes: NDArray[np.float64]) -> list[int]:
    """Puts each accent that is drawn by itself on the letter under it. Gives those accents."""
    placed = []
    for at in np.flatnonzero(_IS_ACCENT[codes]).tolist():
        start = max(at - _ACCENT_REACH, 0)
        left, top, right, bottom = boxes[start : at + _ACCENT_REACH].T
        x, y = (boxes[at, :2] + boxes[at, 2:]) / 2
        under = (left < x) & (x < right) & (top - 0.2 * (bottom - top) < y) & (y < bottom)
        under &= ~_IS_ACCENT[codes[start : at + _ACCENT_REACH]]
        if under.any():
            letter = start + int(np.where(under, abs(top + bottom - 2 * y), np.inf).argmin())
            plain = chr(codes[letter]).replace("\u0131", "i")
            if len(accented := unicodedata.normalize("NFC", plain + _ACCENTS[codes[at]])) == 1:
                codes[letter] = ord(accented)
                placed.append(at)
    return placed
