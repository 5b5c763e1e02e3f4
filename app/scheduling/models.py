"""The models that a server was started with. A request can name no others."""

import asyncio
import threading
import time
from collections.abc import Iterator

from coattend.app.logs import log
from coattend.app.scheduling.work import Pace
from coattend.app.settings import Settings
from coattend.app.web.errors import Refusal
from coattend.model import ModelError
from coattend.model.cache import Cache
from coattend.model.engines.devices import choose_device
from coattend.model.reader import Reader
from coattend.model.store.catalog import WEIGHTS, model_name, shipped_models
from coattend.model.store.config import ModelConfig
from coattend.model.text.windows import Window


def _trial(reader: Reader, sentences: int) -> Window:
    text = reader.tokenizer("The ferry leaves the north pier at noon. " * sentences)
    return Window(reader.tokenizer("When?"), text[: reader.config.decoding.window], 0)


class ServedModel:
    config: ModelConfig
    explains: bool

    def __init__(self, source: str, settings: Settings, cache: Cache, *, lazy: bool) -> None:
        """A lazy model is a shipped one, whose config says all there is to list about it."""
        self.name, self.device, self.pace = (
            model_name(source),
            choose_device(settings.device),
            Pace(),
        )
        self._source, self._settings, self._cache = source, settings, cache
        self._reader: Reader | None = None
        self._loading = threading.Lock()
        if lazy:
            self.config = ModelConfig.read(WEIGHTS / source)
            self.explains = self.config.architecture.coattention
        else:
            self._load()

    @property
    def loaded(self) -> bool:
        return self._reader is not None

    async def reader(self) -> Reader:
        try:
            return self._reader or await asyncio.to_thread(self._load)
        except ModelError as error:
            log.error("%s", error)
            raise Refusal(503, f"model {self.name} cannot be loaded; the log says why.") from None

    def try_out(self) -> None:
        """Scores a fixed window, and so raises if the model no longer works."""
        reader = self._load()
        reader.score([_trial(reader, 1)])

    def _load(self) -> Reader:
        with self._loading:
            if self._reader is None:
                reader = Reader.load(
                    self._source,
                    device=self.device,
                    threads=self._settings.threads,
                    cache=self._cache,
                    limits=self._settings.limits,
                )
                self._warm_up(reader)
                self.config, self.explains = reader.config, reader.engine.explains
                self._reader = reader
                log.info("Loaded %s on %s in %s", self.name, reader.device, reader.engine.precision)
            return self._reader

    def _warm_up(self, reader: Reader) -> None:
        """Also times a window, so that the queue knows its size before the first request."""
        reader.engine.warm_up()
        reader.score([_trial(reader, 1)])  # pays for what is done only once
        windows = [_trial(reader, 20)]
        started = time.perf_counter()
        reader.score(windows)
        self.pace.record(windows, time.perf_counter() - started)


class ServedModels:
    def __init__(self, settings: Settings) -> None:
        self.cache = Cache(settings.cache_bytes)
        self._models: dict[str, ServedModel] = {}
        for source in settings.model or shipped_models():
            if (name := model_name(source)) in self._models:
                raise ModelError(f"Two models are named {name}; a folder goes by its last part.")
            lazy = bool(self._models) and not settings.model
            self._models[name] = ServedModel(source, settings, self.cache, lazy=lazy)
        self.default = next(iter(self))

    def __iter__(self) -> Iterator[ServedModel]:
        return iter(self._models.values())

    def find(self, name: str | None) -> ServedModel:
        if name is None:
            return self.default
        if name not in self._models:
            raise Refusal(404, f"model must be one of {', '.join(self._models)}.")
        return self._models[name]
