"""User identities and roles."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

Role = Literal["teacher", "assistant", "student", "tool", "guest"]


@dataclass(frozen=True)
class Principal:
    id: str
    role: Role
    name: str = ""
    room: str | None = None
    seat: int | None = None
    joined: float = 0
    # The roster's fields, with which a learning platform matches a student.
    external_id: str | None = None  # Canvas's `SIS User ID`, or Moodle's `ID number`
    email: str | None = None
    canvas_id: str | None = None  # Canvas's `ID`
    login_id: str | None = None  # Canvas's `SIS Login ID`
    section: str | None = None
    roster_name: str | None = None  # the name in the last imported roster, or None if not on a roster

    @property
    def is_staff(self) -> bool:
        """Whether the user is the teacher or an assistant. Check `can_access_room` too, which limits an
        assistant to one room.
        """
        return self.role in ("teacher", "assistant")

    @property
    def quota_group(self) -> str:
        """The id of the group that shares a quota with this user: the room, all tools, all guests, or the
        host user alone.
        """
        return self.room or (HOST_USER_ID if self.id == HOST_USER_ID else self.role)

    @property
    def stored_id(self) -> str | None:
        """The user's id if the user has a database row, else None.

        Rows that reference this id are deleted with the user.
        """
        return self.id if self.role in ("assistant", "student", "tool") else None

    def can_access_room(self, room_id: str) -> bool:
        return self.role == "teacher" or self.room == room_id


# The local user and the teacher share an id, so signing in on a local server keeps runs and experiments.
HOST_USER_ID = "host"
TEACHER_USER = Principal(HOST_USER_ID, "teacher")
LOCAL_USER = Principal(HOST_USER_ID, "guest")


def hash_secret(secret: str) -> str:
    """Return the SHA-256 hex digest of `secret`. Tokens are long and random, so a fast hash is sufficient."""
    return sha256(secret.encode(errors="replace")).hexdigest()
