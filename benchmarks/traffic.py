"""Sends requests to a server, and sums up what came back."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, cycle
from typing import Any

import aiohttp
import numpy as np

from coattend.model.datasets import Example

REPLY_HEADER = ["Requests", "Median ms", "99% ms", "Longest ms"]
_CHUNK = 2**16


@dataclass
class Reply:
    status: str
    """The HTTP status, or the name of the client's error where there was none."""
    sent: float
    seconds: float
    body: Any = None


def connect(url: str) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0))


def fresh_requests(examples: list[Example]) -> Iterator[dict[str, str]]:
    """Numbered, so that no text is ever in the cache."""
    for number, example in zip(count(), cycle(examples)):
        yield {"question": example.question, "context": f"{number}. {example.context}"}


def _headers(body: bytes) -> dict[str, str]:
    kind = "application/json" if body.startswith(b"{") else "text/plain"
    return {"Content-Type": kind, "Content-Length": str(len(body))}


async def _chunks(body: bytes) -> AsyncIterator[bytes]:
    for start in range(0, len(body), _CHUNK):
        yield body[start : start + _CHUNK]
        await asyncio.sleep(0)  # so that this process's other calls are timed truly


async def send(session: aiohttp.ClientSession, body: Any = None, path: str = "/answer") -> Reply:
    """A body of bytes goes as it is, so that many calls can share one."""
    payload = (
        {"data": _chunks(body), "headers": _headers(body)}
        if isinstance(body, bytes)
        else {"json": body}
    )
    sent = time.perf_counter()
    try:
        async with session.request("POST" if body else "GET", path, **payload) as response:
            status = str(response.status)
            content = await (response.json() if response.ok else response.text())
    except (aiohttp.ClientError, TimeoutError) as error:
        status, content = type(error).__name__, None
    return Reply(status, sent, time.perf_counter() - sent, content)


async def from_clients(
    session: aiohttp.ClientSession, bodies: Iterable[Any], clients: int
) -> list[Reply]:
    """Each client waits for its reply before it sends again. The replies are in order."""
    numbered, replies = enumerate(bodies), {}

    async def client() -> None:
        for number, body in numbered:
            replies[number] = await send(session, body)

    await asyncio.gather(*(client() for _ in range(clients)))
    return [replies[number] for number in sorted(replies)]


async def at_rate(
    session: aiohttp.ClientSession,
    bodies: Iterable[Any],
    rate: float,
    seconds: float,
    path: str = "/answer",
) -> list[Reply]:
    """Sends by the clock, whether or not replies come, as a crowd of users does."""
    started, tasks = time.perf_counter(), []
    for number, body in zip(range(round(rate * seconds)), bodies, strict=False):
        await asyncio.sleep(started + number / rate - time.perf_counter())
        tasks.append(asyncio.create_task(send(session, body, path)))
    return await asyncio.gather(*tasks)


def by_status(label: str, replies: list[Reply]) -> list[list[str]]:
    """A row under `REPLY_HEADER` for each status."""
    times = defaultdict(list)
    for reply in replies:
        times[reply.status].append(1000 * reply.seconds)
    return [
        [f"{label}: {status}", *(f"{x:,.0f}" for x in (len(ms), *np.percentile(ms, [50, 99, 100])))]
        for status, ms in sorted(times.items())
    ]
