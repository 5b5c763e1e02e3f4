"""Reads PNG, JPEG and TIFF files, with each frame of a TIFF for a page."""

import io
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from coattend.app.documents.document import DamagedError, Document, name_pages
from coattend.app.documents.isolation.budget import budget
from coattend.app.documents.layout.page import Page
from coattend.app.documents.layout.reading import read_pages
from coattend.app.documents.limits import PIXELS
from coattend.app.documents.scans import ocr
from coattend.model import InputError, TooLargeError

if TYPE_CHECKING:
    from PIL.Image import Image

_POINTS_WIDE = 600


def read_image(data: bytes, max_characters: int) -> Document:
    if not ocr.is_installed():
        raise InputError(f"file is an image. {ocr.INSTALL}")
    pages = [
        Page(1, 1) if ocr.is_blank(picture) else ocr.read_page(picture, _POINTS_WIDE)
        for picture in _pictures(data)
    ]
    read = [number for number, page in enumerate(pages, 1) if page.runs]
    blank = [number for number, page in enumerate(pages, 1) if not page.runs]
    notes = ((ocr.NOTE, read), (ocr.BLANK_NOTE, blank))
    return read_pages(
        pages, [note.format(name_pages(numbers)) for note, numbers in notes if numbers]
    )


def _pictures(data: bytes) -> Iterator[ocr.Picture]:
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None  # checked below, for every frame
    try:
        image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "TIFF"))
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        budget.reserve_ocr(count)
        for frame in range(count):
            image.seek(frame)
            if image.width * image.height > PIXELS:
                raise TooLargeError(
                    f"file has a picture of more than the limit of {PIXELS:,} pixels."
                )
            yield _as_seen(image)
    except (OSError, SyntaxError, EOFError):
        raise DamagedError("image") from None


def _as_seen(image: "Image") -> ocr.Picture:
    """Upright, on white, with square pixels, and no larger than OCR needs."""
    from PIL import Image, ImageOps

    across, down = (float(dots) or 1.0 for dots in image.info.get("dpi", (1, 1)))
    stretch = across / down if 1.5 < across / down < 2.5 else 1  # a fax has half as many lines
    image.draft("L", (ocr.LONGEST_SIDE, ocr.LONGEST_SIDE))
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # converting would clip
        levels = np.asarray(image, np.float32)
        image = Image.fromarray((levels * (255 / max(levels.max(), 1))).astype(np.uint8))
    if image.has_transparency_data:
        ink = image.convert("LA")
        image = Image.new("L", image.size, 255)
        image.paste(ink.getchannel("L"), mask=ink.getchannel("A"))
    width, height = image.width, image.height * stretch
    scale = min(1, ocr.LONGEST_SIDE / (width * height) ** 0.5)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return np.array(image.convert("L").resize(size, Image.Resampling.LANCZOS))
