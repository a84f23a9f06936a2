"""Middleware that rejects cross-origin requests.

Any web page can send requests and open WebSockets to this machine. The Origin header identifies such a page,
except under DNS rebinding, which the Host header reveals instead.
"""

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from glassnet.core.i18n import _

from ..i18n import translate
from .language import get_language

UNKNOWN_HOST_MESSAGE = _(
    "This server does not accept that host name. Open the address that it printed at startup, or start it"
    " with --public-url and the address that you want to use."
)
CROSS_ORIGIN_MESSAGE = _(
    "Cross-origin requests are not allowed. Open the server's own page. Behind a proxy, start the server"
    " with --public-url and the proxy's address."
)
UNEXPECTED_PROXY_MESSAGE = _(
    "This request came through a proxy, but the server accepts only local requests. Start it with"
    " --public-url and the proxy's address."
)
PROXY_HEADERS = {"forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"}


class OriginMiddleware:
    """`hosts` are the allowed host names without ports, or None for any.

    `origins` are allowed in addition to the server's own.
    """

    def __init__(self, app: ASGIApp, hosts: set[str] | None, origins: set[str], is_exposed: bool) -> None:
        self.app, self.is_exposed = app, is_exposed
        self.hosts = None if hosts is None else {host.lower().strip("[]") for host in hosts}
        self.origins = {origin.lower().rstrip("/") for origin in origins}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self.app if scope["type"] == "lifespan" else self._select_handler(HTTPConnection(scope))
        await handler(scope, receive, send)

    def _select_handler(self, connection: HTTPConnection) -> ASGIApp:
        host = connection.headers.get("host", "").lower()
        if self.hosts is not None and _parse_host_name(host) not in self.hosts:
            return build_error_response(connection, 400, UNKNOWN_HOST_MESSAGE)
        if not self.is_exposed and not PROXY_HEADERS.isdisjoint(connection.headers):
            return build_error_response(connection, 403, UNEXPECTED_PROXY_MESSAGE)
        origin = connection.headers.get("origin")
        if origin is not None and origin.lower() not in {f"http://{host}", f"https://{host}", *self.origins}:
            return build_error_response(connection, 403, CROSS_ORIGIN_MESSAGE)
        return self.app


def _parse_host_name(host: str) -> str:
    """Strip the port, and the brackets around an IPv6 address."""
    name, _colon, port = host.rpartition(":")
    return (name if name and port.isdigit() else host).strip("[]")


def build_error_response(connection: HTTPConnection, status: int, message: str) -> ASGIApp:
    if connection.scope["type"] == "websocket":
        return WebSocketClose()  # closing before the handshake sends a 403
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"detail": translate(message, get_language(connection))}, status, headers)
