"""Dropout and batch normalization, which behave differently in training and in evaluation."""

from typing import Annotated, Literal

import numpy as np

from ..arrays import Array, Shape, get_ones_column
from ..definition import define_setting
from ..i18n import _
from .layer import Context, Layer, Parameter

Rate = Annotated[
    float,
    define_setting(
        _("Dropout"), _("The fraction of units dropped at each training step."), (0, 0.9), ge=0, lt=1
    ),
]

EPS = 1e-5
MOMENTUM = 0.1

# The normalized values, the standard deviation, and whether batch statistics were used.
BatchNormCache = tuple[Array, Array, bool]


class Dropout(Layer):
    """In training, drops units at random and scales up the rest. At test time it does nothing."""

    label, group, formula = _("Dropout"), "regularizer", (r"y = \frac{m \odot x}{1 - p}",)
    takes_context = True
    pytorch = "Dropout({rate})"
    type: Literal["dropout"] = "dropout"
    rate: Rate = 0.5

    def forward(self, x: Array, context: Context) -> tuple[Array, Array | float]:
        if not (context.training and context.seeds):
            return x, 1.0
        keep_mask = context.draw_uniform(x.shape) >= self.rate
        mask = keep_mask.astype(x.dtype) / (1 - self.rate)
        return x * mask, mask

    def backward(self, dy: Array, x: Array, mask: Array | float) -> Array:
        return dy * mask


class BatchNorm(Layer):
    """Standardizes each unit over the batch, then learns a scale and a shift for it.

    At test, and in a batch that has only one value for each unit, the running statistics stand in.
    """

    label, group = _("Batch norm"), "regularizer"
    formula = (r"y = \gamma \frac{x - \mu}{\sqrt{\sigma^2 + \varepsilon}} + \beta",)
    takes_context = True
    pytorch = "nn.BatchNorm{sides}d({shape[0]})"
    type: Literal["batch_norm"] = "batch_norm"

    def forward(
        self, x: Array, context: Context, gamma: Array, beta: Array, running_mean: Array, running_var: Array
    ) -> tuple[Array, BatchNormCache]:
        values = group_by_unit(x)
        n = values.shape[-1]
        uses_batch_statistics = context.training and n > 1
        if uses_batch_statistics:
            mean = average_last_axis(values)
            var = average_last_axis((values - mean) ** 2)
            running_mean += MOMENTUM * (mean - running_mean)
            running_var += MOMENTUM * (var * n / (n - 1) - running_var)
        else:
            mean, var = running_mean, running_var
        deviation = np.sqrt(var + EPS)
        z = (values - mean) / deviation
        return (gamma * z + beta).reshape(x.shape), (z, deviation, uses_batch_statistics)

    def backward(self, dy: Array, x: Array, cache: BatchNormCache, gamma: Array, *unused: Array) -> Array:
        z, deviation, uses_batch_statistics = cache
        dz = gamma * group_by_unit(dy)
        if uses_batch_statistics:  # every value also affects the batch's mean and variance
            dz = dz - average_last_axis(dz) - z * average_last_axis(dz * z)
        return (dz / deviation).reshape(dy.shape)

    def compute_gradients(
        self, dy: Array, x: Array, cache: BatchNormCache, dgamma: Array, dbeta: Array
    ) -> None:
        z = cache[0]
        dgamma[...] = sum_last_axis(group_by_unit(dy) * z)
        dbeta[...] = sum_last_axis(group_by_unit(dy))

    def describe_parameters(self, shape: Shape) -> dict[str, Parameter]:
        return {
            "weight": Parameter("affine", shape[:1], initial_value=1),
            "bias": Parameter("affine", shape[:1]),
            "running_mean": Parameter("statistic", shape[:1]),
            "running_var": Parameter("statistic", shape[:1], initial_value=1),
        }


def group_by_unit(x: Array) -> Array:
    """Reshapes to `(members, units, values)`. An image channel is one unit, with a value at every pixel."""
    return x.reshape(*x.shape[:2], -1)


def sum_last_axis(values: Array) -> Array:
    return values @ get_ones_column(values.shape[-1])


def average_last_axis(values: Array) -> Array:
    return sum_last_axis(values) / values.shape[-1]
