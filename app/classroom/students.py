"""The students of a room: joining, signing in, importing a roster, editing, merging and removing."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..auth.codes import SIGN_IN_CODE_LENGTH, format_sign_in_code, generate_code, normalize_code
from ..errors import ConflictError, ForbiddenError, NotFoundError
from ..identity import Principal
from ..storage.database import Database
from .rooms import MAX_SEAT_COUNT, RoomListener, RoomRepository
from .roster_matching import check_unique_identifiers, plan_import
from .roster_reader import ROSTER_FIELDS, TOO_MANY_STUDENTS_MESSAGE, RosterRow
from .student_records import transfer_records
from .uploads import UploadRepository
from .users import UserRepository, create_student, get_next_seat, write_student_row

ROSTER_ONLY_MESSAGE = _(
    "This room admits only the students on its roster. Sign in with the personal sign-in code from your"
    " teacher."
)


class StudentRepository:
    def __init__(
        self,
        database: Database,
        users: UserRepository,
        rooms: RoomRepository,
        uploads: UploadRepository,
        notify_change: RoomListener,
    ) -> None:
        self._database, self._users, self._rooms = database, users, rooms
        self._uploads, self._notify_change = uploads, notify_change

    def find(self, room_id: str, student_id: str) -> Principal:
        student = self._users.get(student_id)
        if student is None or (student.role, student.room) != ("student", room_id):
            raise NotFoundError(_("That student is not in this room. Reload the page."))
        return student

    async def join(self, room_id: str, name: str) -> tuple[Principal, str, str]:
        """Return a new student, their session token and their sign-in code."""
        async with self._rooms.lock:
            room, students = self._rooms.find(room_id), self._users.list_students(room_id)
            if room.roster_only:
                raise ForbiddenError(ROSTER_ONLY_MESSAGE)
            if room.locked:
                raise ForbiddenError(_("This room is locked. Ask your teacher to unlock it."))
            if len(students) >= room.seats:
                raise ConflictError(_("This room is full. Ask your teacher to add seats."))
            student = create_student(room_id, name, get_next_seat(students))
            code = generate_code(SIGN_IN_CODE_LENGTH)

            def insert_student(connection: sqlite3.Connection) -> None:
                write_student_row(connection, student)
                _write_code(connection, student, code)

            token = await self._users.sessions.create(student.id, insert_student)
            self._users.update_cache([student])
        self._notify_change(room_id, "students")
        return student, token, format_sign_in_code(code)

    async def get_by_code(self, raw_code: str) -> Principal | None:
        sql = "SELECT id FROM people WHERE sign_in_code = ?"
        rows = await self._database.read(sql, normalize_code(raw_code))
        return self._users.get(rows[0]["id"]) if rows else None

    async def sign_in(self, raw_code: str) -> tuple[Principal, str] | None:
        """Return the student who has this sign-in code and a new session token, or None."""
        async with self._rooms.lock:  # a concurrent reset must not miss the new session
            student = await self.get_by_code(raw_code)
            return (student, await self._users.sessions.create(student.id)) if student else None

    async def get_codes(self, students: Sequence[Principal]) -> list[str]:
        """Return the sign-in code of each of `students`, generating those that do not exist yet."""
        return await self._database.run_transaction(
            lambda connection: [_read_or_create_code(connection, student) for student in students]
        )

    async def reset_code(self, room_id: str, student_id: str) -> Principal:
        """Replace the sign-in code and end every session, because another person may have used the code."""
        async with self._rooms.lock:
            student = self.find(room_id, student_id)

            def replace_code(connection: sqlite3.Connection) -> None:
                _write_code(connection, student, generate_code(SIGN_IN_CODE_LENGTH))
                connection.execute("DELETE FROM device_sessions WHERE person = ?", [student.id])

            await self._database.run_transaction(replace_code)
            self._users.sessions.evict_users({student.id})
        return student

    async def import_roster(self, room_id: str, rows: Sequence[RosterRow]) -> list[Principal]:
        """Add or update the student of each row in one transaction, and return them in row order."""
        async with self._rooms.lock:
            existing_students = self._users.list_students(self._rooms.find(room_id).id)
            students = [change.after for change in plan_import(room_id, existing_students, rows)]
            await self._save(students)
        await self._fit_seats_and_notify(room_id)
        return students

    async def add(self, room_id: str, name: str, external_id: str | None, email: str | None) -> Principal:
        """Add one student to the roster, whether or not the room is locked."""
        async with self._rooms.lock:
            students = self._users.list_students(self._rooms.find(room_id).id)
            if len(students) >= MAX_SEAT_COUNT:
                raise InputError("", TOO_MANY_STUDENTS_MESSAGE, limit=MAX_SEAT_COUNT)
            student = create_student(room_id, name, get_next_seat(students))
            student = replace(student, external_id=external_id, email=email, roster_name=name)
            check_unique_identifiers(student, students)
            await self._save([student])
        await self._fit_seats_and_notify(room_id)
        return student

    async def update(self, room_id: str, student_id: str, changes: dict[str, Any]) -> Principal:
        async with self._rooms.lock:
            student = replace(self.find(room_id, student_id), **changes)
            check_unique_identifiers(student, self._users.list_students(room_id))
            await self._save([student])
        self._notify_change(room_id, "students")
        return student

    async def merge(self, room_id: str, student_id: str, duplicate_id: str) -> Principal:
        """Move the work and the devices of `duplicate_id` to `student_id`, and delete the duplicate.

        The student keeps their name, seat and sign-in code, and inherits the roster fields that they lack.
        """
        async with self._rooms.lock:
            student, duplicate = self.find(room_id, student_id), self.find(room_id, duplicate_id)
            if student is duplicate:
                raise InputError("duplicate", _("Choose two different students to merge."))
            inherited_fields = {
                name: getattr(student, name) or getattr(duplicate, name)
                for name in (*ROSTER_FIELDS, "roster_name")
            }
            student = replace(student, **inherited_fields)

            def merge_rows(connection: sqlite3.Connection) -> None:
                transfer_records(connection, duplicate.id, student.id)
                connection.execute("DELETE FROM people WHERE id = ?", [duplicate.id])
                write_student_row(connection, student)

            await self._database.run_transaction(merge_rows)
            self._uploads.transfer(duplicate.id, student.id)
            self._users.sessions.transfer(duplicate.id, student.id)
            self._users.update_cache([student])
            self._users.evict([duplicate])
        await self._database.reclaim_space()
        self._notify_change(room_id, "students")
        self._notify_change(room_id, "submissions")
        return student

    async def remove(self, room_id: str, student_id: str) -> None:
        async with self._rooms.lock:
            await self._users.remove(self.find(room_id, student_id))
        self._notify_change(room_id, "students")

    async def _fit_seats_and_notify(self, room_id: str) -> None:
        """Raise the room's `seats` to fit the students whom the teacher has added, and notify listeners."""
        if (student_count := len(self._users.list_students(room_id))) > self._rooms.find(room_id).seats:
            await self._rooms.update(room_id, seats=student_count)
        self._notify_change(room_id, "students")

    async def _save(self, students: Sequence[Principal]) -> None:
        def write_rows(connection: sqlite3.Connection) -> None:
            for student in students:
                write_student_row(connection, student)

        await self._database.run_transaction(write_rows)
        self._users.update_cache(students)


def _write_code(connection: sqlite3.Connection, student: Principal, code: str) -> None:
    connection.execute("UPDATE people SET sign_in_code = ? WHERE id = ?", [code, student.id])


def _read_or_create_code(connection: sqlite3.Connection, student: Principal) -> str:
    row = connection.execute("SELECT sign_in_code FROM people WHERE id = ?", [student.id]).fetchone()
    if row is None:
        raise NotFoundError(_("That student is not in this room. Reload the page."))
    if (code := row["sign_in_code"]) is None:
        _write_code(connection, student, code := generate_code(SIGN_IN_CODE_LENGTH))
    return format_sign_in_code(code)
