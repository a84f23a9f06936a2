"""Routes that submit runs and list graded submissions."""

from functools import partial
from time import time

from fastapi import APIRouter, Request, Response

from glassnet.core.definition import Model

from ..classroom.submissions import Submission, check_open
from ..grading.submission_result import grade_submission
from ..runs.timeline import SerializedTimeline
from ..web.access_rules import REQUIRE_STUDENT, REQUIRE_TEACHER_OR_STUDENT, ClassroomDependency, CurrentUser
from ..web.language import get_language
from .assignments import AssignmentDependency, OutlineDependency, RegraderDependency
from .runs import RegistryDependency, get_authorized_run

router = APIRouter(prefix="/api", tags=["classroom"], dependencies=[REQUIRE_TEACHER_OR_STUDENT])


class SubmitRequest(Model):
    run: str


@router.post("/assignments/{id}/submissions", status_code=201, dependencies=[REQUIRE_STUDENT])
async def submit_run(
    assignment: AssignmentDependency,
    body: SubmitRequest,
    request: Request,
    user: CurrentUser,
    registry: RegistryDependency,
    classroom: ClassroomDependency,
    regrader: RegraderDependency,
) -> Submission:
    """Submit one of your own runs. The server grades its current state and the timeline that led to it."""
    created = time()  # before grading, so that a busy server makes nobody late
    check_open(assignment)
    task, run = assignment.task, get_authorized_run(registry, body.run, user)
    hidden_set = assignment.hidden_set if assignment.hidden_test else None
    result = await run.grade(partial(grade_submission, task, hidden_set, run.applied_timeline))
    submission, needs_regrading = await classroom.submissions.add(
        assignment, user, result, created, get_language(request)
    )
    if needs_regrading:
        regrader.schedule(assignment.id)
    classroom.notify_change(assignment.room, "submissions")
    return submission


@router.get("/assignments/{id}/submissions")
async def list_submissions(
    assignment: OutlineDependency, request: Request, user: CurrentUser, classroom: ClassroomDependency
) -> list[Submission]:
    """List an assignment's submissions, newest first. Students see only their own."""
    return await classroom.submissions.list_for_assignment(assignment, user, get_language(request))


@router.get("/submissions/{id}/timeline", response_model=SerializedTimeline)
async def get_submission_timeline(id: str, user: CurrentUser, classroom: ClassroomDependency) -> Response:
    """Get a submission's timeline. Post it to `/api/runs` to replay the run."""
    return Response(await classroom.submissions.get_timeline(id, user), media_type="application/json")
