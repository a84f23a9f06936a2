"""Routes for the gradebook, its overrides and its exports."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Request, Response

from glassnet.core.definition import Model
from glassnet.core.export.csv_writer import encode_csv
from glassnet.core.i18n import _

from ..classroom.assignment_models import AssignmentOutline
from ..classroom.grade_exports import (
    ExportFormat,
    ExportReport,
    GradeExport,
    MoodleIdentifier,
    build_canvas_export,
    build_moodle_export,
)
from ..classroom.grade_overrides import NewOverride, Override, delete_override, load_override, save_override
from ..classroom.gradebook import Gradebook, build_gradebook
from ..classroom.grades import build_grades_csv, load_best_grades
from ..classroom.rooms import Room
from ..classroom.scores import Result, load_room_scores
from ..classroom.service import Classroom
from ..errors import NotFoundError
from ..web.access_rules import REQUIRE_STAFF, REQUIRE_TEACHER, ClassroomDependency, CurrentUser
from ..web.language import get_language
from .assignments import OutlineDependency
from .openapi import describe_file_response
from .upload_access import AuthorizedFinder

router = APIRouter(prefix="/api", tags=["classroom"], dependencies=[REQUIRE_STAFF])


class GradeDetails(Model):
    result: Result
    override: Override | None


async def resolve_room(id: str, user: CurrentUser, classroom: ClassroomDependency) -> Room:
    return classroom.rooms.find(id, user)


RoomDependency = Annotated[Room, Depends(resolve_room)]


@router.get("/rooms/{id}/gradebook")
async def get_gradebook(room: RoomDependency, classroom: ClassroomDependency) -> Gradebook:
    """Get each student's points in each assignment."""
    scores = await load_room_scores(classroom.database, room.id)
    return build_gradebook(classroom.users.list_students(room.id), scores)


@router.get("/assignments/{id}/grades/{student}")
async def get_grade_details(
    assignment: OutlineDependency, student: str, classroom: ClassroomDependency
) -> GradeDetails:
    """Get one student's result in an assignment, and its override."""
    _check_student(classroom, assignment, student)
    scores = await load_room_scores(classroom.database, assignment.room, assignment_id=assignment.id)
    return GradeDetails(
        result=scores.results.get(assignment.id, {}).get(student, Result()),
        override=await load_override(classroom.database, assignment.id, student),
    )


@router.put("/assignments/{id}/overrides/{student}", dependencies=[REQUIRE_TEACHER])
async def set_override(
    assignment: OutlineDependency, student: str, override: NewOverride, classroom: ClassroomDependency
) -> GradeDetails:
    """Replace a student's points. The override stays in force after further submissions and regrading."""
    _check_student(classroom, assignment, student)
    await save_override(classroom.database, assignment.id, student, override)
    classroom.notify_change(assignment.room, "submissions")
    return await get_grade_details(assignment, student, classroom)


@router.delete("/assignments/{id}/overrides/{student}", status_code=204, dependencies=[REQUIRE_TEACHER])
async def remove_override(
    assignment: OutlineDependency, student: str, classroom: ClassroomDependency
) -> None:
    """Remove an override, so that the computed points count again."""
    await delete_override(classroom.database, assignment.id, student)
    classroom.notify_change(assignment.room, "submissions")


@router.get("/rooms/{id}/grades.csv", response_class=Response, responses=describe_file_response("text/csv"))
async def download_grades(
    room: RoomDependency,
    request: Request,
    classroom: ClassroomDependency,
    find_table: AuthorizedFinder,
    format: ExportFormat | None = None,
    match: MoodleIdentifier | None = None,
) -> Response:
    """Download the grades as CSV, with one row per student in the order in which they joined.

    With `format`, the file has the points, for that platform's importer, and the header `X-Omitted-Students`
    counts the students who are left out. For Moodle, `match` selects the identifier.
    """
    headers = {"Cache-Control": "no-store"}
    if format:
        rows, report = await _build_export(classroom, room, format, match)
        content, file_stem = encode_csv(rows), f"{room.name} ({format})"
        headers["X-Omitted-Students"] = str(len(report.omitted))
    else:
        grades = [
            (assignment, await load_best_grades(classroom.database, assignment))
            for assignment in await classroom.assignments.list_for_room(room.id, find_table)
        ]
        students = classroom.users.list_students(room.id)
        content, file_stem = build_grades_csv(students, grades, get_language(request)), room.name
    headers["Content-Disposition"] = (
        f"attachment; filename=grades.csv; filename*=UTF-8''{quote(file_stem, safe='')}.csv"
    )
    return Response(content, media_type="text/csv", headers=headers)


@router.get("/rooms/{id}/export-report")
async def get_export_report(
    room: RoomDependency,
    classroom: ClassroomDependency,
    format: ExportFormat,
    match: MoodleIdentifier | None = None,
) -> ExportReport:
    """List the students that `grades.csv` omits in this `format`, and the columns that it renames."""
    return (await _build_export(classroom, room, format, match)).report


async def _build_export(
    classroom: Classroom, room: Room, format: ExportFormat, match: MoodleIdentifier | None
) -> GradeExport:
    scores, students = (
        await load_room_scores(classroom.database, room.id),
        classroom.users.list_students(room.id),
    )
    return (
        build_canvas_export(students, scores)
        if format == "canvas"
        else build_moodle_export(students, scores, match)
    )


def _check_student(classroom: Classroom, assignment: AssignmentOutline, student_id: str) -> None:
    if all(student.id != student_id for student in classroom.users.list_students(assignment.room)):
        raise NotFoundError(_("That student is not in this room. Reload the page."))
