"""A 2-D window in weight space, oriented to capture as much of a trajectory as possible."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple
from zlib import crc32

import numpy as np

from .. import rng
from ..arrays import Array

# padding around the trajectory, as a fraction of its size, so that the window is refitted less often
MARGIN = 0.3
MIN_WINDOW_SIZE = 0.01  # a smaller window would show only rounding error in the loss
MIN_ASPECT_RATIO = 0.4  # the window's height divided by its width
MAX_DRIFT = 0.04  # the distance of the weights from the plane, as a fraction of the window's width


class ProjectionPlane(NamedTuple):
    """A rectangular window on a plane in weight space.

    The plane contains `anchor`, the trajectory's last point, so the loss there is the network's actual loss.
    """

    anchor: Array
    axes: Array  # (2, parameters), orthonormal
    corner: Array  # the window's lower left, in plane coordinates relative to the anchor
    size: Array
    # The fraction of the trajectory's squared distance from `anchor` that lies in the plane. None if the
    # weights have not changed.
    explained_fraction: float | None

    @property
    def id(self) -> int:
        return crc32(b"".join(array.tobytes() for array in (self.anchor, self.axes, self.corner)))

    def project(self, theta: Array) -> Array:
        """Projects `theta` onto the plane. The window spans [0, 1] on both axes."""
        return ((theta - self.anchor) @ self.axes.T - self.corner) / self.size

    def to_weights(self, positions: Array) -> Array:
        return self.anchor + (self.corner + positions * self.size) @ self.axes

    def contains(self, theta: Array) -> bool:
        position = self.project(theta)
        drift = np.linalg.norm(theta - self.to_weights(position))
        return bool(drift < MAX_DRIFT * self.size[0] and (np.abs(position - 0.5) < 0.45).all())


def fit_plane(
    trajectories: Sequence[Array], descent_direction: Array, previous: ProjectionPlane | None
) -> ProjectionPlane:
    """Fits a plane to `trajectories`, each of shape `(n, parameters)`, through the last point of the first
    one.

    If they span fewer than two dimensions, `descent_direction` provides an axis.
    """
    anchor = trajectories[0][-1]
    offsets = np.concatenate(trajectories) - anchor
    weighted_offsets = (
        offsets
        * np.sqrt(np.concatenate([compute_arc_length_weights(trajectory) for trajectory in trajectories]))[
            :, None
        ]
    )
    generator = rng.create_generator(0, "plane")
    random_directions = (generator.normal(size=len(anchor)) for _ in range(4))
    axes = np.array(
        list(
            islice(
                orthonormalize(
                    chain(
                        compute_principal_directions(weighted_offsets), [descent_direction], random_directions
                    )
                ),
                2,
            )
        )
    )
    axes *= choose_axis_signs(axes, trajectories[0] - anchor, previous)[:, None]

    total_variation = (weighted_offsets**2).sum()
    if not total_variation:
        size = np.full(2, np.clip(np.linalg.norm(anchor), 2, 1e30))
        return ProjectionPlane(anchor, axes, -size * [0.35, 0.5], size, None)
    explained_fraction = float(((weighted_offsets @ axes.T) ** 2).sum() / total_variation)
    return ProjectionPlane(anchor, axes, *compute_bounding_window(offsets @ axes.T), explained_fraction)


def choose_axis_signs(axes: Array, offsets: Array, previous: ProjectionPlane | None) -> Array:
    """Returns +1 or −1 for each axis, so that the plot does not flip between fits.

    An axis that is nearly parallel to the same axis of `previous` keeps that direction. Otherwise the signs
    make the trajectory run left to right, with its midpoint below the line between its endpoints.
    """
    arc_lengths = compute_arc_length_weights(offsets).cumsum()
    midpoint = offsets[np.searchsorted(arc_lengths, arc_lengths[-1] / 2)]
    default_directions = np.array([-offsets[0], offsets[0] / 2 - midpoint])
    alignment = (axes * default_directions).sum(axis=1)
    if previous and previous.explained_fraction is not None:
        previous_alignment = (axes * previous.axes).sum(axis=1)
        alignment = np.where(np.abs(previous_alignment) > 0.5, previous_alignment, alignment)
    return np.where(alignment < 0, -1, 1)


def compute_arc_length_weights(trajectory: Array) -> Array:
    """Weights each point by the length of its adjacent segments, so that the fit does not depend on the
    sampling density.
    """
    lengths = np.pad(np.linalg.norm(np.diff(trajectory, axis=0), axis=1), 1)
    return lengths[:-1] + lengths[1:]


def compute_principal_directions(weighted_offsets: Array) -> Array:
    """Returns at most two principal directions, in order of decreasing variance.

    It uses the Gram matrix, since there are far fewer points than parameters.
    """
    variances, eigenvectors = np.linalg.eigh(weighted_offsets @ weighted_offsets.T)
    is_significant = variances > 1e-10 * variances[-1]
    return eigenvectors.T[is_significant][::-1][:2] @ weighted_offsets


def orthonormalize(candidates: Iterable[Array]) -> Iterator[Array]:
    """Gram–Schmidt, skipping any candidate that is linearly dependent on the earlier ones."""
    basis: list[Array] = []
    for candidate in candidates:
        residual = candidate - sum(axis * (axis @ candidate) for axis in basis)
        length = np.linalg.norm(residual)
        if length > 1e-6 * np.linalg.norm(candidate):
            basis.append(residual / length)
            yield basis[-1]


def compute_bounding_window(points: Array) -> tuple[Array, Array]:
    """Returns the lower left corner and the size of a window that contains `points`, with a margin."""
    low, high = points.min(axis=0), points.max(axis=0)
    size = np.maximum(high - low, MIN_ASPECT_RATIO * max(*(high - low), MIN_WINDOW_SIZE)) * (1 + 2 * MARGIN)
    return (low + high - size) / 2, size
