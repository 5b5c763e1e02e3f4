"""What a reader needs from whatever runs its network."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from coattend.model.store.config import ModelConfig
from coattend.model.text.tokens import Tokenizer
from coattend.model.text.windows import Window, WindowScores


class Engine(ABC):
    device = "cpu"
    precision = "float32"
    batch_size = 1
    """How many windows are worth passing to `score` at once."""
    workers = 1
    """How many threads are worth having in `score` at once."""
    explains = True

    @abstractmethod
    def score(self, windows: Sequence[Window]) -> list[WindowScores]:
        """Scores any number of windows, each as if it were alone."""

    def warm_up(self) -> None:  # noqa: B027
        """Does now what would slow the first requests."""


class Loaded(NamedTuple):
    """A model that is ready to run."""

    config: ModelConfig
    tokenizer: Tokenizer
    engine: Engine
    scout: Engine | None = None
