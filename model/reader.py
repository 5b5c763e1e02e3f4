"""Text in, answers out: the one door for the service, evaluation and library users."""

import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from coattend.model.answers import Answer
from coattend.model.cache import Cache
from coattend.model.decoding.reading import Reading
from coattend.model.engines.engine import Loaded
from coattend.model.engines.loading import Loader
from coattend.model.errors import InputError, ModelError, OverlapError
from coattend.model.fields.cells import Row
from coattend.model.fields.field import DateOrder, GivenDocument, GivenField
from coattend.model.limits import Limits
from coattend.model.query import Context, Query
from coattend.model.store.catalog import DEFAULT_MODEL, model_name
from coattend.model.store.config import widest_overlap
from coattend.model.text.tokens import Text
from coattend.model.text.windows import Window

SMALLEST_WINDOW = 8
_READINGS_AT_ONCE = 256
_TOKENS_AT_ONCE = 500_000


class Reader:
    """Answers questions with one model. Safe to share between threads."""

    def __init__(
        self,
        name: str,
        loaded: Loaded,
        cache: Cache | None = None,
        limits: Limits | None = None,
    ) -> None:
        self.name = name
        self.config, self.tokenizer, self.engine, self.scout = loaded
        self.cache = cache or Cache(0)
        self.limits = limits or Limits()
        self._workers = ThreadPoolExecutor(self.engine.workers, "coattend-reader")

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
        it computes in float32, and has the reader itself read every window.
        """
        cache = cache or Cache()
        loaded = Loader(device, threads, exact, cache).named(model)
        return cls(model_name(model), loaded, cache, limits)

    @property
    def device(self) -> str:
        return self.engine.device

    def answer(
        self,
        question: str,
        context: Context,
        *,
        top_k: int = 1,
        max_answer_len: int | None = None,
        no_answer_threshold: float | None = None,
        explain: bool = False,
        exact: bool = False,
    ) -> Answer:
        """The span of `context`, a text or a list of passages, that answers `question`."""
        query = Query(
            question, context, top_k, max_answer_len, no_answer_threshold, explain, exact=exact
        )
        self.finish([reading := self.start(query)])
        return reading.answer()

    def answer_many(self, queries: Iterable[Query]) -> Iterator[Answer]:
        """Answers in order, on all cores. A query that cannot be used gets an `error`."""
        for reading in self.read_many(queries):
            try:
                if isinstance(reading, InputError):
                    raise reading
                yield reading.answer()
            except InputError as error:
                yield Answer(model=self.name, error=str(error))

    def table(
        self,
        fields: Iterable[GivenField],
        documents: Iterable[GivenDocument],
        *,
        date_order: DateOrder | None = None,
        exact: bool = False,
    ) -> list[Row]:
        """A row for each document, with a cell for each field. A bad document gets an `error`."""
        from coattend.model.fields.table import read_table  # its parsers take a while to load

        return list(read_table(self, fields, documents, date_order, exact))

    def read_many(self, queries: Iterable[Query]) -> Iterator[Reading | InputError]:
        """Finished readings in order, or what was wrong with a query."""
        waiting = iter(queries)
        while True:
            group, tokens = list[Reading | InputError](), 0
            for query in islice(waiting, _READINGS_AT_ONCE):
                try:
                    group.append(reading := self.start(query))
                except InputError as error:
                    group.append(error)
                    continue
                if (tokens := tokens + reading.tokens) > _TOKENS_AT_ONCE:
                    break
            if not group:
                return
            self.finish([each for each in group if isinstance(each, Reading)])
            yield from group

    def finish(self, readings: Sequence[Reading]) -> None:
        """Scores windows, batched across the readings, until all of them are done."""
        while windows := [w for reading in readings for w in reading.take(_READINGS_AT_ONCE)]:
            # Questions on one text then meet each of its windows while the cache has it.
            windows.sort(key=lambda window: window.first)
            if self.engine.workers > 1 and len(windows) > 1:
                for window in windows:
                    window.crowd = len(windows)
                list(self._workers.map(self.score, ([window] for window in windows)))
            else:
                self.score(windows)

    def start(self, query: Query) -> Reading:
        """Validates, tokenises and cuts windows. Raises InputError."""
        self.limits.check(query)
        if query.explain and not self.engine.explains:
            raise InputError(f"explain is not available for the model {self.name}.")
        shape = self._window_shape(query)
        _utf8("question", query.question)
        question = self.tokenizer.question(query.question)
        self.limits.check_question(len(question))
        if not question.opens_word.any():
            raise InputError("question has no words.")
        texts = list(map(self._tokenise, query.passages))
        marks = self.tokenizer.marks if self.scout and not query.exact else None
        return Reading(query, question, texts, shape, self.config.decoding, self.name, marks)

    def score(self, windows: Sequence[Window]) -> None:
        """Runs the networks on windows from any of this reader's readings."""
        for engine, scouting in (self.scout, True), (self.engine, False):
            if engine and (own := [window for window in windows if window.scouting == scouting]):
                for window, scores in zip(own, engine.score(own), strict=True):
                    if not math.isfinite(scores.evidence):
                        raise ModelError(f"The model {self.name} gave a score that is not finite.")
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
