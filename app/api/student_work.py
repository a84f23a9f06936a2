"""Routes for each student's results, written answers, marks and extensions."""

from dataclasses import replace
from time import time
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import Field

from glassnet.core.definition import Model
from glassnet.core.i18n import _

from ..classroom.answers import MAX_ANSWER_LENGTH, Answer, Mark
from ..classroom.assignment_models import AssignmentOutline, Timestamp
from ..classroom.scores import Result, get_due_date, load_room_scores
from ..classroom.submissions import Submission
from ..errors import NotFoundError
from ..identity import Principal
from ..web.access_rules import (
    REQUIRE_STAFF,
    REQUIRE_STUDENT,
    REQUIRE_TEACHER,
    REQUIRE_TEACHER_OR_STUDENT,
    ClassroomDependency,
    CurrentUser,
)
from ..web.language import get_language
from .assignments import OutlineDependency, RegraderDependency

router = APIRouter(prefix="/api", tags=["classroom"], dependencies=[REQUIRE_TEACHER_OR_STUDENT])

STUDENT_NOT_FOUND_MESSAGE = _("This student is not in the room, or is not signed in here. Reload the page.")


class StudentResult(Model):
    student: str
    name: str
    seat: int | None
    result: Result


class AssignmentResults(Model):
    students: list[StudentResult]
    outdated_count: int = Field(description="The number of submissions that are waiting to be regraded.")


class CourseworkItem(Model):
    assignment: AssignmentOutline
    due_at: float | None = Field(description="The student's own due date, including any extension.")
    result: Result
    withheld: bool = Field(description="The run's result is not released until the assignment is closed.")
    comment: str


class Coursework(Model):
    items: list[CourseworkItem]
    now: float = Field(description="The server's time, which decides what is late.")


class StudentWork(Model):
    submissions: list[Submission]
    answer: Answer
    identical: dict[str, list[str]] = Field(
        description="For staff: by submission id, the first other students who submitted the same timeline."
    )


class AnswerText(Model):
    text: str = Field(max_length=MAX_ANSWER_LENGTH)


class Extension(Model):
    due_at: Timestamp | None = Field(description="Unix seconds. Null removes the extension.")


def find_student(room_id: str, student_id: str, user: Principal, classroom: ClassroomDependency) -> Principal:
    """Return a student of the room. A student can find only themselves."""
    candidates = classroom.users.list_students(room_id) if user.is_staff else [user]
    if not (student := next((candidate for candidate in candidates if candidate.id == student_id), None)):
        raise NotFoundError(STUDENT_NOT_FOUND_MESSAGE)
    return student


async def resolve_student(
    student: str, assignment: OutlineDependency, user: CurrentUser, classroom: ClassroomDependency
) -> Principal:
    return find_student(assignment.room, student, user, classroom)


StudentDependency = Annotated[Principal, Depends(resolve_student)]


@router.get("/assignments/{id}/results", dependencies=[REQUIRE_STAFF])
async def list_results(
    assignment: OutlineDependency, classroom: ClassroomDependency, regrader: RegraderDependency
) -> AssignmentResults:
    """List every student's result in an assignment, and the progress of any regrading."""
    outdated_count = await regrader.count_outdated(assignment.id, assignment.revision)
    scores = await load_room_scores(classroom.database, assignment.room, assignment_id=assignment.id)
    results = scores.results.get(assignment.id, {})
    students = [
        StudentResult(
            student=student.id, name=student.name, seat=student.seat, result=results.get(student.id, Result())
        )
        for student in classroom.users.list_students(assignment.room)
    ]
    return AssignmentResults(students=students, outdated_count=outdated_count)


@router.get("/rooms/{id}/students/{student}/coursework", dependencies=[REQUIRE_STUDENT])
async def get_coursework(
    id: str, student: str, user: CurrentUser, classroom: ClassroomDependency
) -> Coursework:
    """List your assignments, each with your due date, result and feedback."""
    room_id = classroom.rooms.find(id, user).id
    student_id = find_student(room_id, student, user, classroom).id
    scores = await load_room_scores(classroom.database, room_id, student_id=student_id)
    comments = await classroom.answers.list_comments(student_id)
    items = []
    for assignment in scores.assignments:
        result = scores.results[assignment.id].get(student_id, Result())
        withheld = assignment.withholds_scores and result.attempts > 0
        items.append(
            CourseworkItem(
                assignment=assignment,
                due_at=get_due_date(assignment, result.extension),
                result=_withhold_score(result) if withheld else result,
                withheld=withheld,
                comment=comments.get(assignment.id, ""),
            )
        )
    return Coursework(items=items, now=time())


def _withhold_score(result: Result) -> Result:
    points = result.points if result.overridden else None
    return replace(result, points=points, computed_points=None, passed=False, score=None)


@router.get("/assignments/{id}/students/{student}")
async def get_student_work(
    assignment: OutlineDependency,
    student: StudentDependency,
    request: Request,
    user: CurrentUser,
    classroom: ClassroomDependency,
) -> StudentWork:
    """Get one student's submissions, newest first, with their written answer and its mark."""
    submissions = await classroom.submissions.list_for_assignment(
        assignment, user, get_language(request), student.id
    )
    answer = await classroom.answers.get(assignment.id, student.id)
    if not user.is_staff:
        return StudentWork(submissions=submissions, answer=answer, identical={})
    identical = await classroom.submissions.find_identical(assignment.id, student.id)
    answer = answer.model_copy(update={"draft": None})
    return StudentWork(submissions=submissions, answer=answer, identical=identical)


@router.put("/assignments/{id}/students/{student}/draft", status_code=204, dependencies=[REQUIRE_STUDENT])
async def save_answer_draft(
    assignment: OutlineDependency,
    student: StudentDependency,
    body: AnswerText,
    classroom: ClassroomDependency,
) -> None:
    """Save a draft of your written answer. Staff do not see it."""
    await classroom.answers.save_draft(assignment, student.id, body.text)


@router.put("/assignments/{id}/students/{student}/answer", dependencies=[REQUIRE_STUDENT])
async def submit_answer(
    assignment: OutlineDependency,
    student: StudentDependency,
    body: AnswerText,
    classroom: ClassroomDependency,
) -> Answer:
    """Submit your written answer. It replaces the previous one, and does not count as an attempt."""
    await classroom.answers.submit(assignment, student.id, body.text)
    return await classroom.answers.get(assignment.id, student.id)


@router.put("/assignments/{id}/students/{student}/mark", status_code=204, dependencies=[REQUIRE_STAFF])
async def mark_work(
    assignment: OutlineDependency,
    student: StudentDependency,
    mark: Mark,
    user: CurrentUser,
    classroom: ClassroomDependency,
) -> None:
    """Score a student's written answer, and comment on their work. The student sees both at once."""
    await classroom.answers.save_mark(assignment, student.id, mark, user)


@router.put("/assignments/{id}/students/{student}/extension", status_code=204, dependencies=[REQUIRE_TEACHER])
async def set_extension(
    assignment: OutlineDependency, student: StudentDependency, body: Extension, classroom: ClassroomDependency
) -> None:
    """Give one student a later due date. It also applies to work that they have already submitted."""
    await classroom.answers.set_extension(assignment, student.id, body.due_at)
    classroom.notify_change(assignment.room, "assignments")
