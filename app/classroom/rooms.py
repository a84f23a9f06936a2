"""Storage of rooms and their join codes."""

import asyncio
from collections.abc import Callable
from time import time
from typing import Any, Literal

from glassnet.core.definition import Model
from glassnet.core.i18n import _

from ..auth.codes import ROOM_CODE_LENGTH, generate_code, normalize_code
from ..errors import NotFoundError
from ..identity import Principal
from ..runs.engine_support import EngineChoice
from ..storage.database import Database, generate_id, insert_row
from .users import UserRepository

RoomChange = Literal["room", "students", "assignments", "submissions", "deleted"]
RoomListener = Callable[[str, RoomChange], None]

MAX_SEAT_COUNT = 2000


class Room(Model):
    id: str
    name: str
    code: str
    locked: bool = False
    roster_only: bool = False
    paused: bool = False
    seats: int
    address: str | None = None
    engine: EngineChoice = "auto"
    created: float


class RoomRepository:
    def __init__(self, database: Database, users: UserRepository, notify_change: RoomListener) -> None:
        self._database, self._users, self._notify_change = database, users, notify_change
        self._rooms: dict[str, Room] = {}
        # Makes an in-memory check and a database write atomic, for rooms and for their students.
        self.lock = asyncio.Lock()

    async def load(self) -> None:
        rows = await self._database.read("SELECT * FROM rooms ORDER BY rowid")
        self._rooms = {row["id"]: Room(**row) for row in rows}

    def get(self, id: str) -> Room | None:
        return self._rooms.get(id)

    def find(self, id: str, user: Principal | None = None) -> Room:
        """Return the room `id`. Raises `NotFoundError` both if it does not exist and if `user` may not access
        it.
        """
        if id not in self._rooms or (user and not user.can_access_room(id)):
            raise NotFoundError(_("Room not found. It may have been deleted: reload the page."))
        return self._rooms[id]

    def list_all(self) -> list[Room]:
        return list(reversed(self._rooms.values()))

    def find_by_code(self, raw_code: str) -> Room | None:
        code = normalize_code(raw_code)
        return next((room for room in self._rooms.values() if room.code == code), None)

    def generate_unused_code(self) -> str:
        code = generate_code(ROOM_CODE_LENGTH)
        return self.generate_unused_code() if self.find_by_code(code) else code

    async def create(self, name: str, seats: int) -> Room:
        async with self.lock:
            room = Room(
                id=generate_id(), name=name, code=self.generate_unused_code(), seats=seats, created=time()
            )
            await self._database.run_transaction(
                lambda connection: insert_row(connection, "rooms", **room.model_dump())
            )
            self._rooms[room.id] = room
        return room

    async def update(self, id: str, **changes: Any) -> Room:
        async with self.lock:
            room = self.find(id).model_copy(update=changes)
            if changes:
                assignments = ", ".join(f"{column} = ?" for column in changes)
                await self._database.write(
                    f"UPDATE rooms SET {assignments} WHERE id = ?", *changes.values(), id
                )
            self._rooms[id] = room
        self._notify_change(id, "room")
        return room

    async def store_pause(self, id: str, paused: bool) -> None:
        """Persist the room's `paused` flag, using the disk reserve if the disk is full."""
        async with self.lock:
            if id in self._rooms:
                await self._database.execute_with_reserve(
                    "UPDATE rooms SET paused = ? WHERE id = ?", paused, id
                )
                self._rooms[id] = self._rooms[id].model_copy(update={"paused": paused})

    async def delete(self, id: str) -> None:
        async with self.lock:
            await self._database.execute_with_reserve("DELETE FROM rooms WHERE id = ?", self.find(id).id)
            del self._rooms[id]
            self._users.evict(self._users.list_members(id))
        self._notify_change(id, "deleted")
