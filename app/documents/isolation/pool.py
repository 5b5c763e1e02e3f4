"""Keeps a few worker processes, so that a file does not pay for starting one."""

import atexit
import json
import os
import signal
import sys
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from threading import BoundedSemaphore
from typing import Any

from coattend.app.documents import limits
from coattend.app.documents.document import Document
from coattend.model import InputError, TooLargeError

WORKERS = 4
_COMMAND = [sys.executable, "-P", "-c", f"from {__package__}.worker import serve; serve()"]
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}  # each of NumPy's would reserve memory


class _Pool:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """A forked child must not share its parent's pipes."""
        self._idle: list[Popen[bytes]] = []
        self._room = BoundedSemaphore(WORKERS)

    def ask(self, request: dict[str, Any], data: bytes) -> dict[str, Any]:
        with self._room:
            worker, reply = self._take(), {}
            try:
                reply = _exchange(worker, request, data)
            finally:  # after an interrupt, its reply would go to the next file
                if reply.get("reusable"):
                    self._idle.append(worker)
                else:
                    _stop(worker)
        return reply

    def close(self) -> None:
        while self._idle:
            _stop(self._idle.pop())

    def _take(self) -> Popen[bytes]:
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:
                _stop(worker)
            return worker
        # Parsers' warnings can quote the file, so they go nowhere.
        return Popen(_COMMAND, -1, None, PIPE, PIPE, DEVNULL, env=os.environ | _ONE_THREAD)


_pool = _Pool()
atexit.register(_pool.close)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_pool.reset)


def parse_isolated(data: bytes, media_type: str, max_characters: int) -> Document:
    request = {"media_type": media_type, "limit": max_characters, "seconds": limits.SECONDS}
    reply = _pool.ask(request | {"bytes": len(data)}, data)
    if "fault" in reply:
        raise RuntimeError(f"The file reader failed: {reply['fault']}")
    if "error" in reply:
        raise (TooLargeError if reply["too_large"] else InputError)(reply["error"])
    return Document(**reply["document"])


def _exchange(worker: Popen[bytes], request: dict[str, Any], data: bytes) -> dict[str, Any]:
    assert worker.stdin and worker.stdout
    with suppress(BrokenPipeError):
        worker.stdin.writelines([json.dumps(request).encode(), b"\n", data])
        worker.stdin.flush()
    if (line := worker.stdout.readline()).endswith(b"\n"):
        return dict(json.loads(line))
    status = worker.wait()
    if status == (1 if sys.platform == "win32" else -signal.SIGPROF):
        raise TooLargeError(f"file takes more than the limit of {request['seconds']} s to read.")
    if status < 0:  # PDFium aborts when it is refused memory
        raise limits.out_of_memory()
    return {"fault": f"its process ended with status {worker.returncode}."}


def _stop(worker: Popen[bytes]) -> None:
    with suppress(BrokenPipeError), worker:
        worker.kill()
