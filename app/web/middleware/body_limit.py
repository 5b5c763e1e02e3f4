"""Refuses a body by its declared length, or as soon as its chunks add up to too much.

Starlette's own limit answers in plain text, and does not name the limit.
"""

from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coattend.app.web.errors import Refusal


@dataclass
class BodyLimit:
    app: ASGIApp
    max_bytes: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_and_count() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            self._check(received)
            return message

        if scope["type"] == "http":
            self._check(int(Headers(scope=scope).get("content-length", 0)))
        await self.app(scope, receive_and_count, send)

    def _check(self, size: int) -> None:
        if size > self.max_bytes:
            raise Refusal(413, f"body is too large; the limit is {self.max_bytes:,} bytes.")
