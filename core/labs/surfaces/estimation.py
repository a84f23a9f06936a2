"""Estimates the metadata of an arbitrary surface by sampling it on a grid."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from glassnet.core.arrays import MAX_MAGNITUDE, Array

from .base import Point, Surface, SurfaceMetadata, build_learning_rates, create_grid

GRID_SIZE = 61
MAX_MINIMUM_COUNT = 12
REFINEMENT_STEP_COUNT = 40


@lru_cache(maxsize=256)
@np.errstate(all="ignore")
def estimate_metadata(surface: Surface, limit: float) -> SurfaceMetadata:
    extent = (-limit, limit, -limit, limit)
    x, y = create_grid(extent, GRID_SIZE)
    cell_size = 2 * limit / (GRID_SIZE - 1)
    losses, gradients = compute_loss_or_infinity(surface, x, y), np.array(surface.compute_gradient(x, y))

    # The start avoids the diagonal x = y, where symmetry would hide the differences between optimizers, and
    # prefers positive coordinates, where logarithms are defined.
    distance = np.where(is_defined_at(surface, x, y), np.hypot(x - 0.8 * limit, y - 0.6 * limit), np.inf)
    start_index = distance.argmin()
    start = round(float(x.flat[start_index]), 9), round(float(y.flat[start_index]), 9)

    sgd_learning_rate = estimate_stable_learning_rate(
        gradients, losses <= losses.flat[start_index], cell_size
    )
    learning_rates = build_learning_rates(
        sgd=sgd_learning_rate,
        momentum=sgd_learning_rate / 3,
        adagrad=limit / 5,
        rmsprop=limit / 200,
        adam=limit / 30,
    )
    minima, goal = find_global_minima(surface, x, y, losses, cell_size)
    return SurfaceMetadata(
        extent,
        start,
        minima,
        goal,
        {name: float(f"{learning_rate:.2g}") for name, learning_rate in learning_rates.items()},
    )


@np.errstate(all="ignore")
def is_defined_at(surface: Surface, x: Array, y: Array) -> Array:
    """Whether the loss and its gradient are within ±`MAX_MAGNITUDE` at each point."""
    return np.abs([surface.compute_loss(x, y), *surface.compute_gradient(x, y)]).max(axis=0) <= MAX_MAGNITUDE


def compute_loss_or_infinity(surface: Surface, x: Array, y: Array) -> Array:
    losses = surface.compute_loss(x, y)
    return np.where(np.isfinite(losses), losses, np.inf)


def estimate_stable_learning_rate(gradients: Array, is_below_start: Array, cell_size: float) -> float:
    """Returns a learning rate that is well below 2 / curvature and crosses few grid cells per step, in the
    region `is_below_start`, where the loss is at most the initial loss.
    """
    curvature = np.sqrt(np.square(np.gradient(gradients, cell_size, axis=(1, 2))).sum(axis=(0, 1)))
    inverse_rate_bounds = np.maximum(curvature, np.hypot(*gradients) / (6 * cell_size))[is_below_start]
    inverse_rate_bounds = inverse_rate_bounds[np.isfinite(inverse_rate_bounds) & (inverse_rate_bounds > 0)]
    return min(float(1 / np.quantile(inverse_rate_bounds, 0.95)), 1e6) if inverse_rate_bounds.size else 0.01


def find_global_minima(
    surface: Surface, x: Array, y: Array, losses: Array, cell_size: float
) -> tuple[list[Point], float | None]:
    """Returns the global minima and a goal loss, or `([], None)` if the loss keeps decreasing beyond the grid
    or its domain.
    """
    neighborhoods = sliding_window_view(np.pad(losses, 1, constant_values=np.inf), (3, 3))
    local_minimum_indices = np.flatnonzero(np.isfinite(losses) & (losses == neighborhoods.min(axis=(2, 3))))
    if not local_minimum_indices.size:
        return [], None
    local_minimum_indices = local_minimum_indices[
        np.lexsort((np.hypot(x, y).flat[local_minimum_indices], losses.flat[local_minimum_indices]))[
            :MAX_MINIMUM_COUNT
        ]
    ]
    points = refine_minima(
        surface, np.array([x.flat[local_minimum_indices], y.flat[local_minimum_indices]]), cell_size
    )
    minimum_losses = compute_loss_or_infinity(surface, *points)
    low_quantile = np.quantile(losses[np.isfinite(losses)], 0.05)
    goal_loss = float(minimum_losses.min() + (low_quantile - minimum_losses.min()) / 1000)

    is_inside = np.abs(points).max(axis=0) < x.max()
    offsets = np.array([[1, -1, 0, 0], [0, 0, 1, -1]]) * cell_size / 100
    has_defined_neighbors = is_defined_at(surface, *(points[..., None] + offsets[:, None])).all(axis=1)
    minima: list[Point] = []
    for a, b in points.T[(minimum_losses <= goal_loss) & is_inside & has_defined_neighbors].round(6).tolist():
        if all(np.hypot(a - c, b - d) > 3 * cell_size for c, d in minima):
            minima.append((a, b))
    return minima, goal_loss if minima else None


def refine_minima(surface: Surface, points: Array, cell_size: float) -> Array:
    """Refines `points`, of shape `(2, n)`, by pattern search: each moves to the lowest point in a window,
    which shrinks when the moves are small.
    """
    window = np.reshape(create_grid((-1, 1, -1, 1), 9), (2, -1))
    # The center comes first, so that a point on a flat region does not move.
    window = window[:, np.hypot(*window).argsort()]
    radius = np.full(points.shape[1], cell_size)
    for _ in range(REFINEMENT_STEP_COUNT):
        candidates = points[..., None] + radius[:, None] * window[:, None]
        move = window[:, compute_loss_or_infinity(surface, *candidates).argmin(axis=1)]
        points = points + radius * move
        radius *= np.where(np.abs(move).max(axis=0) < 0.5, 0.6, 1.2)
    return points
