"""Adapts a Starlette WebSocket to the `Connection` protocol of a run's subscriber."""

from contextlib import suppress
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState


class WebSocketConnection:
    """Wraps a WebSocket and ignores failed sends.

    `receive_text` reports the disconnect after the client's last message.
    """

    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket

    @property
    def is_closed(self) -> bool:
        return WebSocketState.DISCONNECTED in (self._socket.client_state, self._socket.application_state)

    async def receive_text(self) -> str | None:
        event = await self._socket.receive()
        return (event.get("text") or "") if event["type"] == "websocket.receive" else None

    async def send_json(self, document: Any) -> None:
        with suppress(WebSocketDisconnect):
            await self._socket.send_json(document)

    async def send_bytes(self, frame: bytes) -> None:
        with suppress(WebSocketDisconnect):
            await self._socket.send_bytes(frame)

    async def close(self, code: int) -> None:
        with suppress(WebSocketDisconnect):
            await self._socket.close(code)
