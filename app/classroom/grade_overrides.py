"""Storage of the points with which the teacher replaces a student's computed points."""

from time import time

from pydantic import Field

from glassnet.core.definition import Model

from ..storage.database import Database
from .assignment_models import Points


class NewOverride(Model):
    points: Points = Field(description="May exceed the assignment's maximum, as extra credit.")
    reason: str = Field("", max_length=500, description="Shown only to staff.")


class Override(NewOverride):
    created: float


async def load_override(database: Database, assignment_id: str, student_id: str) -> Override | None:
    sql = "SELECT points, reason, created FROM grade_overrides WHERE assignment = ? AND student = ?"
    rows = await database.read(sql, assignment_id, student_id)
    return Override(**rows[0]) if rows else None


async def save_override(
    database: Database, assignment_id: str, student_id: str, override: NewOverride
) -> None:
    await database.write(
        "REPLACE INTO grade_overrides (assignment, student, points, reason, created) VALUES (?, ?, ?, ?, ?)",
        *(assignment_id, student_id, override.points, override.reason, time()),
    )


async def delete_override(database: Database, assignment_id: str, student_id: str) -> None:
    sql = "DELETE FROM grade_overrides WHERE assignment = ? AND student = ?"
    await database.execute_with_reserve(sql, assignment_id, student_id)
