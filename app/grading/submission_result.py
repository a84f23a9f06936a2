"""Grades a submission in a worker. This is a separate module so that workers do not import FastAPI."""

from collections.abc import Mapping
from hashlib import sha256
from math import isnan, nan

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from glassnet.core.definition import Model
from glassnet.core.runs.metrics import normalize_metric
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State
from glassnet.core.tables.registry import TableFinder

from ..i18n import LANGUAGES
from ..runs.timeline import SerializedTimeline, Timeline
from .grader import Goal, GradeResult, Task, check_goal, grade_run, unwrap_single_run
from .hidden_test import HiddenSet, compute_hidden_metrics

GRADE_RESULTS_ADAPTER = TypeAdapter(dict[str, GradeResult])


class GoalResult(Model):
    """The stored columns that depend on the goal."""

    passed: bool
    score: float | None
    has_goal: bool = False  # whether the last criterion of `verdicts` is the goal
    verdicts: str


class SubmissionResult(GoalResult):
    """A grading result in its stored form."""

    epoch: float
    hidden_metrics: str | None = None
    fingerprint: str | None = None
    timeline: bytes


def grade_submission(
    task: Task, hidden_set: HiddenSet | None, timeline: Timeline, spec: Spec, state: State
) -> SubmissionResult:
    """Grade in every language, because the teacher's language may differ from the student's."""
    constraints = task.model_copy(update={"goal": None})
    results = {language: grade_run(constraints, timeline, state, language) for language in LANGUAGES}
    hidden_metrics = None
    if hidden_set and results["en"].passed:
        hidden_metrics = measure_hidden_test(task, hidden_set, spec, state)
    serialized = timeline.serialize(state.clock.step, state.status == "diverged").model_dump_json().encode()
    return SubmissionResult(
        **dict(apply_goal(results, task.goal, hidden_metrics)),
        epoch=spec.epoch_plan.get_fractional_epoch(state.clock),
        hidden_metrics=hidden_metrics,
        fingerprint=compute_fingerprint(serialized),
        timeline=serialized,
    )


def measure_hidden_test(task: Task, hidden_set: HiddenSet, spec: Spec, state: State) -> str:
    """Return the run's metrics on the hidden test set, as JSON."""
    metrics = compute_hidden_metrics(task, hidden_set, *unwrap_single_run(task, spec, state))
    return to_json(metrics, inf_nan_mode="null").decode()


def parse_stored_timeline(text: bytes, find_table: TableFinder) -> SerializedTimeline:
    return SerializedTimeline.model_validate(from_json(text), context=find_table)


def read_constraint_results(verdicts: str, has_goal: bool) -> dict[str, GradeResult]:
    """Return a stored submission's results by language, without the goal's criterion."""
    results = {}
    for language, result in GRADE_RESULTS_ADAPTER.validate_json(verdicts).items():
        criteria = result.criteria[:-1] if has_goal else result.criteria
        passed = all(criterion.met for criterion in criteria)
        results[language] = GradeResult(passed=passed, criteria=criteria, metrics=result.metrics)
    return results


def apply_goal(
    constraint_results: Mapping[str, GradeResult], goal: Goal | None, hidden_metrics: str | None
) -> GoalResult:
    """Judge measured metrics against `goal`. This needs no run, so it also regrades a stored submission."""
    results, score = dict(constraint_results), None
    if goal:
        stored_value = (from_json(hidden_metrics) if hidden_metrics else results["en"].metrics).get(
            goal.metric
        )
        value = normalize_metric(goal.metric, nan if stored_value is None else stored_value)
        # An attempt that breaks a constraint gets no score, so it is not ranked.
        score = value if results["en"].passed and not isnan(value) else None
        for language, result in constraint_results.items():
            criterion = check_goal(goal, value, language, is_hidden_test=hidden_metrics is not None)
            results[language] = GradeResult(
                passed=result.passed and criterion.met,
                criteria=[*result.criteria, criterion],
                metrics=result.metrics,
            )
    verdicts = GRADE_RESULTS_ADAPTER.dump_json(results).decode()
    return GoalResult(passed=results["en"].passed, score=score, has_goal=goal is not None, verdicts=verdicts)


def compute_fingerprint(serialized_timeline: bytes) -> str:
    """Return a digest of the timeline. It ignores stop conditions, because they do not affect the weights."""
    timeline = from_json(serialized_timeline)
    edits = timeline.get("edits", [])
    for fields in timeline["spec"], *(edit.get("changes") or {} for edit in edits):
        fields.pop("target", None)
    edits = [edit for edit in edits if edit.get("changes") or edit.get("weight")]
    return sha256(to_json([timeline["spec"], edits, timeline.get("step", 0)])).hexdigest()[:32]
