"""Users and their keys. They are cached in memory, so authentication needs no database query."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import asdict, fields
from secrets import token_urlsafe
from time import time
from weakref import WeakValueDictionary

from ..auth.device_sessions import DeviceSessions
from ..identity import Principal, Role, hash_secret
from ..storage.database import Database, generate_id, insert_row

USER_COLUMNS = [field.name for field in fields(Principal)]


def create_student(room_id: str, name: str, seat: int) -> Principal:
    return Principal(generate_id(), "student", name, room_id, seat, time())


def get_next_seat(students: Iterable[Principal]) -> int:
    return max((student.seat or 0 for student in students), default=0) + 1


def write_student_row(connection: sqlite3.Connection, student: Principal) -> None:
    """Insert or update the row of `student`. A student has no key, so `digest` repeats the id."""
    connection.execute(
        f"""INSERT INTO people (digest, {", ".join(USER_COLUMNS)}) VALUES (:id, :{", :".join(USER_COLUMNS)})
        ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = :{name}" for name in USER_COLUMNS[1:])}""",
        asdict(student),
    )


class UserRepository:
    def __init__(self, database: Database, on_removal: Callable[[Principal], None]) -> None:
        self._database, self._on_removal = database, on_removal
        self.sessions = DeviceSessions(database)
        self._users: dict[str, Principal] = {}
        self._user_ids_by_key_digest: dict[str, str] = {}
        self._removal_events: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()

    async def load(self) -> None:
        rows = await self._database.read(
            f"SELECT digest, {', '.join(USER_COLUMNS)} FROM people ORDER BY rowid"
        )
        self._user_ids_by_key_digest = {row.pop("digest"): row["id"] for row in rows}
        self.update_cache(Principal(**row) for row in rows)
        await self.sessions.load()

    def get(self, id: str) -> Principal | None:
        return self._users.get(id)

    def get_by_key(self, key: str) -> Principal | None:
        """Return the assistant or the tool that has this key, or None."""
        return self.get(self._user_ids_by_key_digest.get(hash_secret(key), ""))

    def get_by_token(self, secret: str) -> Principal | None:
        """Return the user whose session token or key is `secret`, or None."""
        return self.get(self.sessions.get_user_id(secret) or "") or self.get_by_key(secret)

    def list_members(self, room_id: str) -> list[Principal]:
        return [user for user in self._users.values() if user.room == room_id]

    def list_students(self, room_id: str) -> list[Principal]:
        return [user for user in self.list_members(room_id) if user.role == "student"]

    def list_assistants(self, room_id: str) -> list[Principal]:
        return [user for user in self.list_members(room_id) if user.role == "assistant"]

    def list_tools(self) -> list[Principal]:
        return [user for user in self._users.values() if user.role == "tool"]

    async def add(self, role: Role, name: str, room_id: str | None = None) -> tuple[Principal, str]:
        """Return a new assistant or tool, and its key. Only the key's digest is stored."""
        user, key = Principal(generate_id(), role, name, room_id, joined=time()), token_urlsafe(24)
        row = asdict(user) | {"digest": hash_secret(key)}
        await self._database.run_transaction(lambda connection: insert_row(connection, "people", **row))
        self._user_ids_by_key_digest[row["digest"]] = user.id
        self.update_cache([user])
        return user, key

    async def remove(self, user: Principal) -> None:
        await self._database.execute_with_reserve("DELETE FROM people WHERE id = ?", user.id)
        self.evict([user])

    def update_cache(self, users: Iterable[Principal]) -> None:
        """Add or replace `users`, whose rows are already written."""
        self._users.update({user.id: user for user in users})

    def evict(self, users: list[Principal]) -> None:
        """Revoke the access of `users`, whose rows are already deleted."""
        user_ids = {user.id for user in users}
        self.sessions.evict_users(user_ids)
        self._user_ids_by_key_digest = {
            digest: id for digest, id in self._user_ids_by_key_digest.items() if id not in user_ids
        }
        for user in users:
            self._users.pop(user.id, None)
            self.get_removal_event(user).set()
            self._on_removal(user)

    def get_removal_event(self, user: Principal) -> asyncio.Event:
        return self._removal_events.setdefault(user.id, asyncio.Event())
