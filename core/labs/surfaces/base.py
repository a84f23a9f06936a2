"""The base class of all loss surfaces."""

from typing import ClassVar, NamedTuple

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.definition import Definition

Point = tuple[float, float]
Extent = tuple[float, float, float, float]  # left, right, bottom, top
Gradient2d = tuple[Array, Array]


class SurfaceMetadata(NamedTuple):
    """A surface's plot extent, default start, minima and default learning rates."""

    extent: Extent
    start: Point
    minima: list[Point]  # the global minima
    goal: float | None  # the loss at or below which a run counts as converged
    rates: dict[str, float]  # default learning rates, by optimizer type
    axes: tuple[str, str] = ("x", "y")
    size: int = 0  # the number of examples, for a fitted surface


class Surface(Definition):
    """A loss function of two parameters.

    `compute_loss` and `compute_gradient` are vectorized over any number of points.
    """

    tag, default_variant = "name", "sigmoid_neuron"
    menu_order = (
        *("sigmoid_neuron", "line", "line_standardized"),
        *("bowl", "saddle", "plateau", "rosenbrock", "beale", "himmelblau", "rastrigin", "formula"),
    )
    metadata: ClassVar[SurfaceMetadata]

    def compute_loss(self, x: Array, y: Array, /) -> Array:
        raise NotImplementedError

    def compute_gradient(self, x: Array, y: Array, /) -> Gradient2d:
        raise NotImplementedError

    @np.errstate(all="ignore")
    def compute_loss_grid(self, grid_size: int) -> Array:
        return self.compute_loss(*create_grid(self.metadata.extent, grid_size))


def create_grid(extent: Extent, grid_size: int) -> tuple[Array, Array]:
    """Returns the x and y coordinates of evenly spaced points, top row first.

    The outermost lie on the edges of `extent`.
    """
    left, right, bottom, top = extent
    x, y = np.meshgrid(np.linspace(left, right, grid_size), np.linspace(top, bottom, grid_size))
    return x, y


def build_learning_rates(
    sgd: float, momentum: float, adagrad: float, rmsprop: float, adam: float
) -> dict[str, float]:
    """Maps each optimizer type to its default learning rate.

    Related optimizers share a learning rate, so that a comparison between them isolates the update rule.
    """
    return {
        "sgd": sgd,
        "momentum": momentum,
        "nesterov": momentum,
        "adagrad": adagrad,
        "rmsprop": rmsprop,
        "adam": adam,
        "adamw": adam,
    }
