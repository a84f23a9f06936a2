"""Each student's result in each assignment of a room.

Lateness and points are computed on every read, so they follow a changed due date, extension or penalty.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from ..storage.database import Database
from .assignment_models import AssignmentOutline, parse_outline_row


@dataclass(slots=True)
class Result:
    """One student's result in one assignment. The defaults describe a student who has submitted nothing."""

    points: float | None = None  # including the written answer's; None until there is something to score
    passed: bool = False
    late: bool = False  # the submission that counts, or the written answer, came after the student's due date
    attempts: int = 0
    submission: str | None = None  # the id of the submission that counts
    submitted_at: float | None = None
    score: float | None = None  # the goal's metric in that submission
    extension: float | None = None  # the student's own due date
    answered: bool = False
    answer_points: float | None = None  # as marked, before any late penalty
    needs_marking: bool = False
    identical: bool = False  # another student submitted the same timeline
    overridden: bool = False  # `points` was set by the teacher
    computed_points: float | None = None  # the points that the override replaces


class RoomScores(NamedTuple):
    assignments: list[AssignmentOutline]
    # By assignment id, then by student id. A student with no submission, answer or extension is absent.
    results: dict[str, dict[str, Result]]


class Attempt(NamedTuple):
    id: str
    created: float
    passed: int
    score: float | None
    fingerprint: str | None


async def load_room_scores(
    database: Database, room_id: str, *, assignment_id: str | None = None, student_id: str | None = None
) -> RoomScores:
    """Compute the results of a room, or only those of one assignment or one student.

    These are the staff's view: they include scores that are withheld from students. `identical` is computed
    only without `student_id`.
    """

    def compute_scores(connection: sqlite3.Connection) -> RoomScores:
        rows = connection.execute(
            "SELECT id, room, document FROM assignments WHERE room = ? AND id = ifnull(?, id) ORDER BY rowid",
            [room_id, assignment_id],
        )
        assignments = [parse_outline_row(dict(row)) for row in rows]
        return RoomScores(
            assignments,
            {
                assignment.id: _compute_results(connection, assignment, student_id)
                for assignment in assignments
            },
        )

    return await database.run_transaction(compute_scores)


def get_due_date(assignment: AssignmentOutline, extension: float | None) -> float | None:
    """Return a student's due date. An extension never makes it earlier."""
    return None if assignment.due_at is None else max(assignment.due_at, extension or 0)


def is_late(assignment: AssignmentOutline, extension: float | None, submitted_at: float) -> bool:
    due_at = get_due_date(assignment, extension)
    return due_at is not None and submitted_at > due_at


def apply_late_penalty(assignment: AssignmentOutline, points: float, late: bool) -> float:
    return round(points * (1 - assignment.late_penalty), 4) if late else points


def _compute_results(
    connection: sqlite3.Connection, assignment: AssignmentOutline, student_id: str | None
) -> dict[str, Result]:
    def select_rows(columns: str, table: str) -> sqlite3.Cursor:
        cursor = connection.cursor()
        cursor.row_factory = None  # tuples are faster than `sqlite3.Row`
        student_condition = "AND student = :student" if student_id else ""
        return cursor.execute(
            f"SELECT student, {columns} FROM {table} WHERE assignment = :assignment {student_condition}",
            {"assignment": assignment.id, "student": student_id},
        )

    results: defaultdict[str, Result] = defaultdict(Result)
    for student, due_at in select_rows("due_at", "extensions"):
        results[student].extension = due_at

    attempts_by_student: defaultdict[str, list[Attempt]] = defaultdict(list)
    for row in select_rows(", ".join(Attempt._fields), "submissions"):
        attempts_by_student[row[0]].append(Attempt._make(row[1:]))
    fingerprints_by_student = {
        student: {attempt.fingerprint for attempt in attempts} - {None}
        for student, attempts in attempts_by_student.items()
    }
    student_counts = Counter(value for values in fingerprints_by_student.values() for value in values)
    shared_fingerprints = {fingerprint for fingerprint, count in student_counts.items() if count > 1}
    for student, attempts in attempts_by_student.items():
        _add_attempts(assignment, results[student], attempts)
        results[student].identical = not shared_fingerprints.isdisjoint(fingerprints_by_student[student])

    if assignment.written_answer:
        for student, submitted_at, points, marked_version in select_rows(
            "submitted_at, points, marked_version", "answers"
        ):
            _add_answer(assignment, results[student], submitted_at, points, marked_version)
    for student, points in select_rows("points", "grade_overrides"):
        result = results[student]
        result.overridden, result.computed_points, result.points = True, result.points, points
    return dict(results)


def _add_attempts(assignment: AssignmentOutline, result: Result, attempts: Sequence[Attempt]) -> None:
    due_at = get_due_date(assignment, result.extension)
    deadline = inf if due_at is None else due_at
    sign = 1 if assignment.goal is None or assignment.goal.is_higher_better else -1

    def get_rank(attempt: Attempt) -> tuple[float, ...]:
        """A pass ranks first, and then a pass on time, so that a later attempt never costs points."""
        score = -inf if attempt.score is None else sign * attempt.score
        return attempt.passed, attempt.passed and attempt.created <= deadline, score, -attempt.created

    if assignment.deferred_scores:
        # Taking the best of many attempts would itself select on the hidden test set.
        counted = max(attempts, key=lambda attempt: attempt.created)
    else:
        counted = max(attempts, key=get_rank)
    result.attempts, result.submission, result.submitted_at = len(attempts), counted.id, counted.created
    result.passed, result.score, result.late = bool(counted.passed), counted.score, counted.created > deadline
    result.points = apply_late_penalty(assignment, assignment.points * result.passed, result.late)


def _add_answer(
    assignment: AssignmentOutline,
    result: Result,
    submitted_at: float | None,
    points: float | None,
    marked_version: float | None,
) -> None:
    late = submitted_at is not None and is_late(assignment, result.extension, submitted_at)
    result.answered, result.late = submitted_at is not None, result.late or late
    result.needs_marking = result.answered and (points is None or marked_version != submitted_at)
    if points is not None:
        result.answer_points = min(points, assignment.answer_points)
        # The penalty applies to the version that was marked, not to a later edit.
        is_mark_late = (
            late if marked_version is None else is_late(assignment, result.extension, marked_version)
        )
        result.points = (result.points or 0) + apply_late_penalty(
            assignment, result.answer_points, is_mark_late
        )
