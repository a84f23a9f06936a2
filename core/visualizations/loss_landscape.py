"""The loss landscape: the training loss on the plane that best fits the trajectory of the weights."""

from collections.abc import Sequence
from math import isqrt
from typing import Any, Literal, NamedTuple

import numpy as np

from ..arrays import Array
from ..data.split import METRIC_SAMPLE_SIZE
from ..nn.layer import Context
from ..nn.layout import get_layout
from ..nn.network import Network
from ..nn.regularizers import Dropout
from ..runs.network_spec import NetworkSpec
from ..runs.spec import Spec
from ..runs.state import State
from .base import NetworkVisualization, RenderContext, VisualizationData
from .compute_budget import estimate_max_examples, sample_training_batch
from .encoding import MAX_FINITE_VALUE, round_significant, to_finite_float32
from .gradient_probe import GradientProbe
from .projection_plane import ProjectionPlane, fit_plane

MAX_PARAMETER_COUNT = 100_000  # above this, a trajectory is too large to send to a worker
MIN_GRID_SIZE = 9
MIN_EXAMPLE_COUNT = 16
PREFERRED_EXAMPLE_COUNT = 100  # the grid is reduced before the example count falls below this


class PlaneCacheEntry(NamedTuple):
    plane: ProjectionPlane
    id: int
    generation: int


class TrajectoryVisualization(NetworkVisualization):
    def supports_spec(self, spec: Spec) -> bool:
        is_small = isinstance(spec, NetworkSpec) and spec.layout.sizes["theta"] <= MAX_PARAMETER_COUNT
        return is_small and super().supports_spec(spec)


class LossLandscape(TrajectoryVisualization):
    """The training loss on a plane through the current weights, with their projected trajectory."""

    period, uses_trajectory = 1.0, True
    type: Literal["landscape"] = "landscape"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData | None:
        cache_entry: PlaneCacheEntry | None = render_context.render_cache.get("landscape")
        if cache_entry and not render_context.full_resolution and is_cache_valid(cache_entry, render_context):
            return None

        trajectory = np.array([get_clipped_theta(state) for state in list_trajectory_states(render_context)])
        plane, arrays, info = render_landscape(render_context, "landscape", [trajectory], render_context)
        return VisualizationData(arrays | {"path": to_finite_float32(plane.project(trajectory))}, info)


def render_landscape(
    render_context: RenderContext[Any],
    cache_key: str,
    trajectories: Sequence[Array],
    anchor_context: RenderContext[NetworkSpec],
) -> tuple[ProjectionPlane, dict[str, Array], dict[str, Any]]:
    """Fit a plane to `trajectories`, cache it, and evaluate the loss of `anchor_context`'s network on it."""
    previous: PlaneCacheEntry | None = render_context.render_cache.get(cache_key)
    plane = fit_plane(
        trajectories, compute_descent_direction(anchor_context), previous.plane if previous else None
    )
    cache_entry = PlaneCacheEntry(plane, plane.id, render_context.generation)
    render_context.render_cache[cache_key] = cache_entry

    grid_size, example_count = choose_resolution(anchor_context)
    x, y = sample_training_batch(anchor_context.spec, example_count)
    epoch_plan = render_context.spec.epoch_plan
    epochs = [
        epoch_plan.get_fractional_epoch(state.clock) for state in list_trajectory_states(render_context)
    ]
    arrays = {"": compute_loss_grid(anchor_context, plane, grid_size, x, y), "epochs": np.array(epochs)}
    return plane, arrays, describe_plane(cache_entry) | {"examples": y.shape[-1]}


class LandscapePosition(TrajectoryVisualization):
    """The position of the current weights on the last landscape. It is cheap, so it can update often."""

    period = 0.06
    type: Literal["position"] = "position"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        cache_entry: PlaneCacheEntry | None = render_context.render_cache.get("landscape")
        if not cache_entry:
            return VisualizationData(info={"plane": None, "share": None, "x": 0.5, "y": 0.5})
        x, y = cache_entry.plane.project(get_clipped_theta(render_context.state))
        return VisualizationData(
            info=describe_plane(cache_entry) | {"x": round_significant(x, 4), "y": round_significant(y, 4)}
        )


def list_trajectory_states[S: Spec](render_context: RenderContext[S]) -> list[State]:
    return [
        *(
            earlier_state
            for earlier_state in render_context.trajectory
            if earlier_state.clock.step < render_context.state.clock.step
        ),
        render_context.state,
    ]


def compute_descent_direction(render_context: RenderContext[NetworkSpec]) -> Array:
    return -to_finite_float32(render_context.compute_once(GradientProbe).gradient).astype(float)


def get_clipped_theta(state: State) -> Array:
    return state.arrays["theta"].clip(-MAX_FINITE_VALUE, MAX_FINITE_VALUE).astype(float)


def describe_plane(cache_entry: PlaneCacheEntry) -> dict[str, Any]:
    return {
        "plane": cache_entry.id,
        "share": cache_entry.plane.explained_fraction
        and round_significant(cache_entry.plane.explained_fraction),
    }


def is_cache_valid(cache_entry: PlaneCacheEntry, render_context: RenderContext[NetworkSpec]) -> bool:
    theta = get_clipped_theta(render_context.state)
    if cache_entry.generation != render_context.generation:
        return False
    if cache_entry.plane.explained_fraction is None:  # the plane was computed before the weights had moved
        return np.array_equal(theta, cache_entry.plane.anchor)
    return cache_entry.plane.contains(theta)


def choose_resolution(render_context: RenderContext[NetworkSpec]) -> tuple[int, int]:
    """Returns the grid size, and the number of examples to evaluate at each grid point."""
    preview_limits = (15, 3000) if render_context.is_degraded else (21, 12_000)
    max_grid_size, budget_us = (41, 100_000) if render_context.full_resolution else preview_limits
    evaluation_count = estimate_max_examples(render_context.spec, budget_us)
    grid_size = max(MIN_GRID_SIZE, min(max_grid_size, isqrt(evaluation_count // PREFERRED_EXAMPLE_COUNT)))
    return grid_size, max(MIN_EXAMPLE_COUNT, min(METRIC_SAMPLE_SIZE, evaluation_count // grid_size**2))


def compute_loss_grid(
    render_context: RenderContext[NetworkSpec], plane: ProjectionPlane, grid_size: int, x: Array, y: Array
) -> Array:
    """Evaluates each row of the grid as one stack of networks.

    Running statistics are valid only for the current weights, and elsewhere would add ridges that training
    never encounters. So the sample is evaluated as one training batch, without dropout.
    """
    spec, arrays = render_context.spec, render_context.state.arrays
    layers = tuple(node.layer for node in spec.layout.places if not isinstance(node.layer, Dropout))
    layout = get_layout(layers, spec.data.input_shape)
    network = Network(layout, *(np.tile(arrays[name], (grid_size, 1)) for name in ("theta", "statistics")))
    x = np.broadcast_to(x, (grid_size, *x.shape[1:]))
    coordinates, rows = np.linspace(0, 1, grid_size), []
    for vertical_coordinate in coordinates[::-1]:
        network.theta[...] = (
            plane.to_weights(np.column_stack([coordinates, np.full(grid_size, vertical_coordinate)]))
            * spec.ablation_mask
        )
        a = network.forward(x, Context(training=True)).values[-1]
        rows.append(spec.output_head.loss.compute_loss(a, y).mean(axis=-1, dtype=float))
    return to_finite_float32(rows, nan=MAX_FINITE_VALUE)
