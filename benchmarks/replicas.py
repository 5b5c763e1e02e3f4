"""Starts two Ray Serve replicas on this machine, kills one under load, and shows what clients saw.

python benchmarks/replicas.py DATA_FOLDER [--rate REQUESTS_A_SECOND] [--seconds S]
"""

import asyncio
import os
import signal
import socket
import tempfile
import time
from collections import Counter
from pathlib import Path

import typer
from common import cpu_name, load_set, print_table
from traffic import REPLY_HEADER, at_rate, by_status, connect, fresh_requests

from coattend.model.datasets import Example
from coattend.model.evaluation.variations import sample

KILL_AFTER_SECONDS = 15


def keep_ray_local(home: Path) -> None:
    """Without these, Ray listens on every address, reports usage, and probes for a cloud."""
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    os.environ.update(
        HOME=str(home), RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"
    )


def running_replicas() -> set[int]:
    from ray import serve

    details = serve.context._get_global_client().get_serve_details()
    replicas = details["applications"]["default"]["deployments"]["coattend"]["replicas"]
    return {replica["pid"] for replica in replicas if replica["state"] == "RUNNING"}


async def kill_and_wait() -> tuple[float, float]:
    """When a replica was killed, and when there were two again."""
    await asyncio.sleep(KILL_AFTER_SECONDS)
    victim, _ = await asyncio.to_thread(running_replicas)
    os.kill(victim, signal.SIGKILL)
    killed = time.perf_counter()
    while len(await asyncio.to_thread(running_replicas) - {victim}) < 2:
        await asyncio.sleep(0.5)
    return killed, time.perf_counter()


async def measure(url: str, examples: list[Example], rate: float, seconds: float) -> None:
    async with connect(url) as session:
        traffic = at_rate(session, fresh_requests(examples), rate, seconds)
        replies, (killed, replaced) = await asyncio.gather(traffic, kill_and_wait())
    phases = {
        "Before the kill": [r for r in replies if r.sent + r.seconds < killed],
        "In flight": [r for r in replies if r.sent < killed <= r.sent + r.seconds],
        "One replica": [r for r in replies if killed <= r.sent < replaced],
        "Two again": [r for r in replies if replaced <= r.sent],
    }
    rows = [row for label, phase in phases.items() for row in by_status(label, phase)]
    print_table([f"{rate:g} requests a second", *REPLY_HEADER], rows)
    print(f"\nThe replica was replaced after {replaced - killed:.0f} s.")
    for failure, count in Counter((r.status, r.body) for r in replies if r.status != "200").items():
        print(f"{count} times: {failure}")


def main(data: Path, rate: float = 5, seconds: float = 75) -> None:
    examples = sample(load_set(data, "dev-v1.1"), 1000)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:
        keep_ray_local(Path(home))
        import ray  # it reads its environment on import
        from ray import serve

        from coattend.app.cluster import build

        ray.init("local", num_cpus=2, include_dashboard=False, log_to_driver=False)
        try:
            serve.start(http_options={"host": "127.0.0.1", "port": port})
            serve.run(build({"replicas": "2"}))
            print(f"{cpu_name()}, {os.cpu_count()} cores, Ray {ray.__version__}\n")
            asyncio.run(measure(f"http://127.0.0.1:{port}", examples, rate, seconds))
        finally:
            serve.shutdown()
            ray.shutdown()


if __name__ == "__main__":
    typer.run(main)
