"""Penalties on an autoencoder's latent code. A strength is a scalar, or has shape `(members, 1, 1)`."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt, tau
from typing import NamedTuple

import numpy as np

from glassnet.core.arrays import ONE, ZERO, Array
from glassnet.core.nn.activations import (
    ELU,
    GELU,
    Activation,
    LeakyReLU,
    ReLU,
    Sigmoid,
    Sin,
    Tanh,
    is_elementwise_activation,
)
from glassnet.core.nn.dense import Dense, Flatten
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.losses import Linear
from glassnet.core.nn.network import Network, Trace
from glassnet.core.nn.regularizers import Dropout

ACTIVATION_EPS = 1e-6  # keeps a mean activation away from 0 and 1, where the logarithms diverge


@dataclass(frozen=True)
class Sparsity:
    """The sparsity penalty β Σⱼ KL(ρ ‖ ρ̂ⱼ), where ρ̂ⱼ is unit j's mean activation over the batch."""

    beta: Array
    rho: Array

    def compute_penalty(self, h: Array) -> Array:
        rho, rho_hat = self.rho, compute_mean_activation(h)
        divergence = rho * np.log(rho / rho_hat) + (1 - rho) * np.log((1 - rho) / (1 - rho_hat))
        return (self.beta * divergence).sum(axis=(-2, -1))

    def compute_gradient(self, h: Array) -> Array:
        """Returns the gradient with respect to `h`.

        It is equal for all examples, since each has the same weight in the mean.
        """
        rho, rho_hat = self.rho, compute_mean_activation(h)
        return self.beta * ((1 - rho) / (1 - rho_hat) - rho / rho_hat) / h.shape[-1]


def compute_mean_activation(h: Array) -> Array:
    return (h.sum(axis=-1, keepdims=True) / h.shape[-1]).clip(ACTIVATION_EPS, 1 - ACTIVATION_EPS)


FINITE_DIFFERENCE_STEP = 1e-3


class ContractionLayer(NamedTuple):
    """One encoder layer h = g(W x + b) that the contractive penalty applies to.

    `a` and `h` are indices into a trace's `values`.
    """

    g: Activation
    a: int
    h: int
    W: Array
    dW: Array


class Contraction:
    """The contractive penalty λ ‖∂h/∂x‖² = λ Σⱼ g′(aⱼ)² ‖Wⱼ‖², averaged over the batch.

    For a deep encoder it is summed over the layers, as in a stack of contractive autoencoders.
    """

    def __init__(self, strength: Array, network: Network, stages: Sequence[range]) -> None:
        self.strength, self.activation_sites = strength, []
        for k, *following_indices in stages:
            nodes = network.layout.places
            W, dW = (
                nodes[k].slots[0].read({"theta": flat_array})
                for flat_array in (network.theta, network.gradient)
            )
            g = nodes[k + 1].layer if following_indices else None
            site_fields = (g, k + 1, k + 2) if isinstance(g, Activation) else (Linear(), k + 1, k + 1)
            self.activation_sites.append(ContractionLayer(*site_fields, W, dW))

    def compute_sensitivity(self, trace: Trace) -> Array:
        """Returns the squared Frobenius norm of the Jacobian, which is the penalty for λ = 1."""
        total = ZERO
        for g, a, h, W, _ in self.activation_sites:
            squared_norms = compute_derivative(
                g, trace.values[a], trace.values[h]
            ) ** 2 * compute_squared_row_norms(W)
            total = total + squared_norms.mean(axis=-1).sum(axis=-1)
        return total

    def compute_gradients(self, trace: Trace) -> tuple[dict[int, Array], list[tuple[Array, Array]]]:
        """Returns the penalty's gradient in two parts, since it depends on W both through the pre-activations
        a and directly.

        The first maps each a's index in `trace.values` to its delta. The second pairs each `dW` with the
        direct term to add to it.
        """
        extra_deltas, direct_gradients = {}, []
        scale = 2 * self.strength / trace.values[0].shape[-1]
        for g, k, next_k, W, dW in self.activation_sites:
            a, h = trace.values[k], trace.values[next_k]
            g_prime = compute_derivative(g, a, h)
            extra_deltas[k] = (
                scale * compute_squared_row_norms(W) * g_prime * compute_second_derivative(g, a, h)
            )
            direct_gradients.append((dW, scale * compute_squared_row_norms(g_prime) * W))
        return extra_deltas, direct_gradients


def supports_contraction(layers: Sequence[Layer]) -> bool:
    """Whether each dense layer has at most one activation, which is elementwise and directly follows it."""
    for previous_layer, layer in zip([None, *layers], layers, strict=False):
        is_dense_activation = is_elementwise_activation(layer) and isinstance(previous_layer, Dense)
        if not (is_dense_activation or isinstance(layer, Dense | Dropout | Flatten)):
            return False
    return True


def compute_squared_row_norms(matrix: Array) -> Array:
    """Returns the squared norm of each row of `matrix`, as a column vector."""
    return np.vecdot(matrix, matrix)[..., None]


def compute_derivative(g: Activation, a: Array, h: Array) -> Array:
    return g.backward(np.ones_like(a), a, h)


def compute_second_derivative(g: Activation, a: Array, h: Array) -> Array:
    match g:
        case Sigmoid():
            return h * (ONE - h) * (ONE - 2 * h)
        case Tanh():
            return -2 * h * (ONE - h * h)
        case ELU():
            return (a <= ZERO) * (h + g.alpha)
        case GELU():
            return (2 - a * a) * np.exp(-a * a / 2) / sqrt(tau)
        case Sin():
            return -h
        case ReLU() | LeakyReLU() | Linear():
            return ZERO
    # Central differences for any other activation, so that a new one needs no case here.
    above, below = (
        compute_derivative(g, perturbed, g.forward(perturbed))
        for perturbed in (a + FINITE_DIFFERENCE_STEP, a - FINITE_DIFFERENCE_STEP)
    )
    return (above - below) / (2 * FINITE_DIFFERENCE_STEP)
