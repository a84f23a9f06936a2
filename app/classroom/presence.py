"""Tracks the connected clients of each room, and the teacher's current directives to them."""

import asyncio
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from ..identity import Principal
from ..runs.controller import RunController
from ..runs.registry import RunRegistry
from ..storage.database import generate_id
from .rooms import RoomChange, RoomRepository
from .socket_messages import PresenceUpdate, SendLink


@dataclass(eq=False)
class ClientState:
    """The state of one connected page.

    Other tasks only update it and set `has_updates`, so they never block on the page's socket.
    """

    user: Principal
    last_update: PresenceUpdate = field(default_factory=lambda: PresenceUpdate(type="here"))
    last_interaction_time: float = field(default_factory=monotonic)
    pending_changes: set[RoomChange] = field(default_factory=set)
    has_updates: asyncio.Event = field(default_factory=asyncio.Event)


class RoomPresence:
    def __init__(self, room_id: str, registry: RunRegistry) -> None:
        self.room_id, self.registry = room_id, registry
        self.clients: list[ClientState] = []
        self._is_paused = False
        self._sent_link: dict[str, str] | None = None
        self._presenter: ClientState | None = None
        self._followed_run: dict[str, str] | None = None

    def get_directives(self, client: ClientState) -> dict[str, Any]:
        room_directives = {
            "type": "orders",
            "paused": self._is_paused,
            "sent": self._sent_link,
            "follow": self._followed_run,
        }
        return room_directives | {"leading": client is self._presenter}

    def remove_client(self, client: ClientState) -> None:
        self.clients.remove(client)
        if client is self._presenter:
            self.set_presenter(None)

    def update_client(self, client: ClientState, update: PresenceUpdate) -> None:
        client.last_update = update
        if update.touched:
            client.last_interaction_time = monotonic()
        if client is self._presenter:
            self.set_presenter(client)

    def send_link(self, message: SendLink) -> None:
        url, title = message.address, message.title
        self._sent_link = {"id": generate_id(), "address": url, "title": title} if url else None
        self._broadcast_directives()

    def set_paused(self, is_paused: bool) -> None:
        self._is_paused = is_paused
        self._broadcast_directives()

    def set_presenter(self, presenter: ClientState | None) -> None:
        run = self._find_client_run(presenter) if presenter else None
        self._presenter = presenter
        self._followed_run = {"run": run.id, "lab": presenter.last_update.lab} if presenter and run else None
        self.registry.set_presented_run(self.room_id, run)
        self._broadcast_directives()

    def broadcast_change(self, change: RoomChange) -> None:
        if change == "deleted":
            self.set_paused(False)
        for client in self.clients:
            client.pending_changes.add(change)
            client.has_updates.set()

    def _find_client_run(self, client: ClientState) -> RunController | None:
        return next(
            (run for run in self.registry.list_owned_runs(client.user) if run.id == client.last_update.run),
            None,
        )

    def _broadcast_directives(self) -> None:
        for client in self.clients:
            client.has_updates.set()
        self.registry.set_room_paused(self.room_id, self._is_paused or self._followed_run is not None)


class PresenceRegistry:
    def __init__(self, registry: RunRegistry, rooms: RoomRepository) -> None:
        self._registry, self._rooms = registry, rooms
        self._presence_by_room: dict[str, RoomPresence] = {}

    def get_or_create(self, room_id: str) -> RoomPresence:
        return self._presence_by_room.setdefault(room_id, RoomPresence(room_id, self._registry))

    def restore_room_settings(self) -> None:
        for stored_room in self._rooms.list_all():
            self._registry.set_engine_policy(stored_room.id, stored_room.engine)
            if stored_room.paused:
                self.get_or_create(stored_room.id).set_paused(True)

    def on_change(self, room_id: str, change: RoomChange) -> None:
        if change == "room":
            self._registry.set_engine_policy(room_id, self._rooms.find(room_id).engine)
        if room_id in self._presence_by_room and change in ("room", "assignments", "deleted"):
            self._presence_by_room[room_id].broadcast_change(change)
        if change == "deleted":
            self._presence_by_room.pop(room_id, None)
