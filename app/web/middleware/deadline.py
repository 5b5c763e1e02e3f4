"""Cancels a request, and with it its queued work, at its deadline or when its client leaves."""

import asyncio
from dataclasses import dataclass

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coattend.app.web.errors import Refusal


@dataclass
class Deadline:
    app: ASGIApp
    seconds: float

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self.app(scope, receive, send)
        timeout = asyncio.timeout(self.seconds)
        departure: asyncio.Task[None] | None = None

        async def wait_for_departure() -> None:
            await receive()  # after the body, the only message is the disconnection
            if not timeout.expired():
                timeout.reschedule(0)

        async def receive_then_watch() -> Message:
            nonlocal departure
            message = await receive()
            if message["type"] == "http.request" and not message.get("more_body"):
                departure = asyncio.create_task(wait_for_departure())
            return message

        async def stop_watching_and_send(message: Message) -> None:
            timeout.reschedule(None)
            if departure:
                departure.cancel()
            await send(message)

        try:
            async with timeout:
                return await self.app(scope, receive_then_watch, stop_watching_and_send)
        except TimeoutError:
            if departure and departure.done():
                raise ClientDisconnect from None
            raise Refusal(504, f"The request passed its deadline of {self.seconds:g} s.") from None
        finally:
            if departure:
                departure.cancel()
