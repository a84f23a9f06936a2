"""Runs a forward and a backward pass, and reports each layer's values in textbook notation."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.losses import Linear, Squared
from glassnet.core.nn.network import Network

from .config import BackpropConfig


@dataclass(frozen=True)
class LayerTrace:
    """A dense layer with its activation: a = W x + b and h = g(a), then delta = dh · slope."""

    activation: str
    settings: dict[str, float]  # the activation's hyperparameters, such as the slope of a leaky ReLU
    x: Array
    W: Array
    b: Array
    a: Array
    h: Array
    slope: Array | None  # g′(a)
    dh: Array | None  # ∂L/∂h
    delta: Array  # ∂L/∂a
    dW: Array
    db: Array


class BackpropPasses:
    def __init__(self, config: BackpropConfig) -> None:
        self.config, self.layout, self.loss = config, config.spec.layout, config.output_head.loss
        self.x, self.y = np.array(config.x)[:, None], np.array(config.y)[:, None]  # a batch of one
        self.theta = config.spec.create_initial_arrays()["theta"]

        network = self._build_network(self.theta)
        trace = network.forward(self.x)
        deltas = network.backward(trace, self.loss.compute_delta(trace.values[-1], self.y), to_input=True)
        self.values, self.deltas, self.gradient = trace.values, deltas[::-1], network.gradient

    def compute_losses(self, theta: Array) -> Array:
        """Returns the example's loss at `theta`, which may be a stack of weight vectors."""
        return self.loss.compute_loss(self._build_network(theta).forward(self.x).values[-1], self.y)[..., 0]

    def list_layer_traces(self) -> list[LayerTrace]:
        return [
            *(self._trace_hidden_layer(k, end) for k, end in pairwise(self.layout.dense_indices)),
            self._trace_output_layer(),
        ]

    def _trace_hidden_layer(self, k: int, end: int) -> LayerTrace:
        """Traces the dense layer at index `k` and its activation.

        `end` is the index of the next dense layer.
        """
        activation_name = self.config.layers[k + 1].model_dump()["type"] if end > k + 1 else "linear"
        g = self.config.layers[k + 1] if end > k + 1 else Linear()
        return self._trace_layer(k, activation_name, g, dh=self.deltas[end])

    def _trace_output_layer(self) -> LayerTrace:
        """Traces the output layer. `dh` is None for cross-entropy, whose delta is computed without ∂L/∂ŷ, and
        for softmax, which has no elementwise derivative.
        """
        g, activation_name = self.loss.output, self.config.output
        has_separate_factors = isinstance(self.loss, Squared) and activation_name != "softmax"
        dh = (
            Squared(Linear()).compute_delta(g.forward(self.values[-1]), self.y)
            if has_separate_factors
            else None
        )
        return self._trace_layer(self.layout.dense_indices[-1], activation_name, g, dh)

    def _trace_layer(self, k: int, activation: str, g: Layer, dh: Array | None) -> LayerTrace:
        slots = self.layout.places[k].slots
        W, b = (slot.read({"theta": self.theta}) for slot in slots)
        dW, db = (slot.read({"theta": self.gradient}) for slot in slots)
        x, a, delta = self.values[k], self.values[k + 1], self.deltas[k + 1]
        h = g.forward(a)
        slope = None if dh is None else g.backward(np.ones_like(a), a, h).ravel()
        dh = None if dh is None else dh.ravel()
        settings = g.model_dump(exclude={"type"})
        return LayerTrace(
            activation, settings, x.ravel(), W, b, a.ravel(), h.ravel(), slope, dh, delta.ravel(), dW, db
        )

    def _build_network(self, theta: Array) -> Network:
        return Network(self.layout, theta, statistics=np.empty(0))
