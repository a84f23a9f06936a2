"""Keeps the work on large JSON request and response bodies off the event loop."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Annotated, Any

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect

from glassnet.core.raw_json import dump_json_chunks

from ..identity import Principal
from ..web.language import get_language
from ..workers.document_parser import MAX_INLINE_PARSE_SECONDS, estimate_parse_seconds, run_parser
from .request_models import InvalidBodyError, parse_body
from .upload_access import DEFER_VALIDATION

ANONYMOUS_USER = Principal("anonymous", "guest")  # the scheduler account of callers who have not joined
MAX_INLINE_COPY_BYTES = 2**22


async def join_chunks(chunks: list[bytes]) -> bytes:
    if sum(map(len, chunks)) <= MAX_INLINE_COPY_BYTES:
        return b"".join(chunks)
    return await asyncio.to_thread(b"".join, chunks)  # a large join releases the GIL


async def build_json_response(value: Any, status_code: int = 200) -> Response:
    """Serialize `value`, unless it is `bytes`. FastAPI would parse each `RawJson` in a returned model."""
    content = value if isinstance(value, bytes) else await join_chunks(dump_json_chunks(value))
    return Response(content, status_code, media_type="application/json")


class BufferedRequest(Request):
    """A request whose body has been read. If `model` is set, FastAPI receives it as the parsed body."""

    def __init__(self, request: Request, text: bytes, model: Any = None) -> None:
        super().__init__(request.scope, request.receive)
        self._text, self._model = text, model

    async def body(self) -> bytes:
        return self._text

    async def json(self) -> Any:
        return await super().json() if self._model is None else self._model


class LargeBodyRoute(APIRoute):
    """A route that parses and validates a large JSON body in a worker."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle_request = super().get_route_handler()
        if self.body_field is None:
            return handle_request
        field = self.body_field.field_info
        metadata = [entry for entry in field.metadata if entry is not DEFER_VALIDATION]
        body_type: Any = Annotated[field.annotation, *metadata] if metadata else field.annotation

        async def parse_then_handle(request: Request) -> Response:
            try:
                text = await join_chunks([chunk async for chunk in request.stream()])
            except ClientDisconnect:
                raise HTTPException(400) from None
            estimated_seconds = estimate_parse_seconds(text)
            is_json = "json" in request.headers.get("content-type", "").lower()
            if estimated_seconds <= MAX_INLINE_PARSE_SECONDS or not is_json:
                return await handle_request(BufferedRequest(request, text))
            user, state = request.scope["user"], request.app.state
            scheduler = state.runs.scheduler
            try:
                model = await run_parser(
                    scheduler,
                    scheduler.get_account(user or ANONYMOUS_USER),
                    partial(parse_body, body_type, text, get_language(request)),
                    partial(state.classroom.uploads.get_accessible_table, user),
                    estimated_seconds,
                )
            except InvalidBodyError as error:
                return JSONResponse(error.error_body.model_dump(), 422)
            return await handle_request(BufferedRequest(request, text, model))

        return parse_then_handle
