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
_get_origin = _quick(raw.FPDFText_GetCharOrigin)
_BATCH, _SLOT = 4096, 16
_buffer = (ctypes.c_uint8 * (_SLOT * _BATCH))()
_written = np.ctypeslib.as_array(_buffer).reshape(_BATCH, _SLOT)
_slots = [ctypes.byref(_buffer, _SLOT * at) for at in range(_BATCH)]
_second_halves = [ctypes.byref(_buffer, _SLOT * at + _SLOT // 2) for at in range(_BATCH)]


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
    return _fetch(_get_box, characters, indices, [_slots]).view(np.float32)


def origins_of(characters: PdfTextPage, indices: NDArray[np.intp]) -> NDArray[np.float64]:
    """[n, 2]: where each character stands on its baseline."""
    return _fetch(_get_origin, characters, indices, [_slots, _second_halves]).view(np.float64)


def _fetch(
    getter: Any, characters: PdfTextPage, indices: NDArray[np.intp], outputs: list[list[Any]]
) -> NDArray[np.uint8]:
    """[n, 16]: the bytes that `getter` writes for each character."""
    fetched = np.empty((len(indices), _SLOT), np.uint8)
    for start in range(0, len(indices), _BATCH):
        batch = indices[start : start + _BATCH].tolist()
        deque(map(getter, repeat(_handle(characters)), batch, *outputs), maxlen=0)
        fetched[start : start + _BATCH] = _written[: len(batch)]
    return fetched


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
