"""Refuses JSON made of millions of tiny values before it is parsed.

Parsing one such body would stop the event loop for a second, and take thirty times its size.
"""

import asyncio
import re
from dataclasses import dataclass

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from coattend.app.web.errors import Refusal
from coattend.app.web.middleware.key import route_path

_LEAST_LIMIT = 500_000  # more than any body within the default limits has
_BYTES_PER_VALUE = 16
_FILE_ROUTES = ("/extract", "/table/fields")
_OPENERS = b"[{,"
# Up to the next of them outside a string. It never backtracks, and it matches at the end too.
_TO_NEXT_VALUE = re.compile(rb'(?s)(?:[^"[{,]++|"(?:[^"\\]++|\\.?)*+"?)*+.?')


@dataclass
class JsonLimit:
    app: ASGIApp
    max_bytes: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or route_path(scope) in _FILE_ROUTES:
            return await self.app(scope, receive, send)

        limit = max(self.max_bytes // _BYTES_PER_VALUE, _LEAST_LIMIT)

        async def receive_whole() -> Message:
            chunks = []
            while (message := await receive())["type"] == "http.request":
                chunks.append(message.get("body", b""))
                if not message.get("more_body"):
                    if len(body := b"".join(chunks)) > limit:
                        await asyncio.to_thread(_check, body, limit)
                    return {"type": "http.request", "body": body}
            return message

        return await self.app(scope, receive_whole, send)


def _check(body: bytes, limit: int) -> None:
    if sum(map(body.count, _OPENERS)) <= limit:
        return
    # JSON in UTF-16 or UTF-32 has zero bytes, and its strings cannot be told apart here.
    # A loop in Python, unlike one in C, lets other threads run.
    if b"\0" in body or any(n > limit for n, _ in enumerate(_TO_NEXT_VALUE.finditer(body))):
        raise Refusal(413, f"body has too many JSON values; the limit is {limit:,}.")
