"""The teacher's browser sessions.

Session cookies are signed, not stored, so the teacher can sign in on a full disk. Signing out stores the
session id as revoked.
"""

import asyncio
from secrets import compare_digest, token_hex
from time import time
from weakref import WeakValueDictionary

from ..identity import hash_secret
from ..storage.database import Database
from .teacher_key import TeacherKey

SESSION_LIFETIME_SECONDS = 365 * 24 * 3600


class TeacherSessions:
    def __init__(self, database: Database, key: TeacherKey) -> None:
        self._database, self._key = database, key
        self._revoked_ids: set[str] = set()
        self._revocation_events: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()

    async def load(self) -> None:
        rows = await self._database.read("SELECT id FROM revoked_sessions WHERE expires > ?", time())
        self._revoked_ids = {row["id"] for row in rows}

    def create_cookie(self) -> str:
        """Return a signed session cookie.

        It excludes the teacher's key, because browsers send a cookie to every port of its host.
        """
        session_id = f"{int(time()) + SESSION_LIFETIME_SECONDS}-{token_hex(16)}"
        return f"{session_id}.{self._key.sign(session_id)}"

    def find_session_id(self, cookie: str) -> str | None:
        """Return the session id, or None if the cookie is forged, expired or revoked."""
        session_id, _dot, signature = cookie.partition(".")
        if not compare_digest(hash_secret(signature), hash_secret(self._key.sign(session_id))):
            return None
        return (
            None if session_id in self._revoked_ids or parse_expiry_time(session_id) < time() else session_id
        )

    async def revoke(self, cookie: str) -> None:
        if session_id := self.find_session_id(cookie):
            self._revoked_ids.add(session_id)
            self.get_revocation_event(session_id).set()
            sql = "INSERT OR IGNORE INTO revoked_sessions VALUES (?, ?)"
            await self._database.execute_with_reserve(sql, session_id, parse_expiry_time(session_id))

    def get_revocation_event(self, session_id: str) -> asyncio.Event:
        return self._revocation_events.setdefault(session_id, asyncio.Event())


def parse_expiry_time(session_id: str) -> int:
    return int(session_id.partition("-")[0])
