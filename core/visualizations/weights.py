"""The weights and gradients that the network diagram displays."""

from typing import Literal

from ..arrays import Array
from ..nn.layout import Layout
from ..runs.network_spec import NetworkSpec
from .base import NetworkVisualization, RenderContext, VisualizationData
from .dataset import MAX_DISPLAYED_UNIT_COUNT
from .encoding import to_finite_float32
from .gradient_probe import GradientProbe


class Weights(NetworkVisualization):
    """Each dense layer's weights and biases."""

    period, needs_examples = 0.18, False
    type: Literal["weights"] = "weights"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        return encode_dense_layers(render_context.spec.layout, render_context.state.arrays["theta"])


class Gradients(NetworkVisualization):
    """The gradient of the training loss with respect to each dense layer's weights and biases."""

    period = 0.18
    type: Literal["gradients"] = "gradients"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        return encode_dense_layers(
            render_context.spec.layout, render_context.compute_once(GradientProbe).gradient
        )


def encode_dense_layers(layout: Layout, theta: Array) -> VisualizationData:
    arrays = {}
    for layer, (W, b) in enumerate(layout.get_dense_parameters(theta)):
        arrays[f"{layer}.W"] = to_finite_float32(W[:MAX_DISPLAYED_UNIT_COUNT, :MAX_DISPLAYED_UNIT_COUNT])
        arrays[f"{layer}.b"] = to_finite_float32(b[:MAX_DISPLAYED_UNIT_COUNT])
    return VisualizationData(arrays, {"names": [layout.places[k].name for k in layout.dense_indices]})
