"""What a reader needs from whatever runs its network."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from coattend.model.text.windows import Window, WindowScores


class Engine(ABC):
    device = "cpu"
    precision = "float32"
    batch_size = 1
    """How many windows are worth passing to `score` at once."""
    explains = True

    @abstractmethod
    def score(self, windows: Sequence[Window]) -> list[WindowScores]:
        """Scores any number of windows, each as if it were alone."""

    def warm_up(self) -> None:  # noqa: B027
        """Does now what would slow the first requests."""
