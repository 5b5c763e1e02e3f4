"""The door to OCR, which can be imported without the engine."""

from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from coattend.app.documents.isolation.budget import budget
from coattend.app.documents.layout.page import Page

Picture = NDArray[np.uint8]
"""[height, width], in shades of grey."""
LONGEST_SIDE = 3000
INSTALL = "For OCR, install the extra: pip install 'coattend[ocr]'"
NOTE = "The text of {} came from OCR, which can misread."
BLANK_NOTE = "Little or no text was found on {}."
_FAINTEST_INK = 24


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def is_blank(picture: Picture) -> bool:
    return int(np.ptp(picture[2:-2, 2:-2]) if min(picture.shape) > 4 else 0) < _FAINTEST_INK


def read_page(picture: Picture, width: float) -> Page:
    """In units of which the picture is `width` wide."""
    budget.start_ocr_page()
    from coattend.app.documents.scans.engine import recognise

    return recognise(picture, width / picture.shape[1])
