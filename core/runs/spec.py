"""The base class of all run specs. Share links, REST bodies and lesson presets all contain a spec."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache
from math import nan
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, RootModel, model_validator

from ..arrays import MAX_MAGNITUDE, Array, read_numbers
from ..definition import Definition, Model, define_setting
from ..errors import InputError
from ..i18n import _
from ..tables.registry import TableFinder
from .clock import Clock, EpochPlan
from .metrics import VALIDATION_METRICS, normalize_metric
from .migrations import CURRENT_VERSION, migrate_fields
from .stack import Stack
from .state import State, Status

Seed = Annotated[
    int,
    define_setting(_("Seed"), _("The random seed. The same seed reproduces a run exactly."), ge=0, lt=2**32),
]
Coordinate = Annotated[float, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]

DIVERGENCE_FACTOR = 1e8  # a run has diverged if its loss exceeds this multiple of its initial loss


class Target(Model):
    """A run finishes at `epoch`, or after the first epoch in which `metric` satisfies `at_least` or
    `at_most`.
    """

    epoch: Annotated[int, Field(ge=1, le=10**9)] | None = None
    metric: str | None = None
    at_least: float | None = None
    at_most: float | None = None
    patience: Annotated[int, Field(ge=1, le=10**9)] | None = Field(
        None,
        description="Early stopping: finish after this many epochs with no new best validation loss.",
        exclude_if=lambda value: value is None,
    )
    suspended: bool | Literal["goal"] = Field(
        False,
        description="The run was told to continue past this target, or past all of it but the epoch. "
        "Restarting the run clears it.",
        exclude_if=lambda value: not value,
    )

    @model_validator(mode="after")
    def _validate_conditions(self) -> Self:
        bound_count = (self.at_least is not None) + (self.at_most is not None)
        if bound_count != (self.metric is not None) or not (self.epoch or self.metric or self.patience):
            raise InputError("", _("Specify epoch, patience, or metric with either at_least or at_most."))
        return self

    def is_reached(self, clock: Clock, compute_metrics: Callable[[], Mapping[str, float]]) -> bool:
        if self.epoch is not None and clock.epoch >= self.epoch:
            return self.suspended is not True
        if self.metric is None or self.suspended or clock.position:
            return False
        value = normalize_metric(self.metric, compute_metrics().get(self.metric, nan))
        return value >= self.at_least if self.at_least is not None else value <= (self.at_most or 0)


class Spec(Definition):
    """A subclass implements `create_initial_arrays`, `create_stack` and `restart_key`.

    The rest has defaults.
    """

    tag = "kind"
    menu_order = (
        *("network", "pretraining", "autoencoder", "comparison"),
        *("surface", "hopfield", "perceptron", "tour"),
    )
    default_visualizations: ClassVar[tuple[str, ...]] = ()  # sent to a client that requests no others
    stepwise: ClassVar[bool] = False  # whether the history records every step instead of every epoch
    version: int = Field(CURRENT_VERSION, description="The spec format. An earlier one is migrated.")
    target: Target | None = None

    def create_initial_arrays(self) -> Mapping[str, Array]:
        raise NotImplementedError

    @classmethod
    def create_stack(cls, specs: Sequence[Self], states: Sequence[State]) -> Stack:
        """Create the kind's trainer. Override this, or use `register_trainer` in another module."""
        for base in cls.__mro__:
            if base in _TRAINERS:
                return _TRAINERS[base](specs, states)
        raise NotImplementedError(
            f"{cls.__name__} has no registered trainer and does not override create_stack"
        )

    @property
    def restart_key(self) -> object:
        """An edit that changes this key restarts the run."""
        raise NotImplementedError

    def leaks_test_examples(self, trained: Self) -> bool:
        """Whether this spec's test set may contain training examples of `trained`, which has an equal
        `restart_key`.
        """
        return False

    @property
    def stack_key(self) -> Hashable:
        """Runs with equal kind, epoch plan and key can share a stack. None disables stacking."""
        return None

    @property
    def max_stack_size(self) -> int:
        return 1 if self.stack_key is None else 64

    @property
    def estimated_bytes(self) -> int:
        """The approximate memory that the spec holds once its data is loaded."""
        return 10_000

    @property
    def estimated_cost_us(self) -> float:
        """The approximate microseconds to take one step and compute its metrics."""
        return 50

    @property
    def estimated_step_us(self) -> float:
        """The approximate microseconds to take one step, if its metrics are not needed."""
        return self.estimated_cost_us

    @property
    def estimated_evaluation_us(self) -> float:
        """The approximate microseconds to compute the exact metrics, on all examples."""
        return self.estimated_cost_us

    @property
    def epoch_plan(self) -> EpochPlan:
        return EpochPlan()

    @property
    def metric_names(self) -> Sequence[str]:
        """The names of the metrics in the history. The first is the loss, which is checked for divergence."""
        return "train_loss", "test_loss", "train_accuracy", "test_accuracy", *VALIDATION_METRICS

    @property
    def metadata(self) -> dict[str, Any]:
        """Derived values that the page displays, such as the parameter count."""
        return {}

    @property
    def is_sampled(self) -> bool:
        """Whether a state's metrics are computed on only a sample of the examples."""
        return False

    def count_parameters(self) -> int:
        return self.metadata.get("parameters", 0)

    def compute_exact_metrics(self, state: State) -> Mapping[str, float]:
        return state.metrics

    def with_exact_metrics(self, state: State) -> State:
        return state._replace(metrics=self.compute_exact_metrics(state))

    @property
    def may_finish(self) -> bool:
        return self.has_active_target

    @property
    def can_stop_early(self) -> bool:
        return False

    @property
    def has_active_target(self) -> bool:
        return self.target is not None and self.target.suspended is not True

    def is_finished(self, state: State) -> bool:
        return self.target is not None and self.target.is_reached(
            state.clock, lambda: self.compute_exact_metrics(state)
        )

    def with_target_suspended(self, suspended: bool | Literal["goal"]) -> Spec:
        if self.target is None or self.target.suspended == suspended:
            return self
        return self.with_changes({"target": self.target.model_copy(update={"suspended": suspended})})

    def get_named_arrays(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        """Views of a state's parameters, keyed by their public names."""
        return dict(arrays)

    def get_weights(self, state: State) -> dict[str, Array]:
        return self.get_named_arrays(state.arrays)

    def predict(self, state: State, x: Any) -> Array:
        raise InputError("x", _("This kind of run makes no predictions."))

    def list_input_warnings(self, x: Any) -> list[InputError]:
        """Returns a warning for each reason why the predictions for `x` may be unreliable."""
        return []

    def start(self) -> State:
        return self.resume(State(self.create_initial_arrays()))

    @np.errstate(all="ignore")
    def resume(self, state: State) -> State:
        """Recomputes the metrics and the status of `state`, which is required after an edit."""
        [observed_state] = self.create_stack([self], [state]).snapshot_states([state.clock], [0])
        status = (
            "finished"
            if observed_state.status == "going" and self.is_finished(observed_state)
            else observed_state.status
        )
        return observed_state._replace(
            arrays={**observed_state.arrays, **state.arrays},
            status=status,
            divergence_threshold=state.divergence_threshold,
        )

    def resolve_status(self, previous_state: State, observed_state: State) -> State:
        """Returns `observed_state` with its status, or `previous_state` marked as diverged if the run has
        diverged.
        """
        loss_name = self.metric_names[0]
        previous_loss = max(1, abs(previous_state.metrics[loss_name]))
        current_loss = max(1, abs(observed_state.metrics[loss_name]))
        # A loss jump caused by an edit is not divergence.
        divergence_threshold = (
            previous_state.divergence_threshold
            if previous_loss <= previous_state.divergence_threshold
            else DIVERGENCE_FACTOR * previous_loss
        )
        if observed_state.status == "diverged" or current_loss > divergence_threshold:
            return previous_state._replace(status="diverged")
        status: Status = "finished" if self.is_finished(observed_state) else "going"
        # `_replace` takes three times as long.
        arrays, clock, _status, metrics, _threshold, members, best = observed_state
        return State(arrays, clock, status, metrics, divergence_threshold, members, best)

    def with_weight(self, state: State, name: str, index: Sequence[int], value: float) -> State:
        arrays = {key: array.copy() for key, array in state.arrays.items()}
        weights = self.get_named_arrays(arrays)
        if name not in weights:
            raise InputError("name", _("Choose one of {names}."), names=", ".join(weights))
        shape = weights[name].shape
        if len(index) != len(shape) or not all(0 <= i < n for i, n in zip(index, shape, strict=True)):
            raise InputError("index", _("Expected an index within the shape {shape}."), shape=list(shape))
        weights[name][tuple(index)] = read_numbers(value, "value")
        return self.resume(state._replace(arrays=arrays))

    def get_history_index(self, clock: Clock) -> int | None:
        """The step or epoch under which `clock` can be recorded in the history, or None within an epoch."""
        if self.stepwise:
            return clock.step
        return None if clock.position else clock.epoch

    def build_history_row(self, state: State) -> list[float]:
        """The step, the epoch and each metric, with NaN for an undefined metric."""
        metrics = [state.metrics.get(name, nan) for name in self.metric_names]
        return [state.clock.step, self.epoch_plan.get_fractional_epoch(state.clock), *metrics]

    def with_changes(self, changes: Mapping[str, Any], find_table: TableFinder | None = None) -> Spec:
        """Returns a validated copy with the top-level fields in `changes` replaced."""
        fields = {field.alias or name: getattr(self, name) for name, field in type(self).model_fields.items()}
        return read_spec(fields | dict(changes), find_table)

    @model_validator(mode="before")
    @classmethod
    def _migrate_document(cls, raw_input: Any) -> Any:
        if not isinstance(raw_input, dict) or raw_input.get("version", CURRENT_VERSION) == CURRENT_VERSION:
            return raw_input
        return migrate_fields(raw_input, raw_input["version"]) | {"version": CURRENT_VERSION}

    @model_validator(mode="after")
    def _validate_target(self) -> Self:
        if self.target and self.target.metric not in (None, *self.metric_names):
            raise InputError("target.metric", _("Choose one of {names}."), names=", ".join(self.metric_names))
        if self.target and self.target.patience and not self.can_stop_early:
            error_message = _(
                "Early stopping needs one network or autoencoder, and data held out for validation."
            )
            raise InputError("target.patience", error_message)
        return self


_TRAINERS: dict[type, Callable[..., Stack]] = {}


def register_trainer[T: type[Stack]](spec_type: type[Spec]) -> Callable[[T], T]:
    """Decorate the trainer of `spec_type`, so that the spec's module need not import the trainer's.

    The trainer's constructor takes `(specs, states)`.
    """

    def register(trainer_type: T) -> T:
        _TRAINERS[spec_type] = trainer_type
        return trainer_type

    return register


@cache
def _get_spec_model() -> type[RootModel[Spec]]:
    """Returns the model that validates any spec.

    It is built on first use, after all subclasses are imported.
    """

    class AnySpec(RootModel[Spec], title="the spec"):
        pass

    return AnySpec


def read_spec(document: Any, find_table: TableFinder | None = None) -> Spec:
    return _get_spec_model().model_validate(document, context=find_table).root
