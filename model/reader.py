"""Text in, answers out: the one door for the service, evaluation and library users."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from coattend.model.answers import Answer
from coattend.model.cache import Cache
from coattend.model.decoding.reading import Query, Reading
from coattend.model.engines.engine import Engine
from coattend.model.engines.loading import load_engine
from coattend.model.errors import InputError, OverlapError
from coattend.model.limits import Limits
from coattend.model.store.catalog import DEFAULT_MODEL, model_name
from coattend.model.store.config import ModelConfig, widest_overlap
from coattend.model.text.tokens import Text, Tokenizer
from coattend.model.text.windows import Window, cut

SMALLEST_WINDOW = 8
_READINGS_AT_ONCE = 256


class Reader:
    """Answers questions with one model. Safe to share between threads."""

    def __init__(
        self,
        name: str,
        config: ModelConfig,
        tokenizer: Tokenizer,
        engine: Engine,
        cache: Cache | None = None,
        limits: Limits | None = None,
    ) -> None:
        self.name, self.config, self.tokenizer, self.engine = name, config, tokenizer, engine
        self.cache = cache or Cache(0)
        self.limits = limits or Limits()

    @classmethod
    def load(
        cls,
        model: str | Path = DEFAULT_MODEL,
        *,
        device: str = "auto",
        threads: int | None = None,
        exact: bool = False,
        cache: Cache | None = None,
        limits: Limits | None = None,
    ) -> "Reader":
        """Loads a shipped name, a folder, a Hugging Face model, or several joined by `+`.

        `device` is auto, cpu or cuda. `exact` turns off every speed-up that can change a result:
        it computes in float32 and reads every window.
        """
        cache = cache or Cache()
        config, tokenizer, engine = load_engine(model, device, threads, exact, cache)
        return cls(model_name(model), config, tokenizer, engine, cache, limits)

    @property
    def device(self) -> str:
        return self.engine.device

    def answer(
        self,
        question: str,
        context: str | Sequence[str],
        *,
        top_k: int = 1,
        max_answer_len: int | None = None,
        no_answer_threshold: float | None = None,
        explain: bool = False,
    ) -> Answer:
        """The span of `context`, a text or a list of passages, that answers `question`."""
        query = Query(question, context, top_k, max_answer_len, no_answer_threshold, explain)
        return next(self.answer_many([query]))

    def answer_many(self, queries: Iterable[Query]) -> Iterator[Answer]:
        """Answers in order, batching windows across queries."""
        return (reading.answer() for reading in self.read_many(queries))

    def read_many(self, queries: Iterable[Query]) -> Iterator[Reading]:
        readings = map(self.start, queries)
        while group := list(islice(readings, _READINGS_AT_ONCE)):
            self.finish(group)
            yield from group

    def finish(self, readings: Sequence[Reading]) -> None:
        """Scores windows, batched across the readings, until all of them are done."""
        while windows := [w for reading in readings for w in reading.take(self.engine.batch_size)]:
            self.score(windows)

    def start(self, query: Query) -> Reading:
        """Validates, tokenises and cuts windows. Raises InputError."""
        self.limits.check(query)
        if query.explain and not self.engine.explains:
            raise InputError(f"explain is not available for the model {self.name}.")
        size, overlap = self._window_shape(query)
        _utf8("question", query.question)
        question = self.tokenizer(query.question)
        self.limits.check_question(len(question))
        if not question.opens_word.any():
            raise InputError("question has no words.")
        windows = [
            Window(question, text[tokens], passage, query.explain)
            for passage, text in enumerate(map(self._tokenise, query.passages))
            if text.opens_word.any()
            for tokens in cut(len(text), size, overlap)
        ]
        if not windows:
            raise InputError("context has no words.")
        return Reading(query, windows, self.config.decoding, self.name)

    def score(self, windows: Sequence[Window]) -> None:
        """Runs the network on windows from any of this reader's readings."""
        for window, scores in zip(windows, self.engine.score(windows), strict=True):
            window.scores = scores

    def _window_shape(self, query: Query) -> tuple[int, int]:
        decoding = self.config.decoding
        size = decoding.window if query.window is None else min(query.window, decoding.window)
        if size < SMALLEST_WINDOW:
            raise InputError(f"window must hold at least {SMALLEST_WINDOW} tokens of text.")
        overlap = min(decoding.overlap, size // 2) if query.overlap is None else query.overlap
        if not 0 <= overlap <= (most := widest_overlap(size)):
            raise OverlapError(most, size)
        return size, overlap

    def _tokenise(self, passage: str) -> Text:
        key = self.cache.key(self.tokenizer, _utf8("context", passage))
        text: Text | None = self.cache.get(key)
        if text is None:
            self.cache.put(key, text := self.tokenizer(passage))
        return text


def _utf8(field: str, text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{field} has a lone surrogate at offset {error.start}.") from None
