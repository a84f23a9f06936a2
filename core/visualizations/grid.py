"""Base classes of the visualizations that evaluate a 1-D or 2-D grid of inputs."""

from math import isqrt
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from ..arrays import Array
from ..data.split import Split, as_batch
from ..nn.network import Network
from ..runs.network_spec import NetworkSpec
from ..runs.spec import Spec
from .base import RenderContext, Visualization
from .slice_plane import SlicePlane, resolve_slice

MIN_GRID_SIZE = 6
CURVE_OVERSAMPLING = 3  # a 1-D grid has this many times the points of one axis of a 2-D grid
MAX_GRID_VALUE_COUNT = 2**21  # input values over all points of one grid
MAX_CACHED_VALUE_COUNT = 48 * 48 * 64  # input values; finer grids are rendered too rarely to be worth caching

_batch_caches: WeakKeyDictionary[Split, LRUCache[tuple[int, SlicePlane], Array]] = WeakKeyDictionary()


class VectorVisualization(Visualization):
    """Supports vector examples, each with a class or a single regression target."""

    def supports_spec(self, spec: Spec) -> bool:
        return (
            isinstance(spec, NetworkSpec) and len(spec.data.info.shape) == 1 and spec.data.info.targets <= 1
        )


class GridVisualization(VectorVisualization):
    """For data with more than two columns, it shows the slice `cut`."""

    cut: SlicePlane | None = None

    def create_grid(
        self, spec: NetworkSpec, grid_size: int, max_point_count: int = MAX_GRID_VALUE_COUNT
    ) -> Grid:
        max_point_count = min(max_point_count, MAX_GRID_VALUE_COUNT // spec.data.input_shape[0])
        return Grid(
            spec.split,
            resolve_slice(self.cut, spec.split),
            max(MIN_GRID_SIZE, min(grid_size, isqrt(max_point_count))),
        )


class Grid:
    """Evenly spaced points, top row first. The outermost lie on the edges of the data's extent."""

    def __init__(self, split: Split, slice_plane: SlicePlane, grid_size: int) -> None:
        self.split, self.slice_plane = split, slice_plane
        self.shape = (
            (grid_size, grid_size) if len(slice_plane.axes) == 2 else (CURVE_OVERSAMPLING * grid_size,)
        )

    def compute_points(self) -> Array:
        """Returns the grid points as `(n, columns)`, in the data's original units."""
        axes = self.slice_plane.axes
        low, high = self.split.extent[list(axes)].T
        horizontal, *vertical = np.linspace(low, high, self.shape[0]).T
        points = np.empty((*self.shape, len(self.slice_plane.at)))
        points[...] = np.array(self.slice_plane.at, float)
        points[..., axes[0]] = horizontal
        if vertical:
            points[..., axes[1]] = vertical[0][::-1, None]
        return points.reshape(-1, points.shape[-1])

    def get_batch(self) -> Array:
        """The grid points as a batch of network inputs."""
        if (cache := _batch_caches.get(self.split)) is None:
            cache = _batch_caches[self.split] = LRUCache(4)
        if (encoded := cache.get(key := (self.shape[0], self.slice_plane))) is None:
            encoded = as_batch(self.split.encode(self.compute_points()))
            if encoded.shape[-1] <= 48 * 48 and encoded.size <= MAX_CACHED_VALUE_COUNT:
                cache[key] = encoded
        return encoded

    def reshape_to_grid(self, values: Array) -> Array:
        """Reshapes `(..., n)` to `(..., *shape)`."""
        return values.reshape(*values.shape[:-1], *self.shape)


def build_network(render_context: RenderContext[NetworkSpec]) -> Network:
    return render_context.spec.build_network(render_context.state)
