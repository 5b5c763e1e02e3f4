"""`coattend serve`."""

import math
import signal
import sys
from dataclasses import Field, fields
from inspect import Parameter, Signature
from typing import Any, get_args

from typer import Option

from coattend.app.settings import Settings

_SHUTDOWN_MARGIN_SECONDS = 5
# Longer than load balancers keep an idle connection, so that none sends on one that is closing.
_KEEP_ALIVE_SECONDS = 75
# An inference thread waits this long for the interpreter each time that another thread has it.
_SWITCH_SECONDS = 0.001


def allow_many_connections() -> None:
    """A full queue holds more sockets than the usual soft limit of 1,024 open files."""
    if sys.platform == "linux":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def serve(**flags: object) -> None:
    """Serve the API and the page.

    Each flag is also an environment variable: --api-key is COATTEND_API_KEY, and so on.
    """
    # Uvicorn finishes what it accepted, then passes the signal on to this handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    settings = Settings.read(**flags)

    import uvicorn

    from coattend.app.logs import log_to_stderr
    from coattend.app.web.application import create_app

    log_to_stderr()
    allow_many_connections()
    sys.setswitchinterval(_SWITCH_SECONDS)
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


def _flag(setting: Field[Any]) -> Parameter:
    """A flag defaults to None, so that the environment can fill it; the default is only shown."""
    kinds = (kind for kind in (bool, int, float) if kind in (setting.type, *get_args(setting.type)))
    kind = list[str] if setting.default == () else next(kinds, str)
    shown = bool(setting.default) and str(setting.default)
    option = Option(None, help=setting.metadata["description"], show_default=shown)
    return Parameter(setting.name, Parameter.KEYWORD_ONLY, default=option, annotation=kind)


# Typer makes a command's flags from its signature.
serve.__signature__ = Signature(list(map(_flag, fields(Settings))))  # type: ignore[attr-defined]
