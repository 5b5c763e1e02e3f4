"""Turns a PDF's coordinates so that most of a page's text is upright, with y running down."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pypdfium2 import PdfPage, PdfTextPage, raw

_SAMPLES = 5
_TURNS = np.array([[[1, 0], [0, -1]], [[0, 1], [1, 0]], [[-1, 0], [0, 1]], [[0, -1], [-1, 0]]])


class Pen(NamedTuple):
    """How a character is drawn."""

    size: float
    angle: float


def pen_of(characters: Any, index: int) -> Pen:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(characters, index, matrix)
    size = raw.FPDFText_GetFontSize(characters, index)
    a, b = matrix.a * size, matrix.b * size
    height = abs(a * matrix.d - b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    return Pen(height, math.atan2(b, a))


class Frame:
    def __init__(self, page: PdfPage, characters: PdfTextPage, letters: NDArray[np.intp]) -> None:
        sample = letters[len(letters) // (2 * _SAMPLES) :: len(letters) // _SAMPLES + 1].tolist()
        angles = sorted(pen_of(characters.raw, index).angle for index in sample)
        self.angle = angles[len(angles) // 2] if angles else math.radians(page.get_rotation())
        quarters = round(self.angle / (math.pi / 2))
        self.slope = math.tan(quarters * math.pi / 2 - self.angle)
        """Of the lines, which is not zero in the text laid over a skewed scan."""
        self.quarters = quarters % 4
        self._turn = _TURNS[self.quarters].astype(float)
        corners = np.reshape(page.get_bbox(), (2, 2)) @ self._turn
        self._origin = corners.min(0)
        self.width, self.height = (corners.max(0) - self._origin).tolist()

    def points(self, points: ArrayLike) -> NDArray[np.float64]:
        """[n, 2]"""
        turned: NDArray[np.float64] = np.reshape(points, (-1, 2)) @ self._turn - self._origin
        return turned

    def boxes(self, corners: ArrayLike) -> NDArray[np.float64]:
        """[n, 4]: left, top, right and bottom, from two opposite corners of each box."""
        x, y, other_x, other_y = np.reshape(corners, (-1, 4)).T
        boxes = np.empty((4, len(x)))  # so that each edge's values lie together
        for axis, (across, up) in enumerate(self._turn.T.tolist()):
            ends = (across * x, across * other_x) if across else (up * y, up * other_y)
            boxes[axis], boxes[axis + 2] = np.minimum(*ends), np.maximum(*ends)
            boxes[axis::2] -= self._origin[axis]
        return boxes.T
