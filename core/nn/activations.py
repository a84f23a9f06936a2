"""Activation functions: h = g(a) in the forward pass, and da = dh · g′(a) in the backward pass."""

from math import sqrt, tau
from typing import Annotated, Literal

import numpy as np

from ..arrays import ONE, ZERO, Array, Shape
from ..definition import define_setting
from ..errors import InputError
from ..i18n import _
from ..normal_distribution import compute_normal_cdf
from .layer import Layer

Slope = Annotated[
    float,
    define_setting(
        _("Negative slope"),
        _("The slope for negative inputs: the fraction that passes."),
        (0, 0.5),
        ge=0,
        le=1,
    ),
]
Alpha = Annotated[
    float, define_setting(_("Saturation α"), _("How far below zero the output can go."), (0, 2), ge=0, le=100)
]
Pieces = Annotated[
    int, define_setting(_("Pieces"), _("How many neighbouring units compete."), (2, 4), ge=1, le=64)
]


class Activation(Layer):
    group, needs_member_axis = "activation", False


class Sigmoid(Activation):
    """Maps any number into 0 to 1. Far from zero it saturates, and its gradient vanishes."""

    label, formula = _("Sigmoid"), (r"h = \frac{1}{1 + e^{-a}}",)
    pytorch = "nn.Sigmoid()"
    type: Literal["sigmoid"] = "sigmoid"

    def forward(self, a: Array) -> Array:
        return ONE / (ONE + np.exp(-a))

    def backward(self, dh: Array, a: Array, h: Array) -> Array:
        return dh * h * (ONE - h)


class Tanh(Activation):
    """Maps any number into −1 to 1: a zero-centred sigmoid."""

    label, formula = _("tanh"), (r"h = \tanh a",)
    pytorch = "nn.Tanh()"
    type: Literal["tanh"] = "tanh"

    def forward(self, a: Array) -> Array:
        return np.tanh(a)

    def backward(self, dh: Array, a: Array, h: Array) -> Array:
        return dh * (ONE - h * h)


class ReLU(Activation):
    """Passes positive inputs and outputs zero for the rest. A unit that always outputs zero is dead: it stops
    learning.
    """

    label, formula = _("ReLU"), (r"h = \max(0, a)",)
    pytorch = "nn.ReLU()"
    type: Literal["relu"] = "relu"

    def forward(self, a: Array) -> Array:
        return np.maximum(a, ZERO)

    def backward(self, dh: Array, a: Array, h: Array) -> Array:
        return dh * (a > ZERO)


class LeakyReLU(Activation):
    """A ReLU with a small slope for negative inputs, so that a dead unit can recover."""

    label, formula = _("Leaky ReLU"), (r"h = \max(s a, a)",)
    pytorch = "nn.LeakyReLU({slope})"
    type: Literal["leaky_relu"] = "leaky_relu"
    slope: Slope = 0.01

    def forward(self, a: Array) -> Array:
        return np.maximum(self.slope * a, a)

    def backward(self, dh: Array, a: Array, h: Array) -> Array:
        return np.where(a > ZERO, dh, self.slope * dh)


class ELU(Activation):
    """Passes positive inputs, and saturates smoothly at −α for negative ones."""

    label, formula = _("ELU"), (r"h = \max(0, a) + \alpha (e^{\min(0, a)} - 1)",)
    pytorch = "nn.ELU({alpha})"
    type: Literal["elu"] = "elu"
    alpha: Alpha = 1.0

    def forward(self, a: Array) -> Array:
        return np.maximum(a, ZERO) + self.alpha * np.expm1(np.minimum(a, ZERO))

    def backward(self, dh: Array, a: Array, h: Array) -> Array:
        return dh * np.where(a > ZERO, ONE, h + self.alpha)


class GELU(Activation):
    """A smooth ReLU: the input times the standard normal distribution function at that input."""

    label, formula = _("GELU"), (r"h = a \, \Phi(a)",)
    pytorch = "nn.GELU()"
    type: Literal["gelu"] = "gelu"

    def forward(self, a: Array) -> Array:
        return a * compute_normal_cdf(a)

    def backward(self, dh: Array, a: Array, h: Array) -> Array:
        return dh * (compute_normal_cdf(a) + a * np.exp(-a * a / 2) / sqrt(tau))


class Sin(Activation):
    """A sine wave. It suits periodic patterns, and extrapolates poorly."""

    label, formula = _("sin"), (r"h = \sin a",)
    pytorch = "Apply(torch.sin)"
    type: Literal["sin"] = "sin"

    def forward(self, a: Array) -> Array:
        return np.sin(a)

    def backward(self, dh: Array, a: Array, h: Array) -> Array:
        return dh * np.cos(a)


class Maxout(Activation):
    """Keeps the largest of each group of neighbouring units, and so learns its own nonlinearity."""

    label, formula = _("Maxout"), (r"h = \max(a_1, \ldots, a_k)",)
    needs_member_axis = True
    pytorch = "Apply(lambda a: a.unflatten(1, (-1, {pieces})).amax(2))"
    type: Literal["maxout"] = "maxout"
    pieces: Pieces = 2

    def forward(self, a: Array) -> Array:
        return self.group_units(a).max(axis=2)

    def backward(self, dh: Array, a: Array, h: Array) -> Array:
        is_max = self.group_units(a) == h[:, :, None]
        is_max &= is_max.cumsum(axis=2) == 1  # in a tie, the first maximum gets all the gradient
        return (dh[:, :, None] * is_max).reshape(a.shape)

    def group_units(self, a: Array) -> Array:
        return a.reshape(len(a), -1, self.pieces, *a.shape[2:])

    def compute_output_shape(self, shape: Shape) -> Shape:
        if shape[0] % self.pieces:
            error_message = _("Maxout needs a multiple of {pieces} units before it, not {units}.")
            raise InputError("pieces", error_message, pieces=self.pieces, units=shape[0])
        return (shape[0] // self.pieces, *shape[1:])


def is_elementwise_activation(layer: Layer) -> bool:
    return isinstance(layer, Activation) and not isinstance(layer, Maxout)
