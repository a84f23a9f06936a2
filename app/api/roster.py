"""Routes that import and list a room's roster."""

from functools import partial
from sys import maxsize
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import Field

from glassnet.core.definition import Model
from glassnet.core.tables.table import SkippedRow

from ..classroom.roster_matching import plan_import
from ..classroom.roster_reader import MAX_ROSTER_BYTES, Roster, read_roster
from ..web.access_rules import FORBID_CACHING, REQUIRE_TEACHER, ClassroomDependency
from .datasets import FILE_REQUEST_BODY, open_spooled_file, receive_upload
from .runs import WorkerCallerDependency
from .students import StudentWithCode, attach_codes

# This router has no body size limit, because `receive_upload` enforces `MAX_ROSTER_BYTES`.
router = APIRouter(
    prefix="/api/rooms/{id}/roster",
    tags=["classroom"],
    dependencies=[REQUIRE_TEACHER, FORBID_CACHING],
    max_body_size=maxsize,
)
FILE_OPERATION = {"requestBody": FILE_REQUEST_BODY | {"required": True}}


class RosterPreview(Model):
    added: list[str] = Field(description="The names of the new students.")
    linked: list[str] = Field(description="Students who joined with the room code, and now match a row.")
    updated: list[str] = Field(description="Students of an earlier roster whose details change.")
    unchanged: list[str]
    unlisted: list[str] = Field(description="Students in the room who are not in the file. They are kept.")
    skipped: list[SkippedRow] = Field(description="The rows below the header that describe no student.")
    headings: list[str] = Field(description="The headings of the columns that are read.")
    sheet: str | None
    sheets: tuple[str, ...]


async def receive_roster(
    id: str,
    request: Request,
    classroom: ClassroomDependency,
    run_in_worker: WorkerCallerDependency,
    sheet: Annotated[str | None, Query(max_length=200, description="The name of a workbook's sheet.")] = None,
) -> Roster:
    classroom.rooms.find(id)
    with open_spooled_file() as file:
        await receive_upload(request, file, MAX_ROSTER_BYTES)
        roster: Roster = await run_in_worker(partial(read_roster, file.read(), sheet))
    return roster


RosterDependency = Annotated[Roster, Depends(receive_roster)]


@router.get("")
async def list_roster(id: str, classroom: ClassroomDependency) -> list[StudentWithCode]:
    """List every student of the room with their sign-in code, including those who joined by room code."""
    return await attach_codes(classroom, classroom.users.list_students(classroom.rooms.find(id).id))


@router.post("", openapi_extra=FILE_OPERATION)
async def import_roster(
    id: str, roster: RosterDependency, classroom: ClassroomDependency
) -> list[StudentWithCode]:
    """Import a CSV or XLSX file, sent as the raw request body, and return the student of each row.

    Importing again duplicates nobody and changes no sign-in code. An invalid file changes nothing.
    """
    return await attach_codes(classroom, await classroom.students.import_roster(id, roster.rows))


@router.post("/preview", openapi_extra=FILE_OPERATION)
async def preview_roster(id: str, roster: RosterDependency, classroom: ClassroomDependency) -> RosterPreview:
    """Report what importing this file would do, without changing anything."""
    students = classroom.users.list_students(id)
    changes = plan_import(id, students, roster.rows)
    listed_ids = {after.id for _before, after in changes}
    return RosterPreview(
        added=[after.name for before, after in changes if before is None],
        linked=[after.name for before, after in changes if before and not before.roster_name],
        updated=[
            after.name for before, after in changes if before and before.roster_name and before != after
        ],
        unchanged=[after.name for before, after in changes if before == after],
        unlisted=[student.name for student in students if student.id not in listed_ids],
        skipped=roster.skipped,
        headings=roster.headings,
        sheet=roster.sheet,
        sheets=roster.sheets,
    )
