"""Measures in the pixels what the engine does not say: rules, baselines and gaps between cells."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from coattend.app.documents.layout.page import Box
from coattend.app.documents.scans.ocr import Picture

_CAPITAL_HEIGHT, _NARROWEST_GUTTER, _WIDEST_SPACE = 0.73, 0.8, 1.15  # ems


class Piece(NamedTuple):
    picture: Picture
    left: float
    right: float
    base: float
    size: float


def erase_rules(picture: Picture, line_height: float) -> list[Box]:
    """Paints out long thin lines, which would be read as letters, and says where they were."""
    reach = max(int(line_height) | 1, 3)
    ink = cv2.adaptiveThreshold(
        picture, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, reach, 20
    )
    paper, rules = int(np.median(picture[::8, ::8])), []
    for shape in ((1, 4 * reach + 1), (3 * reach + 1, 1)):
        lines = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        _, labels, stats, _ = cv2.connectedComponentsWithStats(lines)
        thin = stats[:, 4] < 0.17 * reach * stats[:, 2:4].max(1)
        thin[0] = False
        rules += [(x, y, x + width, y + height) for x, y, width, height, _ in stats[thin].tolist()]
        picture[cv2.dilate(thin[labels].astype(np.uint8), np.ones((3, 3), np.uint8)) > 0] = paper
    return rules


def pieces_of(crop: Picture, quad: NDArray[np.float32], page: Picture) -> Iterator[Piece]:
    """A box of text, cut where a gap is too wide to be a space or is part of a gutter."""
    ink = cv2.threshold(crop, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1] > 0
    if ink.mean() > 0.55:  # light on dark
        ink = ~ink
    if not ink.any():
        return
    profile = ink.sum(1)
    top, bottom = max(_stretches(profile > 0, 1), key=lambda rows: profile[slice(*rows)].sum())
    base = top + int(np.flatnonzero(profile[top:bottom] > 0.3 * profile[top:bottom].max())[-1]) + 1
    size = max((base - top) / _CAPITAL_HEIGHT, 0.4 * len(crop))
    across, down = (quad[1] - quad[0]) / crop.shape[1], (quad[3] - quad[0]) / len(crop)

    def place(x: int) -> tuple[float, float]:
        point = quad[0] + across * x + down * base
        return float(point[0]), float(point[1])

    spans: list[tuple[int, int]] = []
    for left, right in _stretches(ink[top:bottom].any(0), _NARROWEST_GUTTER * size):
        narrow = spans and left - spans[-1][1] <= _WIDEST_SPACE * size
        if narrow and not _is_a_gutter(page, place(spans[-1][1])[0], *place(left), size):
            left = spans.pop()[0]
        spans.append((left, right))
    for left, right in spans:
        (start, first), (end, last), margin = place(left), place(right), round(0.4 * size)
        picture = crop[:, max(left - margin, 0) : right + margin]
        # Ink is narrower than type, but a cut must stay wider than any space.
        after_gutter = _is_a_gutter(page, start - _NARROWEST_GUTTER * size, start, first, size)
        start += size * (0.33 if after_gutter or left > spans[0][0] else -0.12)
        end += size * (-0.1 if right < spans[-1][1] else 0.12)
        yield Piece(picture, start, max(start, end), (first + last) / 2, size)


def _is_a_gutter(page: Picture, left: float, right: float, base: float, size: float) -> bool:
    """Whether the gap stays clear, with ink to its right, through the lines above or below."""
    for top in (base - 4.6 * size, base - 0.8 * size):
        edges = (top, top + 4.8 * size, left + 0.2 * size, right + size)
        y, end_y, x, end_x = (max(round(edge), 0) for edge in edges)
        if (window := page[y:end_y, x:end_x]).size:
            ink = window < (int(window.min()) + int(window.max())) / 2
            gap, text = np.hsplit(ink, [max(round(right - 0.2 * size) - x, 0)])
            if not gap.any() and text.any(1).mean() > 0.35:
                return True
    return False


def _stretches(inked: NDArray[np.bool_], widest_gap: float) -> list[tuple[int, int]]:
    places = np.flatnonzero(inked)
    groups = np.split(places, np.flatnonzero(np.diff(places) > widest_gap) + 1)
    return [(int(group[0]), int(group[-1]) + 1) for group in groups]
