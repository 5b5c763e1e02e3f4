"""Groups a page's characters into runs of text."""

import re
import unicodedata
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import PdfPage, PdfTextPage

from coattend.app.documents.layout.page import Page, Run
from coattend.app.documents.pdf import characters as glyphs
from coattend.app.documents.pdf.frame import Frame, pen_of

_UNUSUAL = re.compile("[\ud800-\udfff\ufb00-\ufb06]+")
_BLANKS = re.compile(r"\.\.{4,}"), re.compile(r"\.{5,}|_{3,}")
_WIDE_GAP = 0.6  # of the characters' height
_LETTER_SPACED = re.compile(r"(?:[^\W\d_]{1,2} ){3,}+[^\W\d_]{1,2}\W?")


def page_of(page: PdfPage, characters: PdfTextPage, is_filled_in: bool) -> tuple[Page, Frame]:
    """Dots that lead the eye count as a gap, and so do the lines on which a form is filled in."""
    codes = glyphs.codes_of(characters)
    indices = np.flatnonzero(~glyphs.is_space(codes))
    frame = Frame(page, characters, indices)
    result = Page(frame.width, frame.height)
    if not len(indices):
        return result, frame
    boxes = frame.boxes(glyphs.corners_of(characters, indices))
    spaced, codes = codes[indices - 1] == ord(" "), codes[indices]
    glyphs.name_glyphs(characters, indices, codes, boxes[:, 2] - boxes[:, 0])
    left, top, right, bottom = boxes.T
    shown = (right > 0) & (left < frame.width) & (bottom > 0) & (top < frame.height)
    for blank in _BLANKS[is_filled_in].finditer(glyphs.as_text(codes)):
        shown[blank.start() : blank.end()] = False
    for accent in glyphs.place_accents(codes, boxes):
        shown[accent] = spaced[accent : accent + 2] = False  # the gap alone will tell
    if not shown.all():
        indices, codes, boxes, spaced = indices[shown], codes[shown], boxes[shown], spaced[shown]
    if len(indices):
        _add_runs(result, frame, characters, indices, codes, boxes, spaced)
    return result, frame


def _add_runs(
    page: Page,
    frame: Frame,
    characters: PdfTextPage,
    indices: NDArray[np.intp],
    codes: glyphs.Codes,
    boxes: NDArray[np.float64],
    spaced: NDArray[np.bool_],
) -> None:
    left, top, right, bottom = boxes.T
    height = np.maximum(bottom[1:] - top[1:], bottom[:-1] - top[:-1]) + 1e-6
    gap = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:]) / height  # in either direction
    shifted = np.maximum(abs(np.diff(bottom)), abs(np.diff(top)) / 2) > 0.08 * height

    cut = gap > _WIDE_GAP
    detached = np.zeros(len(codes), bool)
    if (cut & (abs(np.diff(bottom)) < height / 2)).any():  # the page has cells
        detached[_untyped(characters, np.flatnonzero(spaced[1:]) + 1, indices, cut)] = True
        cut |= detached[1:]
    # The boxes only suggest where a run ends. The baselines there settle it.
    starts = np.concatenate([[0], np.flatnonzero(cut | shifted) + 1])
    x, y = frame.points(glyphs.origins_of(characters, indices[starts])).T
    base, before = y - frame.slope * x, starts[1:] - 1
    kept = np.concatenate([[True], cut[before] | (abs(np.diff(base)) > 0.06 * height[before])])
    starts, base = starts[kept], base[kept]
    size, angle = np.array([pen_of(characters.raw, at) for at in indices[starts].tolist()]).T
    aside = np.cos(angle - frame.angle) < 0.99
    kept = np.concatenate([[True], ~(aside[1:] & aside[:-1])])
    starts, base, size, aside = starts[kept], base[kept], size[kept], aside[kept]
    tallest = np.maximum.reduceat(bottom - top, starts)
    size = np.where((size < 0.3 * tallest) | (size > 10 * tallest), tallest, size).clip(0.1)

    spaced[1:] |= (gap > 0.2) & ~np.repeat(aside, np.diff(starts, append=len(codes)))[1:]
    spaced[starts] = False
    after = np.flatnonzero(spaced)  # the characters that follow a space
    spaces = np.column_stack([right[after - 1], left[after]])
    text = glyphs.as_text(np.insert(codes, after, ord(" ")))
    unusual = codes.max() >= 0xD800
    bounds = np.append(starts, len(codes))
    spaces_before = after.searchsorted(bounds)
    for (start, end), (first, last), is_aside, is_detached, *place in zip(
        pairwise((bounds + spaces_before).tolist()),
        pairwise(spaces_before.tolist()),
        aside.tolist(),
        detached[starts].tolist(),
        np.minimum.reduceat(left, starts).tolist(),
        np.maximum.reduceat(right, starts).tolist(),
        base.tolist(),
        size.tolist(),
        strict=True,
    ):
        words = _UNUSUAL.sub(_spelt_out, text[start:end]) if unusual else text[start:end]
        if is_aside:
            page.asides.append(words)
        else:
            run = Run(
                words, place[0], place[1], place[2], place[3], spaces[first:last], is_detached
            )
            page.runs.append(_closed_up(run) if _LETTER_SPACED.fullmatch(words) else run)


def _untyped(
    characters: PdfTextPage,
    words: NDArray[np.intp],
    indices: NDArray[np.intp],
    wide: NDArray[np.bool_],
) -> NDArray[np.intp]:
    """Cells may be no further apart than words, but no space was typed between them."""
    made_up = words[np.array(glyphs.are_made_up(characters, indices[words] - 1), bool)]
    if 3 * (~wide[made_up - 1]).sum() >= (~wide[words - 1]).sum():  # this program types none
        return words[:0]
    spaced_letters = np.isin(made_up + 1, made_up) | np.isin(made_up - 1, made_up)
    return np.compress(~spaced_letters, made_up)


def _spelt_out(found: re.Match[str]) -> str:
    """Ligatures, and the halves of a character that PDFium gives as two."""
    whole = found[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unicodedata.normalize("NFKC", whole)


def _closed_up(run: Run) -> Run:
    """Of text set with space between its letters, only the wider gaps part words."""
    pieces, widths = run.text.split(" "), np.diff(run.spaces).ravel()
    if sum(map(len, pieces)) > 1.3 * len(pieces):
        return run
    wide = widths > widths.min() + 0.15 * run.size
    run.text = pieces[0] + "".join(
        " " * w + p for w, p in zip(wide.tolist(), pieces[1:], strict=True)
    )
    run.spaces = run.spaces[wide]
    return run
