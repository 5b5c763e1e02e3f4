"""Reads the values of form fields, and text that was typed onto a page."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from pypdfium2 import PdfPage, raw

from coattend.app.documents.layout.page import Box, Run
from coattend.app.documents.pdf.frame import Frame
from coattend.app.documents.shape import one_line, tick_box

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_FILLED = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
_NOT_COMMENTS = (*_FILLED, raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PASSWORD = 1 << 13
_USUAL_SIZE = 10.0


class Annotations(NamedTuple):
    values: list[tuple[str, Box]]
    """With their places in the PDF's own coordinates."""
    has_comments: bool

    def runs(self, frame: Frame) -> Iterator[Run]:
        for text, box in self.values:
            left, top, right, bottom = frame.boxes(box)[0].tolist()
            size = max(min(_USUAL_SIZE, bottom - top), 1)
            base = min((top + bottom) / 2, top + 1.2 * size) + 0.35 * size
            yield Run(text, left + 0.2 * size, min(right, left + size * len(text) / 2), base, size)


def annotations_of(page: PdfPage, form: Any) -> Annotations:
    has_comments, values = False, []
    for annotation in _shown(page):
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        contents = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        has_comments |= kind not in _NOT_COMMENTS and bool(contents)
        text = _value(form, annotation) if kind == raw.FPDF_ANNOT_WIDGET else contents
        if kind in _FILLED and (text := one_line(text)):
            raw.FPDFAnnot_GetRect(annotation, box := raw.FS_RECTF())
            values.append((text, (box.left, box.top, box.right, box.bottom)))
    return Annotations(values, has_comments)


def _shown(page: PdfPage) -> Iterator[Any]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        if annotation and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            yield annotation
        raw.FPDFPage_CloseAnnot(annotation)


def _value(form: Any, field: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, field) if form else -1
    if kind < 0:  # the file's list of fields was lost, as when pages are copied into another
        state = _string(raw.FPDFAnnot_GetStringValue, field, b"AS")
        return (
            tick_box(state != "Off")
            if state
            else _string(raw.FPDFAnnot_GetStringValue, field, b"V")
        )
    if kind in _BOXES:
        return tick_box(raw.FPDFAnnot_IsChecked(form, field))
    options = range(raw.FPDFAnnot_GetOptionCount(form, field) if kind in _CHOICES else 0)
    if chosen := [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, field, at)]:
        return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, field, at) for at in chosen)
    secret = raw.FPDFAnnot_GetFormFieldFlags(form, field) & _PASSWORD
    return "" if secret else _string(raw.FPDFAnnot_GetFormFieldValue, form, field)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    units = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, units, size)
    return bytes(units)[:-2].decode("utf-16-le", "replace")
