"""Storage of graded submissions."""

import sqlite3
from typing import Any

from pydantic import Field

from glassnet.core.i18n import _

from ..errors import ConflictError, NotFoundError, QuotaExceededError
from ..grading.grader import GradeResult
from ..grading.submission_result import GRADE_RESULTS_ADAPTER, SubmissionResult
from ..identity import Principal
from ..storage.database import Database, generate_id, insert_row
from .assignment_models import MAX_ATTEMPT_COUNT, AssignmentOutline, parse_outline_row
from .assignments import ASSIGNMENT_NOT_FOUND_MESSAGE
from .scores import is_late

MAX_TIMELINE_BYTES_PER_STUDENT = 32 * 2**20
MAX_LISTED_NAME_COUNT = 10  # per submission, of the students with an identical timeline

SELECT_SUBMISSIONS_SQL = """
    SELECT submissions.id, assignment, student, name, seat, created, epoch, score, verdicts, due_at
    FROM submissions JOIN people ON people.id = student LEFT JOIN extensions USING (assignment, student)"""


class Submission(GradeResult):
    id: str
    assignment: str
    student: str
    name: str
    seat: int
    created: float
    epoch: float
    score: float | None
    late: bool = Field(description="Whether `created` is after the student's current due date.")
    withheld: bool = Field(
        description="The result on the hidden test set is not released yet: `score` is null and `passed` is"
        " false until the assignment is closed. Staff always get the result."
    )


class SubmissionRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(
        self,
        assignment: AssignmentOutline,
        student: Principal,
        result: SubmissionResult,
        created: float,
        language: str,
    ) -> tuple[Submission, bool]:
        """Store `result`, which was graded against `assignment`. Also return whether it needs regrading,
        because the goal changed in the meantime.
        """
        row = dict(result) | {
            "id": generate_id(),
            "assignment": assignment.id,
            "student": student.id,
            "created": created,
            "revision": assignment.revision,
        }

        # The limits are checked in the transaction, so concurrent submissions cannot exceed them together.
        def insert_submission(connection: sqlite3.Connection) -> tuple[Submission, bool]:
            current = read_outline(connection, assignment.id)
            attempt_count, stored_bytes = connection.execute(
                "SELECT total(assignment = ?), total(length(timeline)) FROM submissions WHERE student = ?",
                [assignment.id, student.id],
            ).fetchone()
            check_open(current)
            if current.max_attempts and attempt_count >= current.max_attempts:
                raise ConflictError(_("You have used all your attempts at this assignment."))
            if (
                attempt_count >= MAX_ATTEMPT_COUNT
                or stored_bytes + len(result.timeline) > MAX_TIMELINE_BYTES_PER_STUDENT
            ):
                raise QuotaExceededError(_("You have reached the submission limit. Tell your teacher."))
            insert_row(connection, "submissions", **row)
            stored_row = connection.execute(f"{SELECT_SUBMISSIONS_SQL} WHERE submissions.id = ?", [row["id"]])
            submission = _parse_row(dict(stored_row.fetchone()), current, student, language)
            return submission, current.revision != assignment.revision

        return await self._database.run_transaction(insert_submission)

    async def list_for_assignment(
        self, assignment: AssignmentOutline, reader: Principal, language: str, student_id: str | None = None
    ) -> list[Submission]:
        """Return the submissions, newest first. A student gets only their own."""
        student_id = student_id if reader.is_staff else reader.id
        condition, parameters = ("AND student = ?", [student_id]) if student_id else ("", [])
        rows = await self._database.read(
            f"{SELECT_SUBMISSIONS_SQL} WHERE assignment = ? {condition} ORDER BY submissions.rowid DESC",
            *(assignment.id, *parameters),
        )
        return [_parse_row(row, assignment, reader, language) for row in rows]

    async def find_identical(self, assignment_id: str, student_id: str) -> dict[str, list[str]]:
        """Return the names of the other students who submitted the same timeline, by submission id."""
        rows = await self._database.read(
            """SELECT own.id, name FROM submissions AS own JOIN (
                SELECT student, fingerprint, min(created) AS created FROM submissions
                WHERE assignment = ?1 AND student != ?2 GROUP BY student, fingerprint
            ) AS other USING (fingerprint) JOIN people ON people.id = other.student
            WHERE own.assignment = ?1 AND own.student = ?2 ORDER BY other.created""",
            *(assignment_id, student_id),
        )
        names_by_submission: dict[str, list[str]] = {}
        for row in rows:
            names_by_submission.setdefault(row["id"], []).append(row["name"])
        return {id: names[:MAX_LISTED_NAME_COUNT] for id, names in names_by_submission.items()}

    async def get_timeline(self, submission_id: str, user: Principal) -> bytes:
        rows = await self._database.read(
            """SELECT student, room, timeline FROM submissions JOIN people ON people.id = student
            WHERE submissions.id = ?""",
            submission_id,
        )
        for row in rows:
            if row["student"] == user.id or (user.is_staff and user.can_access_room(row["room"])):
                return bytes(row["timeline"])
        raise NotFoundError(_("Submission not found. Reload the page."))


def read_outline(connection: sqlite3.Connection, assignment_id: str) -> AssignmentOutline:
    row = connection.execute("SELECT id, room, document FROM assignments WHERE id = ?", [assignment_id])
    if (assignment_row := row.fetchone()) is None:
        raise NotFoundError(ASSIGNMENT_NOT_FOUND_MESSAGE)
    return parse_outline_row(dict(assignment_row))


def check_open(assignment: AssignmentOutline) -> None:
    if assignment.closed:
        raise ConflictError(_("This assignment is closed. Ask your teacher to open it again."))


def _parse_row(
    row: dict[str, Any], assignment: AssignmentOutline, reader: Principal, language: str
) -> Submission:
    grade_results = GRADE_RESULTS_ADAPTER.validate_json(row["verdicts"])
    result = grade_results.get(language, grade_results["en"])
    fields = {name: row[name] for name in Submission.model_fields if name in row} | dict(result)
    # The goal is the last criterion. A broken constraint is reported at once, because it reveals nothing.
    constraints = result.criteria[:-1]
    withheld = assignment.withholds_scores and not reader.is_staff and all(item.met for item in constraints)
    if withheld:
        fields |= {"passed": False, "score": None, "criteria": constraints}
    return Submission(**fields, late=is_late(assignment, row["due_at"], row["created"]), withheld=withheld)
