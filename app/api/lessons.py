"""Routes that list lessons, render their pages and grade their challenges."""

from asyncio import to_thread
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic_core import to_json

from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..errors import ForbiddenError
from ..grading.grader import GradeResult
from ..grading.submission_result import GRADE_RESULTS_ADAPTER
from ..identity import Principal
from ..lessons.challenges import grade_run_attempt, grade_stateless_attempt
from ..lessons.config import LessonConfig, SubmissionType
from ..lessons.curriculum import COURSE_PARTS, MILESTONES
from ..lessons.loader import Lesson, LessonLibrary
from ..web.access_rules import ClassroomDependency, CurrentUser, OptionalUser, SettingsDependency
from ..web.language import get_language
from ..web.pages import Page
from ..workers.document_parser import estimate_parse_seconds
from .large_bodies import LargeBodyRoute
from .request_models import ChallengeSubmission
from .runs import RegistryDependency, WorkerCallerDependency, get_authorized_run

INDEX_PAGE = Page("/lessons", "lesson-index", _("Lessons"))
LESSON_PAGE = Page("/lessons/{id}", "lesson", _("Lessons"))

router = APIRouter(tags=["lessons"], route_class=LargeBodyRoute)


class LessonListing(Model):
    id: str
    title: str
    summary: str
    part: int | None
    year: int | None
    lab: str
    languages: list[str]


class LessonPreset(Model):
    lab: str
    setup: dict[str, Any]
    epochs: int
    speed: float | None


class LessonChallenge(Model):
    """A lesson's challenge. `submit` names the field that a submission must contain."""

    submit: SubmissionType
    preset: str
    open: tuple[str, ...]
    epochs: int | None


class LessonDetails(Model):
    """The data that the lesson page needs to control the lab. It excludes the solution."""

    id: str
    layout: tuple[tuple[str, ...], ...] | None
    controls: tuple[str, ...] | None
    presets: dict[str, LessonPreset]
    challenge: LessonChallenge


def check_student_id(student_id: str, user: Principal) -> None:
    """Reject a request from a page that was loaded for another student than the one now signed in."""
    if student_id != user.id:
        raise ForbiddenError(_("This page belongs to a student who is not signed in here. Reload the page."))


def get_library(request: Request) -> LessonLibrary:
    """This is synchronous, so that FastAPI calls it in a thread: the first call takes over a second."""
    library: LessonLibrary = request.app.state.library()
    return library


LibraryDependency = Annotated[LessonLibrary, Depends(get_library)]


async def resolve_lesson(id: str, library: LibraryDependency) -> Lesson:
    if id not in library.lessons:
        raise HTTPException(404, _("Lesson not found. Choose one from the list."))
    return library.lessons[id]


LessonDependency = Annotated[Lesson, Depends(resolve_lesson)]


async def get_lesson_path(request: Request, lesson_id: str) -> str:
    """Return the path of a lesson's page. Raises `InputError` if no lesson has this id."""
    if lesson_id not in (await to_thread(get_library, request)).lessons:
        raise InputError(
            "lesson", _("No lesson has the id {id}. Choose one from /api/lessons."), id=lesson_id
        )
    return f"/lessons/{lesson_id}"


@router.get("/api/lessons")
async def list_lessons(request: Request, library: LibraryDependency) -> list[LessonListing]:
    """List the lessons in course order.

    Each has a page at `/lessons/{id}`. `?lang=zh` returns the text in Chinese.
    """
    return [_build_listing(lesson, get_language(request)) for lesson in library.lessons.values()]


@router.get("/api/lessons/{id}")
async def get_lesson_details(lesson: LessonDependency) -> LessonDetails:
    config, challenge = lesson.config, lesson.config.challenge
    public_preset_names = {next(iter(config.presets)), challenge.preset}
    public_preset_names.update(name for text in lesson.texts.values() for name in text.references.presets)
    return LessonDetails(
        id=lesson.id,
        layout=config.panels and tuple(tuple(row.split()) for row in config.panels),
        controls=config.controls,
        presets={name: _build_preset(config, name) for name in config.presets if name in public_preset_names},
        challenge=LessonChallenge(
            submit=config.submission_type,
            preset=challenge.preset,
            open=challenge.open,
            epochs=challenge.budget.epochs,
        ),
    )


@router.post("/api/lessons/{id}/submissions")
async def submit_challenge(
    request: Request,
    lesson: LessonDependency,
    submission: ChallengeSubmission,
    registry: RegistryDependency,
    user: CurrentUser,
    run_in_worker: WorkerCallerDependency,
    classroom: ClassroomDependency,
) -> GradeResult:
    """Grade an attempt at the challenge: a run id (`run`), a lab configuration (`setup`) or a number
    (`answer`). A student's result is stored in their lesson progress.
    """
    if submission.student is not None:
        check_student_id(submission.student, user)
    config = lesson.config
    if (attempt := getattr(submission, config.submission_type)) is None:
        raise InputError(config.submission_type, _("This field is required."))
    if config.submission_type == "run":
        run = get_authorized_run(registry, attempt, user)
        result = await run.grade(partial(grade_run_attempt, config, run.applied_timeline))
    else:
        estimated_seconds = estimate_parse_seconds(submission.setup.text) if submission.setup else 0
        result = await run_in_worker(partial(grade_stateless_attempt, config, attempt), estimated_seconds)
    if user.room and user.role == "student":
        await classroom.lesson_progress.record_attempt(user, lesson.id, result)
        classroom.notify_change(user.room, "submissions")
    return GRADE_RESULTS_ADAPTER.validate_json(result.verdicts)[get_language(request)]


@router.get("/lessons", include_in_schema=False)
async def render_index_page(
    request: Request, library: LibraryDependency, user: OptionalUser, settings: SettingsDependency
) -> Response:
    # Load errors contain server file paths, so they are hidden from students.
    can_see_errors = not settings.is_exposed or (user is not None and user.role == "teacher")
    return await _render_index(request, library, load_errors=library.errors if can_see_errors else [])


@router.get("/lessons/{id}", include_in_schema=False)
async def render_lesson_page(request: Request, id: str, library: LibraryDependency) -> Response:
    if id not in library.lessons:
        response = await _render_index(request, library, is_not_found=True)
        response.status_code = 404
        return response
    padded_lessons, lesson = [None, *library.lessons.values(), None], library.lessons[id]
    lesson_number = padded_lessons.index(lesson)
    return await _render_with_progress(
        LESSON_PAGE,
        request,
        lesson=lesson,
        number=lesson_number,
        part=COURSE_PARTS[lesson.config.part],
        previous=padded_lessons[lesson_number - 1],
        next=padded_lessons[lesson_number + 1],
        details=(await get_lesson_details(lesson)).model_dump_json(),
    )


async def _render_index(request: Request, library: LessonLibrary, **extra_context: object) -> Response:
    lessons = list(library.lessons.values())
    return await _render_with_progress(
        INDEX_PAGE, request, lessons=lessons, parts=COURSE_PARTS, milestones=MILESTONES, **extra_context
    )


async def _render_with_progress(page: Page, request: Request, **context: object) -> Response:
    """Render `page`, with the progress of a signed-in student."""
    if request.user.role != "student":
        return page.render_response(request, **context)
    progress = await request.app.state.classroom.lesson_progress.list_for_student(request.user.id)
    response = page.render_response(request, progress_json=to_json(progress).decode(), **context)
    # The Back button would otherwise show a cached page, with outdated progress or another student's.
    response.headers["Cache-Control"] = "no-store"
    return response


def _build_listing(lesson: Lesson, language: str) -> LessonListing:
    text, config = lesson.text(language), lesson.config
    return LessonListing(
        id=lesson.id,
        title=text.title,
        summary=text.summary,
        part=config.part,
        year=config.year,
        lab=config.lab,
        languages=list(lesson.texts),
    )


def _build_preset(config: LessonConfig, name: str) -> LessonPreset:
    preset = config.presets[name]
    return LessonPreset(
        lab=config.get_preset_lab(name),
        setup=preset.versioned_setup,
        epochs=preset.epochs,
        speed=preset.speed,
    )
