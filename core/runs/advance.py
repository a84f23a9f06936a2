"""The training loop that all kinds of run share."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .clock import Clock, is_log_spaced_index
from .spec import Spec
from .state import State

HISTORY_DENSITY = 512
# The density (see `is_log_spaced_index`) of the checkpoints that form a run's trajectory. All other
# checkpoints have a history index that is a multiple of this value.
TRAJECTORY_DENSITY = 16


@dataclass
class Progress:
    """A run that is being advanced. `state` is always the last valid state."""

    spec: Spec
    state: State
    goal: int  # the step to stop at
    checkpoint_density: int = 0  # see `is_log_spaced_index`
    records_history: bool = True  # False for a comparison's member: the comparison records the history
    rows: list[list[float]] = field(default_factory=list)
    checkpoints: list[State] = field(default_factory=list)

    @property
    def is_running(self) -> bool:
        return self.state.status == "going" and self.state.clock.step < self.goal

    def needs_snapshot(self, clock: Clock) -> bool:
        """Returns whether the state and its metrics are needed at `clock`.

        Computing metrics costs as much as several steps, so other steps skip it.
        """
        if clock.step == self.goal:
            return True
        history_index = self.spec.get_history_index(clock)
        return history_index is not None and (
            self.spec.may_finish or is_log_spaced_index(history_index, HISTORY_DENSITY)
        )

    def observe(self, observed_state: State) -> None:
        resolved_state = self.spec.resolve_status(self.state, observed_state)
        if resolved_state.status != "going" and observed_state.clock.step > self.state.clock.step + 1:
            self._bisect_final_step(observed_state.clock.step)
            return
        self.state = resolved_state
        history_index = self.spec.get_history_index(observed_state.clock) if self.records_history else None
        if (
            history_index is not None
            and self.state.clock == observed_state.clock
            and is_log_spaced_index(history_index, HISTORY_DENSITY)
        ):
            self.rows.append(self.spec.build_history_row(observed_state))
            is_checkpoint_candidate = history_index % TRAJECTORY_DENSITY == 0 or is_log_spaced_index(
                history_index, TRAJECTORY_DENSITY
            )
            if is_checkpoint_candidate and is_log_spaced_index(history_index, self.checkpoint_density):
                self.checkpoints.append(self.state)

    def _bisect_final_step(self, end_step: int) -> None:
        """Finds by bisection the step, at most `end_step`, at which the run finished or diverged.

        The final step therefore does not depend on how often the run is observed.
        """
        for goal in (self.state.clock.step + end_step) // 2, end_step:
            partial_progress = replace(self, goal=goal)
            advance([partial_progress])
            self.state = partial_progress.state


class RunBatch:
    """The runs of one stack. A run that has stopped stays in the stack, but is no longer observed."""

    def __init__(self, runs: Sequence[Progress]) -> None:
        self.runs = runs
        self.spec = runs[0].spec
        self.stack = self.spec.create_stack([run.spec for run in runs], [run.state for run in runs])
        self.clocks = [run.state.clock for run in runs]

    @np.errstate(all="ignore")  # an overflow is detected as divergence
    def advance(self, is_out_of_time: Callable[[], bool] = bool) -> None:
        epoch_plan, runs = self.spec.epoch_plan, self.runs
        max_chunk_steps = 1 if self.spec.stepwise else self.stack.max_chunk_steps
        while running_indices := [i for i, run in enumerate(runs) if run.is_running]:
            steps_to_nearest_goal = min(runs[i].goal - self.clocks[i].step for i in running_indices)
            steps = min(
                max_chunk_steps, steps_to_nearest_goal, epoch_plan.count_remaining_steps(self.clocks[0])
            )
            self.stack.run_steps(self.clocks, steps)
            next_clocks = {clock: epoch_plan.advance_clock(clock, steps) for clock in set(self.clocks)}
            self.clocks = [next_clocks[clock] for clock in self.clocks]

            has_timed_out = is_out_of_time()
            if due_indices := [
                i for i in running_indices if has_timed_out or runs[i].needs_snapshot(self.clocks[i])
            ]:
                for i, observed_state in zip(
                    due_indices, self.stack.snapshot_states(self.clocks, due_indices), strict=True
                ):
                    runs[i].observe(observed_state)
            if has_timed_out:
                break


def get_stacking_key(spec: Spec, clock: Clock) -> Hashable:
    """Runs with equal keys can share a stack."""
    return type(spec), spec.epoch_plan, clock.position, spec.stack_key


def group_stackable_runs(runs: Sequence[Progress]) -> list[RunBatch]:
    runs_by_key = defaultdict(list)
    for run in runs:
        runs_by_key[get_stacking_key(run.spec, run.state.clock)].append(run)
    return [
        RunBatch(group[start : start + max_size])
        for group in runs_by_key.values()
        for max_size in [group[0].spec.max_stack_size]
        for start in range(0, len(group), max_size)
    ]


def advance(runs: Sequence[Progress], is_out_of_time: Callable[[], bool] = bool) -> None:
    """Advances each run until it reaches its `goal`, finishes or diverges, or until `is_out_of_time` returns
    True.
    """
    for run_batch in group_stackable_runs([run for run in runs if run.is_running]):
        run_batch.advance(is_out_of_time)
