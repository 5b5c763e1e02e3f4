"""What is on a page, and where."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""
NO_SPACES = np.empty((0, 2))


@dataclass(slots=True, eq=False)
class Run:
    """Text of one size on one baseline, with no wide gap in it."""

    text: str
    left: float
    right: float
    base: float
    size: float
    spaces: NDArray[np.float64] = field(default_factory=lambda: NO_SPACES)
    """[spaces, 2]: the left and right of each space in the text, if they are known."""
    detached: bool = False
    """Whether no space was typed before it, in a file whose words have typed spaces."""

    def overlap(self, left: float, right: float) -> float:
        return min(self.right, right) - max(self.left, left)


class Row:
    """Runs on one line, from left to right."""

    __slots__ = ("base", "runs", "size")

    def __init__(self, runs: list[Run]) -> None:
        longest = runs[0] if len(runs) == 1 else max(runs, key=lambda run: len(run.text))
        self.runs, self.base, self.size = runs, longest.base, longest.size

    @property
    def text(self) -> str:
        return "\t".join(run.text for run in self.runs)

    def pitch(self, below: "Row") -> float:
        """In ems. Lines of one paragraph are about 1.2 apart."""
        return (below.base - self.base) / min(self.size, below.size)


class Rules:
    """The straight lines drawn on a page."""

    def __init__(self, boxes: Sequence[Box] = ()) -> None:
        lines = np.array(boxes, float).reshape(-1, 4)
        flat = lines[:, 2] - lines[:, 0] > lines[:, 3] - lines[:, 1]
        self._flat = lines[flat][lines[flat, 1].argsort()]
        self._upright = lines[~flat]

    def between(self, above: Row, below: Row, left: float, right: float) -> bool:
        """Whether a line parts the rows somewhere in that span. An underline does not."""
        if not len(self._flat):
            return False
        span = above.base + 0.17 * above.size, below.base - 0.5 * below.size
        near = self._flat[slice(*self._flat[:, 1].searchsorted(span))]
        return bool(((near[:, 0] < right) & (near[:, 2] > left)).any())

    def crossing(self, row: Row) -> list[float]:
        """Where upright lines cross the row, from left to right."""
        if not len(lines := self._upright):
            return []
        middle = row.base - 0.3 * row.size
        tall = (lines[:, 1] < middle - 0.4 * row.size) & (lines[:, 3] > middle + 0.4 * row.size)
        return sorted(((lines[tall, 0] + lines[tall, 2]) / 2).tolist())


@dataclass
class Page:
    width: float
    height: float
    runs: list[Run] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)
    """Text at an angle to the rest, such as a watermark."""
