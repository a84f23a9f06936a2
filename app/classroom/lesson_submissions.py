"""Records attempts at a lesson's challenge as submissions to the assignments of that lesson.

Points, lateness and extensions then work as for any other assignment.
"""

import sqlite3
from time import time

from ..grading.grader import GradeResult
from ..grading.submission_result import GRADE_RESULTS_ADAPTER, SubmissionResult
from ..identity import Principal
from ..storage.database import generate_id, insert_row
from .assignment_models import MAX_ATTEMPT_COUNT, parse_outline_row
from .submissions import MAX_TIMELINE_BYTES_PER_STUDENT

# The submission for a challenge that was solved while it was not assigned, of which only the time is known.
EARLIER_SOLUTION = SubmissionResult(
    epoch=0,
    passed=True,
    score=None,
    verdicts=GRADE_RESULTS_ADAPTER.dump_json({"en": GradeResult.from_criteria([])}).decode(),
    timeline=b"",
)


def record_submissions(
    connection: sqlite3.Connection, student: Principal, lesson_id: str, result: SubmissionResult
) -> None:
    """Submit `result` to each open assignment of the lesson that the student has not passed yet.

    A challenge has no attempt limit. Past the storage limits, a pass is still stored, without its timeline.
    """
    for assignment_id, assigned_lesson_id in _list_open_assignments(connection, student.room):
        if assigned_lesson_id != lesson_id:
            continue
        attempt_count, pass_count, stored_bytes = connection.execute(
            """SELECT total(assignment = :id), total(assignment = :id AND passed), total(length(timeline))
            FROM submissions WHERE student = :student""",
            {"id": assignment_id, "student": student.id},
        ).fetchone()
        if pass_count or (attempt_count >= MAX_ATTEMPT_COUNT and not result.passed):
            continue
        if stored_bytes + len(result.timeline) > MAX_TIMELINE_BYTES_PER_STUDENT:
            result = result.model_copy(update={"timeline": b"", "epoch": 0})
        _insert_submission(connection, assignment_id, student.id, time(), result)


def record_earlier_solutions(connection: sqlite3.Connection, room_id: str) -> None:
    """Add a passing submission wherever a student has solved an open assignment's lesson without one.

    Call this after a lesson is assigned or its assignment is reopened.
    """
    for assignment_id, lesson_id in _list_open_assignments(connection, room_id):
        solutions = connection.execute(
            """SELECT student, solved_at FROM lesson_progress JOIN people ON people.id = student
            WHERE room = ? AND lesson = ? AND solved_at IS NOT NULL
            AND student NOT IN (SELECT student FROM submissions WHERE assignment = ? AND passed)""",
            [room_id, lesson_id, assignment_id],
        ).fetchall()
        for student_id, solved_at in solutions:
            _insert_submission(connection, assignment_id, student_id, solved_at, EARLIER_SOLUTION)


def _list_open_assignments(connection: sqlite3.Connection, room_id: str | None) -> list[tuple[str, str]]:
    """Return the assignment id and the lesson id of each open lesson assignment."""
    rows = connection.execute("SELECT id, room, document FROM assignments WHERE room = ?", [room_id])
    assignments = (parse_outline_row(dict(row)) for row in rows)
    return [(item.id, item.lesson) for item in assignments if item.lesson and not item.closed]


def _insert_submission(
    connection: sqlite3.Connection,
    assignment_id: str,
    student_id: str,
    created: float,
    result: SubmissionResult,
) -> None:
    # It has no fingerprint, because many students reach the same solution of a challenge independently.
    keys = {"id": generate_id(), "assignment": assignment_id, "student": student_id}
    insert_row(connection, "submissions", **keys, **dict(result), created=created)
