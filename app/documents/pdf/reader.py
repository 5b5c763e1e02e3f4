"""Reads a PDF page by page, and sends the pages that are pictures to OCR."""

from collections import defaultdict
from contextlib import closing
from typing import cast

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from coattend.app.documents.document import (
    DAMAGE_NOTE,
    UNKNOWN,
    DamagedError,
    Document,
    EncryptedError,
    name_pages,
)
from coattend.app.documents.isolation.budget import budget
from coattend.app.documents.layout.page import Box, Page, Run
from coattend.app.documents.layout.reading import read_pages
from coattend.app.documents.limits import OCR_PAGES, check_length
from coattend.app.documents.pdf.annotations import annotations_of
from coattend.app.documents.pdf.damage import is_cut_short, is_damaged
from coattend.app.documents.pdf.drawings import Drawings, drawings_of
from coattend.app.documents.pdf.runs import page_of
from coattend.app.documents.scans import ocr
from coattend.model import InputError

_STAMP = 500
"""A page with fewer characters over a large picture is a scan with a stamp or a header."""
_DOTS_PER_POINT = 200 / 72
_NOTES = {
    "ocr": ocr.NOTE,
    "blank": ocr.BLANK_NOTE,
    "no engine": f"Scanned text on {{}} was not read. {ocr.INSTALL}",
    "too many": f"Pictures fill {{}}, and were not read: the limit for OCR is {OCR_PAGES} pages.",
    "pictures": "Pictures on {} were not read.",
    "comments": "Comments on {} were not read.",
    "garbled": f"Characters that could not be read show as {UNKNOWN} on {{}}.",
}


def read_pdf(data: bytes, max_characters: int) -> Document:
    try:
        with closing(pdfium.PdfDocument(data)) as pdf:
            if is_cut_short(data):
                raise DamagedError("PDF")
            reader = _Reader(pdf, max_characters)
            damaged = is_damaged(data)
            reader.read_scans()
            document = read_pages(reader.pages, [DAMAGE_NOTE] * damaged + reader.notes())
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise EncryptedError from None
        raise DamagedError("PDF") from None
    if not any(map(str.isalnum, document.text)):
        if damaged:
            raise DamagedError("PDF")
        if reader.found["no engine"]:
            cause = "fonts that don't say which letters they show" if document.text else "no text"
            raise InputError(f"file has {cause}, so it must be read as a scan. {ocr.INSTALL}")
        if reader.found["blank"]:
            raise InputError(
                "file has no text, so it is probably a scan of a blank page or a picture."
            )
    return document


class _Reader:
    def __init__(self, pdf: pdfium.PdfDocument, max_characters: int) -> None:
        self.pages: list[Page] = []
        self.found: dict[str, list[int]] = defaultdict(list)
        """The numbers of the pages that each note is about."""
        self._pdf, self._max_characters = pdf, max_characters
        self._scans: dict[int, int] = {}  # for a page's number, the quarter turns of its frame
        self._size = 0
        if pdf.get_formtype() != raw.FORMTYPE_NONE:
            pdf.init_forms()
        for number, source in enumerate(pdf, 1):
            with closing(source):
                self.pages.append(self._page(source, number))

    def notes(self) -> list[str]:
        notes = [
            note.format(name_pages(self.found[key]))
            for key, note in _NOTES.items()
            if self.found[key]
        ]
        if self._pdf.count_attachments():
            notes.append("Attached files were not read.")
        if self._pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
            notes.append("The XFA form in the file was not read; print it to a new PDF.")
        return notes

    def _page(self, source: pdfium.PdfPage, number: int) -> Page:
        annotations = annotations_of(source, self._pdf.formenv)
        with closing(source.get_textpage()) as characters:
            if characters.count_chars() > 4 * self._max_characters + 100:  # spaces and breaks too
                check_length(characters.count_chars(), self._max_characters)
            page, frame = page_of(source, characters, is_filled_in=bool(annotations.values))
        page.runs += annotations.runs(frame)
        if annotations.has_comments:
            self.found["comments"].append(number)
        text = "".join([run.text for run in page.runs] + page.asides)
        self._size += len(text)
        check_length(self._size, self._max_characters)
        drawings = drawings_of(source)
        if drawings.rules:
            page.rules = cast(list[Box], frame.boxes(drawings.rules).tolist())
        if 3 * text.count(UNKNOWN) > len(text) or _is_a_scan(page, drawings, len(text)):
            self._scans[number] = frame.quarters
        elif 10 * drawings.picture_area > page.width * page.height and not drawings.has_text_layer:
            self.found["pictures"].append(number)
        if UNKNOWN in text:
            self.found["garbled"].append(number)
        return page

    def read_scans(self) -> None:
        bare = sum(not page.runs for page in self.pages)
        if len(self._scans) > OCR_PAGES and 2 * bare < len(self.pages):
            self.found["too many"] += self._scans  # slides on photos, or a book with plates
            return
        if ocr.is_installed():
            budget.reserve_ocr(len(self._scans))
        for number, quarters in self._scans.items():
            page, image = self.pages[number - 1], self._picture(number, quarters)
            if ocr.is_blank(image):
                self.found["blank"].append(number)
            elif not ocr.is_installed():
                self.found["no engine"].append(number)
            else:
                self._adopt(page, ocr.read_page(image, page.width), number)

    def _picture(self, number: int, quarters: int) -> ocr.Picture:
        with closing(self._pdf[number - 1]) as source:
            scale = min(_DOTS_PER_POINT, ocr.LONGEST_SIDE / max(source.get_size()))
            turn = (90 * quarters - source.get_rotation()) % 360
            return np.array(source.render(scale, turn, grayscale=True).to_numpy())

    def _adopt(self, page: Page, seen: Page, number: int) -> None:
        """The file's own text is exact, so OCR only adds what that lacks."""
        own = [run for run in page.runs if UNKNOWN not in run.text]
        garbled = len(own) < len(page.runs)
        new = [run for run in seen.runs if garbled or not any(_covers(o, run) for o in own)]
        if new or not own:
            self.found["ocr" if new else "blank"].append(number)
        if new:
            turned = abs(seen.height - page.height) > 1 or garbled
            page.runs, page.rules = new + ([] if turned else own), seen.rules
            page.width, page.height = seen.width, seen.height
            page.asides += [run.text for run in own if turned and not garbled]
            if garbled:
                self.found["garbled"].remove(number)


def _is_a_scan(page: Page, drawings: Drawings, characters: int) -> bool:
    if characters >= _STAMP or (drawings.has_text_layer and characters):
        return False
    share = drawings.picture_area / (page.width * page.height)
    return (
        share > (0.3 if characters else 0.02) or drawings.outline_segments > 100 + 50 * characters
    )


def _covers(own: Run, seen: Run) -> bool:
    return abs(own.base - seen.base) < own.size / 2 and own.overlap(seen.left, seen.right) > 0
