"""Middleware that authenticates the caller and enforces the route's access rule before the body is read."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from secrets import token_urlsafe
from typing import Any
from urllib.parse import urlencode

from cachetools import LRUCache
from fastapi import FastAPI
from fastapi.routing import RouteContext, iter_route_contexts
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glassnet.core.i18n import _

from ..auth.rate_limit import TOO_MANY_ATTEMPTS_MESSAGE, TooManyAttemptsError, get_client_address
from ..classroom.service import Classroom
from ..identity import HOST_USER_ID, LOCAL_USER, TEACHER_USER, Principal, hash_secret
from ..settings import Settings
from .access_rules import (
    ALLOW_ANYONE,
    GUEST_COOKIE,
    REQUIRE_LAB_ACCESS,
    STUDENT_COOKIE,
    TEACHER_COOKIE,
    AccessRule,
    get_bearer_secret,
    set_cookie,
)
from .origin_middleware import build_error_response

CLOSE_CODE_UNAUTHORIZED = 4401
MAX_SOCKETS_PER_USER = 256  # each socket costs frame encoding time
DENY_ALL_RULE = AccessRule((), _("This route has no access rule, so access is denied. Add a rule for it."))
INVALID_KEY_MESSAGE = _(
    "The key or token is invalid or has expired. Join again, or ask the teacher for a new key."
)
# FastAPI adds these routes itself, so no rule can be attached to them.
BUILT_IN_ROUTE_RULES = {
    "/openapi.json": REQUIRE_LAB_ACCESS,
    "/static-offline-docs": ALLOW_ANYONE,
}


def iter_route_rules(app: FastAPI) -> Iterator[tuple[RouteContext, AccessRule]]:
    """Yield each route with its innermost rule: the route's own, or else its router's."""
    for route in iter_route_contexts(app.routes):
        dependencies: list[Any] = [
            BUILT_IN_ROUTE_RULES.get(route.path or ""),
            *getattr(route, "dependencies", ()),
        ]
        rules = [
            depends.dependency
            for depends in dependencies
            if depends and isinstance(depends.dependency, AccessRule)
        ]
        yield route, rules[-1] if rules else DENY_ALL_RULE


class AuthMiddleware:
    def __init__(self, app: ASGIApp, server: FastAPI, settings: Settings, classroom: Classroom) -> None:
        self.app, self.settings, self.classroom = app, settings, classroom
        self.rules = list(iter_route_rules(server))
        self._socket_counts: Counter[str] = Counter()
        # The IP addresses that have sent the correct teacher's key.
        self._teacher_addresses: LRUCache[str, bool] = LRUCache(1000)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        connection, rule = HTTPConnection(scope), self._find_rule(scope)
        secret, session_id = get_bearer_secret(connection), None
        if secret is None:
            session_id = self.classroom.sessions.find_session_id(connection.cookies.get(TEACHER_COOKIE, ""))
            user = TEACHER_USER if session_id else self._authenticate_cookie(connection)
            if user is None and rule is REQUIRE_LAB_ACCESS.dependency and self.settings.open_to_all:
                user, send = _create_guest(connection, send)
        else:
            try:
                user = await self._authenticate_bearer(connection, secret)
            except TooManyAttemptsError:
                return await build_error_response(connection, 429, TOO_MANY_ATTEMPTS_MESSAGE)(
                    scope, receive, send
                )
            if user is None and not rule.is_allowed(None):
                return await build_error_response(connection, 401, INVALID_KEY_MESSAGE)(scope, receive, send)
        scope["user"] = user
        if not rule.is_allowed(user):
            return await _build_access_denied_response(connection, user, rule)(scope, receive, send)
        if user and scope["type"] == "websocket":
            token = secret or connection.cookies.get(STUDENT_COOKIE, "")
            events = self._list_revocation_events(user, session_id, token)
            return await self._serve_until_revoked(user, events, scope, receive, send)
        return await self.app(scope, receive, send)

    def _find_rule(self, scope: Scope) -> AccessRule:
        """Return the access rule of the matching route.

        An unmatched path gets `REQUIRE_LAB_ACCESS`, so that an anonymous client cannot discover which routes
        exist.
        """
        match_scope = {**scope, "method": "GET"} if scope.get("method") == "HEAD" else scope
        rule: AccessRule = next(
            (rule for route, rule in self.rules if route.matches(match_scope)[0] is Match.FULL),
            REQUIRE_LAB_ACCESS.dependency,
        )
        return rule

    async def _authenticate_bearer(self, connection: HTTPConnection, secret: str) -> Principal | None:
        """Return the user that `secret` authenticates, or None.

        Only the check against the teacher's key is rate-limited: that key may be user-chosen, while tokens
        are too long to guess.
        """
        if user := self.classroom.users.get_by_token(secret):
            return user
        address, verify_key = (
            get_client_address(connection),
            partial(self.classroom.teacher_key.is_key, secret),
        )
        is_known_teacher = self._teacher_addresses.get(address) and verify_key()
        if not (is_known_teacher or await self.classroom.teacher_key_limiter.check(connection, verify_key)):
            return None
        self._teacher_addresses[address] = True
        return TEACHER_USER

    def _authenticate_cookie(self, connection: HTTPConnection) -> Principal | None:
        """Return the user of a request that has no teacher session, or None.

        An invalid or revoked student cookie is ignored.
        """
        cookies = connection.cookies
        if student := self.classroom.users.get_by_token(cookies.get(STUDENT_COOKIE, "")):
            return student
        if self.settings.open_to_all:
            # A lab in a cross-site iframe gets no cookies, so it sends the guest secret as a query parameter.
            secret = cookies.get(GUEST_COOKIE) or connection.query_params.get("guest")
            return _get_guest_user(secret) if secret else None
        return None if self.settings.is_exposed else LOCAL_USER

    def _list_revocation_events(
        self, user: Principal, teacher_session_id: str | None, token: str
    ) -> list[asyncio.Event]:
        """Return the events that end a socket's access: signing out, and the removal of the user."""
        if teacher_session_id:
            return [self.classroom.sessions.get_revocation_event(teacher_session_id)]
        users = self.classroom.users
        return [users.sessions.get_revocation_event(token), users.get_removal_event(user)]

    async def _serve_until_revoked(
        self,
        user: Principal,
        revocation_events: list[asyncio.Event],
        scope: Scope,
        receive: Receive,
        send: Send,
    ) -> None:
        if user.id != HOST_USER_ID and self._socket_counts[user.id] >= MAX_SOCKETS_PER_USER:
            return await send({"type": "websocket.close"})
        self._socket_counts[user.id] += 1

        def is_revoked() -> bool:
            return any(event.is_set() for event in revocation_events)

        async def send_unless_revoked(message: Message) -> None:
            if not is_revoked():
                await send(message)

        app_task = asyncio.ensure_future(self.app(scope, receive, send_unless_revoked))
        tasks = [app_task, *(asyncio.ensure_future(event.wait()) for event in revocation_events)]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._socket_counts -= Counter([user.id])  # subtraction also removes a count of zero
            for task in tasks:
                task.cancel()
        if not is_revoked():
            return app_task.result()
        with suppress(OSError, RuntimeError):  # the socket may already be closed
            await send({"type": "websocket.close", "code": CLOSE_CODE_UNAUTHORIZED})
        return None


def _get_guest_user(secret: str) -> Principal:
    return Principal(hash_secret(secret)[:32], "guest")


def _create_guest(connection: HTTPConnection, send: Send) -> tuple[Principal, Send]:
    secret, cookie_response = token_urlsafe(24), Response()
    set_cookie(cookie_response, connection, GUEST_COOKIE, secret)
    cookie_header = b"set-cookie", cookie_response.headers["set-cookie"].encode()

    async def send_with_cookie(message: Message) -> None:
        if message["type"] == "http.response.start":
            message = {**message, "headers": [*message["headers"], cookie_header]}
        await send(message)

    return _get_guest_user(secret), send_with_cookie


def _build_access_denied_response(
    connection: HTTPConnection, user: Principal | None, rule: AccessRule
) -> ASGIApp:
    if user and user.role != "guest":
        return build_error_response(connection, 403, rule.error_message)
    path, query = connection.scope["path"], connection.url.query
    is_page = connection.scope.get("method") in ("GET", "HEAD") and not path.startswith(("/api/", "/openapi"))
    if not is_page:
        return build_error_response(connection, 401, rule.error_message)
    redirect_parameters = {"next": "/" + path.lstrip("/\\") + (f"?{query}" if query else "")}
    redirect_parameters |= {
        name: value for name, value in connection.query_params.items() if name in ("lang", "embed")
    }
    return RedirectResponse(f"/join?{urlencode(redirect_parameters)}", 303)
