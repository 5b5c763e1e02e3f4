"""The same service as a Ray Serve application. It needs the `ray` extra.

serve run coattend.app.cluster:build replicas=2 gpus=1
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fastapi import FastAPI

from coattend.app.logs import log_to_stderr
from coattend.app.settings import Settings
from coattend.app.web.application import create_app
from coattend.model import CoattendError

_ARGUMENTS = ("replicas", "gpus")
# Ray's default of 5 would leave nothing to batch, and the replica's own queue refuses an excess.
_ONGOING_REQUESTS = 100_000


class Replica:
    def __init__(self, settings: Settings) -> None:
        log_to_stderr()
        self._app = create_app(settings)

    def __serve_build_asgi_app__(self) -> FastAPI:
        return self._app

    def check_health(self) -> None:
        """Ray replaces a replica where this raises."""
        self._app.state.service.scheduler.check_health()


def plan(arguments: Mapping[str, str]) -> tuple[Settings, dict[str, Any]]:
    """Each replica's settings, from the caller's environment, and the deployment's options."""
    if not arguments.keys() <= set(_ARGUMENTS):
        raise CoattendError(f"The arguments are {_ARGUMENTS}; settings are COATTEND_* variables.")
    settings = Settings.read()
    gpus = float(arguments.get("gpus", 1 if settings.device == "cuda" else 0))
    if not gpus and settings.device == "cuda":
        raise CoattendError("gpus=0 contradicts COATTEND_DEVICE=cuda.")
    # Ray hides no GPU from a replica that reserves none, so it must keep to its share by itself.
    settings = replace(
        settings, device=settings.device if gpus else "cpu", threads=settings.threads or 1
    )
    return settings, {
        "num_replicas": int(arguments.get("replicas", 2)),
        "ray_actor_options": {"num_cpus": settings.threads, "num_gpus": gpus},
        "max_ongoing_requests": _ONGOING_REQUESTS,
        "graceful_shutdown_timeout_s": settings.deadline_seconds,
        "logging_config": {"enable_access_log": False},  # it would repeat paths, which users write
    }


def build(arguments: Mapping[str, str]) -> Any:
    from ray import serve

    settings, options = plan(arguments)
    return serve.deployment(serve.ingress()(Replica), name="coattend", **options).bind(settings)
