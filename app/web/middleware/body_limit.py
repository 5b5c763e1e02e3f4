"""Bounds the memory that bodies take: each by itself, and all that are in flight together.

A body is refused by its declared length before it is read, or else as its chunks add up.
"""

from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coattend.app.web.errors import Refusal, busy

BODIES_AT_ONCE = 5
"""The bytes in flight are at most those of this many bodies of the largest size."""
_LEAST_ROOM = 16_000_000
# Small bodies have some more room, so that a few slow uploads do not stop every question.
_SMALL_BYTES, _SMALL_ROOM = 64_000, 16_000_000
_RETRY_SECONDS = 2


@dataclass
class BodyLimit:
    app: ASGIApp
    max_bytes: int
    in_flight: int = 0
    """A body counts until its response is sent, as its call holds it for that long."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        held = received = 0

        def hold(size: int) -> None:
            nonlocal held
            if size > held:
                self._check(size, self.in_flight - held)
                self.in_flight, held = self.in_flight - held + size, size

        async def receive_and_count() -> Message:
            nonlocal received
            message = await receive()
            hold(received := received + len(message.get("body", b"")))
            return message

        try:
            hold(int(Headers(scope=scope).get("content-length", 0)))
            return await self.app(scope, receive_and_count, send)
        finally:
            self.in_flight -= held

    def _check(self, size: int, others: int) -> None:
        if size > self.max_bytes:
            raise Refusal(413, f"body is too large; the limit is {self.max_bytes:,} bytes.")
        room = max(BODIES_AT_ONCE * self.max_bytes, _LEAST_ROOM)
        if others + size > room + (_SMALL_ROOM if size <= _SMALL_BYTES else 0):
            raise busy(f"the limit for all bodies at once is {room:,} bytes", _RETRY_SECONDS)
