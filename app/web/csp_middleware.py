"""Content Security Policy middleware.

Pages run only same-origin scripts, and other sites can frame only embedded labs.
"""

import re

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Inline styles are allowed, because Plotly and Swagger UI generate them.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'"
)
# A worker is governed by the policy of its own script's response, so pages cannot compile WebAssembly.
WORKER_PATH_PATTERN = re.compile(r"/runtime/\w+/worker\.js")
WORKER_POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'"


def is_embedded(connection: HTTPConnection) -> bool:
    return "embed" in connection.query_params and "watch" not in connection.query_params


class CspMiddleware:
    def __init__(self, app: ASGIApp, embeddable_paths: set[str]) -> None:
        self.app, self.embeddable_paths = app, embeddable_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["X-Content-Type-Options"] = "nosniff"
                is_worker = WORKER_PATH_PATTERN.fullmatch(scope["path"])
                policy = WORKER_POLICY if is_worker else CONTENT_SECURITY_POLICY
                headers["Content-Security-Policy"] = policy + self._get_frame_ancestors(HTTPConnection(scope))
            await send(message)

        await self.app(scope, receive, send_with_policy if scope["type"] == "http" else send)

    def _get_frame_ancestors(self, connection: HTTPConnection) -> str:
        """Return the `frame-ancestors` directive for the request.

        Labs allow same-origin framing, because lessons and the teacher's dashboard show them in iframes.
        """
        if connection.scope["path"] not in self.embeddable_paths:
            return "; frame-ancestors 'none'"
        # Omitting the directive also allows framing by a local file, such as a slide deck, which `*` would
        # forbid.
        return "" if is_embedded(connection) else "; frame-ancestors 'self'"
