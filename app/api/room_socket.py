"""A room's WebSocket. Receiving and sending run as separate tasks, and only the latest state is sent."""

import asyncio
from contextlib import suppress
from typing import Annotated
from urllib.parse import unquote, urlsplit

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import Field, TypeAdapter, ValidationError

from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..classroom import socket_messages
from ..classroom.dashboard import Dashboard
from ..classroom.presence import ClientState, RoomPresence
from ..classroom.service import Classroom
from ..runs.subscriber import CLOSE_CODE_NOT_FOUND, SEND_TIMEOUT_SECONDS
from ..storage.database import DiskFullError
from ..validation_errors import describe_error
from ..web.access_rules import REQUIRE_TEACHER_OR_STUDENT, ClassroomDependency, CurrentUser
from ..web.language import get_language
from ..web.pages import PAGES

DASHBOARD_INTERVAL_SECONDS = 1.0
ROOM_MESSAGE_ADAPTER: TypeAdapter[socket_messages.RoomMessage] = TypeAdapter(
    Annotated[socket_messages.RoomMessage, Field(discriminator="type")]
)

router = APIRouter(dependencies=[REQUIRE_TEACHER_OR_STUDENT])


@router.websocket("/api/rooms/{id}/live")
async def serve_room_socket(
    socket: WebSocket, id: str, user: CurrentUser, classroom: ClassroomDependency
) -> None:
    await socket.accept()
    if not (classroom.rooms.get(id) and user.can_access_room(id)):
        await socket.close(CLOSE_CODE_NOT_FOUND)
        return
    presence = socket.app.state.presence_registry.get_or_create(id)
    await RoomSocket(socket, ClientState(user), presence, classroom).serve_socket()


class RoomSocket:
    def __init__(
        self, socket: WebSocket, client: ClientState, presence: RoomPresence, classroom: Classroom
    ) -> None:
        self._socket, self._client, self._presence = socket, client, presence
        self._rooms, self._dashboard = classroom.rooms, Dashboard(presence, classroom.users)
        self._visualization_types: tuple[str, ...] = ()
        self._frame_requested = asyncio.Event()

    async def serve_socket(self) -> None:
        self._presence.clients.append(self._client)
        tasks = [
            asyncio.create_task(coroutine)
            for coroutine in (self._receive_messages(), self._send_updates(), self._send_dashboard_frames())
        ]
        try:
            done, __ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                with suppress(TimeoutError, WebSocketDisconnect):
                    task.result()
        finally:
            for task in tasks:
                task.cancel()
            self._presence.remove_client(self._client)

    async def _receive_messages(self) -> None:
        while (event := await self._socket.receive())["type"] == "websocket.receive":
            try:
                await self._handle_message(ROOM_MESSAGE_ADAPTER.validate_json(event.get("text") or ""))
            except (ValidationError, InputError) as error:
                body = describe_error(error, get_language(self._socket))
                await self._send_json({"type": "error", **body.model_dump()})

    async def _handle_message(self, message: socket_messages.RoomMessage) -> None:
        presence, client = self._presence, self._client
        match message:
            case socket_messages.PresenceUpdate():
                presence.update_client(client, message)
            case socket_messages.RequestDashboardFrame() if client.user.is_staff:
                self._visualization_types = message.pictures
                self._frame_requested.set()
            case _ if client.user.role != "teacher":
                raise InputError("", _("Only the teacher can do this. Sign in at /teach."))
            case socket_messages.SendLink():
                await asyncio.to_thread(self._check_page_exists, message.address)  # it may load the lessons
                presence.send_link(message)
            case socket_messages.PauseRoom():
                # If the disk is full, the pause is kept in memory only and is lost on restart.
                with suppress(DiskFullError):
                    await self._rooms.store_pause(presence.room_id, message.on)
                presence.set_paused(message.on)
            case socket_messages.SetPresenter():
                presence.set_presenter(client if message.on else None)

    def _check_page_exists(self, url: str | None) -> None:
        path = unquote(urlsplit(url or "/").path).rstrip("/") or "/"
        parent_path, _slash, lesson_id = path.rpartition("/")
        is_lesson = parent_path == "/lessons" and lesson_id in self._socket.app.state.library().lessons
        if not is_lesson and all(page.path != path for page in PAGES):
            error_message = _(
                "This link is not a lab or a lesson on this server. Copy one from a lab's Share button."
            )
            raise InputError("address", error_message)

    async def _send_updates(self) -> None:
        client, sent_directives = self._client, None
        while "deleted" not in client.pending_changes:
            client.has_updates.clear()
            if sent_directives != (directives := self._presence.get_directives(client)):
                sent_directives = directives
                await self._send_json(directives)
            elif client.pending_changes:
                await self._send_json({"type": "changed", "what": client.pending_changes.pop()})
            else:
                await client.has_updates.wait()
        await self._socket.close(CLOSE_CODE_NOT_FOUND)

    async def _send_dashboard_frames(self) -> None:
        while await self._frame_requested.wait():
            self._frame_requested.clear()
            async with asyncio.timeout(SEND_TIMEOUT_SECONDS):
                await self._socket.send_bytes(self._dashboard.encode_frame(self._visualization_types))
            await asyncio.sleep(DASHBOARD_INTERVAL_SECONDS)

    async def _send_json(self, message: object) -> None:
        async with asyncio.timeout(SEND_TIMEOUT_SECONDS):
            await self._socket.send_json(message)
