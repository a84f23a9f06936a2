"""Loss surfaces of a model with one weight w and one bias b, fitted to data."""

from typing import ClassVar, Literal

import numpy as np

from glassnet.core import rng
from glassnet.core.arrays import Array
from glassnet.core.i18n import _

from .base import Extent, Gradient2d, Point, Surface, SurfaceMetadata, build_learning_rates


class FittedSurface(Surface):
    """The loss of a model on `examples`.

    In `predict` and the batch methods, the last axis indexes the examples.
    """

    group = "data"
    examples: ClassVar[tuple[Array, Array]]
    plot_extent: ClassVar[Extent]  # the axis limits for a plot of the examples

    def predict(self, w: Array, b: Array, x: Array) -> Array:
        raise NotImplementedError

    def compute_batch_loss(self, w: Array, b: Array, x: Array, y: Array) -> Array:
        raise NotImplementedError

    def compute_batch_gradient(self, w: Array, b: Array, x: Array, y: Array) -> Gradient2d:
        raise NotImplementedError

    def compute_loss(self, w: Array, b: Array) -> Array:
        return self.compute_batch_loss(w[..., None], b[..., None], *self.examples)

    def compute_gradient(self, w: Array, b: Array, rows: Array | slice = slice(None)) -> Gradient2d:
        x, y = self.examples
        return self.compute_batch_gradient(w[..., None], b[..., None], x[rows], y[rows])


class SigmoidNeuron(FittedSurface):
    """One neuron learns two examples. Wherever it saturates, the loss is almost flat."""

    label = _("Sigmoid neuron")
    formula = (r"\hat{y} = \frac{1}{1 + e^{-(w x + b)}}", r"L = \frac{1}{2} \sum (\hat{y} - y)^2")
    name: Literal["sigmoid_neuron"] = "sigmoid_neuron"
    examples, plot_extent = (np.array([0.5, 2.5]), np.array([0.2, 0.9])), (-2, 5, -0.1, 1.1)
    metadata = SurfaceMetadata(
        extent=(-6, 6, -6, 6),
        start=(-2, -2),
        minima=[(1.7917594692, -2.2821740957)],
        goal=1e-4,
        rates=build_learning_rates(sgd=1, momentum=1, adagrad=0.5, rmsprop=0.05, adam=0.1),
        axes=("w", "b"),
        size=2,
    )

    def predict(self, w: Array, b: Array, x: Array) -> Array:
        return 1 / (1 + np.exp(-(w * x + b)))

    def compute_batch_loss(self, w: Array, b: Array, x: Array, y: Array) -> Array:
        return ((self.predict(w, b, x) - y) ** 2).sum(axis=-1) / 2

    def compute_batch_gradient(self, w: Array, b: Array, x: Array, y: Array) -> Gradient2d:
        y_hat = self.predict(w, b, x)
        delta = (y_hat - y) * y_hat * (1 - y_hat)
        return (delta * x).sum(axis=-1), delta.sum(axis=-1)


def generate_line_data(count: int) -> tuple[Array, Array]:
    x = np.linspace(1, 7, count)
    return x, 0.8 * x - 1 + rng.create_generator(0, "line").normal(0, 0.5, count)


def build_line_metadata(
    x: Array, y: Array, start: Point, learning_rates: dict[str, float]
) -> SurfaceMetadata:
    w, b = np.polyfit(x, y, 1).tolist()
    min_loss = float(np.mean((w * x + b - y) ** 2)) / 2
    return SurfaceMetadata(
        (-4, 4, -4, 4), start, [(w, b)], min_loss + 0.005, learning_rates, ("w", "b"), len(x)
    )


LINE_INPUTS, LINE_TARGETS = generate_line_data(40)


class Line(FittedSurface):
    """A line is fitted to inputs that are all positive. That makes a long, narrow valley."""

    label = _("Linear regression")
    formula = (r"\hat{y} = w x + b", r"L = \frac{1}{2n} \sum (\hat{y} - y)^2")
    name: Literal["line"] = "line"
    examples, plot_extent = (LINE_INPUTS, LINE_TARGETS), (0.0, 8.0, -3, 7)
    metadata = build_line_metadata(
        *examples, (-3, 3), build_learning_rates(sgd=0.02, momentum=0.005, adagrad=1, rmsprop=0.02, adam=0.2)
    )

    def predict(self, w: Array, b: Array, x: Array) -> Array:
        return w * x + b

    def compute_batch_loss(self, w: Array, b: Array, x: Array, y: Array) -> Array:
        return ((self.predict(w, b, x) - y) ** 2).mean(axis=-1) / 2

    def compute_batch_gradient(self, w: Array, b: Array, x: Array, y: Array) -> Gradient2d:
        delta = self.predict(w, b, x) - y
        return (delta * x).mean(axis=-1), delta.mean(axis=-1)


class StandardizedLine(Line):
    """The same examples, with inputs scaled to mean 0 and standard deviation 1. The valley becomes round."""

    label = _("Regression, standardized")
    formula = (r"\hat{y} = w \frac{x - \mu}{\sigma} + b", Line.formula[1])
    name: Literal["line_standardized"] = "line_standardized"  # type: ignore[assignment]
    examples, plot_extent = (
        ((LINE_INPUTS - LINE_INPUTS.mean()) / LINE_INPUTS.std(), LINE_TARGETS),
        (-2.25, 2.25, -3, 7),
    )
    metadata = build_line_metadata(
        *examples, (-3, -3), build_learning_rates(sgd=0.1, momentum=0.01, adagrad=1, rmsprop=0.05, adam=0.1)
    )
