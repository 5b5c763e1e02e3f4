"""Runs a parser in a process of its own, with bounded memory and time.

A small PDF or DOCX can unpack to gigabytes, odd Markdown can take minutes, and PDFium is not
thread-safe. The file goes in and its text comes out through pipes, so nothing touches the disk.
"""

import json
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from pkgutil import resolve_name

from coattend.app.documents.document import Document, check_length
from coattend.model import InputError, TooLargeError

MEMORY_BYTES = 1_000_000_000
SECONDS = 45
_TOO_LARGE = f"file needs more than the limit of {MEMORY_BYTES:,} bytes of memory to unpack."
_CHILD = f"from {__name__} import main; main()"


def read_isolated(parser: str, data: bytes, max_characters: int) -> Document:
    """`parser` is the module:function, in this package, that takes the other two arguments."""
    command = [sys.executable, "-P", "-c", _CHILD, parser, str(max_characters)]
    try:
        child = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise TooLargeError(f"file takes more than the limit of {SECONDS} s to read.") from None
    if child.returncode < 0:  # PDFium aborts when it is refused memory
        raise TooLargeError(_TOO_LARGE)
    child.check_returncode()
    reply = json.loads(child.stdout)
    if "error" in reply:
        raise (TooLargeError if reply["too_large"] else InputError)(reply["error"])
    return Document(**reply)


def main() -> None:
    parser, max_characters = resolve_name(f"{__package__}.{sys.argv[1]}"), int(sys.argv[2])
    _limit_resources()
    try:
        document = parser(sys.stdin.buffer.read(), max_characters)
        check_length(len(document.text), max_characters)
        reply = asdict(document)
    except InputError as error:
        reply = {"error": str(error), "too_large": isinstance(error, TooLargeError)}
    except MemoryError:
        reply = {"error": _TOO_LARGE, "too_large": True}
    except OSError:  # not the file's fault, since that came as bytes
        raise
    except Exception:  # each library has its own ways of failing on a malformed file
        reply = {"error": "file is damaged.", "too_large": False}
    print(json.dumps(reply))


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would store the file
        with suppress(ValueError):  # macOS may refuse; a stricter limit may be in force already
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
