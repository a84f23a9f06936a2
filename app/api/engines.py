"""Routes that move a run between the server engine and the browser engine."""

import asyncio
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response, WebSocket, WebSocketDisconnect

from glassnet.core.errors import InputError

from ..runs.browser_link import BrowserLink
from ..runs.checkpoint_file import MAX_DOWNLOAD_BYTES, TRANSFER_STATE_BYTES, UNSUPPORTED_RUN_MESSAGE
from ..runs.checkpoint_jobs import export_checkpoint_file, read_checkpoint_file
from ..runs.subscriber import CLOSE_CODE_NOT_FOUND, SEND_TIMEOUT_SECONDS
from ..web.access_rules import CurrentUser
from .openapi import describe_file_response
from .runs import RegistryDependency, get_authorized_run

MEDIA_TYPE = "application/octet-stream"
CHECKPOINT_BODY = {
    "required": True,
    "content": {MEDIA_TYPE: {"schema": {"type": "string", "format": "binary"}}},
}
CLOSE_CODE_NORMAL, CLOSE_CODE_POLICY_VIOLATION = 1000, 1008

router = APIRouter(prefix="/api/runs/{id}", tags=["engines"])


@router.get("/checkpoint", response_class=Response, responses=describe_file_response(MEDIA_TYPE))
async def get_checkpoint(id: str, registry: RegistryDependency, user: CurrentUser) -> Response:
    """Get the checkpoint file from which the browser engine continues your run."""
    run = get_authorized_run(registry, id, user)
    data = await export_checkpoint_file(run, TRANSFER_STATE_BYTES)
    if len(data) > MAX_DOWNLOAD_BYTES:
        raise InputError("", UNSUPPORTED_RUN_MESSAGE)
    return Response(data, media_type=MEDIA_TYPE, headers={"Cache-Control": "no-store"})


@router.put("/checkpoint", status_code=204, openapi_extra={"requestBody": CHECKPOINT_BODY})
async def put_checkpoint(
    id: str,
    registry: RegistryDependency,
    user: CurrentUser,
    request: Request,
    mode: Annotated[
        Literal["replace", "fast_forward"],
        Query(description="`fast_forward` keeps the run's timeline, and replays it from the checkpoint on."),
    ] = "replace",
) -> None:
    """Continue your run from a checkpoint file. The run can then not be submitted until it is restarted."""
    run = get_authorized_run(registry, id, user)
    saved_run = await read_checkpoint_file(run, await request.body())
    registry.unlink_browser(run)
    await (run.restore(saved_run) if mode == "replace" else run.fast_forward(saved_run))
    registry.mark_on_server(run)


@router.websocket("/engine")
async def link_browser(socket: WebSocket, id: str, registry: RegistryDependency, user: CurrentUser) -> None:
    """Serve the page whose browser engine has taken over the run."""
    await socket.accept()
    close_code = CLOSE_CODE_NOT_FOUND
    if (run := registry.get(id, user)) and registry.is_owner(user, run):
        link = registry.link_browser(run)
        tasks = [asyncio.create_task(relay(socket, link)) for relay in (_receive_replies, _send_messages)]
        try:
            await run.hand_over_to_browser()
            done, __ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
            if registry.get(id, user):
                close_code = CLOSE_CODE_NORMAL
        except LookupError, ValueError:
            close_code = CLOSE_CODE_POLICY_VIOLATION
        except TimeoutError, WebSocketDisconnect:
            return
        finally:
            for task in tasks:
                task.cancel()
            registry.unlink_browser(run, link)
    with suppress(WebSocketDisconnect):
        await socket.close(close_code)


async def _receive_replies(socket: WebSocket, link: BrowserLink) -> None:
    while (event := await socket.receive())["type"] == "websocket.receive":
        link.handle_reply(event.get("bytes") or b"")
    raise WebSocketDisconnect


async def _send_messages(socket: WebSocket, link: BrowserLink) -> None:
    while (message := await link.outgoing_messages.get()) is not None:
        async with asyncio.timeout(SEND_TIMEOUT_SECONDS):
            await socket.send_json(message)
