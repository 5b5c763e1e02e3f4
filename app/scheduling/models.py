"""The models that a server was started with. A request can name no others."""

import asyncio
import ctypes
import platform
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from coattend.app.logs import log
from coattend.app.scheduling.pace import Pace
from coattend.app.scheduling.work import Work
from coattend.app.settings import Settings
from coattend.app.web.errors import Refusal
from coattend.model import ModelError
from coattend.model.cache import Cache
from coattend.model.engines.devices import choose_device
from coattend.model.reader import Reader
from coattend.model.store.catalog import WEIGHTS, model_name, shipped_models
from coattend.model.store.config import ModelConfig
from coattend.model.text.windows import Window


def _trials(reader: Reader, sentences: int) -> list[Window]:
    """A fixed window for each of the model's networks."""
    text = reader.tokenizer("The ferry leaves the north pier at noon. " * sentences)
    question, text = reader.tokenizer.question("When?"), text[: reader.config.decoding.window]
    return [Window(question, text, 0, scouting=each) for each in {False, bool(reader.scout)}]


def _give_back_memory() -> None:
    """glibc would keep what unpacking the weights has freed, which is a third of the process."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


class ServedModel:
    config: ModelConfig
    explains: bool
    reader: Reader
    """There once it is loaded."""

    def __init__(
        self, source: str, device: str, settings: Settings, cache: Cache, *, lazy: bool
    ) -> None:
        """A lazy model is a shipped one, whose config says all there is to list about it."""
        self.name, self.device, self.pace = model_name(source), device, Pace()
        self.loading = self.loaded = False
        self._source, self._settings, self._cache = source, settings, cache
        # Requests that wait for it must not fill a pool that other models' requests need.
        self._loader = ThreadPoolExecutor(1, f"coattend-load-{self.name}")
        if lazy:
            self.config = ModelConfig.read(WEIGHTS / source)
            self.explains = self.config.architecture.coattention
        else:
            self._load()

    async def load(self) -> Reader:
        try:
            if not self.loaded:
                await asyncio.wrap_future(self._loader.submit(self._load))
        except ModelError as error:
            log.error("%s", error)
            raise Refusal(503, f"model {self.name} cannot be loaded; the log says why.") from None
        return self.reader

    def try_out(self) -> None:
        """Scores a fixed text, and so raises if the model no longer works."""
        self.reader.score(_trials(self.reader, 1))

    def _load(self) -> None:
        if self.loaded:
            return
        self.loading = True
        try:
            self.reader = reader = Reader.load(
                self._source,
                device=self.device,
                threads=self._settings.threads,
                exact=self._settings.exact,
                cache=self._cache,
                limits=self._settings.limits,
            )
            self._warm_up()
        finally:
            self.loading = False
        self.config, self.explains, self.loaded = reader.config, reader.engine.explains, True
        log.info("Loaded %s on %s in %s", self.name, reader.device, reader.engine.precision)

    def _warm_up(self) -> None:
        """Also times each network, so that the queue knows its size before the first request."""
        for engine in filter(None, (self.reader.scout, self.reader.engine)):
            engine.warm_up()
            _give_back_memory()
        self.try_out()  # pays for what is done only once
        for window in _trials(self.reader, 20):
            started = time.perf_counter()
            self.reader.score([window])
            self.pace.record(Work.of([window]), time.perf_counter() - started)


class ServedModels:
    def __init__(self, settings: Settings) -> None:
        self.cache, device = Cache(settings.cache_bytes), choose_device(settings.device)
        self._models: dict[str, ServedModel] = {}
        for source in settings.model or shipped_models():
            if (name := model_name(source)) in self._models:
                raise ModelError(f"Two models are named {name}; a folder goes by its last part.")
            # On a GPU none can wait, since capturing its graphs would stop all the others.
            lazy = bool(self._models) and not settings.model and device == "cpu"
            self._models[name] = ServedModel(source, device, settings, self.cache, lazy=lazy)
        self.default = next(iter(self))

    def __iter__(self) -> Iterator[ServedModel]:
        return iter(self._models.values())

    @property
    def loading(self) -> bool:
        return any(model.loading for model in self)

    def find(self, name: str | None) -> ServedModel:
        if name is None:
            return self.default
        if name not in self._models:
            raise Refusal(404, f"model must be one of {', '.join(self._models)}.")
        return self._models[name]
