"""A real server in this process, whose real engines a test can pause, watch or break."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import httpx
import uvicorn
from bodies import QUICK_MODEL
from servers import wait_until

from coattend.app.scheduling.pace import Rate
from coattend.app.settings import Settings
from coattend.app.web.application import create_app


class PausedService:
    def __init__(self, app, client, pool):
        self.client, self.pool = client, pool
        self.service = app.state.service
        self.scheduler, self.model = self.service.scheduler, self.service.models.default
        self.engine = self.model.reader.engine
        self.batches = []
        self.before_batch = lambda windows: None
        self.resumed = threading.Event()
        for engine in filter(None, (self.engine, self.model.reader.scout)):
            engine.score = partial(self._score_when_resumed, engine.score)

    def _score_when_resumed(self, score, windows):
        self.batches.append(list(windows))
        self.resumed.wait()
        self.before_batch(windows)
        return score(windows)

    def resume(self):
        self.resumed.set()

    def set_pace(self, reader, scout=0):
        """In seconds a token, in place of what this machine showed."""
        self.model.pace.reader, self.model.pace.scout = Rate(reader), Rate(scout)

    @property
    def waiting(self):
        return sum(len(lane.ready) for lane in self.scheduler.lanes)

    def send(self, body, route="/answer"):
        """Returns a future response, once the request is in the queue and the engine is held."""
        before = self.waiting
        reply = self.pool.submit(self.client.post, route, json=body)
        wait_until(lambda: reply.done() or (self.waiting > before and self.batches))
        return reply


@contextmanager
def serving(app):
    """Yields a client of `app`, which runs on a thread."""
    server = uvicorn.Server(uvicorn.Config(app, port=0, ws="none", log_config=None))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        wait_until(lambda: server.started)
        url = "http://{}:{}".format(*server.servers[0].sockets[0].getsockname())
        with httpx.Client(base_url=url, timeout=120) as client:
            yield client
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def paused_service(**settings):
    """`model=()` serves all the shipped models, as `coattend serve` does."""
    app = create_app(Settings(**{"device": "cpu", "threads": 1, "model": [QUICK_MODEL]} | settings))
    with serving(app) as client, ThreadPoolExecutor(64) as pool:
        service = PausedService(app, client, pool)
        try:
            yield service
        finally:
            service.resume()
