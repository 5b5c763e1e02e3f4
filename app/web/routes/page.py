"""Serves the page and its assets."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.templating import Jinja2Templates

from coattend.app.documents import MEDIA_TYPES
from coattend.app.web.routes.table import MOST_CELLS

_TEMPLATES = Path(__file__).resolve().parents[3] / "templates"
# Named here because a host's own table may call a script plain text, which browsers won't run.
_ASSET_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_STATIC = _TEMPLATES / "static"
_ASSETS = {
    path.relative_to(_STATIC).as_posix(): path
    for path in _STATIC.rglob("*")
    if path.suffix in _ASSET_TYPES
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # so that an upgrade never mixes old modules with new
}
_templates = Jinja2Templates(_TEMPLATES)

router = APIRouter(include_in_schema=False)


@router.get("/")
async def page(request: Request) -> HTMLResponse:
    context = {
        "settings": request.app.state.service.settings,
        "media_types": MEDIA_TYPES,
        "most_cells": MOST_CELLS,
        "scripts": sorted(name for name in _ASSETS if name.endswith(".js")),
    }
    return _templates.TemplateResponse(request, "page.html", context, headers=_HEADERS)


@router.get("/static/{name:path}")
async def asset(name: str) -> FileResponse:
    if (path := _ASSETS.get(name)) is None:
        raise HTTPException(404)
    return FileResponse(path, headers=_HEADERS, media_type=_ASSET_TYPES[path.suffix])
