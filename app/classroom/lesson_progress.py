"""Storage of each student's progress in the lessons."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Mapping
from time import time
from typing import Annotated, Any

from pydantic import Field

from glassnet.core.definition import Model

from ..grading.submission_result import SubmissionResult
from ..identity import Principal
from ..storage.database import Database
from .lesson_submissions import record_earlier_solutions, record_submissions

StepIndex = Annotated[int, Field(ge=0, le=1000)]


class ProgressChanges(Model):
    """The part of a lesson's progress that the student reports. Omitted fields keep their values."""

    choice: StepIndex | None = Field(None, description="The index of the selected prediction.")
    experiments: StepIndex = Field(0, description="The number of experiments that the student has run.")
    explained: bool = Field(False, description="Whether the explanation is shown.")


class BrowserProgress(ProgressChanges):
    """A lesson's progress as a browser stores it for a guest."""

    solved: bool = False


class LessonProgress(ProgressChanges):
    first_choice: int | None = Field(
        None, description="The first prediction, if it preceded the explanation."
    )
    attempt_count: int = Field(0, description="The number of graded attempts at the challenge.")
    solved_at: float | None = Field(None, description="When the server first passed the challenge.")
    solved_in_browser: bool = Field(
        False, description="Whether imported browser progress says that it was solved. This earns no points."
    )


class LessonStatistics(Model):
    started_count: int = 0
    solved_count: int = 0
    first_choice_counts: dict[int, int] = Field(default_factory=dict)


class LessonProgressRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def list_for_student(self, student_id: str) -> dict[str, LessonProgress]:
        """Return the progress by lesson id, for the lessons that the student has started."""
        rows = await self._database.read("SELECT * FROM lesson_progress WHERE student = ?", student_id)
        return {row["lesson"]: _parse_progress_row(row) for row in rows}

    async def update(self, student_id: str, lesson_id: str, changes: ProgressChanges) -> LessonProgress:
        return await self._database.run_transaction(
            lambda connection: _apply_changes(connection, student_id, lesson_id, changes)
        )

    async def import_from_browser(
        self, student_id: str, progress_by_lesson: Mapping[str, BrowserProgress]
    ) -> None:
        """Add a browser's progress. A lesson that is already started on the server keeps its current step."""

        def import_lessons(connection: sqlite3.Connection) -> None:
            for lesson_id, progress in progress_by_lesson.items():
                if _insert_if_missing(connection, student_id, lesson_id):
                    _apply_changes(connection, student_id, lesson_id, progress)
                if progress.solved:
                    connection.execute(
                        "UPDATE lesson_progress SET solved_in_browser = 1 WHERE student = ? AND lesson = ?",
                        [student_id, lesson_id],
                    )

        await self._database.run_transaction(import_lessons)

    async def record_attempt(self, student: Principal, lesson_id: str, result: SubmissionResult) -> None:
        """Store an attempt that the server has graded. `solved_at` keeps the time of the first pass."""

        def store_attempt(connection: sqlite3.Connection) -> None:
            connection.execute(
                """INSERT INTO lesson_progress (student, lesson, attempt_count, solved_at) VALUES (?, ?, 1, ?)
                ON CONFLICT DO UPDATE
                SET attempt_count = attempt_count + 1, solved_at = coalesce(solved_at, excluded.solved_at)""",
                [student.id, lesson_id, time() if result.passed else None],
            )
            record_submissions(connection, student, lesson_id, result)

        await self._database.run_transaction(store_attempt)

    async def credit_earlier_solutions(self, room_id: str) -> None:
        await self._database.run_transaction(lambda connection: record_earlier_solutions(connection, room_id))

    async def compute_statistics(self, room_id: str) -> dict[str, LessonStatistics]:
        """Return the room's statistics by lesson id, for the lessons that a student has started."""
        rows = await self._database.read(
            """SELECT lesson, first_choice, solved_at FROM lesson_progress
            JOIN people ON people.id = student WHERE room = ?""",
            room_id,
        )
        rows_by_lesson = defaultdict(list)
        for row in rows:
            rows_by_lesson[row["lesson"]].append(row)
        return {
            lesson_id: LessonStatistics(
                started_count=len(lesson_rows),
                solved_count=sum(row["solved_at"] is not None for row in lesson_rows),
                first_choice_counts=Counter(
                    row["first_choice"] for row in lesson_rows if row["first_choice"] is not None
                ),
            )
            for lesson_id, lesson_rows in rows_by_lesson.items()
        }


def _insert_if_missing(connection: sqlite3.Connection, student_id: str, lesson_id: str) -> bool:
    sql = "INSERT INTO lesson_progress (student, lesson) VALUES (?, ?) ON CONFLICT DO NOTHING"
    return connection.execute(sql, [student_id, lesson_id]).rowcount > 0


def _apply_changes(
    connection: sqlite3.Connection, student_id: str, lesson_id: str, changes: ProgressChanges
) -> LessonProgress:
    _insert_if_missing(connection, student_id, lesson_id)
    # The right-hand sides read the old row, so `was_explained` covers only earlier requests.
    (row,) = connection.execute(
        """UPDATE lesson_progress SET
            choice = iif(:has_choice, :choice, choice),
            first_choice = coalesce(first_choice, iif(was_explained, NULL, :choice)),
            experiments = coalesce(:experiments, experiments),
            explained = coalesce(:explained, explained),
            was_explained = was_explained OR coalesce(:explained, 0)
        WHERE student = :student AND lesson = :lesson RETURNING *""",
        dict.fromkeys(ProgressChanges.model_fields)
        | changes.model_dump(exclude_unset=True)
        | {"has_choice": "choice" in changes.model_fields_set, "student": student_id, "lesson": lesson_id},
    ).fetchall()
    return _parse_progress_row(dict(row))


def _parse_progress_row(row: dict[str, Any]) -> LessonProgress:
    return LessonProgress(**{name: row[name] for name in LessonProgress.model_fields})
