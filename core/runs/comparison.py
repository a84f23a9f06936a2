"""A comparison of runs: several optimizers, a hyperparameter sweep, or one configuration with
several seeds.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import nan
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ..arrays import Array
from ..errors import InputError
from ..i18n import _
from .advance import Progress, group_stackable_runs
from .clock import Clock, EpochPlan
from .spec import Spec
from .stack import Stack
from .state import State

MAX_RUN_COUNT = 64
MAX_PARAMETER_COUNT = 4_000_000
MAX_COST_US = 4_000_000
MAX_MEMORY_BYTES = 2**30


class Comparison(Spec):
    """Several runs that advance together, epoch by epoch. Each gives exactly the result that it would alone.

    One step of the comparison is one step of the run that takes the most steps in an epoch.
    """

    label, default_visualizations = _("Comparison"), ("members",)
    kind: Literal["comparison"] = "comparison"
    runs: tuple[Spec, ...] = Field(
        default_factory=lambda: [
            {"kind": "network", "optimizer": {"type": optimizer_type}} for optimizer_type in ("sgd", "adam")
        ],
        validate_default=True,
        min_length=1,
        max_length=MAX_RUN_COUNT,
    )

    def start(self) -> State:
        return self._combine_states(Clock(), [run.start() for run in self.runs])

    def resume(self, state: State) -> State:
        return self._combine_states(
            state.clock, [run.resume(member) for run, member in self._zip_members(state)]
        )

    def resolve_status(self, previous_state: State, observed_state: State) -> State:
        return self._combine_states(observed_state.clock, observed_state.members)

    def with_exact_metrics(self, state: State) -> State:
        return state._replace(
            members=tuple(run.with_exact_metrics(member) for run, member in self._zip_members(state))
        )

    @classmethod
    def create_stack(cls, specs: Sequence[Self], states: Sequence[State]) -> Stack:
        [spec], [state] = specs, states
        return ComparisonStack(spec, state)

    def get_weights(self, state: State) -> dict[str, Array]:
        member_weights = (run.get_weights(member) for run, member in self._zip_members(state))
        return {
            f"{i}/{name}": array
            for i, weights in enumerate(member_weights)
            for name, array in weights.items()
        }

    def with_weight(self, state: State, name: str, index: Sequence[int], value: float) -> State:
        raise InputError("name", _("Weights cannot be set in a comparison. Open one of its runs by itself."))

    def build_history_row(self, state: State) -> list[float]:
        metrics = [
            member.metrics.get(name, nan)
            for run, member in self._zip_members(state)
            for name in run.metric_names
        ]
        return [state.clock.step, self.epoch_plan.get_fractional_epoch(state.clock), *metrics]

    @cached_property
    def metric_names(self) -> Sequence[str]:
        return [f"{i}.{name}" for i, run in enumerate(self.runs) for name in run.metric_names]

    @cached_property
    def epoch_plan(self) -> EpochPlan:
        return EpochPlan(max(run.epoch_plan.steps_per_epoch for run in self.runs))

    @cached_property
    def stepwise(self) -> bool:  # type: ignore[override]
        return all(run.stepwise for run in self.runs)

    @cached_property
    def may_finish(self) -> bool:
        return self.has_active_target or all(run.may_finish for run in self.runs)

    @property
    def restart_key(self) -> object:
        return [(type(run), run.restart_key) for run in self.runs]

    def leaks_test_examples(self, trained: Self) -> bool:
        return any(run.leaks_test_examples(old) for run, old in zip(self.runs, trained.runs, strict=True))

    @cached_property
    def estimated_cost_us(self) -> float:
        return sum(run.estimated_cost_us for run in self.runs)

    @cached_property
    def estimated_evaluation_us(self) -> float:
        return sum(run.estimated_evaluation_us for run in self.runs)

    @cached_property
    def estimated_bytes(self) -> int:
        return sum(run.estimated_bytes for run in self.runs)

    @property
    def metadata(self) -> dict[str, Any]:
        return {"members": [run.metadata for run in self.runs]}

    @cached_property
    def is_sampled(self) -> bool:
        return any(run.is_sampled for run in self.runs)

    def count_parameters(self) -> int:
        return sum(run.count_parameters() for run in self.runs)

    def _zip_members(self, state: State) -> list[tuple[Spec, State]]:
        return list(zip(self.runs, state.members, strict=True))

    def _combine_states(self, clock: Clock, members: Sequence[State]) -> State:
        """Returns the comparison's state.

        It keeps running while any member does, until its own target is reached.
        """
        state, statuses = State({}, clock, members=tuple(members)), {member.status for member in members}
        if statuses == {"diverged"}:
            return state._replace(status="diverged")
        return (
            state._replace(status="finished") if "going" not in statuses or self.is_finished(state) else state
        )

    @model_validator(mode="after")
    def _validate_runs(self) -> Self:
        if any(isinstance(run, Comparison) for run in self.runs):
            raise InputError("runs", _("Comparisons cannot be nested. List all the runs in one comparison."))
        if self.target and self.target.metric:
            raise InputError(
                "target.metric",
                _("A comparison can stop only at an epoch. Set a metric target on each of its runs instead."),
            )
        if (
            self.count_parameters() > MAX_PARAMETER_COUNT
            or self.estimated_cost_us > MAX_COST_US
            or self.estimated_bytes > MAX_MEMORY_BYTES
        ):
            raise InputError(
                "runs",
                _(
                    "Together these runs exceed the size limit. Use fewer runs, smaller networks or less"
                    " data."
                ),
            )
        return self


class ComparisonStack(Stack):
    """Advances the members in sync, in as few stacks as their shapes allow."""

    def __init__(self, spec: Comparison, state: State) -> None:
        super().__init__([state])
        self.epoch_plan = spec.epoch_plan
        self.members = [
            Progress(run, member, 0, records_history=False)
            for run, member in zip(spec.runs, state.members, strict=True)
        ]
        self.run_batches = group_stackable_runs(
            [member for member in self.members if member.state.status == "going"]
        )
        epoch_fractions = (
            run_batch.stack.max_chunk_steps / run_batch.spec.epoch_plan.steps_per_epoch
            for run_batch in self.run_batches
        )
        self.max_chunk_steps = max(
            1, int(min(epoch_fractions) * self.epoch_plan.example_count / len(self.run_batches))
        )

    def run_steps(self, clocks: Sequence[Clock], steps: int) -> None:
        position = self.epoch_plan.get_position(clocks[0]) + steps
        for run_batch in self.run_batches:
            epoch_plan = run_batch.spec.epoch_plan
            remaining_steps = (
                epoch_plan.steps_per_epoch
                - epoch_plan.steps_per_epoch * position // self.epoch_plan.example_count
            )
            step_count = epoch_plan.count_remaining_steps(run_batch.clocks[0]) - remaining_steps
            for member in run_batch.runs:
                member.goal = member.state.clock.step + step_count
            run_batch.advance()

    def snapshot_states(self, clocks: Sequence[Clock], members: Sequence[int]) -> list[State]:
        return [State({}, clocks[0], members=tuple(member.state for member in self.members))]

    def get_arrays(self) -> Mapping[str, Array]:
        return {}

    def compute_metrics(self) -> Mapping[str, Array]:
        return {}
