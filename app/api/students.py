"""Routes with which the teacher adds, edits, merges and removes students."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from glassnet.core.definition import Model

from ..classroom.field_types import Email, Identifier, Name
from ..classroom.service import Classroom
from ..classroom.student_records import count_records
from ..identity import Principal
from ..web.access_rules import FORBID_CACHING, REQUIRE_TEACHER, ClassroomDependency
from .rooms import Student

router = APIRouter(
    prefix="/api/rooms/{id}", tags=["classroom"], dependencies=[REQUIRE_TEACHER, FORBID_CACHING]
)


class StudentWithCode(Student):
    sign_in_code: str


class NewStudent(Model):
    name: Name
    external_id: Identifier | None = None
    email: Email | None = None


class StudentChanges(Model):
    name: Name | None = None
    external_id: Identifier | None = Field(None, description="`null` clears it.")
    email: Email | None = Field(None, description="`null` clears it.")


class MergeRequest(Model):
    duplicate: Annotated[str, Field(max_length=100, description="The id of the student to merge and delete.")]


class WorkCounts(Model):
    submissions: int = 0
    answers: int = 0
    lesson_progress: int = 0
    grade_overrides: int = 0
    extensions: int = 0
    experiments: int = 0
    uploads: int = 0


class RoomContents(WorkCounts):
    students: int
    assistants: int
    assignments: int


async def attach_codes(classroom: Classroom, students: list[Principal]) -> list[StudentWithCode]:
    codes = await classroom.students.get_codes(students)
    return [
        StudentWithCode.from_user(student, sign_in_code=code)
        for student, code in zip(students, codes, strict=True)
    ]


async def count_work(classroom: Classroom, users: list[Principal]) -> WorkCounts:
    counts = await classroom.database.run_transaction(
        lambda connection: count_records(connection, (user.id for user in users))
    )
    return WorkCounts(**{table: count for table, count in counts.items() if table in WorkCounts.model_fields})


@router.post("/students", status_code=201)
async def add_student(id: str, body: NewStudent, classroom: ClassroomDependency) -> StudentWithCode:
    """Add one student to the roster."""
    student = await classroom.students.add(id, body.name, body.external_id, body.email)
    return (await attach_codes(classroom, [student]))[0]


@router.get("/students/{student}")
async def get_student(id: str, student: str, classroom: ClassroomDependency) -> StudentWithCode:
    return (await attach_codes(classroom, [classroom.students.find(id, student)]))[0]


@router.patch("/students/{student}")
async def update_student(
    id: str, student: str, changes: StudentChanges, classroom: ClassroomDependency
) -> Student:
    """Rename a student, or correct the identifiers with which a learning platform matches them."""
    fields = changes.model_dump(exclude_unset=True, exclude=None if changes.name else {"name"})
    return Student.from_user(await classroom.students.update(id, student, fields))


@router.post("/students/{student}/code")
async def reset_sign_in_code(id: str, student: str, classroom: ClassroomDependency) -> StudentWithCode:
    """Replace a student's sign-in code, and sign them out on every device. Their work is kept."""
    return (await attach_codes(classroom, [await classroom.students.reset_code(id, student)]))[0]


@router.post("/students/{student}/merge")
async def merge_students(
    id: str, student: str, body: MergeRequest, classroom: ClassroomDependency
) -> Student:
    """Move all the work and the devices of `duplicate` to this student, and delete the duplicate."""
    return Student.from_user(await classroom.students.merge(id, student, body.duplicate))


@router.get("/students/{student}/contents")
async def count_student_contents(id: str, student: str, classroom: ClassroomDependency) -> WorkCounts:
    """Count what removing this student would delete."""
    return await count_work(classroom, [classroom.students.find(id, student)])


@router.get("/contents")
async def count_room_contents(id: str, classroom: ClassroomDependency) -> RoomContents:
    """Count what deleting this room would delete."""
    members = classroom.users.list_members(classroom.rooms.find(id).id)
    [row] = await classroom.database.read("SELECT count(*) AS count FROM assignments WHERE room = ?", id)
    return RoomContents(
        **dict(await count_work(classroom, members)),
        students=sum(member.role == "student" for member in members),
        assistants=sum(member.role == "assistant" for member in members),
        assignments=row["count"],
    )


@router.delete("/students/{student}", status_code=204)
async def remove_student(id: str, student: str, classroom: ClassroomDependency) -> None:
    """Remove a student. Their WebSockets are closed, and their runs and all their work are deleted."""
    await classroom.students.remove(id, student)
