"""What is drawn on a page besides text: ruling lines, pictures and other shapes."""

from collections.abc import Iterator
from ctypes import c_float, c_int
from dataclasses import dataclass, field
from typing import Any

from pypdfium2 import PdfMatrix, PdfPage, raw

from coattend.app.documents.layout.page import Box

_THICKEST_RULE = 3.5  # points
_MOST_SEGMENTS = 2000
_DEEPEST = 12


@dataclass
class Drawings:
    """In the PDF's own coordinates."""

    rules: list[Box] = field(default_factory=list)
    picture_area: float = 0
    outline_segments: int = 0
    """Of filled shapes that are no rectangles, as letters turned into outlines are."""
    has_text_layer: bool = False
    """Invisible text, as OCR programs lay over a scan."""


def drawings_of(page: PdfPage) -> Drawings:
    drawings = Drawings()
    count = raw.FPDFPage_CountObjects(page)
    objects = (raw.FPDFPage_GetObject(page.raw, index) for index in range(count))
    _gather(objects, PdfMatrix(), drawings, 0)
    return drawings


def _gather(objects: Iterator[Any], outer: PdfMatrix, drawings: Drawings, depth: int) -> None:
    for position, item in enumerate(objects):
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            if position < _DEEPEST:
                mode = raw.FPDFTextObj_GetTextRenderMode(item)
                drawings.has_text_layer |= mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = _bounds(item, outer)
            drawings.picture_area += (right - left) * (top - bottom)
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            _gather_path(item, outer, drawings)
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST:
            count = raw.FPDFFormObj_CountObjects(item)
            inner = (raw.FPDFFormObj_GetObject(item, index) for index in range(count))
            _gather(inner, _matrix(item).multiply(outer), drawings, depth + 1)


def _gather_path(path: Any, outer: PdfMatrix, drawings: Drawings) -> None:
    left, bottom, right, top = box = _bounds(path, outer)
    thickness, length = sorted((right - left, top - bottom))
    count, stroked = raw.FPDFPath_CountSegments(path), c_int()
    raw.FPDFPath_GetDrawMode(path, c_int(), stroked)
    if thickness < _THICKEST_RULE and length > 2 * _THICKEST_RULE and count < 8:
        drawings.rules.append(box)
    elif not stroked:
        drawings.outline_segments += count * (count > 5)
    elif count < _MOST_SEGMENTS:
        matrix, x, y, last = _matrix(path).multiply(outer), c_float(), c_float(), (0.0, 0.0)
        for index in range(count):
            segment = raw.FPDFPath_GetPathSegment(path, index)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            point = matrix.on_point(x.value, y.value)
            slant, length = sorted((abs(point[0] - last[0]), abs(point[1] - last[1])))
            if (
                raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO
                and slant < 1 < length
            ):
                drawings.rules.append((last[0], last[1], point[0], point[1]))
            last = point


def _bounds(item: Any, outer: PdfMatrix) -> Box:
    edges = [c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(item, *edges)
    box: Box = outer.on_rect(*(edge.value for edge in edges))
    return box


def _matrix(item: Any) -> PdfMatrix:
    raw.FPDFPageObj_GetMatrix(item, matrix := raw.FS_MATRIX())
    return PdfMatrix.from_raw(matrix)
