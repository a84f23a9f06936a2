"""The sessions of students and assistants. Each device has its own token, so it can be signed out alone."""

import asyncio
import sqlite3
from collections.abc import Callable
from secrets import token_urlsafe
from weakref import WeakValueDictionary

from ..identity import hash_secret
from ..storage.database import Database, insert_row

MAX_SESSIONS_PER_USER = 100  # a further sign-in ends the user's oldest session


class DeviceSessions:
    """Stores the digest of each token. The digests are cached, so authentication needs no query."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._user_ids_by_digest: dict[str, str] = {}
        self._revocation_events: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()

    async def load(self) -> None:
        rows = await self._database.read("SELECT digest, person FROM device_sessions")
        self._user_ids_by_digest = {row["digest"]: row["person"] for row in rows}

    def get_user_id(self, token: str) -> str | None:
        return self._user_ids_by_digest.get(hash_secret(token))

    def get_revocation_event(self, token: str) -> asyncio.Event:
        return self._revocation_events.setdefault(hash_secret(token), asyncio.Event())

    async def create(self, user_id: str, prepare: Callable[[sqlite3.Connection], None] | None = None) -> str:
        """Start a session and return its token. `prepare` runs first, in the same transaction."""
        token = token_urlsafe(24)

        def insert_session(connection: sqlite3.Connection) -> list[str]:
            if prepare:
                prepare(connection)
            insert_row(connection, "device_sessions", digest=hash_secret(token), person=user_id)
            sql = """DELETE FROM device_sessions WHERE rowid IN (
                SELECT rowid FROM device_sessions WHERE person = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?
            ) RETURNING digest"""
            return [digest for (digest,) in connection.execute(sql, [user_id, MAX_SESSIONS_PER_USER])]

        self._evict(await self._database.run_transaction(insert_session))
        self._user_ids_by_digest[hash_secret(token)] = user_id
        return token

    async def revoke(self, token: str) -> None:
        if self.get_user_id(token):
            digest = hash_secret(token)
            await self._database.execute_with_reserve("DELETE FROM device_sessions WHERE digest = ?", digest)
            self._evict([digest])

    def evict_users(self, user_ids: set[str]) -> None:
        """End the sessions of `user_ids`, whose rows are already deleted."""
        self._evict([digest for digest, user_id in self._user_ids_by_digest.items() if user_id in user_ids])

    def transfer(self, source_id: str, target_id: str) -> None:
        """Assign the cached sessions of `source_id` to `target_id`. Their rows are already updated."""
        for digest, user_id in self._user_ids_by_digest.items():
            if user_id == source_id:
                self._user_ids_by_digest[digest] = target_id

    def _evict(self, digests: list[str]) -> None:
        for digest in digests:
            self._user_ids_by_digest.pop(digest, None)
            if event := self._revocation_events.get(digest):
                event.set()
