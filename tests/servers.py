"""Starts real `coattend serve` processes on free loopback ports."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

COATTEND = (sys.executable, "-m", "coattend.app")


@dataclass
class Server:
    process: subprocess.Popen
    log_file: Path
    url: str = ""

    @property
    def log(self):
        return self.log_file.read_text(encoding="utf-8")


def wait_until(condition, seconds=120):
    """Returns the first true value of `condition()`."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, f"Still false after {seconds} s."
        time.sleep(0.02)
    return value


def environment(extra=None):
    """The queue is long, so that a slow machine's tests get no 429."""
    return os.environ | {"COATTEND_THREADS": "1", "COATTEND_QUEUE_SECONDS": "1000"} | (extra or {})


@contextmanager
def server_process(*args, env=None, command=COATTEND, cwd=None):
    """Yields a `Server` that is ready to answer."""
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("wb") as log:
        line = [*command, "serve", "--port", "0", *map(str, args)]
        process = subprocess.Popen(line, env=environment(env), cwd=cwd, stdout=log, stderr=log)
        server = Server(process, Path(log.name))

        def listening():
            assert process.poll() is None, f"The server exited:\n{server.log}"
            return re.search(r"running on (http://\S+) ", server.log)

        try:
            server.url = wait_until(listening)[1]
            yield server
        finally:
            process.kill()
            process.wait()


@contextmanager
def running_server(*args, env=None):
    """Yields the base URL of `coattend serve *args`, with `env` added to its environment."""
    with server_process(*args, env=env) as server:
        yield server.url
