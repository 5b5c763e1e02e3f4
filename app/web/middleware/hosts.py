"""Keeps other sites' pages from using the server through a visitor's browser.

Such a page can post to any address, which shows in Origin. It can also point its own name at this
server and read the replies, which shows in Host.
"""

import re
from fnmatch import fnmatchcase

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from coattend.app.settings import Settings
from coattend.app.web.errors import Refusal

_NAME = re.compile(r"(?:[^/]*://)?(\[[^]]*]|[^:/]*)")
# No stranger can own these: a name without a dot, localhost's, and IPv4 and IPv6 addresses.
_UNOWNED = re.compile(r"[^.]*|(?:.+\.)?localhost\.?|\d+(?:\.\d+){3}|\[[\da-f:.]+]")


def _name(address: str) -> str:
    """The host of a URL, an origin or a Host header, without its port."""
    found = _NAME.match(address.lower())
    assert found
    return found[1]


class CheckHosts:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self._settings = app, settings
        self._names = {_name(name).rstrip(".") for name in settings.allowed_host}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            host, origin = headers.get("host", ""), headers.get("origin")
            if not (self._settings.api_key or self._knows(_name(host))):
                raise Refusal(403, "Host is not a name of this server; add it to --allowed-host.")
            if origin is not None and not self._admits(origin, host):
                raise Refusal(
                    403,
                    "Origin is not this server's; add it to --cors-origin, or to --allowed-host "
                    "if it is a proxy's.",
                )
        await self.app(scope, receive, send)

    def _knows(self, name: str) -> bool:
        if _UNOWNED.fullmatch(name) or name == self._settings.host.lower():
            return True
        return any(fnmatchcase(name.rstrip("."), pattern) for pattern in self._names)

    def _admits(self, origin: str, host: str) -> bool:
        if not {origin, "*"}.isdisjoint(self._settings.cors_origin):
            return True
        # A proxy may have changed Host, so the server's other names count too, but no pattern does.
        return origin.lower().partition("://")[2] == host.lower() or _name(origin) in self._names
