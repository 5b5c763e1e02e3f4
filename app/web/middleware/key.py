"""Requires the Bearer key everywhere but on the routes listed here, before a body is read."""

import hashlib
import hmac

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from coattend.app.web.errors import Refusal

DOCS_ASSETS = "/docs/assets"
_OPEN_PATHS = ("/", "/health", "/docs", "/openapi.json")
_OPEN_FOLDERS = ("/static/", f"{DOCS_ASSETS}/")


def route_path(scope: Scope) -> str:
    """The path without the prefix that the application is mounted at."""
    path: str = scope["path"]
    return path.removeprefix(scope.get("root_path", ""))


class RequireKey:
    def __init__(self, app: ASGIApp, key: str) -> None:
        # Digests have one length, so that comparing them does not give away the key's.
        self.app, self._digest = app, hashlib.sha256(key.encode()).digest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not self._allows(scope):
            message = "Authorization must be Bearer and this server's key."
            raise Refusal(401, message, {"WWW-Authenticate": "Bearer"})
        await self.app(scope, receive, send)

    def _allows(self, scope: Scope) -> bool:
        path = route_path(scope)
        if path in _OPEN_PATHS or path.startswith(_OPEN_FOLDERS):
            return True
        scheme, _, key = Headers(scope=scope).get("authorization", "").partition(" ")
        digest = hashlib.sha256(key.encode("latin-1")).digest()
        return hmac.compare_digest(digest, self._digest) and scheme.lower() == "bearer"
