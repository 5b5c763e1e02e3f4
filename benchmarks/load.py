"""Measures a real `coattend serve` on the CPU, under Linux.

    python benchmarks/load.py DATA_FOLDER [--part NAME]... [--scale FRACTION] [--threads N]

The load comes from this process, so it shares the machine with the server.
"""

import asyncio
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import islice, repeat
from pathlib import Path
from statistics import median

import aiohttp
import psutil
import typer
from common import cpu_name, load_set, print_table
from prometheus_client.parser import text_string_to_metric_families
from traffic import (
    REPLY_HEADER,
    Reply,
    at_rate,
    by_status,
    connect,
    fresh_requests,
    from_clients,
    send,
)

from coattend.app.commands.serve import allow_many_connections
from coattend.model import Query, Reader
from coattend.model.datasets import Example
from coattend.model.store.catalog import DEFAULT_MODEL

CLIENTS = 16
OVERLOAD = 5
ROUNDS = 5
CHINESE = "本合同自双方签字盖章之日起生效。甲方应于每月十五日前支付租金。"


@dataclass
class Server:
    session: aiohttp.ClientSession
    process: psutil.Process
    start_seconds: float

    @property
    def megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6

    @property
    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6

    async def metric(self, name: str) -> float:
        async with self.session.get("/metrics") as response:
            families = text_string_to_metric_families(await response.text())
        return sum(s.value for family in families for s in family.samples if s.name == name)

    async def watch(self, label: str, *calls: Awaitable[Reply], beside: object = None) -> None:
        """Shows the calls' replies and memory, and those of /health or a question meanwhile."""
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")  # resets the peak
        before, replies, others = self.megabytes, asyncio.gather(*calls), []
        path = "/answer" if beside else "/health"
        while not replies.done():
            others.append(await send(self.session, beside, path))
            await asyncio.wait([replies], timeout=0.5 if beside else 0.05)
        added = self.peak_megabytes - before
        rows = by_status("These", replies.result()) + by_status(f"{path} meanwhile", others)
        show([f"{label}: at most {added:.0f} MB more", *REPLY_HEADER], rows)


@asynccontextmanager
async def serving(threads: int, model: str | None) -> AsyncIterator[Server]:
    """A server that may use only `threads` cores."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[-threads:]))
    line = ["taskset", "-c", cores, sys.executable, "-m", "coattend.app", "serve", "--device=cpu"]
    line += [f"--port={port}", f"--threads={threads}", *([f"--model={model}"] if model else [])]
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as log, subprocess.Popen(line, stderr=log) as process:
        try:
            async with connect(f"http://127.0.0.1:{port}") as session:
                while (await send(session, path="/health")).status != "200":
                    if process.poll() is not None:
                        log.seek(0)
                        raise SystemExit(log.read())
                    await asyncio.sleep(0.05)
                yield Server(session, psutil.Process(process.pid), time.perf_counter() - started)
        finally:
            process.kill()


def show(header: list[str], rows: list[list[str]]) -> None:
    print_table(header, rows)
    print(flush=True)


@dataclass
class Benchmark:
    """Each public method is a part."""

    examples: list[Example]
    model: str | None
    threads: int
    scale: float

    def _scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def _text(self, characters: int) -> str:
        return "\n\n".join(dict.fromkeys(each.context for each in self.examples))[:characters]

    async def start(self) -> None:
        runs = []
        for _ in range(self._scaled(3)):
            async with serving(self.threads, self.model) as server:
                runs.append((server.start_seconds, server.megabytes, server.peak_megabytes))
        seconds, after, peak = map(median, zip(*runs, strict=True))
        show(
            [f"Start-up, median of {len(runs)}", "Seconds until healthy", "MB then", "Peak MB"],
            [[self.model or DEFAULT_MODEL, f"{seconds:.1f}", f"{after:.0f}", f"{peak:.0f}"]],
        )

    async def throughput(self) -> None:
        """The three take turns, so that a noisy machine slows all."""
        reader = Reader.load(self.model or DEFAULT_MODEL, device="cpu", threads=self.threads)
        requests, each = fresh_requests(self.examples), self._scaled(80)
        labels = ["HTTP, 1 core", f"HTTP, {self.threads} cores", f"Reader, {self.threads} cores"]
        seconds = [0.0] * len(labels)
        async with serving(1, self.model) as one, serving(self.threads, self.model) as many:
            for _ in range(ROUNDS):
                bodies, found, marks = list(islice(requests, each)), [], [time.perf_counter()]
                for server in (one, many):
                    replies = await from_clients(server.session, bodies, CLIENTS)
                    found.append([reply.body["answer"] for reply in replies])
                    marks.append(time.perf_counter())
                direct = [a.answer for a in reader.answer_many(Query(**body) for body in bodies)]
                marks.append(time.perf_counter())
                assert found == [direct, direct], "The server's answers are not the reader's."
                seconds = [total + marks[n + 1] - marks[n] for n, total in enumerate(seconds)]
        rows = [
            [label, f"{ROUNDS * each / taken:.1f}", f"{seconds[0] / taken:.2f}"]
            for label, taken in zip(labels, seconds, strict=True)
        ]
        show([f"{ROUNDS * each:,} questions, new texts", "A second", "Against 1 core"], rows)

    async def overload(self) -> None:
        requests, count, seconds = fresh_requests(self.examples), self._scaled(100), 15 * self.scale
        async with serving(self.threads, self.model) as server:
            started = time.perf_counter()
            await from_clients(server.session, islice(requests, count), CLIENTS)
            rate = OVERLOAD * count / (time.perf_counter() - started)
            answers, checks = await asyncio.gather(
                at_rate(server.session, requests, rate, seconds),
                at_rate(server.session, repeat(None), 10, seconds, "/health"),
            )
        show(
            [f"{OVERLOAD} times capacity: {rate:.0f} a second for {seconds:.0f} s", *REPLY_HEADER],
            by_status("/answer", answers) + by_status("/health", checks),
        )

    async def long(self) -> None:
        text = self._text(self._scaled(1_000_000))
        short = next(fresh_requests(self.examples))
        async with serving(self.threads, self.model) as server:
            call = send(server.session, short | {"context": text})
            await server.watch(f"{len(text):,} characters", call, beside=short)

    async def floods(self) -> None:
        question = {"question": self.examples[0].question}
        too_long = json.dumps(question | {"context": "a" * 7_990_000}).encode()
        tiny_values = b'{"requests": [' + b"{}," * 2_660_000 + b"{}]}"
        batch = json.dumps({"requests": [question | {"context": self._text(30_000)}] * 256})
        dense = question | {"context": (CHINESE * 200)[:5000]}
        floods = {
            "bodies of 7.99 MB": (self._scaled(150), too_long, "/answer"),
            "bodies of tiny JSON values": (self._scaled(150), tiny_values, "/answer/batch"),
            "uploads of 7.5 MB": (self._scaled(60), b"Tartu " * 1_250_000, "/extract"),
            "batch of 256 x 30,000 characters": (1, batch.encode(), "/answer/batch"),
            "texts of 5,000 Chinese characters": (self._scaled(100), dense, "/answer"),
        }
        for label, (count, body, path) in floods.items():
            async with serving(self.threads, self.model) as server:
                calls = (send(server.session, body, path) for _ in range(count))
                await server.watch(f"{count} {label}", *calls)

    async def loading(self) -> None:
        short = next(fresh_requests(self.examples))
        async with serving(self.threads, None) as server:
            call = send(server.session, short | {"model": "dcn-lstm"})
            await server.watch("The first use of dcn-lstm", call, beside=short)

    async def cache(self) -> None:
        count, rows, answered = self._scaled(400), [], 0
        requests = fresh_requests(self.examples)
        async with serving(self.threads, self.model) as server:
            for _ in range(ROUNDS):
                replies = await from_clients(server.session, islice(requests, count), CLIENTS)
                answered += sum(reply.status == "200" for reply in replies)
                cached = await server.metric("coattend_cache_bytes") / 1e6
                rows.append([f"{answered:,}", f"{server.megabytes:.0f}", f"{cached:.0f}"])
        show(["New texts answered", "Memory, MB", "Of it the cache, MB"], rows)


PARTS = [name for name in vars(Benchmark) if not name.startswith("_")]


def main(
    data: Path,
    part: list[str] = PARTS,
    model: str | None = None,
    threads: int = 2,
    scale: float = 1,
) -> None:
    print(f"{cpu_name()}, {len(os.sched_getaffinity(0))} cores, {threads} for the server\n")
    allow_many_connections()
    examples = list(load_set(data, "dev-v1.1"))
    random.Random(0).shuffle(examples)
    for name in part:
        asyncio.run(getattr(Benchmark(examples, model, threads, scale), name)())


if __name__ == "__main__":
    typer.run(main)
