"""Sees that every request ends in a response, and logs and counts it."""

import time
from dataclasses import dataclass

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coattend.app.logs import log
from coattend.app.web.errors import error_response
from coattend.app.web.metrics import Metrics

_POLLED = ("/health", "/metrics")


@dataclass
class Observe:
    app: ASGIApp
    metrics: Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, responded = time.perf_counter(), False

        async def record_and_send(message: Message) -> None:
            nonlocal responded
            if message["type"] == "http.response.start":
                responded = True
                self._record(scope, message["status"], time.perf_counter() - started)
            await send(message)

        try:
            return await self.app(scope, receive, record_and_send)
        except Exception as error:
            response = error_response(error)
        if not responded:
            await response(scope, receive, record_and_send)
        return None

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's pattern, because the path itself is the client's text.
        route = getattr(scope.get("route"), "path_format", "other")
        self.metrics.responses.labels(route, status).inc()
        if status == 200:
            self.metrics.latency.labels(route).observe(seconds)
        if status != 200 or route not in _POLLED:
            log.info("%s %d %.0f ms", route, status, 1000 * seconds)
