"""Verifies a lesson's claims, figures and challenge by running its presets."""

from collections.abc import Iterator
from functools import cache, partial
from math import ceil
from typing import Any, NamedTuple

from glassnet.core.runs.spec import Spec

from ..grading.grader import GradeResult
from ..labs import get_stateless_lab
from ..runs.timeline import Timeline
from .challenges import grade_challenge_answer, grade_challenge_config, grade_challenge_run
from .config import LessonConfig, wrap_field_errors
from .expressions import evaluate_formula, is_formula_true
from .functions import LESSON_FUNCTIONS
from .run_context import LazyRunContext

MIN_PASSING_SEED_FRACTION = 0.8


class CheckResult(NamedTuple):
    field: str
    passed: bool
    text: str


def build_preset_values(config: LessonConfig, seed_offset: int = 0) -> dict[str, Any]:
    """Return the value of each preset name in a formula, with `seed_offset` added to every seed."""
    return {
        name: LazyRunContext(with_seed_offset(preset.spec, seed_offset), preset.epochs)
        if preset.spec
        else preset.setup
        for name, preset in config.presets.items()
    }


def with_seed_offset(spec: Spec, seed_offset: int) -> Spec:
    if runs := getattr(spec, "runs", None):
        return spec.with_changes({"runs": [with_seed_offset(run, seed_offset) for run in runs]})
    seed = getattr(spec, "seed", None)
    return spec if seed is None else spec.with_changes({"seed": seed + seed_offset})


def verify_lesson(config: LessonConfig, quick: bool = False) -> Iterator[CheckResult]:
    """Yield a result for each claim, figure and challenge check.

    A claim must hold for the lesson's own seed and, unless `quick`, for `MIN_PASSING_SEED_FRACTION` of its
    seeds.
    """
    get_preset_values = cache(partial(build_preset_values, config))
    for index, claim in enumerate(config.claims):
        field_path, seed_count = f"claims.{index}", 1 if quick else claim.seeds
        with wrap_field_errors(f"{field_path}.check"):
            results = [
                is_formula_true(claim.check, get_preset_values(seed_offset), LESSON_FUNCTIONS)
                for seed_offset in range(seed_count)
            ]
        passed = results[0] and sum(results) >= ceil(MIN_PASSING_SEED_FRACTION * seed_count)
        seed_note = "" if results[0] else ", not on the lesson's own"
        yield CheckResult(
            field_path, passed, f"{claim.says} ({sum(results)} of {seed_count} seeds{seed_note})"
        )
    for name, figure in config.figures.items():
        with wrap_field_errors(f"figures.{name}.value"):
            value = evaluate_formula(f"sum({figure.value})", get_preset_values(0), LESSON_FUNCTIONS)
        yield CheckResult(
            f"figures.{name}", figure.is_consistent_with(value), f"{figure.text} (measured: {value:.10g})"
        )
    yield from _verify_challenge(config, get_preset_values(0))


def _verify_challenge(config: LessonConfig, presets: dict[str, Any]) -> Iterator[CheckResult]:
    def grade_attempt(attempt: str | float) -> GradeResult:
        if not isinstance(attempt, str):
            return grade_challenge_answer(config, attempt, "en")
        if isinstance(preset_value := presets[attempt], LazyRunContext):
            return grade_challenge_run(
                config, Timeline.from_spec(preset_value.spec), "en", preset_value.spec, preset_value.state
            )
        return grade_challenge_config(config, preset_value, "en")

    challenge = config.challenge
    # Grading treats a formula error as a failed condition, so evaluate the formula separately to report
    # errors.
    if challenge.check:
        solution_value = presets.get(str(challenge.solution), challenge.solution)
        if isinstance(solution_value, dict):
            solution_value = get_stateless_lab(config.get_preset_lab(challenge.preset)).normalize_config(
                solution_value
            )
        with wrap_field_errors("challenge.check"):
            is_formula_true(
                challenge.check,
                presets | {"student": solution_value, "answer": solution_value},
                LESSON_FUNCTIONS,
            )
    failing_attempt = challenge.preset if isinstance(challenge.solution, str) else 2 * challenge.solution + 1
    for field, attempt, expected_outcome in (
        ("solution", challenge.solution, "pass"),
        ("preset", failing_attempt, "fail"),
    ):
        result = grade_attempt(attempt)
        reasons = " ".join(criterion.text for criterion in result.criteria)
        yield CheckResult(
            f"challenge.{field}",
            result.passed == (expected_outcome == "pass"),
            f"{attempt} must {expected_outcome}. {reasons}",
        )
