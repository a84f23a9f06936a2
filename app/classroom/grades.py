"""Each student's best attempt, as a leaderboard and as CSV."""

from collections.abc import Sequence
from decimal import Decimal
from math import inf
from typing import NamedTuple

from glassnet.core.definition import Model
from glassnet.core.export.csv_writer import encode_csv
from glassnet.core.i18n import _

from ..i18n import translate
from ..identity import Principal
from ..storage.database import Database
from .assignment_models import AssignmentOutline
from .scores import load_room_scores

COLUMN_HEADER_TEMPLATES = _("{title}: passed"), _("{title}: best score"), _("{title}: attempts")


class Grade(NamedTuple):
    passed: bool
    score: float | None
    attempts: int


class LeaderboardEntry(Model):
    rank: int
    student: str
    name: str
    seat: int | None
    score: float
    passed: bool


async def load_best_grades(database: Database, assignment: AssignmentOutline) -> dict[str, Grade]:
    """Return the grade of the submission that counts by student id, for students who have submitted."""
    scores = await load_room_scores(database, assignment.room, assignment_id=assignment.id)
    return {
        student_id: Grade(result.passed, result.score, result.attempts)
        for student_id, result in scores.results.get(assignment.id, {}).items()
        if result.attempts
    }


def build_leaderboard(
    assignment: AssignmentOutline, students: Sequence[Principal], grades: dict[str, Grade]
) -> list[LeaderboardEntry]:
    """Rank the students who have a score, best first. Tied students get the same rank."""
    sort_keys = {
        id: _get_sort_key(assignment, grade) for id, grade in grades.items() if grade.score is not None
    }
    ranked_students = sorted(
        (student for student in students if student.id in sort_keys),
        key=lambda student: sort_keys[student.id],
        reverse=True,
    )
    ranked_keys = [sort_keys[student.id] for student in ranked_students]
    return [
        LeaderboardEntry(
            rank=ranked_keys.index(sort_keys[student.id]) + 1,
            student=student.id,
            name=student.name,
            seat=student.seat,
            score=grades[student.id].score,
            passed=grades[student.id].passed,
        )
        for student in ranked_students
    ]


def build_grades_csv(
    students: Sequence[Principal],
    results: Sequence[tuple[AssignmentOutline, dict[str, Grade]]],
    language: str,
) -> bytes:
    headers = [translate(_("Name"), language), translate(_("Seat"), language)]
    for assignment, __ in results:
        headers += [
            translate(header_template, language).format(title=assignment.title)
            for header_template in COLUMN_HEADER_TEMPLATES
        ]
    rows: list[Sequence[object]] = [headers]
    for student in students:
        cells = [cell for __, grades in results for cell in _format_grade_cells(grades.get(student.id))]
        rows.append([student.name, student.seat, *cells])
    return encode_csv(rows)


def _get_sort_key(assignment: AssignmentOutline, grade: Grade) -> tuple[bool, float]:
    """Return a sort key that is larger for a better grade, whether the goal's metric is maximized or
    minimized.
    """
    if grade.score is None or assignment.goal is None:
        return grade.passed, -inf
    return grade.passed, grade.score if assignment.goal.is_higher_better else -grade.score


def _format_grade_cells(grade: Grade | None) -> tuple[object, ...]:
    if grade is None:
        return "", "", 0
    return int(grade.passed), "" if grade.score is None else Decimal(f"{grade.score:.6g}"), grade.attempts
