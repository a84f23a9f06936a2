"""Grades a run against a task, for both lesson challenges and class assignments.

No client data is trusted. The metrics come from a run that this server trained, and every segment of the
timeline must match the task's locked fields, so training under easier settings cannot be hidden by a later
edit.
"""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from math import ceil, isfinite, nan
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.runs.comparison import Comparison
from glassnet.core.runs.metrics import VALIDATION_METRICS, get_metric, is_held_out_metric, normalize_metric
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State

from ..errors import ConflictError
from ..field_labels import convert_path_to_location, find_label
from ..i18n import translate
from ..runs.timeline import Timeline

ALWAYS_EDITABLE_PATHS = ("target", "runs.*.target")  # the stop condition is never locked
GOAL_TEMPLATE = _("{metric}: {value}. The goal is {goal}.")
HIDDEN_GOAL_TEMPLATE = _("{metric} on the hidden test set: {value}. The goal is {goal}.")


class Goal(Model):
    metric: str
    at_least: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _validate_bounds(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise InputError("", _("Specify at_least or at_most."))
        if get_metric(self.metric).format == "percent" and (self.at_least or 0) > 1:
            raise InputError("at_least", _("Expected a number with {range}."), range="0 ≤ at_least ≤ 1")
        return self

    @property
    def is_higher_better(self) -> bool:
        if self.at_least is not None and self.at_most is not None:
            return get_metric(self.metric).is_higher_better
        return self.at_most is None

    def is_met(self, value: float) -> bool:
        meets_lower_bound = self.at_least is None or value >= self.at_least
        return isfinite(value) and meets_lower_bound and (self.at_most is None or value <= self.at_most)


class Budget(Model):
    epochs: Annotated[int, Field(ge=1)] | None = None
    parameters: Annotated[int, Field(ge=1)] | None = None


class Task(Model):
    """A task to grade. `open` lists the spec paths that may be changed, such as `layers` or
    `runs.*.optimizer.learning_rate`.
    """

    spec: Spec
    open: tuple[str, ...] = ()
    goal: Goal | None = None
    budget: Budget = Budget()

    @model_validator(mode="after")
    def _validate_against_spec(self) -> Self:
        check_task(self)
        return self


def check_task(task: Task) -> None:
    """Raise `InputError` if the goal or an `open` path does not apply to the spec."""
    if task.goal and task.goal.metric not in task.spec.metric_names:
        raise InputError("goal.metric", _("Choose one of {names}."), names=", ".join(task.spec.metric_names))
    paths = list(_iter_paths(task.spec.model_dump(mode="json")))
    for index, pattern in enumerate(task.open):
        if not any(fnmatchcase(path, pattern) for path in paths):
            names = ", ".join(type(task.spec).model_fields)
            raise InputError(
                f"open.{index}", _("Expected a path that begins with one of {names}."), names=names
            )


class Criterion(Model):
    met: bool
    text: str


class GradeResult(Model):
    passed: bool
    criteria: list[Criterion]
    metrics: dict[str, float | None]

    @classmethod
    def from_criteria(cls, criteria: Sequence[Criterion], metrics: Mapping[str, float] = {}) -> Self:
        finite_metrics = {name: value if isfinite(value) else None for name, value in metrics.items()}
        return cls(passed=all(item.met for item in criteria), criteria=list(criteria), metrics=finite_metrics)


def grade_run(task: Task, timeline: Timeline, state: State, language: str) -> GradeResult:
    """Grade `state` against `task`. `timeline` holds the edits that led to `state`.

    This evaluates the full dataset, so call it in a worker.
    """
    if timeline.is_browser_trained:
        raise ConflictError(
            _("A run that a browser has trained cannot be graded. Reset it, and train it on the server.")
        )
    spec, state = unwrap_single_run(task, timeline.segments[-1].spec, state)
    metrics = {
        name: normalize_metric(name, value)
        for name, value in compute_exact_metrics(spec, state).items()
        # Omit validation metrics that have no value.
        if isfinite(value) or not name.endswith(VALIDATION_METRICS)
    }
    initial_config = task.spec.model_dump(mode="json")
    configs = [
        _unwrap_single_spec(task, segment.spec).model_dump(mode="json") for segment in timeline.segments
    ]
    criteria = [check_locked_fields(initial_config, configs, task.open, language)]
    if any(edit.weight for edit in timeline.edits) and "weights" not in task.open:
        failure_message = _("You set a weight by hand. Reset the run, and let training find the weights.")
        criteria.append(build_criterion(False, failure_message, language))
    if timeline.segments[-1].has_test_leak:
        metrics |= {name: nan for name in metrics if is_held_out_metric(name)}
        failure_message = _(
            "An edit moved training examples into the test set. Reset the run, and train it again."
        )
        criteria.append(build_criterion(False, failure_message, language))
    if limit := task.budget.parameters:
        parameter_count = spec.count_parameters()
        message_template = _("Parameters: {count}, of at most {max}.")
        criteria.append(
            build_criterion(
                parameter_count <= limit, message_template, language, count=parameter_count, max=limit
            )
        )
    if limit := task.budget.epochs:
        elapsed_epochs = spec.epoch_plan.get_fractional_epoch(state.clock)
        message_template = _("Epochs: {count}, of at most {max}.")
        # Round up to one decimal place, so that an exceeded budget never displays as equal to the limit.
        formatted_epochs = f"{ceil(round(10 * elapsed_epochs, 6)) / 10:.10g}"
        criteria.append(
            build_criterion(
                elapsed_epochs <= limit, message_template, language, count=formatted_epochs, max=limit
            )
        )
    if task.goal:
        criteria.append(check_goal(task.goal, metrics.get(task.goal.metric, nan), language))
    return GradeResult.from_criteria(criteria, metrics)


def unwrap_single_run(task: Task, spec: Spec, state: State) -> tuple[Spec, State]:
    """Return the spec and state to grade. The optimizer lab wraps even a single run in a comparison."""
    graded_spec = _unwrap_single_spec(task, spec)
    return (spec, state) if graded_spec is spec else (graded_spec, state.members[0])


def _unwrap_single_spec(task: Task, spec: Spec) -> Spec:
    if isinstance(spec, Comparison) and len(spec.runs) == 1 and not isinstance(task.spec, Comparison):
        return spec.runs[0]
    return spec


def compute_exact_metrics(spec: Spec, state: State) -> dict[str, float]:
    """Evaluate on the full dataset.

    A comparison's metrics are named as in its history, such as `0.train_loss`.
    """
    values = spec.build_history_row(spec.with_exact_metrics(state))[2:]
    return dict(zip(spec.metric_names, values, strict=True))


def build_criterion(met: bool, template: str, language: str, **values: object) -> Criterion:
    return Criterion(met=met, text=translate(template, language).format(**values))


def is_editable_path(path: str, editable_paths: Sequence[str]) -> bool:
    """Return whether `path` matches one of the patterns in `editable_paths`, or lies within a match."""
    return any(
        fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}.*")
        for pattern in (*editable_paths, *ALWAYS_EDITABLE_PATHS)
    )


def check_locked_fields(
    initial_config: Any, configs: Sequence[Any], editable_paths: Sequence[str], language: str
) -> Criterion:
    """Check that each of `configs` differs from `initial_config` only within `editable_paths`."""
    changed_paths = dict.fromkeys(
        path for config in configs for path in _iter_changed_paths(initial_config, config)
    )
    changed_locked_paths = [path for path in changed_paths if not is_editable_path(path, editable_paths)]
    if not changed_locked_paths:
        return build_criterion(True, _("You changed only what is allowed."), language)
    failure_message = _(
        "These settings must keep their original values from the start: {fields}. Load the configuration"
        " again."
    )
    labels = (
        find_label(convert_path_to_location(initial_config, path)) or _("Other settings")
        for path in changed_locked_paths
    )
    translated_labels = list(dict.fromkeys(translate(label, language) for label in labels))
    return build_criterion(
        False, failure_message, language, fields=translate(_(", "), language).join(translated_labels[:4])
    )


def format_metric(name: str, value: float, digits: int = 4) -> str:
    if not isfinite(value):
        return "–"
    if get_metric(name).format == "percent":
        return f"{100 * value:.{digits}g}%"
    return f"{value:.0f}" if value == round(value) and abs(value) < 1e9 else f"{value:.{digits}g}"


def format_against_bounds(name: str, value: float, bounds: Sequence[float]) -> str:
    """Format `value` with enough digits to distinguish it from each of `bounds` that it does not equal."""
    unequal_bounds = [bound for bound in bounds if bound != value]
    texts = (format_metric(name, value, digits) for digits in (4, 6, 9, 17))
    return next(
        (text for text in texts if all(text != format_metric(name, bound) for bound in unequal_bounds)), "–"
    )


def check_goal(goal: Goal, value: float, language: str, is_hidden_test: bool = False) -> Criterion:
    if goal.metric.endswith("arrival"):
        return _check_convergence_goal(goal, value, language)
    bounds_by_operator = {"≥": goal.at_least, "≤": goal.at_most}
    bounds = {
        operator_symbol: bound for operator_symbol, bound in bounds_by_operator.items() if bound is not None
    }
    return build_criterion(
        goal.is_met(value),
        HIDDEN_GOAL_TEMPLATE if is_hidden_test else GOAL_TEMPLATE,
        language,
        metric=translate(get_metric(goal.metric).label, language),
        value=format_against_bounds(goal.metric, value, list(bounds.values())),
        goal=", ".join(
            f"{operator_symbol} {format_metric(goal.metric, bound)}"
            for operator_symbol, bound in bounds.items()
        ),
    )


def _check_convergence_goal(goal: Goal, step: float, language: str) -> Criterion:
    message_template = (
        _("It converged at step {step}.") if isfinite(step) else _("It has not converged to the minimum.")
    )
    message = translate(message_template, language).format(step=f"{step:.0f}")
    if goal.at_most is not None:
        message += " " + translate(_("It must converge by step {max}."), language).format(
            max=f"{goal.at_most:.0f}"
        )
    return Criterion(met=goal.is_met(step), text=message)


def _get_children(value: Any) -> dict[str, Any] | None:
    """Return the children of a dict, or of a list of dicts keyed by index.

    Any other value is a leaf, and gives None.
    """
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        return {str(index): item for index, item in enumerate(value)}
    return value if isinstance(value, dict) else None


def _iter_paths(value: Any, prefix: str = "") -> Iterator[str]:
    for name, child in (_get_children(value) or {}).items():
        yield prefix + name
        yield from _iter_paths(child, f"{prefix}{name}.")


def _iter_changed_paths(old: Any, new: Any, path: str = "") -> Iterator[str]:
    old_children, new_children = _get_children(old), _get_children(new)
    if old_children is not None and new_children is not None:
        for name in old_children | new_children:
            yield from _iter_changed_paths(
                old_children.get(name), new_children.get(name), f"{path}.{name}" if path else name
            )
    elif old != new:
        yield path
