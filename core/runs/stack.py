"""Vectorized training of several runs with the same shapes.

The networks are so small that Python's call overhead exceeds the arithmetic, so a stack of 32 costs as much
as about four separate runs. A member's result never depends on the other members.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np

from ..arrays import Array
from .clock import Clock
from .state import State


class Stack(ABC):
    """Runs that are trained together.

    Each kind of run has a subclass, whose arrays are indexed by member first.
    """

    max_chunk_steps = 1000  # per call of `run_steps`, so that a time slice can meet its deadline

    def __init__(self, states: Sequence[State]) -> None:
        self.states = states

    @abstractmethod
    def run_steps(self, clocks: Sequence[Clock], steps: int) -> None:
        """Takes `steps` steps, all of which lie within the current epoch."""

    @abstractmethod
    def get_arrays(self) -> Mapping[str, Array]:
        """The arrays that a `State` stores. Later steps must not modify them."""

    @abstractmethod
    def compute_metrics(self) -> Mapping[str, Array]:
        """Each defined metric, with shape `(members,)`."""

    def gather_array(self, name: str, default: Array | None = None) -> Array:
        """Stacks the array `name` of every state, using `default` for a state that lacks it."""
        return np.array([state.arrays.get(name, default) for state in self.states])

    def snapshot_states(self, clocks: Sequence[Clock], members: Sequence[int]) -> list[State]:
        """The current states of `members`. A state with a NaN or infinite value has the status "diverged"."""
        stacked_arrays, metrics = self.get_arrays(), self.compute_metrics()
        metric_values = np.array(list(metrics.values())).T
        finite_masks = [
            np.isfinite(array).reshape(len(metric_values), -1)
            for array in (metric_values, *stacked_arrays.values())
        ]
        is_finite = np.logical_and.reduce(np.concatenate(finite_masks, axis=1), axis=1)
        names, member_values, member_flags = list(metrics), metric_values.tolist(), is_finite.tolist()
        return [
            State(
                {name: array[i] for name, array in stacked_arrays.items()},
                clocks[i],
                "going" if member_flags[i] else "diverged",
                dict(zip(names, member_values[i], strict=True)),
            )
            for i in members
        ]
