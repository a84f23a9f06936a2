"""Routes for a student's lesson progress, and for the predictions of a whole room."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request

from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..classroom.lesson_progress import BrowserProgress, LessonProgress, LessonStatistics, ProgressChanges
from ..lessons.loader import Lesson
from ..web.access_rules import REQUIRE_STAFF, REQUIRE_STUDENT, ClassroomDependency, CurrentUser
from ..web.language import get_language
from .lessons import LessonDependency, LibraryDependency, check_student_id

router = APIRouter(prefix="/api", tags=["classroom"], dependencies=[REQUIRE_STUDENT])


class PredictionCount(Model):
    html: str
    is_correct: bool
    count: int


class LessonReport(Model):
    """A room's progress in one lesson. `question` and each choice's `html` are rendered from the lesson."""

    id: str
    title: str
    question: str
    choices: list[PredictionCount]
    started_count: int
    solved_count: int


async def resolve_student_id(student: str, user: CurrentUser) -> str:
    check_student_id(student, user)
    return student


OwnStudentId = Annotated[str, Depends(resolve_student_id)]


@router.get("/students/{student}/lessons")
async def list_progress(
    student_id: OwnStudentId, classroom: ClassroomDependency
) -> dict[str, LessonProgress]:
    """Get your own progress by lesson id. `student` is your id."""
    return await classroom.lesson_progress.list_for_student(student_id)


@router.patch("/students/{student}/lessons/{id}")
async def update_progress(
    student_id: OwnStudentId,
    lesson: LessonDependency,
    changes: ProgressChanges,
    classroom: ClassroomDependency,
) -> LessonProgress:
    """Store your step in a lesson. Only a graded submission can mark its challenge as solved."""
    if not _has_choice(lesson, changes.choice):
        raise InputError(
            "choice", _("This lesson has no choice {index}. Reload the page."), index=changes.choice
        )
    return await classroom.lesson_progress.update(student_id, lesson.id, changes)


@router.post("/students/{student}/lessons")
async def import_progress(
    student_id: OwnStudentId,
    progress_by_lesson: dict[str, BrowserProgress],
    library: LibraryDependency,
    classroom: ClassroomDependency,
) -> dict[str, LessonProgress]:
    """Add the progress that a browser stored before sign-in. Unknown lessons and choices are skipped."""
    known_progress = {
        id: progress if _has_choice(lesson, progress.choice) else progress.model_copy(update={"choice": None})
        for id, progress in progress_by_lesson.items()
        if (lesson := library.lessons.get(id))
    }
    await classroom.lesson_progress.import_from_browser(student_id, known_progress)
    return await list_progress(student_id, classroom)


@router.get("/rooms/{id}/lessons", dependencies=[REQUIRE_STAFF])
async def list_lesson_reports(
    id: str, request: Request, user: CurrentUser, library: LibraryDependency, classroom: ClassroomDependency
) -> list[LessonReport]:
    """Count the room's first predictions and solved challenges, for every lesson in course order."""
    statistics = await classroom.lesson_progress.compute_statistics(classroom.rooms.find(id, user).id)
    return [
        _build_report(lesson, statistics.get(lesson.id, LessonStatistics()), get_language(request))
        for lesson in library.lessons.values()
    ]


def _has_choice(lesson: Lesson, index: int | None) -> bool:
    return index is None or any(index < len(text.choices) for text in lesson.texts.values())


def _build_report(lesson: Lesson, statistics: LessonStatistics, language: str) -> LessonReport:
    text, counts = lesson.text(language), statistics.first_choice_counts
    return LessonReport(
        id=lesson.id,
        title=text.title,
        question=text.sections["prediction"].html or text.sections["prediction"].heading,
        choices=[
            PredictionCount(html=choice.html, is_correct=choice.is_correct, count=counts.get(index, 0))
            for index, choice in enumerate(text.choices)
        ],
        started_count=statistics.started_count,
        solved_count=statistics.solved_count,
    )
