"""Unpacks a PDF or DOCX in a process of its own, with bounded memory and time.

A few kilobytes of either can unpack to gigabytes, and PDFium is native code that is not
thread-safe. The file goes in and its text comes out through pipes, so nothing touches the disk.
"""

import json
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module
from typing import Literal

from coattend.app.documents.document import Document
from coattend.model import InputError, TooLargeError

MEMORY_BYTES = 1_000_000_000
SECONDS = 60
_TOO_LARGE = f"file needs more than the limit of {MEMORY_BYTES:,} bytes of memory to unpack."
_CHILD = f"from {__name__} import main; main()"


def read_isolated(module: Literal["pdf", "word"], data: bytes, max_characters: int) -> Document:
    command = [sys.executable, "-P", "-c", _CHILD, module, str(max_characters)]
    try:
        child = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise TooLargeError(f"file takes more than the limit of {SECONDS} s to unpack.") from None
    if child.returncode < 0:  # PDFium aborts when it is refused memory
        raise TooLargeError(_TOO_LARGE)
    child.check_returncode()
    reply = json.loads(child.stdout)
    if "error" in reply:
        raise (TooLargeError if reply["too_large"] else InputError)(reply["error"])
    return Document(**reply)


def main() -> None:
    reader = import_module(f"{__package__}.{sys.argv[1]}")
    _limit_resources()
    try:
        reply = asdict(reader.read(sys.stdin.buffer.read(), int(sys.argv[2])))
    except InputError as error:
        reply = {"error": str(error), "too_large": isinstance(error, TooLargeError)}
    except MemoryError:
        reply = {"error": _TOO_LARGE, "too_large": True}
    print(json.dumps(reply))


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would store the file
        with suppress(ValueError):  # macOS may refuse; a stricter limit may be in force already
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
