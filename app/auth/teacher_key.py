"""The teacher's key, and single-use sign-in tickets."""

import hmac
from pathlib import Path
from secrets import compare_digest, token_urlsafe
from time import monotonic

from ..identity import hash_secret
from ..storage.database import StorageError

KEY_FILE_NAME = "teacher.key"
TICKET_LIFETIME_SECONDS = 120


def read_key(data_dir: Path) -> str:
    """Return the teacher's key stored in `data_dir`, or "" if there is none."""
    path = data_dir / KEY_FILE_NAME
    try:
        return path.read_text("utf-8").strip() if path.exists() else ""
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error


def generate_key(data_dir: Path) -> str:
    path, key = data_dir / KEY_FILE_NAME, token_urlsafe(18)
    try:
        path.touch(mode=0o600)
        path.write_text(f"{key}\n")
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}. Try another --data-dir.") from error
    return key


class TeacherKey:
    def __init__(self, key: str) -> None:
        self._digest = hash_secret(key)
        self._ticket_expiries: dict[str, float] = {}

    def is_key(self, secret: str) -> bool:
        return compare_digest(hash_secret(secret), self._digest)

    def sign(self, text: str) -> str:
        return hmac.new(
            self._digest.encode(), f"session {text}".encode(errors="replace"), "sha256"
        ).hexdigest()

    def issue_ticket(self) -> str:
        """Return a ticket that signs in one browser as the teacher.

        It is single-use, so a copy in a browser history or a log is harmless.
        """
        ticket = token_urlsafe(24)
        self._ticket_expiries[ticket] = monotonic() + TICKET_LIFETIME_SECONDS
        return ticket

    def redeem_ticket(self, ticket: str) -> bool:
        return monotonic() < self._ticket_expiries.pop(ticket, 0)
