"""An assignment's fields, and parsing of its stored document."""

from contextlib import suppress
from hashlib import sha256
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import from_json

from glassnet.core.data.tabular import collect_tables
from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.runs.migrations import with_stored_version
from glassnet.core.runs.spec import Spec
from glassnet.core.tables.registry import TableFinder

from ..errors import ConflictError
from ..grading.grader import Budget, Goal, Task, check_task, is_editable_path
from ..grading.hidden_test import HiddenSet, check_hidden_test
from ..identity import Principal
from .field_types import PagePath, Title

MAX_ATTEMPT_COUNT = 200  # per student and assignment
MAX_INSTRUCTIONS_LENGTH = 20_000
MAX_POINTS = 10_000
MAX_TIMESTAMP = 7_258_118_400  # the year 2200, so that a time in milliseconds is rejected

Points = Annotated[float, Field(ge=0, le=MAX_POINTS)]
Instructions = Annotated[str, Field(max_length=MAX_INSTRUCTIONS_LENGTH)]
Fraction = Annotated[float, Field(ge=0, le=1)]
AttemptLimit = Annotated[int, Field(ge=1, le=MAX_ATTEMPT_COUNT)]
Timestamp = Annotated[float, Field(ge=0, le=MAX_TIMESTAMP)]


class AssignmentSettings(Model):
    """The fields that the teacher can change after creating an assignment."""

    title: Title
    instructions: Instructions = Field("", description="Markdown with formulas.")
    points: Points = Field(1, description="Earned by a submission that passes.")
    due_at: Timestamp | None = Field(None, description="Unix seconds. A later submission is marked late.")
    late_penalty: Fraction = Field(0, description="The fraction of its points that late work loses.")
    max_attempts: AttemptLimit | None = None
    written_answer: bool = Field(False, description="Whether students also submit text, which staff mark.")
    answer_points: Points = Field(0, description="The written answer's maximum, in addition to `points`.")
    goal: Goal | None = None
    hidden_test: bool = Field(False, description="Measure the goal on examples that students never see.")
    leaderboard: bool = False
    closed: bool = False

    @property
    def max_points(self) -> float:
        return self.points + (self.answer_points if self.written_answer else 0)


class AssignmentChanges(Model):
    """The fields to change. Null removes `due_at` or `max_attempts`, and keeps any other field.

    The spec and its constraints are immutable, because students' work depends on them.
    """

    title: Title | None = None
    instructions: Instructions | None = None
    points: Points | None = None
    due_at: Timestamp | None = None
    late_penalty: Fraction | None = None
    max_attempts: AttemptLimit | None = None
    written_answer: bool | None = None
    answer_points: Points | None = None
    goal: Goal | None = None
    hidden_test: bool | None = None
    leaderboard: bool | None = None
    closed: bool | None = None

    def to_fields(self) -> dict[str, Any]:
        removable_names = self.model_fields_set & {"due_at", "max_attempts"}
        return {name: value for name, value in self if value is not None or name in removable_names}


class AssignmentDefinition(AssignmentSettings):
    """Every field that the teacher chooses, except `spec`."""

    page: PagePath = "/"
    lesson: str | None = Field(None, max_length=120, description="A lesson's id, in place of a `spec`.")
    open: tuple[str, ...] = ()
    budget: Budget = Budget()
    seed_per_student: bool = Field(False, description="Give each student's `spec` a different seed.")


class NewAssignment(AssignmentDefinition):
    spec: Spec | None = Field(None, description="Required unless `lesson` is given.")

    @model_validator(mode="after")
    def _validate_task(self) -> Self:
        if (self.spec is None) == (self.lesson is None):
            raise InputError("spec", _("Specify either spec or lesson."))
        if self.spec is None:
            check_lesson_fields(self)
            return self
        check_task(_construct_task(self))
        if self.hidden_test:
            check_hidden_test(_construct_task(self))
        has_seed = "seed" in type(self.spec).model_fields
        if self.seed_per_student and (not has_seed or is_editable_path("seed", self.open)):
            error_message = _("A seed per student needs a run with a seed that students may not change.")
            raise InputError("seed_per_student", error_message)
        return self


def check_lesson_fields(assignment: AssignmentDefinition) -> None:
    for name in "goal", "open", "hidden_test", "seed_per_student", "max_attempts", "leaderboard":
        if getattr(assignment, name):
            raise InputError(name, _("Omit this field: it does not apply to a lesson."))


class AssignmentOutline(AssignmentDefinition):
    """A stored assignment without its spec, which is slow to validate."""

    model_config = ConfigDict(defer_build=False)  # build the schema once instead of once per route

    id: str
    room: str
    title: str = "?"
    created: float = 0
    revision: int = Field(0, description="The number of changes to `goal` and `hidden_test`.")
    deferred_scores: bool = Field(
        False,
        description="The hidden test set is finite, so a student's last submission counts, and its score is"
        " withheld from students until the assignment is closed.",
    )
    hidden_set: SkipJsonSchema[HiddenSet | None] = Field(None, exclude=True)

    @property
    def withholds_scores(self) -> bool:
        return self.deferred_scores and not self.closed


class Assignment(AssignmentOutline):
    """An assignment. It can still be listed, shown with its grades and deleted if its stored task is no
    longer valid.
    """

    spec: Spec | None = Field(
        None, description="Null for a lesson, or if the stored task is no longer valid."
    )

    @property
    def task(self) -> Task:
        if self.lesson:
            raise ConflictError(_("This assignment is a lesson. Complete it on the lesson's page."))
        if self.spec is None:
            raise ConflictError(
                _("This assignment's configuration is no longer valid. Ask your teacher to create it again.")
            )
        return _construct_task(self)

    def apply_student_seed(self, user: Principal) -> Self:
        """With `seed_per_student`, return a student's own version, whose spec has their seed."""
        if not (self.seed_per_student and self.spec and user.role == "student"):
            return self
        seed = int.from_bytes(sha256(f"{self.id} {user.id}".encode()).digest()) % 10**9
        spec = self.spec.with_changes({"seed": seed}, collect_tables(self.spec).get)
        return self.model_copy(update={"spec": spec})


def parse_outline_row(row: dict[str, Any]) -> AssignmentOutline:
    """Parse a row with `id`, `room` and `document`, keeping each field that still validates."""
    return _parse_outline(row, _parse_document(row))


def parse_assignment_row(row: dict[str, Any], find_table: TableFinder) -> Assignment:
    document = _parse_document(row)
    spec = None
    with suppress(ValidationError):
        task_fields = {name: document[name] for name in Task.model_fields if name in document}
        spec = Task.model_validate(
            task_fields | {"spec": with_stored_version(task_fields.get("spec"))}, context=find_table
        ).spec
    return Assignment.model_construct(**dict(_parse_outline(row, document)), spec=spec)


def _parse_document(row: dict[str, Any]) -> dict[str, Any]:
    with suppress(ValueError, TypeError):
        return dict(from_json(row["document"]))
    return {}


def _parse_outline(row: dict[str, Any], document: dict[str, Any]) -> AssignmentOutline:
    fields = {name: document[name] for name in AssignmentOutline.model_fields if name in document}
    fields |= {"id": row["id"], "room": row["room"]}
    try:
        return AssignmentOutline(**fields)
    except ValidationError as error:
        invalid_names = {detail["loc"][0] for detail in error.errors()}
        return AssignmentOutline(**{name: fields[name] for name in fields if name not in invalid_names})


def _construct_task(assignment: NewAssignment | Assignment) -> Task:
    return Task.model_construct(**{name: getattr(assignment, name) for name in Task.model_fields})
