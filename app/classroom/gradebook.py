"""A room's gradebook: each student's points in each assignment, and their totals."""

from collections.abc import Sequence
from time import time
from typing import NotRequired, TypedDict

from pydantic import Field

from glassnet.core.definition import Model

from ..identity import Principal
from .assignment_models import AssignmentOutline
from .scores import Result, RoomScores, is_late


class GradebookCell(TypedDict):
    """A flag that is false is omitted, because a gradebook has thousands of cells."""

    points: float | None
    passed: NotRequired[bool]
    late: NotRequired[bool]
    missing: NotRequired[bool]
    needs_marking: NotRequired[bool]
    identical: NotRequired[bool]
    overridden: NotRequired[bool]


class GradebookColumn(Model):
    id: str
    title: str
    max_points: float
    due_at: float | None
    lesson: str | None


class GradebookRow(Model):
    id: str
    name: str
    seat: int | None
    external_id: str | None
    email: str | None
    section: str | None
    total: float
    cells: list[GradebookCell] = Field(description="In the order of `assignments`.")


class Gradebook(Model):
    assignments: list[GradebookColumn]
    students: list[GradebookRow]
    max_points: float


def build_gradebook(students: Sequence[Principal], scores: RoomScores) -> Gradebook:
    now, empty_result = time(), Result()

    def build_row(student: Principal) -> GradebookRow:
        cells = [
            _build_cell(assignment, scores.results[assignment.id].get(student.id, empty_result), now)
            for assignment in scores.assignments
        ]
        total = round(sum(cell["points"] or 0 for cell in cells), 4)
        return GradebookRow.model_validate(vars(student) | {"total": total, "cells": cells}, extra="ignore")

    columns = [GradebookColumn.model_validate(item, from_attributes=True) for item in scores.assignments]
    return Gradebook(
        assignments=columns,
        students=[build_row(student) for student in students],
        max_points=round(sum(column.max_points for column in columns), 4),
    )


def _build_cell(assignment: AssignmentOutline, result: Result, now: float) -> GradebookCell:
    cell = GradebookCell(points=result.points)
    if result.passed:
        cell["passed"] = True
    if result.late:
        cell["late"] = True
    if result.needs_marking:
        cell["needs_marking"] = True
    if result.identical:
        cell["identical"] = True
    if result.overridden:
        cell["overridden"] = True
    has_work = result.points is not None or result.answered
    if not has_work and (assignment.closed or is_late(assignment, result.extension, now)):
        cell["missing"] = True
    return cell
