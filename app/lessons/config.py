"""The schema of `lesson.toml`, which holds the language-independent part of a lesson."""

import ast
import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.runs.migrations import with_stored_version
from glassnet.core.runs.spec import Spec, read_spec

from ..grading.grader import Budget, Goal, Task
from ..labs import find_stateless_lab
from ..validation_errors import format_error_detail
from .expressions import check_names, parse_formula, split_conditions
from .functions import LESSON_FUNCTIONS

MAX_PRESET_EPOCHS = 100_000
NUMBER_PATTERN = re.compile(r"[-−]?\d[\d,]*(\.\d+)?(e[-−]?\d+)?%?")

Identifier = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]
ControlSelector = Annotated[str, Field(pattern=r"^[\w.-]+$")]
PanelRow = Annotated[str, Field(pattern=r"^[\w-]+( +[\w-]+)*$")]
SubmissionType = Literal["run", "setup", "answer"]
Formula = Annotated[str, Field(min_length=1, max_length=2000)]


class TomlTable(Model):
    """Base model for the tables of `lesson.toml`.

    It rejects unknown fields and suggests the closest valid name.
    """

    @model_validator(mode="before")
    @classmethod
    def _validate_field_names(cls, raw_input: Any) -> Any:
        names = [field.alias or name for name, field in cls.model_fields.items()]
        for name in (name for name in raw_input if name not in names) if isinstance(raw_input, dict) else ():
            if suggestions := get_close_matches(name, names, n=1):
                raise InputError(name, _("Unknown field. Did you mean {name}?"), name=suggestions[0])
            raise InputError(name, _("Unknown field. The valid fields are {names}."), names=", ".join(names))
        return raw_input


class Preset(TomlTable):
    """A lab configuration. If `setup` has a `kind`, it is a run's spec and is trained for `epochs`."""

    like: Identifier | None = None
    setup: dict[str, Any] = Field(default_factory=dict)
    lab: str | None = None
    epochs: Annotated[int, Field(ge=0, le=MAX_PRESET_EPOCHS)] = 0
    speed: Annotated[float, Field(gt=0, le=1000)] | None = None

    @cached_property
    def spec(self) -> Spec | None:
        return read_spec(self.versioned_setup) if "kind" in self.setup else None

    @property
    def versioned_setup(self) -> dict[str, Any]:
        setup: dict[str, Any] = with_stored_version(self.setup) if "kind" in self.setup else self.setup
        return setup

    def merge_onto(self, base: Preset) -> Preset:
        fields = base.model_dump(exclude_unset=True) | self.model_dump(exclude_unset=True)
        return Preset.model_validate(fields | {"setup": merge_configs(base.setup, self.setup)})


class Claim(TomlTable):
    says: str
    check: Formula
    seeds: Annotated[int, Field(ge=1, le=100)] = 10


class Figure(TomlTable):
    """A number quoted in the lesson text (`text`), and the formula that computes it (`value`)."""

    text: str
    value: Formula
    within: Annotated[float, Field(ge=0)] | None = None

    @model_validator(mode="after")
    def _validate_text(self) -> Self:
        if not NUMBER_PATTERN.fullmatch(self.text):
            raise InputError(
                "text", _("Expected a number as the text should show it, such as 0.25, 1,882 or 97%.")
            )
        return self

    def is_consistent_with(self, value: float) -> bool:
        """Return whether `value` rounds to `text` or, if `within` is set, differs from it by at most
        `within`.
        """
        quoted_value = Decimal(self.text.replace("−", "-").replace(",", "").removesuffix("%"))
        quoted_value = quoted_value.scaleb(-2 if self.text.endswith("%") else 0)
        rounding_tolerance = 0.5000001 * 10.0 ** int(quoted_value.as_tuple().exponent)
        return abs(value - float(quoted_value)) <= (
            rounding_tolerance if self.within is None else self.within
        )


class Challenge(TomlTable):
    """A lesson's challenge. `solution` is either the name of a preset that passes, or the number that the
    student must enter.
    """

    preset: Identifier
    open: tuple[str, ...] = ()
    goal: Goal | None = None
    check: Formula | None = None
    budget: Budget = Budget()
    solution: float | Identifier
    labels: dict[Formula, Annotated[dict[str, str], Field(min_length=1)]] = Field(default_factory=dict)

    @cached_property
    def labels_by_subject(self) -> dict[str, dict[str, str]]:
        """The entries of `labels`, with each formula normalized by `ast.unparse`."""
        return {ast.unparse(parse_formula(formula)): texts for formula, texts in self.labels.items()}

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        subjects = [ast.unparse(subject) for __, subject in split_conditions(self.check or "true")]
        with wrap_field_errors("labels"):
            if not self.labels_by_subject.keys() <= set(subjects):
                raise InputError("", _("Choose one of {names}."), names="; ".join(subjects))
        return self

    @property
    def expects_number(self) -> bool:
        return not isinstance(self.solution, str)


class LessonConfig(TomlTable):
    part: Annotated[int, Field(ge=1, le=7)] | None = None
    order: float = 0
    year: int | None = None
    lab: str = "/"
    panels: Annotated[tuple[PanelRow, ...], Field(min_length=1)] | None = None
    controls: tuple[ControlSelector, ...] | None = None
    written_presets: dict[Identifier, Preset] = Field(alias="presets", min_length=1)
    claims: tuple[Claim, ...] = Field(min_length=1)
    figures: dict[Identifier, Figure] = Field(default_factory=dict)
    challenge: Challenge

    @cached_property
    def presets(self) -> dict[str, Preset]:
        """The presets, each merged onto the preset that its `like` field names."""
        resolved_presets: dict[str, Preset] = {}
        for name, preset in self.written_presets.items():
            if preset.like and preset.like not in resolved_presets:
                raise InputError(
                    f"presets.{name}.like",
                    _("Expected the name of a preset that is defined before this one."),
                )
            resolved_presets[name] = (
                preset.merge_onto(resolved_presets[preset.like]) if preset.like else preset
            )
        return resolved_presets

    def get_preset_lab(self, preset: str) -> str:
        return self.presets[preset].lab or self.lab

    @property
    def submission_type(self) -> SubmissionType:
        return "answer" if self.challenge.expects_number else "run" if self.task else "setup"

    @cached_property
    def task(self) -> Task | None:
        """The task to grade, or None unless the challenge is solved by training a run."""
        challenge, spec = self.challenge, self.presets[self.challenge.preset].spec
        if spec is None or challenge.expects_number:
            return None
        return Task(spec=spec, open=challenge.open, goal=challenge.goal, budget=challenge.budget)

    @model_validator(mode="after")
    def _validate_presets_and_formulas(self) -> Self:
        for name, preset in self.presets.items():
            with wrap_field_errors(f"presets.{name}.setup", preset.setup):
                if stateless_lab := find_stateless_lab(self.get_preset_lab(name)):
                    stateless_lab.validate(preset.setup)
                elif not preset.spec:
                    raise InputError("kind", _("This field is required."))
        formulas = {f"claims.{index}.check": claim.check for index, claim in enumerate(self.claims)}
        formulas |= {f"figures.{name}.value": figure.value for name, figure in self.figures.items()}
        for field, formula in formulas.items():
            with wrap_field_errors(field):
                check_names(formula, [*self.presets], LESSON_FUNCTIONS)
        return self

    @model_validator(mode="after")
    def _validate_challenge(self) -> Self:
        challenge, names = self.challenge, ", ".join(self.presets)
        for field, name in {"preset": challenge.preset, "solution": challenge.solution}.items():
            if isinstance(name, str) and name not in self.presets:
                raise InputError(f"challenge.{field}", _("Choose one of {names}."), names=names)
        with wrap_field_errors("challenge"):
            if not (self.task or challenge.check) or not (challenge.goal or challenge.check):
                raise InputError("", _("Specify a check or, for a run that the student trains, a goal."))
            if not self.task and (challenge.goal or challenge.budget != Budget()):
                raise InputError("", _("Only a run that the student trains can have a goal or a budget."))
        if challenge.check:
            # Presets that are runs are excluded, because the server would have to train them for each
            # submission.
            stateless_preset_names = [name for name, preset in self.presets.items() if not preset.spec]
            with wrap_field_errors("challenge.check"):
                check_names(
                    challenge.check,
                    ["answer" if challenge.expects_number else "student", *stateless_preset_names],
                    LESSON_FUNCTIONS,
                )
        return self


def merge_configs(base: Any, changes: Any) -> Any:
    """Merge dicts recursively, unless they select different variants. Any other value is replaced."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    if any(tag in base and base[tag] != changes.get(tag, base[tag]) for tag in ("type", "name", "kind")):
        return changes
    return base | {name: merge_configs(base.get(name), value) for name, value in changes.items()}


@contextmanager
def wrap_field_errors(field: str, raw_input: Any = None) -> Iterator[None]:
    """Prefix `field` to the field path of any validation error raised in the block."""
    try:
        yield
    except (InputError, ValidationError) as error:
        inner_field, separator, message = format_error_detail(error, "en", raw_input).partition(": ")
        if separator and " " not in inner_field:
            raise InputError(f"{field}.{inner_field}", "{reason}", reason=message) from None
        raise InputError(field, "{reason}", reason=inner_field + separator + message) from None
