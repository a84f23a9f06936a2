"""The forward and backward passes through a sequence of layers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from .dense import Flatten
from .layer import Context
from .layout import LayerNode, Layout

MAX_INFERENCE_VALUE_COUNT = 2**21  # intermediate values that `compute_outputs` holds at once

# A `BoundLayer` holds `takes_context`, the layer's three methods, views of its parameters, and views of their
# gradients. It is a plain tuple, which Python unpacks several times faster than a named tuple.
Method = Callable[..., Any]
BoundLayer = tuple[bool, Method, Method, Method, tuple[Any, ...], tuple[Array, ...]]


@dataclass(slots=True)
class Trace:
    """The values of a forward pass. `values[k]` is the input of layer k, and `values[-1]` is the output."""

    values: list[Array]
    caches: list[Any]


class Chain:
    """A sequence of layers: a whole network, or one path through a container."""

    def __init__(self, nodes: Sequence[LayerNode], stores: Mapping[str, Array], gradient: Array) -> None:
        self.bound_layers = [bind_layer(node, stores, gradient) for node in nodes]
        # Backpropagation can stop at the first layer, or at the second if the first is a `Flatten`.
        self.first_trainable_index = int(bool(nodes) and isinstance(nodes[0].layer, Flatten))

    def forward(self, x: Array, context: Context | None = None) -> Trace:
        values, caches = [x], []
        for takes_context, forward, _, _, arrays, _ in self.bound_layers:
            if takes_context:
                x, cache = forward(x, context or Context(), *arrays)
            else:
                # Unpacking even an empty tuple is slower than a plain call.
                x = cache = forward(x, *arrays) if arrays else forward(x)
            values.append(x)
            caches.append(cache)
        return Trace(values, caches)

    def backward(
        self,
        trace: Trace,
        delta: Array,
        extra_deltas: Mapping[int, Array] | None = None,
        to_input: bool = False,
    ) -> list[Array]:
        """Backpropagates `delta`, which is ∂L/∂output. Fills `gradient`, and returns ∂L/∂value, last value
        first.

        The deltas are guaranteed to reach the input only if `to_input` is True. `extra_deltas[k]` is added to
        the delta of `values[k]`, for a loss term on an intermediate value.
        """
        values, caches, deltas = trace.values, trace.caches, [delta]
        for k in reversed(range(len(self.bound_layers))):
            _, _, backward, compute_gradients, arrays, parameter_gradients = self.bound_layers[k]
            x, cache = values[k], caches[k]
            if parameter_gradients:
                compute_gradients(delta, x, cache, *parameter_gradients)
                if k == self.first_trainable_index and not to_input:
                    break
            delta = backward(delta, x, cache, *arrays) if arrays else backward(delta, x, cache)
            if extra_deltas and k in extra_deltas:
                delta = delta + extra_deltas[k]
            deltas.append(delta)
        return deltas


class Network(Chain):
    """A stack of networks with one layout. `theta` and `gradient` have shape `(members, parameters)`.

    If no layer sets `needs_member_axis`, a single network may omit that axis from every array, which is
    faster.
    """

    def __init__(self, layout: Layout, theta: Array, statistics: Array) -> None:
        self.layout = layout
        self.theta, self.statistics = theta.copy(), statistics.copy()
        self.gradient = np.zeros_like(theta)
        super().__init__(layout.places, {"theta": self.theta, "statistics": self.statistics}, self.gradient)

    def slice_layers(self, layer_slice: slice) -> Chain:
        """A chain of the layers in `layer_slice`, which shares this network's weights."""
        stores = {"theta": self.theta, "statistics": self.statistics}
        return Chain(self.layout.places[layer_slice], stores, self.gradient)

    def compute_outputs(self, x: Array) -> Array:
        """Returns only the output. Processes `x` in chunks, so it may hold any number of examples."""
        chunk_size = max(1, MAX_INFERENCE_VALUE_COUNT // self.layout.value_count)
        if x.shape[-1] <= chunk_size:
            return self.forward(np.ascontiguousarray(x)).values[-1]
        chunks = (np.ascontiguousarray(x[..., i : i + chunk_size]) for i in range(0, x.shape[-1], chunk_size))
        return np.concatenate([self.forward(chunk).values[-1] for chunk in chunks], axis=-1)


def bind_layer(node: LayerNode, stores: Mapping[str, Array], gradient: Array) -> BoundLayer:
    """Returns the `BoundLayer` of `node`.

    A container is bound to one `Chain` per path instead of parameter arrays.
    """
    layer = node.layer
    arrays = tuple(slot.get_operand(stores) for slot in node.slots)
    chains = tuple(Chain(path, stores, gradient) for path in node.paths.values())
    parameter_gradients = tuple(
        slot.get_operand({"theta": gradient}) for slot in node.slots if slot.store == "theta"
    )
    return (
        layer.takes_context,
        layer.forward,
        layer.backward,
        layer.compute_gradients,
        chains or arrays,
        parameter_gradients,
    )
