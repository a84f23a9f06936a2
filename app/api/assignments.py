"""Routes that create, read, change and delete assignments."""

from asyncio import to_thread
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import Field

from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..classroom.assignment_models import (
    Assignment,
    AssignmentChanges,
    AssignmentOutline,
    Instructions,
    NewAssignment,
)
from ..classroom.grades import LeaderboardEntry, build_leaderboard, load_best_grades
from ..classroom.regrading import Regrader
from ..grading.grader import Task
from ..grading.hidden_test import check_hidden_test, has_finite_holdout
from ..i18n import translate
from ..lessons.instructions import render_instructions
from ..web.access_rules import REQUIRE_TEACHER, REQUIRE_TEACHER_OR_STUDENT, ClassroomDependency, CurrentUser
from ..web.language import get_language
from .lessons import get_lesson_path
from .upload_access import AuthorizedFinder, validate_with_uploads

router = APIRouter(prefix="/api", tags=["classroom"], dependencies=[REQUIRE_TEACHER])


class InstructionsSource(Model):
    instructions: Instructions


class RenderedInstructions(Model):
    html: str = Field(description="Sanitized HTML, with formulas as MathML.")


class HiddenTestSupport(Model):
    problem: str | None = Field(description="Why it cannot, or null if it can.")
    deferred_scores: bool


async def resolve_assignment(
    id: str, user: CurrentUser, classroom: ClassroomDependency, find_table: AuthorizedFinder
) -> Assignment:
    return await classroom.assignments.find(id, user, find_table)


async def resolve_outline(id: str, user: CurrentUser, classroom: ClassroomDependency) -> AssignmentOutline:
    return await classroom.assignments.find_outline(id, user)


async def get_regrader(request: Request) -> Regrader:
    regrader: Regrader = request.app.state.regrader
    return regrader


AssignmentDependency = Annotated[Assignment, Depends(resolve_assignment)]
OutlineDependency = Annotated[AssignmentOutline, Depends(resolve_outline)]
RegraderDependency = Annotated[Regrader, Depends(get_regrader)]


@router.post("/rooms/{id}/assignments", status_code=201)
async def create_assignment(
    id: str,
    body: Annotated[NewAssignment, validate_with_uploads(NewAssignment)],
    user: CurrentUser,
    classroom: ClassroomDependency,
    request: Request,
) -> Assignment:
    """Create an assignment. `open` lists the fields of `spec` that students may change. Any upload that
    `spec` uses is shared with the room, without its hidden rows.
    """
    room_id = classroom.rooms.find(id).id
    await to_thread(render_instructions, body.instructions)
    if body.lesson is not None:
        body = body.model_copy(update={"page": await get_lesson_path(request, body.lesson)})
    assignment = await classroom.assignments.create(room_id, body, user)
    if assignment.lesson:
        await classroom.lesson_progress.credit_earlier_solutions(room_id)
    classroom.notify_change(id, "assignments")
    return assignment


@router.post("/rooms/{id}/hidden-test-check")
async def check_hidden_test_support(
    id: str,
    task: Annotated[Task, validate_with_uploads(Task)],
    request: Request,
    user: CurrentUser,
    classroom: ClassroomDependency,
) -> HiddenTestSupport:
    """Find out whether a new assignment with this task can have `hidden_test`."""
    room_id, problem = classroom.rooms.find(id).id, None
    try:
        check_hidden_test(task)
        classroom.assignments.check_uploads_are_unshared(room_id, task.spec, user)
    except InputError as error:
        problem = translate(error.template, get_language(request)).format(**error.values)
    return HiddenTestSupport(problem=problem, deferred_scores=has_finite_holdout(task.spec))


@router.get("/rooms/{id}/assignments", dependencies=[REQUIRE_TEACHER_OR_STUDENT])
async def list_assignments(
    id: str, user: CurrentUser, classroom: ClassroomDependency, find_table: AuthorizedFinder
) -> list[Assignment]:
    assignments = await classroom.assignments.list_for_room(classroom.rooms.find(id, user).id, find_table)
    return [assignment.apply_student_seed(user) for assignment in assignments]


@router.get("/assignments/{id}", dependencies=[REQUIRE_TEACHER_OR_STUDENT])
async def get_assignment(assignment: AssignmentDependency) -> Assignment:
    return assignment


@router.patch("/assignments/{id}")
async def update_assignment(
    assignment: AssignmentDependency,
    changes: AssignmentChanges,
    user: CurrentUser,
    classroom: ClassroomDependency,
    find_table: AuthorizedFinder,
    regrader: RegraderDependency,
) -> Assignment:
    """Change an assignment. After a change to `goal` or `hidden_test`, its submissions are regraded in the
    background; `GET /api/assignments/{id}/results` reports the progress.
    """
    await to_thread(render_instructions, changes.instructions or "")
    if await classroom.assignments.update(assignment, changes.to_fields()):
        regrader.schedule(assignment.id)
    if assignment.lesson:
        await classroom.lesson_progress.credit_earlier_solutions(assignment.room)
    classroom.notify_change(assignment.room, "assignments")
    return await resolve_assignment(assignment.id, user, classroom, find_table)


@router.delete("/assignments/{id}", status_code=204)
async def delete_assignment(
    assignment: OutlineDependency, classroom: ClassroomDependency, regrader: RegraderDependency
) -> None:
    """Delete an assignment, with its submissions, answers and marks."""
    await classroom.assignments.delete(assignment.id)
    regrader.schedule(assignment.id)  # supersedes any regrading in progress
    classroom.notify_change(assignment.room, "assignments")


@router.get("/assignments/{id}/instructions", dependencies=[REQUIRE_TEACHER_OR_STUDENT])
async def get_instructions(assignment: OutlineDependency) -> RenderedInstructions:
    return RenderedInstructions(html=await to_thread(render_instructions, assignment.instructions))


@router.post("/instructions/preview")
async def preview_instructions(body: InstructionsSource) -> RenderedInstructions:
    return RenderedInstructions(html=await to_thread(render_instructions, body.instructions))


@router.get("/assignments/{id}/leaderboard", dependencies=[REQUIRE_TEACHER_OR_STUDENT])
async def get_leaderboard(
    assignment: OutlineDependency, user: CurrentUser, classroom: ClassroomDependency
) -> list[LeaderboardEntry]:
    """Rank each student's best attempt among those that met the assignment's constraints."""
    if not user.is_staff and not assignment.leaderboard:
        raise HTTPException(403, _("This leaderboard is hidden. Only your teacher can show it."))
    if not user.is_staff and assignment.withholds_scores:
        raise HTTPException(403, _("Scores on the hidden test set appear when the assignment is closed."))
    grades = await load_best_grades(classroom.database, assignment)
    return build_leaderboard(assignment, classroom.users.list_students(assignment.room), grades)
