"""Storage of what belongs to one student in one assignment, other than runs: the written answer, the staff's
mark and comment, and an extension.
"""

import sqlite3
from time import time
from typing import Any

from pydantic import Field

from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..errors import ConflictError
from ..identity import Principal
from ..storage.database import Database
from .assignment_models import AssignmentOutline, Points
from .submissions import check_open

MAX_ANSWER_LENGTH = 20_000
MAX_COMMENT_LENGTH = 5000


class Answer(Model):
    text: str = ""
    submitted_at: float | None = None
    draft: str | None = Field(None, description="Text that is not submitted yet. Only its author gets it.")
    points: float | None = None
    comment: str = ""
    marked_by: str = Field("", description="An assistant's name, or empty for the teacher.")


class Mark(Model):
    points: Points | None = Field(None, description="For the written answer. Null leaves it unmarked.")
    comment: str = Field("", max_length=MAX_COMMENT_LENGTH)
    submitted_at: float | None = Field(
        None,
        description="That of the answer that you read. If the student has replaced it since, the mark is"
        " refused.",
    )


class AnswerRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, assignment_id: str, student_id: str) -> Answer:
        rows = await self._database.read(
            f"SELECT {', '.join(Answer.model_fields)} FROM answers WHERE assignment = ? AND student = ?",
            *(assignment_id, student_id),
        )
        return Answer(**rows[0]) if rows else Answer()

    async def list_comments(self, student_id: str) -> dict[str, str]:
        """Return the staff's comments by assignment id."""
        rows = await self._database.read(
            "SELECT assignment, comment FROM answers WHERE student = ?", student_id
        )
        return {row["assignment"]: row["comment"] for row in rows}

    async def save_draft(self, assignment: AssignmentOutline, student_id: str, text: str) -> None:
        _check_has_answer(assignment)
        await self._database.run_transaction(
            lambda connection: _upsert(connection, "answers", assignment.id, student_id, draft=text)
        )

    async def submit(self, assignment: AssignmentOutline, student_id: str, text: str) -> None:
        """Replace the answer. Submitting the same text again keeps its time and its mark."""
        _check_has_answer(assignment)
        check_open(assignment)
        if not text.strip():
            raise InputError("text", _("Enter at least one character."))
        is_unchanged = (await self.get(assignment.id, student_id)).text == text
        columns: dict[str, Any] = {} if is_unchanged else {"text": text, "submitted_at": time()}
        await self._database.run_transaction(
            lambda connection: _upsert(
                connection, "answers", assignment.id, student_id, draft=None, **columns
            )
        )

    async def save_mark(
        self, assignment: AssignmentOutline, student_id: str, mark: Mark, marker: Principal
    ) -> None:
        if mark.points is not None:
            _check_has_answer(assignment)
            if mark.points > assignment.answer_points:
                error_message = _("{points} is more than the {max} points that the written answer is worth.")
                raise InputError(
                    "points", error_message, points=f"{mark.points:g}", max=f"{assignment.answer_points:g}"
                )

        def store_mark(connection: sqlite3.Connection) -> None:
            sql = "SELECT max(submitted_at) FROM answers WHERE assignment = ? AND student = ?"
            (version,) = connection.execute(sql, [assignment.id, student_id]).fetchone()
            if mark.submitted_at not in (None, version):
                raise ConflictError(_("The student has just changed the answer. Read it, then save again."))
            columns = {"points": mark.points, "comment": mark.comment, "marked_by": marker.name}
            _upsert(connection, "answers", assignment.id, student_id, marked_version=version, **columns)

        await self._database.run_transaction(store_mark)

    async def set_extension(
        self, assignment: AssignmentOutline, student_id: str, due_at: float | None
    ) -> None:
        if due_at is None:
            sql = "DELETE FROM extensions WHERE assignment = ? AND student = ?"
            await self._database.write(sql, assignment.id, student_id)
            return
        if assignment.due_at is None or due_at <= assignment.due_at:
            raise InputError("due_at", _("An extension must be later than the assignment's due date."))
        await self._database.run_transaction(
            lambda connection: _upsert(connection, "extensions", assignment.id, student_id, due_at=due_at)
        )


def _check_has_answer(assignment: AssignmentOutline) -> None:
    if not assignment.written_answer:
        raise ConflictError(_("This assignment has no written answer."))


def _upsert(
    connection: sqlite3.Connection, table: str, assignment_id: str, student_id: str, **columns: Any
) -> None:
    connection.execute(
        f"""INSERT INTO {table} (assignment, student, {", ".join(columns)})
        VALUES (:assignment, :student, :{", :".join(columns)})
        ON CONFLICT DO UPDATE SET {", ".join(f"{name} = :{name}" for name in columns)}""",
        {"assignment": assignment_id, "student": student_id, **columns},
    )
