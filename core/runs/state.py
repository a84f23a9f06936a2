"""The state of a run."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from ..arrays import Array
from .clock import Clock

Status = Literal["going", "diverged", "finished"]


class State(NamedTuple):
    """An immutable snapshot of a run. The run can be continued from this and its spec."""

    arrays: Mapping[str, Array]
    clock: Clock = Clock()
    status: Status = "going"
    metrics: Mapping[str, float] = {}  # computed on a fixed sample; undefined metrics are omitted
    divergence_threshold: float = 0  # a larger loss counts as divergence; set by the first step
    members: tuple[State, ...] = ()  # the states of a comparison's runs
    # For early stopping: the state with the lowest validation loss, with exact metrics.
    best: State | None = None
