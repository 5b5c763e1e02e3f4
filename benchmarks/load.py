"""Measures a real `coattend serve` on the CPU: throughput, overload, memory and start-up.

    python benchmarks/load.py DATA_FOLDER [--threads N] [--scale FRACTION]

The load comes from this process, so it shares the machine with the server.
"""

import asyncio
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import islice, repeat
from pathlib import Path
from statistics import fmean, median

import aiohttp
import psutil
import typer
from common import cpu_name, load_set, print_table
from prometheus_client.parser import text_string_to_metric_families
from traffic import REPLY_HEADER, at_rate, by_status, connect, fresh_requests, from_clients, send

from coattend.app.commands.serve import allow_many_connections
from coattend.model import Reader
from coattend.model.datasets import Example
from coattend.model.query import Query
from coattend.model.evaluation.metrics import grade
from coattend.model.evaluation.variations import sample
from coattend.model.store.catalog import DEFAULT_MODEL, shipped_models

CLIENTS = 32
OVERLOAD = 5
ROUNDS = 5


@dataclass
class Server:
    session: aiohttp.ClientSession
    process: psutil.Process
    start_seconds: float

    @property
    def megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6

    async def metric(self, name: str) -> float:
        async with self.session.get("/metrics") as response:
            families = text_string_to_metric_families(await response.text())
        return sum(s.value for family in families for s in family.samples if s.name == name)


@asynccontextmanager
async def serving(threads: int, *args: str) -> AsyncIterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    line = [sys.executable, "-m", "coattend.app", "serve", "--device=cpu", f"--port={port}"]
    started = time.perf_counter()
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen([*line, f"--threads={threads}", *args], stderr=log) as process,
    ):
        try:
            async with connect(f"http://127.0.0.1:{port}") as session:
                while (await send(session, path="/health")).status != "200":
                    if process.poll() is not None:
                        log.seek(0)
                        raise SystemExit(log.read())
                    await asyncio.sleep(0.05)
                yield Server(session, psutil.Process(process.pid), time.perf_counter() - started)
        finally:
            process.terminate()


def show(header: list[str], rows: list[list[str]]) -> None:
    print_table(header, rows)
    print(flush=True)


async def throughput(server: Server, reader: Reader, examples: list[Example]) -> float:
    """The two take turns, so that a noisy machine slows both. Returns requests a second."""
    bodies = list(islice(fresh_requests(examples), len(examples)))
    direct, served, direct_seconds, served_seconds = [], [], 0.0, 0.0
    for turn in range(ROUNDS):
        part = bodies[turn * len(bodies) // ROUNDS : (turn + 1) * len(bodies) // ROUNDS]
        started = time.perf_counter()
        direct += [a.candidates[0].answer for a in reader.answer_many(Query(**b) for b in part)]
        between = time.perf_counter()
        replies = await from_clients(server.session, part, CLIENTS)
        served += [reply.body["candidates"][0]["answer"] for reply in replies]
        direct_seconds += between - started
        served_seconds += time.perf_counter() - between

    def row(label: str, answers: list[str], seconds: float) -> list[str]:
        grades = [grade(text, e.answers) for text, e in zip(answers, examples, strict=True)]
        scores = (f"{100 * fmean(column):.2f}" for column in zip(*grades, strict=True))
        return [label, f"{len(answers) / seconds:.1f}", f"{direct_seconds / seconds:.0%}", *scores]

    show(
        [f"{len(examples):,} dev questions, new texts", "A second", "Against Reader", "EM", "F1"],
        [
            row("Reader, called directly", direct, direct_seconds),
            row(f"HTTP, {CLIENTS} clients", served, served_seconds),
        ],
    )
    return len(examples) / served_seconds


async def overload(server: Server, examples: list[Example], rate: float, seconds: float) -> None:
    answers, checks = await asyncio.gather(
        at_rate(server.session, fresh_requests(examples), rate, seconds),
        at_rate(server.session, repeat(None), 10, seconds, "/health"),
    )
    sent = len(answers) / (answers[-1].sent - answers[0].sent)
    show(
        [f"{OVERLOAD} times capacity: {sent:.0f} a second for {seconds:.0f} s", *REPLY_HEADER],
        by_status("/answer", answers) + by_status("/health", checks),
    )


async def long_document(server: Server, examples: list[Example], characters: int) -> None:
    """The question is off the topic, so that every window has to be read."""
    text = "\n\n".join(dict.fromkeys(example.context for example in examples))[:characters]
    body = {"question": "Which beekeeper of Tartu repairs clocks?", "context": text}
    shorts = fresh_requests(examples[::50])
    before = peak = server.megabytes
    long, beside = asyncio.create_task(send(server.session, body)), []
    while not long.done():
        beside.append(asyncio.create_task(send(server.session, next(shorts))))
        for _ in range(50):
            peak = max(peak, server.megabytes)
            await asyncio.sleep(0.01)
    label = f"{len(text):,} characters"
    windows = await server.metric("coattend_batch_windows_sum")
    show(
        [f"A long request ({windows:,.0f} windows read in all)", *REPLY_HEADER],
        by_status(label, [long.result()])
        + by_status("Paragraphs meanwhile", await asyncio.gather(*beside)),
    )
    rows = [
        ["After start", f"{before:.0f}"],
        [f"Added by {label}, at most", f"{peak - before:.0f}"],
    ]
    show(["Memory", "MB"], rows)


async def fresh_texts(server: Server, count: int) -> None:
    bodies = ({"question": "Where?", "context": f"Crate {n} is in Tartu."} for n in range(count))
    rows, answered = [], 0
    for _ in range(ROUNDS):
        replies = await from_clients(server.session, islice(bodies, count // ROUNDS), CLIENTS)
        answered += sum(reply.status == "200" for reply in replies)
        cache = await server.metric("coattend_cache_bytes") / 1e6
        rows.append([f"{answered:,}", f"{server.megabytes:.0f}", f"{cache:.0f}"])
    show(["Fresh texts answered", "Memory, MB", "Of it the cache, MB"], rows)


async def start_up(threads: int, repeats: int) -> None:
    ways = {
        f"{DEFAULT_MODEL} alone": [f"--model={DEFAULT_MODEL}"],
        f"All {len(shipped_models())} shipped models": [],
    }
    runs: dict[str, list[tuple[float, float]]] = {label: [] for label in ways}
    for label, args in [*ways.items()] * repeats:
        async with serving(threads, *args) as server:
            runs[label].append((server.start_seconds, server.megabytes))
    medians = {label: [*map(median, zip(*each, strict=True))] for label, each in runs.items()}
    rows = [[label, f"{seconds:.1f}", f"{mb:.0f}"] for label, (seconds, mb) in medians.items()]
    show([f"Start-up, median of {repeats}", "Seconds until healthy", "Memory, MB"], rows)


async def measure(pool: list[Example], threads: int, scale: float) -> None:
    examples = sample(pool, round(1000 * scale))
    random.Random(0).shuffle(examples)
    async with serving(threads) as server:
        reader = Reader.load(device="cpu", threads=threads)
        capacity = await throughput(server, reader, examples)
        await overload(server, examples[::-1], OVERLOAD * capacity, 30 * scale)
    async with serving(threads) as server:
        await long_document(server, pool, round(1_000_000 * scale))
    async with serving(threads) as server:
        await fresh_texts(server, round(20_000 * scale))
    await start_up(threads, max(1, round(3 * scale)))


def main(data: Path, threads: int = 1, scale: float = 1) -> None:
    print(f"{cpu_name()}, {psutil.cpu_count()} cores, {threads} for inference\n")
    allow_many_connections()
    asyncio.run(measure(load_set(data, "dev-v1.1"), threads, scale))


if __name__ == "__main__":
    typer.run(main)
