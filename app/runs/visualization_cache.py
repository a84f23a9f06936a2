"""Caches a run's latest visualizations and schedules when each is rendered again."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from time import monotonic

import numpy as np

from glassnet.core.runs.spec import Spec
from glassnet.core.visualizations.base import Visualization

from .worker_tasks import SerializedVisualization, SliceRequest, SliceResult, Snapshot

MAX_BYTES_PER_SECOND = 1_000_000  # per visualization
THROTTLE_RUNS_PER_WORKER = 30  # above this, visualizations that have a `period` are rendered less often
OVERLOAD_PERIOD_FACTOR = 2  # under overload, their intervals are multiplied by this, to keep the frame rate
DUE_TOLERANCE_SECONDS = 0.01  # a render due within this time counts as due now


@dataclass
class CacheEntry:
    serialized: SerializedVisualization | None = None
    generation: int = -1
    full_resolution_time_point: object = None  # set only after a full-resolution render
    due_time: float = 0
    render_seconds: float = 0  # of the latest preview


class VisualizationCache:
    def __init__(self) -> None:
        self.render_cache: bytes | None = None
        self.offscreen: Collection[Visualization] = ()
        self._entries: dict[Visualization, CacheEntry] = {}

    def set_requested(self, visualizations: Iterable[Visualization], spec: Spec) -> None:
        """Keep entries only for those of `visualizations` that support `spec`."""
        self._entries = {
            visualization: self._entries.get(visualization) or CacheEntry()
            for visualization in visualizations
            if visualization.supports_spec(spec)
        }

    def list_reusable(self, generation: int, old_spec: Spec, new_spec: Spec) -> list[Visualization]:
        """Return the visualizations of `generation` that stay valid if `old_spec` changes to `new_spec`."""
        return [
            visualization
            for visualization, entry in self._entries.items()
            if entry.generation == generation and visualization.has_same_inputs(old_spec, new_spec)
        ]

    def carry_over(self, visualizations: Iterable[Visualization], generation: int) -> None:
        """Mark the cached results of `visualizations` as valid in `generation`."""
        for visualization in visualizations:
            if (entry := self._entries.get(visualization)) and entry.serialized:
                entry.generation = generation

    def estimate_render_seconds(self, visualizations: Iterable[Visualization]) -> float:
        """Return the total of the latest preview render times of `visualizations`."""
        entries = map(self._entries.get, visualizations)
        return sum(entry.render_seconds for entry in entries if entry)

    def get_serialized(self, visualization: Visualization) -> SerializedVisualization | None:
        return entry.serialized if (entry := self._entries.get(visualization)) else None

    def list_due(self, generation: int) -> list[Visualization]:
        """Return the visualizations to render now while the run is advancing.

        An off-screen one is rendered only if it has no result yet.
        """
        cutoff_time = monotonic() + DUE_TOLERANCE_SECONDS
        return [
            visualization
            for visualization, entry in self._entries.items()
            if (entry.generation != generation if visualization.is_static else entry.due_time <= cutoff_time)
            and (visualization.is_static or entry.serialized is None or visualization not in self.offscreen)
        ]

    def list_stale(self, generation: int, snapshot: Snapshot) -> list[Visualization]:
        """Return the visualizations to render while the run is paused."""
        return [
            visualization
            for visualization, entry in self._entries.items()
            if entry.generation != generation
            or not (visualization.is_static or entry.full_resolution_time_point == snapshot.time_point)
        ]

    def store_results(self, request: SliceRequest, result: SliceResult, runs_per_worker: float) -> None:
        self.render_cache, now = result.render_cache, monotonic()
        for visualization, (serialized, render_seconds) in zip(
            request.visualizations, result.rendered, strict=True
        ):
            if not (entry := self._entries.get(visualization)):
                continue
            if serialized and not (
                visualization.is_static
                and entry.serialized
                and _are_visualizations_equal(serialized, entry.serialized)
            ):
                entry.serialized = serialized
            entry.generation = request.generation
            if serialized and not request.full_resolution:
                entry.render_seconds = render_seconds
            entry.full_resolution_time_point = result.snapshot.time_point if request.full_resolution else None
            interval = _compute_render_interval(visualization, serialized, render_seconds, runs_per_worker)
            if request.is_degraded and visualization.period:
                interval *= OVERLOAD_PERIOD_FACTOR
            entry.due_time = 0 if request.full_resolution else now + interval


def filter_supported_visualizations(
    visualizations: Iterable[Visualization], spec: Spec
) -> Sequence[Visualization]:
    return [visualization for visualization in visualizations if visualization.supports_spec(spec)]


def _compute_render_interval(
    visualization: Visualization,
    serialized: SerializedVisualization | None,
    render_seconds: float,
    runs_per_worker: float,
) -> float:
    """Return the seconds until the next render.

    A visualization without a `period` may use 1/3 of the run's worker time, and one with a `period` 1/12.
    """
    size_bytes = sum(array.nbytes for array in serialized.arrays.values()) if serialized else 0
    if not visualization.period:
        return max(3 * render_seconds * runs_per_worker, size_bytes / MAX_BYTES_PER_SECOND)
    return max(
        visualization.period, 12 * render_seconds * runs_per_worker, size_bytes / MAX_BYTES_PER_SECOND
    ) * max(1, runs_per_worker / THROTTLE_RUNS_PER_WORKER)


def _are_visualizations_equal(first: SerializedVisualization, second: SerializedVisualization) -> bool:
    return (first.info, first.arrays.keys()) == (second.info, second.arrays.keys()) and all(
        np.array_equal(array, second.arrays[name]) for name, array in first.arrays.items()
    )
