"""Grades a lesson's challenge. These functions are CPU-bound, so the server calls them in a worker."""

from collections.abc import Callable
from typing import Any

from glassnet.core.i18n import _
from glassnet.core.raw_json import RawJsonObject
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State

from ..grading.grader import (
    Criterion,
    GradeResult,
    build_criterion,
    check_locked_fields,
    grade_run,
    unwrap_single_run,
)
from ..grading.submission_result import GRADE_RESULTS_ADAPTER, SubmissionResult
from ..i18n import LANGUAGES
from ..labs import get_stateless_lab
from ..runs.timeline import Timeline
from .conditions import grade_conditions
from .config import LessonConfig
from .run_context import RunContext


def grade_run_attempt(config: LessonConfig, timeline: Timeline, spec: Spec, state: State) -> SubmissionResult:
    return _build_stored_result(
        lambda language: grade_challenge_run(config, timeline, language, spec, state),
        epoch=spec.epoch_plan.get_fractional_epoch(state.clock),
        timeline=timeline.serialize(state.clock.step, state.status == "diverged").model_dump_json().encode(),
    )


def grade_stateless_attempt(config: LessonConfig, attempt: Any) -> SubmissionResult:
    """Grade a lab's configuration or a number, whichever the challenge asks for."""
    grade = grade_challenge_json if config.submission_type == "setup" else grade_challenge_answer
    return _build_stored_result(lambda language: grade(config, attempt, language), epoch=0, timeline=b"")


def grade_challenge_run(
    config: LessonConfig, timeline: Timeline, language: str, spec: Spec, state: State
) -> GradeResult:
    assert config.task
    result = grade_run(config.task, timeline, state, language)
    if not config.challenge.check:
        return result
    check_criteria = _grade_check_formula(
        config, language, student=RunContext(*unwrap_single_run(config.task, spec, state))
    )
    criteria = [*result.criteria, *check_criteria]
    return GradeResult(passed=all(item.met for item in criteria), criteria=criteria, metrics=result.metrics)


def grade_challenge_config(config: LessonConfig, lab_config: dict[str, Any], language: str) -> GradeResult:
    """Grade the configuration of a stateless lab."""
    challenge = config.challenge
    lab = get_stateless_lab(config.get_preset_lab(challenge.preset))
    initial_config, student_config = (
        lab.normalize_config(config.presets[challenge.preset].setup),
        lab.normalize_config(lab_config),
    )
    locked_fields_criterion = check_locked_fields(
        initial_config, [student_config], (*challenge.open, *lab.always_editable), language
    )
    return GradeResult.from_criteria(
        [locked_fields_criterion, *_grade_check_formula(config, language, student=student_config)]
    )


def grade_challenge_json(config: LessonConfig, lab_config: RawJsonObject, language: str) -> GradeResult:
    return grade_challenge_config(config, lab_config.load(), language)


def grade_challenge_answer(config: LessonConfig, answer: float, language: str) -> GradeResult:
    """Grade a numeric `answer`. The result never reveals the expected value."""
    is_correct = all(item.met for item in _grade_check_formula(config, language, answer=answer))
    message_template = (
        _("{answer} is correct.") if is_correct else _("{answer} is not correct. Work through it again.")
    )
    return GradeResult.from_criteria(
        [build_criterion(is_correct, message_template, language, answer=f"{answer:.10g}")]
    )


def _build_stored_result(
    grade: Callable[[str], GradeResult], epoch: float, timeline: bytes
) -> SubmissionResult:
    results_by_language = {language: grade(language) for language in LANGUAGES}
    verdicts = GRADE_RESULTS_ADAPTER.dump_json(results_by_language).decode()
    return SubmissionResult(
        epoch=epoch, passed=results_by_language["en"].passed, score=None, verdicts=verdicts, timeline=timeline
    )


def _grade_check_formula(config: LessonConfig, language: str, **submitted: Any) -> list[Criterion]:
    preset_configs = {name: preset.setup for name, preset in config.presets.items()}
    return grade_conditions(config.challenge, preset_configs | submitted, language)
