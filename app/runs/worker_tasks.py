"""Worker tasks: train a batch of runs for one time slice, then render their visualizations.

States cross the process boundary as pickles that only workers load. No pickle ever comes from a client.
"""

import logging
import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.raw_json import dump_json
from glassnet.core.runs.advance import Progress, advance
from glassnet.core.runs.clock import Clock
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State, Status
from glassnet.core.visualizations.base import RenderContext, Visualization

from ..workers.pickling import dump_object
from .checkpoints import Checkpoint
from .timeline import WeightEdit


@dataclass
class SliceRequest:
    blob: bytes | None  # the pickled state to continue from; None starts a new run
    edited: bool = False  # the state must be adapted to an edit
    weight: WeightEdit | None = None
    steps: int = 0
    ignores_finish: bool = False  # advance even if the state has reached its target
    time_budget_seconds: float = 0
    checkpoint_density: int = 0
    full_resolution: bool = False  # compute exact metrics and detailed visualizations, as for a paused run
    exact_metrics: Mapping[str, Any] | None = None  # the exact metrics, if already known
    exact_member_metrics: Sequence[Mapping[str, float]] = ()  # those of a comparison's members, if known
    visualizations: Sequence[Visualization] = ()
    is_degraded: bool = False
    generation: int = 0
    trajectory: Sequence[bytes] = ()
    render_cache: bytes | None = None


class Snapshot(NamedTuple):
    """A pickled state, with the fields that the web process needs."""

    blob: bytes
    clock: Clock
    status: Status
    metrics: Mapping[str, float | None]
    members: Sequence[tuple[Status, Clock, Mapping[str, float | None]]]
    exact: bool
    best_epoch: int | None = None  # Set only with early stopping.

    @property
    def time_point(self) -> object:
        """A key that identifies the training progress.

        It includes the status, because a run can diverge without advancing a step.
        """
        return self.clock, self.status


class SerializedVisualization(NamedTuple):
    """A rendered visualization, ready to be put in a frame."""

    arrays: dict[str, Array]
    info: str


class SliceResult(NamedTuple):
    snapshot: Snapshot
    rows: list[list[float]]
    checkpoints: list[Checkpoint]
    # Each visualization with its render time in seconds.
    rendered: list[tuple[SerializedVisualization | None, float]]
    render_cache: bytes | None


def dump_state(state: State) -> bytes:
    return dump_object(state)


def load_state(blob: bytes) -> State:
    state: State = pickle.loads(blob)
    return state


def run_slices(requests: Sequence[tuple[Spec, SliceRequest]]) -> list[SliceResult]:
    runs = [_build_progress(spec, request) for spec, request in requests]
    deadline = perf_counter() + max(request.time_budget_seconds for _, request in requests)
    advance(runs, lambda: perf_counter() > deadline)
    return [_build_result(run, request) for run, (_, request) in zip(runs, requests, strict=True)]


def run_queries(queries: Sequence[tuple[Spec, tuple[bytes, Callable[[Spec, State], Any]]]]) -> list[Any]:
    return [query(spec, load_state(blob)) for spec, (blob, query) in queries]


def _build_progress(spec: Spec, request: SliceRequest) -> Progress:
    if request.blob is None:
        state = spec.start()
        return Progress(spec, state, 0, rows=[spec.build_history_row(state)], checkpoints=[state])
    state = load_state(request.blob)
    if request.weight:
        state = spec.with_weight(state, request.weight.name, request.weight.index, request.weight.value)
    elif request.edited:
        state = spec.resume(state)
    if request.ignores_finish:
        state = state._replace(status="going")
    rows = [spec.build_history_row(state)] if request.edited and not state.clock.step else []
    return Progress(spec, state, state.clock.step + request.steps, request.checkpoint_density, rows=rows)


def _build_result(run: Progress, request: SliceRequest) -> SliceResult:
    spec, state = run.spec, run.state
    checkpoints = [
        Checkpoint(saved_state.clock, spec.get_history_index(saved_state.clock) or 0, dump_state(saved_state))
        for saved_state in run.checkpoints
    ]
    if request.exact_member_metrics:
        scored_members = zip(state.members, request.exact_member_metrics, strict=True)
        reported_state = state._replace(
            members=tuple(member._replace(metrics=metrics) for member, metrics in scored_members)
        )
    elif request.exact_metrics:
        reported_state = state._replace(metrics=request.exact_metrics)
    else:
        reported_state = spec.with_exact_metrics(state) if request.full_resolution else state
    members = [
        (member.status, member.clock, _replace_non_finite(member.metrics))
        for member in reported_state.members
    ]
    has_exact_metrics = request.full_resolution or not spec.is_sampled
    best_epoch = state.best.clock.epoch if state.best else None
    snapshot = Snapshot(
        dump_state(state),
        state.clock,
        state.status,
        _replace_non_finite(reported_state.metrics),
        members,
        has_exact_metrics,
        best_epoch,
    )
    if not request.visualizations:
        return SliceResult(snapshot, run.rows, checkpoints, [], request.render_cache)

    render_cache = pickle.loads(request.render_cache) if request.render_cache else {}
    render_context = RenderContext(
        spec,
        reported_state,
        request.full_resolution,
        request.generation,
        [load_state(blob) for blob in request.trajectory],
        dict(render_cache),
        request.is_degraded,
    )
    rendered = [
        _render_visualization(visualization, render_context) for visualization in request.visualizations
    ]
    # Visualizations replace their entries and never modify them, and most slices replace none.
    has_new_entry = any(
        entry is not render_cache.get(key) for key, entry in render_context.render_cache.items()
    )
    serialized_cache = dump_object(render_context.render_cache) if has_new_entry else request.render_cache
    return SliceResult(snapshot, run.rows, checkpoints, rendered, serialized_cache)


@np.errstate(all="ignore")
def _render_visualization(
    visualization: Visualization, render_context: RenderContext[Spec]
) -> tuple[SerializedVisualization | None, float]:
    start_time = perf_counter()
    try:
        data = visualization.draw(render_context)
    except Exception:  # the run and its other visualizations stay usable
        logging.getLogger("uvicorn.error").exception(
            "Rendering the visualization %r failed.", visualization.type
        )
        data = None
    if data is None:
        return None, 0
    arrays = {
        name: np.ascontiguousarray(array) for name, array in visualization.get_named_arrays(data).items()
    }
    return SerializedVisualization(arrays, to_json_string(data.info or {})), perf_counter() - start_time


def to_json_string(value: Any) -> str:
    """Serialize `value` as JSON. Arrays become lists, and NaN and infinity become null."""
    return dump_json(value).decode()


def _replace_non_finite(metrics: Mapping[str, float]) -> dict[str, float | None]:
    return {name: value if isfinite(value) else None for name, value in metrics.items()}
