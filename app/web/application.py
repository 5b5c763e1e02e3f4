"""Puts the web service together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.middleware import Middleware
from fastapi.middleware.cors import CORSMiddleware
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from coattend.app.settings import Settings
from coattend.app.web.errors import handle_errors
from coattend.app.web.middleware.body_limit import BodyLimit
from coattend.app.web.middleware.deadline import Deadline
from coattend.app.web.middleware.hosts import CheckHosts
from coattend.app.web.middleware.json_limit import JsonLimit
from coattend.app.web.middleware.key import DOCS_ASSETS, RequireKey
from coattend.app.web.middleware.observe import Observe
from coattend.app.web.routes import answers, inference_api, page, table, uploads
from coattend.app.web.state import Service


def create_app(settings: Settings) -> FastAPI:
    """Loads and warms up the models, so it raises ModelError before anything listens."""
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        service.scheduler.start()
        yield
        service.scheduler.stop()

    app = FastAPIOffline(
        title="Coattend",
        version=version("coattend"),
        description=_description(settings),
        redoc_url=None,
        static_url=DOCS_ASSETS,
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        generate_unique_id_function=lambda route: route.name,
        lifespan=lifespan,
        middleware=_middleware(service),
    )
    app.state.service, app.state.limits = service, settings.limits
    handle_errors(app)

    # RequireKey does the checking; this gives /docs its Authorize button.
    keyed = [Depends(HTTPBearer(auto_error=False))] if settings.api_key else []
    for router in (answers.router, inference_api.router, table.router, uploads.router):
        app.include_router(router, dependencies=keyed)
    app.include_router(answers.health_router)
    app.include_router(page.router)
    return app


def _middleware(service: Service) -> list[Middleware]:
    """Outermost first. CORS comes before all, so that browsers can read errors too."""
    settings, layers = service.settings, []
    if settings.cors_origin:
        layers.append(
            Middleware(
                CORSMiddleware,
                allow_origins=settings.cors_origin,
                allow_methods=["GET", "POST"],
                allow_headers=["Authorization"],
                expose_headers=["Retry-After"],
            )
        )
    layers += [Middleware(Observe, service.metrics), Middleware(CheckHosts, settings)]
    if settings.api_key:
        layers.append(Middleware(RequireKey, settings.api_key))
    layers.append(Middleware(Deadline, settings.deadline_seconds))
    return layers + [Middleware(limit, settings.max_body_bytes) for limit in (BodyLimit, JsonLimit)]


def _description(settings: Settings) -> str:
    return (
        "Finds the exact span of a text that answers a question. This server's limits: "
        f"{settings.max_context_characters:,} characters of context, "
        f"{settings.max_passages:,} passages, {settings.max_question_tokens} tokens of question "
        f"and `top_k` {settings.max_top_k} a request; {settings.max_batch_requests:,} requests "
        f"a batch; {settings.max_body_bytes:,} bytes and {settings.deadline_seconds:g} s a call."
    )
