"""A real server in this process, whose real engine a test can pause, watch or break."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import uvicorn
from servers import wait_until

from coattend.app.settings import Settings
from coattend.app.web.application import create_app


class PausedService:
    def __init__(self, app, client, pool):
        self.client, self.pool = client, pool
        self.scheduler = app.state.service.scheduler
        self.model = app.state.service.models.default
        self.engine = asyncio.run(self.model.reader()).engine
        self.batches = []
        self.before_batch = lambda windows: None
        self._resumed = threading.Event()
        score = self.engine.score

        def score_when_resumed(windows):
            self.batches.append(list(windows))
            self._resumed.wait()
            self.before_batch(windows)
            return score(windows)

        self.engine.score = score_when_resumed

    def resume(self):
        self._resumed.set()

    @property
    def waiting(self):
        return sum(len(lane.ready) for lane in self.scheduler.lanes)

    def send(self, body):
        """Returns a future response, once the request is in the queue and the engine is held."""
        before = self.waiting
        reply = self.pool.submit(self.client.post, "/answer", json=body)
        wait_until(lambda: reply.done() or (self.waiting > before and self.batches))
        return reply


@contextmanager
def paused_service(**settings):
    app = create_app(Settings(device="cpu", threads=1, **settings))
    server = uvicorn.Server(uvicorn.Config(app, port=0, ws="none", log_config=None))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        wait_until(lambda: server.started)
        url = "http://{}:{}".format(*server.servers[0].sockets[0].getsockname())
        with httpx.Client(base_url=url, timeout=120) as client, ThreadPoolExecutor(16) as pool:
            service = PausedService(app, client, pool)
            try:
                yield service
            finally:
                service.resume()
    finally:
        server.should_exit = True
        thread.join()
