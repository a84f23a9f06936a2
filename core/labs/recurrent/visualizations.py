"""Visualizations of an unrolled recurrent network: its states and gradient norms at each time step."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from glassnet.core.arrays import Array
from glassnet.core.data.split import as_batch
from glassnet.core.nn.network import Network
from glassnet.core.nn.recurrent import Recurrent
from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State
from glassnet.core.visualizations.base import RenderContext, Visualization, VisualizationData
from glassnet.core.visualizations.compute_budget import estimate_max_traced_examples, sample_training_batch
from glassnet.core.visualizations.decision_boundary import compute_probabilities
from glassnet.core.visualizations.encoding import MAX_FINITE_VALUE, to_finite_float32

MAX_DISPLAYED_UNIT_COUNT = 32
MAX_CELL_COUNT = 8000  # units × time steps
MAX_EXAMPLE_COUNT = 32  # the examples over which a gradient norm is averaged


class SequenceVisualization(Visualization):
    """Supports networks with a recurrent layer."""

    period = 0.1

    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, NetworkSpec) and any(isinstance(layer, Recurrent) for layer in spec.layers)


class UnrolledStates(SequenceVisualization):
    """The states of one sequence of `Split.held_out` at each time step, and the predictions for it and for a
    copy whose first input is negated.
    """

    type: Literal["steps"] = "steps"
    example: Annotated[int, Field(ge=0)] = 0  # an index into `Split.held_out`, modulo its length

    def supports_spec(self, spec: Spec) -> bool:
        return super().supports_spec(spec) and isinstance(spec, NetworkSpec) and spec.output_head.classes == 2

    @np.errstate(all="ignore")
    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        spec, evaluation_indices = render_context.spec, render_context.spec.split.held_out
        example_index = evaluation_indices[self.example % len(evaluation_indices)]
        sequence_pair = spec.split.x[[example_index, example_index]]
        sequence_pair[1, 0] *= -1
        network, (k, layer) = spec.build_network(render_context.state), find_recurrent_layer(spec)
        forward_cache = network.forward(as_batch(spec.split.encode(sequence_pair))).caches[k]

        internal_values = {"h": forward_cache.h[1:]}
        if forward_cache.lstm_values:
            gates, c, _ = forward_cache.lstm_values
            internal_values |= dict(zip("ifgo", np.split(gates, 4, axis=-2), strict=True), c=c[1:])
        unit_count = min(MAX_DISPLAYED_UNIT_COUNT, MAX_CELL_COUNT // len(sequence_pair[0]))
        # Each array has shape (units, time steps).
        arrays = {
            name: to_finite_float32(values[:, 0, :unit_count, 0].T)
            for name, values in internal_values.items()
        }
        arrays["x"] = to_finite_float32(sequence_pair[0, :, 0])

        # The layers after the recurrent one. They receive each time step's state as one example.
        head = network.slice_layers(slice(k + 1, None))
        # Transposed to (sequences, units, time steps), so that the two sequences are evaluated as two stack
        # members.
        a = head.forward(forward_cache.h[1:, 0].transpose(2, 1, 0).copy()).values[-1]
        arrays["answers"] = np.stack(
            [compute_probabilities(spec.output_head, sequence_logits[None])[1] for sequence_logits in a]
        )
        return VisualizationData(arrays, {"label": int(spec.split.y[example_index]), "units": layer.units})


class GradientFlow(SequenceVisualization):
    """The norm of ∂L/∂h at each time step, and of ∂L/∂c for an LSTM, averaged over a sample."""

    type: Literal["lookback"] = "lookback"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        return compute_gradient_flow(render_context.spec, render_context.state)


class InitialGradientFlow(SequenceVisualization):
    """The gradient norms of `GradientFlow`, at initialization."""

    is_static = True
    type: Literal["first_lookback"] = "first_lookback"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        return compute_gradient_flow(render_context.spec, State(render_context.spec.create_initial_arrays()))


def find_recurrent_layer(spec: NetworkSpec) -> tuple[int, Recurrent]:
    """Returns the index of the recurrent layer, and the layer.

    It removes the time axis, so a network has only one.
    """
    indexed_nodes = enumerate(spec.layout.places)
    return next((k, node.layer) for k, node in indexed_nodes if isinstance(node.layer, Recurrent))


@np.errstate(all="ignore")
def compute_gradient_flow(spec: NetworkSpec, state: State) -> VisualizationData:
    """Computes the gradient norm at each time step in float64, since a vanishing gradient soon underflows
    float32.
    """
    source_network, (k, layer) = spec.build_network(state), find_recurrent_layer(spec)
    network = Network(
        spec.layout, source_network.theta.astype(float), source_network.statistics.astype(float)
    )
    x, y = sample_training_batch(
        spec, max(1, min(MAX_EXAMPLE_COUNT, estimate_max_traced_examples(spec, 20_000)))
    )
    trace = network.forward(x.astype(float))
    dy = network.backward(trace, spec.output_head.loss.compute_delta(trace.values[-1], y))[
        len(network.bound_layers) - k - 1
    ]
    deltas = layer.backward_through_time(dy, trace.caches[k])

    def compute_mean_norms(delta: Array) -> Array:
        return np.fmin(np.linalg.norm(delta[:, 0], axis=1).mean(axis=1), MAX_FINITE_VALUE)

    return VisualizationData(
        {"h": compute_mean_norms(deltas.h)}
        | ({} if deltas.c is None else {"c": compute_mean_norms(deltas.c)})
    )
