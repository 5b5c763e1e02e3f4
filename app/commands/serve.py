"""`coattend serve`."""

import math
import signal
import sys
from typing import Annotated, Any

from typer import Option

_SHUTDOWN_MARGIN_SECONDS = 5
# Longer than load balancers keep an idle connection, so that none sends on one that is closing.
_KEEP_ALIVE_SECONDS = 75


def allow_many_connections() -> None:
    """A full queue holds more sockets than the usual soft limit of 1,024 open files."""
    if sys.platform == "linux":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def _flag(text: str, default: object = None) -> Any:
    """Flags default to None, so that the environment can fill them; `default` is only shown."""
    return Option(help=text, show_default=default is not None and str(default))


def serve(
    host: Annotated[str | None, _flag("The address to listen on.", "127.0.0.1")] = None,
    port: Annotated[int | None, _flag("0 picks a free one.", 8000)] = None,
    model: Annotated[
        list[str] | None,
        _flag("A name or folder; repeat for more. The first is the default. Unset: all shipped."),
    ] = None,
    device: Annotated[str | None, _flag("auto, cpu or cuda.", "auto")] = None,
    threads: Annotated[int | None, _flag("For inference on the CPU. Unset: one a core.")] = None,
    api_key: Annotated[str | None, _flag("Require this Bearer key.")] = None,
    cors_origin: Annotated[
        list[str] | None, _flag("An origin whose pages may call the API; repeat for more.")
    ] = None,
    cache_bytes: Annotated[int | None, _flag("For texts already read.", 134217728)] = None,
    queue_seconds: Annotated[float | None, _flag("Answer 429 behind this much work.", 20)] = None,
    deadline_seconds: Annotated[float | None, _flag("Answer 504 after this long.", 120)] = None,
    max_body_bytes: Annotated[int | None, _flag("In a body or upload.", 8000000)] = None,
    max_context_characters: Annotated[int | None, _flag("In a request.", 1000000)] = None,
    max_question_tokens: Annotated[int | None, _flag("Can only be lowered.", 128)] = None,
    max_passages: Annotated[int | None, _flag("In a request.", 256)] = None,
    max_batch_requests: Annotated[int | None, _flag("In a call of /answer/batch.", 256)] = None,
    max_top_k: Annotated[int | None, _flag("Candidates in an answer.", 100)] = None,
) -> None:
    """Serve the API and the page.

    Each flag is also an environment variable: --api-key is COATTEND_API_KEY, and so on.
    """
    flags = dict(locals())
    # Uvicorn finishes what it accepted, then passes the signal on to this handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    from coattend.app.settings import Settings

    settings = Settings.read(**flags)

    import uvicorn

    from coattend.app.logs import log_to_stderr
    from coattend.app.web.application import create_app

    log_to_stderr()
    allow_many_connections()
    uvicorn.run(
        create_app(settings),
        host=settings.host,
        port=settings.port,
        ws="none",
        log_config=None,
        access_log=False,  # it would repeat paths and query strings, which users write
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=math.ceil(settings.deadline_seconds) + _SHUTDOWN_MARGIN_SECONDS,
    )
