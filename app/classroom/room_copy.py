"""Copies a room's assignments, shared tables and settings to a new room, for another term."""

import sqlite3
from time import time

from pydantic_core import to_json

from ..identity import TEACHER_USER
from ..storage.database import generate_id
from .assignment_models import MAX_TIMESTAMP, parse_outline_row
from .rooms import Room
from .service import Classroom


async def copy_room(classroom: Classroom, source: Room, name: str, first_due_at: float | None) -> Room:
    """Return the new room, in which every assignment is open.

    The due dates are moved together so that the earliest is `first_due_at`. If that is None they are removed,
    because last term's dates would make every submission late.
    """
    room = await classroom.rooms.create(name, source.seats)
    try:
        for upload in classroom.uploads.list_accessible(TEACHER_USER):
            if source.id in upload.rooms:
                await classroom.uploads.share_with_room(upload, room.id)
        await classroom.database.run_transaction(
            lambda connection: _copy_assignments(connection, source.id, room.id, first_due_at)
        )
        return await classroom.rooms.update(room.id, address=source.address, engine=source.engine)
    except Exception:
        await classroom.rooms.delete(room.id)
        raise


def _copy_assignments(
    connection: sqlite3.Connection, source_id: str, room_id: str, first_due_at: float | None
) -> None:
    rows = connection.execute(
        "SELECT id, room, document FROM assignments WHERE room = ? AND json_valid(document) ORDER BY rowid",
        [source_id],
    )
    assignments = [parse_outline_row(dict(row)) for row in rows]
    earliest_due_at = min((item.due_at for item in assignments if item.due_at is not None), default=0)
    for assignment in assignments:
        id, due_at = generate_id(), None
        if first_due_at is not None and assignment.due_at is not None:
            due_at = min(first_due_at + assignment.due_at - earliest_due_at, MAX_TIMESTAMP)
        changes = {
            "id": id,
            "room": room_id,
            "created": time(),
            "closed": False,
            "revision": 0,
            "due_at": due_at,
        }
        # Patching the stored document keeps its spec's version, and a spec that no longer validates.
        connection.execute(
            """INSERT INTO assignments (id, room, document)
            SELECT ?, ?, json_patch(document, ?) FROM assignments WHERE id = ?""",
            [id, room_id, to_json(changes).decode(), assignment.id],
        )
