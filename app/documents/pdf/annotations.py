"""Puts the values of form fields, and text typed onto a page, among the page's runs."""

import ctypes
import re
from collections.abc import Callable, Iterator
from typing import Any

from pypdfium2 import PdfPage, raw

from coattend.app.documents.layout.page import Page, Run
from coattend.app.documents.pdf.frame import Frame
from coattend.app.documents.shape import one_line, tick_box

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_FILLED = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
_NOT_COMMENTS = (*_FILLED, raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PASSWORD = 1 << 13
_USUAL_SIZE = 10.0
_BLANK = re.compile(r"_{3,}+|\.{5,}+")


def add_annotations(source: PdfPage, form: Any, frame: Frame, page: Page) -> bool:
    """Says whether the page also has comments, which are not read."""
    commented, values = False, []
    for annotation in _shown(source):
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        contents = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        commented |= kind not in _NOT_COMMENTS and bool(contents)
        text = _value(form, annotation) if kind == raw.FPDF_ANNOT_WIDGET else contents
        if kind in _FILLED and (text := one_line(re.sub(r"[\0-\x08]", "", text))):
            raw.FPDFAnnot_GetRect(annotation, box := raw.FS_RECTF())
            left, top, right, bottom = frame.boxes([box.left, box.top, box.right, box.bottom])[0]
            size = max(min(_USUAL_SIZE, bottom - top), 1)
            base = min((top + bottom) / 2, top + 1.2 * size) + 0.35 * size
            end = min(right, left + 0.5 * size * len(text))
            values.append(Run(text, float(left), float(end), float(base), float(size)))
    if values:
        page.runs = [part for run in page.runs for part in _without_blanks(run)] + values
    return commented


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


def _without_blanks(run: Run) -> Iterator[Run]:
    """The words between lines of underscores or dots, so that each value can follow its label."""
    if not _BLANK.search(run.text):
        yield run
        return
    step = (run.right - run.left) / len(run.text)
    for words in re.finditer(
        r"[^\0 ](?:[^\0]*[^\0 ])?", _BLANK.sub(lambda b: "\0" * len(b[0]), run.text)
    ):
        left = run.left + step * words.start()
        yield Run(words[0], left, left + 0.8 * step * len(words[0]), run.base, run.size)
