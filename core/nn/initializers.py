"""Weight initializers."""

from math import prod, sqrt
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator

from ..arrays import Array, Shape
from ..definition import Definition, define_setting
from ..i18n import _

Scale = Annotated[
    float,
    define_setting(_("Scale"), _("How large the initial weights are."), (0.001, 10), log=True, gt=0, le=1e6),
]
Bias = Annotated[
    float, define_setting(_("Initial bias"), _("The initial value of every bias."), (-1, 1), ge=-1e6, le=1e6)
]


class Initializer(Definition):
    default_variant = "glorot"
    bias: Bias = 0.0

    def sample_weights(self, random: Generator, shape: Shape) -> Array:
        """Returns initial weights of `shape`, which is `(outputs, inputs, *kernel_shape)`."""
        raise NotImplementedError


class Glorot(Initializer):
    """Xavier initialization: preserves the variance of activations and gradients across layers. Made for
    tanh.
    """

    label, formula = _("Glorot"), (r"W \sim U(-r, r), \quad r = \sqrt{6 / (n_{in} + n_{out})}",)
    type: Literal["glorot"] = "glorot"

    def sample_weights(self, random: Generator, shape: Shape) -> Array:
        outputs, inputs, *window = shape
        limit = sqrt(6 / ((inputs + outputs) * prod(window)))
        return random.uniform(-limit, limit, shape)


class He(Initializer):
    """Larger than Glorot, to compensate for the half of its inputs that a ReLU sets to zero."""

    label, formula = _("He"), (r"W \sim N(0, 2 / n_{in})",)
    type: Literal["he"] = "he"

    def sample_weights(self, random: Generator, shape: Shape) -> Array:
        return random.normal(0, sqrt(2 / prod(shape[1:])), shape)


class Uniform(Initializer):
    """A uniform distribution between minus and plus the scale, whatever the layer's size."""

    label, formula = _("Uniform"), (r"W \sim U(-s, s)",)
    type: Literal["uniform"] = "uniform"
    scale: Scale = 0.5

    def sample_weights(self, random: Generator, shape: Shape) -> Array:
        return random.uniform(-self.scale, self.scale, shape)


class Normal(Initializer):
    """A normal distribution with the scale as its standard deviation, whatever the layer's size."""

    label, formula = _("Normal"), (r"W \sim N(0, s^2)",)
    type: Literal["normal"] = "normal"
    scale: Scale = 0.5

    def sample_weights(self, random: Generator, shape: Shape) -> Array:
        return random.normal(0, self.scale, shape)


class Zero(Initializer):
    """All weights start at zero, so nothing breaks the symmetry between the units of a layer."""

    label, formula = _("Zero"), ("W = 0",)
    type: Literal["zero"] = "zero"

    def sample_weights(self, random: Generator, shape: Shape) -> Array:
        return np.zeros(shape)
