"""Output activations and losses.

From the last pre-activations `a`, a loss computes its value per example and ∂L/∂a.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import ZERO, Array
from .activations import Activation, Sigmoid, Tanh

OutputName = Literal["sigmoid", "softmax", "tanh", "linear"]
LossName = Literal["cross_entropy", "squared"]


class Softmax(Activation):
    """Converts logits to probabilities that sum to 1."""

    def forward(self, a: Array) -> Array:
        e = np.exp(a - a.max(axis=-2, keepdims=True))  # the shift cancels out, and prevents overflow
        return e / e.sum(axis=-2, keepdims=True)

    def backward(self, dh: Array, a: Array, h: Array) -> Array:
        return h * (dh - (dh * h).sum(axis=-2, keepdims=True))


class Linear(Activation):
    """The identity function."""

    def forward(self, a: Array) -> Array:
        return a

    def backward(self, dh: Array, a: Array, h: Array) -> Array:
        return dh


OUTPUT_ACTIVATIONS: dict[OutputName, type[Activation]] = {
    "sigmoid": Sigmoid,
    "softmax": Softmax,
    "tanh": Tanh,
    "linear": Linear,
}


@dataclass(frozen=True)
class Squared:
    """L = ½ Σ (ŷ − y)²"""

    output: Activation

    def compute_loss(self, a: Array, y: Array) -> Array:
        return ((self.output.forward(a) - y) ** 2).sum(axis=-2) / 2

    def compute_delta(self, a: Array, y: Array) -> Array:
        y_hat = self.output.forward(a)
        return self.output.backward(y_hat - y, a, y_hat)


@dataclass(frozen=True)
class CrossEntropy:
    """L = −Σ y log ŷ, computed from the logits `a`: a confident ŷ rounds to 0 or 1, which makes the logarithm
    infinite.
    """

    output: Activation

    def compute_loss(self, a: Array, y: Array) -> Array:
        if isinstance(self.output, Sigmoid):
            return (np.maximum(a, ZERO) - a * y + np.log1p(np.exp(-np.abs(a)))).sum(axis=-2)
        a = a - a.max(axis=-2, keepdims=True)
        return np.log(np.exp(a).sum(axis=-2)) - (a * y).sum(axis=-2)

    def compute_delta(self, a: Array, y: Array) -> Array:
        return self.output.forward(a) - y


Loss = Squared | CrossEntropy
LOSSES: dict[LossName, type[Loss]] = {"cross_entropy": CrossEntropy, "squared": Squared}
