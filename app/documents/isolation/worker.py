"""A worker process: reads one file after another until its input closes."""

import json
import os
import signal
import sys
from typing import Any

from coattend.app.documents.formats import parse
from coattend.app.documents.isolation.budget import budget
from coattend.app.documents.limits import out_of_memory
from coattend.model import InputError, TooLargeError


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what a library prints must not pass for a reply
    while line := requests.readline():
        request = json.loads(line)
        with budget.of_one_file(request["seconds"]):
            reply = _reply(requests.read(request["bytes"]), request["media_type"], request["limit"])
        reply["reusable"] = not (reply.get("too_large") or budget.is_bloated())
        print(json.dumps(reply), file=replies, flush=True)


def _reply(data: bytes, media_type: str, max_characters: int) -> dict[str, Any]:
    try:
        return {"document": vars(parse(data, media_type, max_characters))}
    except InputError as error:
        return {"error": str(error), "too_large": isinstance(error, TooLargeError)}
    except MemoryError:
        return {"error": str(out_of_memory()), "too_large": True}
    except (ImportError, OSError) as error:
        return {"fault": repr(error)}
