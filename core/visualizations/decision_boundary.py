"""The network's predictions over a grid of inputs."""

from typing import Literal

import numpy as np

from ..arrays import Array
from ..nn.output_head import OutputHead
from ..runs.network_spec import NetworkSpec
from .base import RenderContext, VisualizationData
from .compute_budget import estimate_max_examples
from .dataset import get_target_range
from .encoding import quantize_fractions, to_finite_float32
from .grid import GridVisualization, build_network


class DecisionBoundary(GridVisualization):
    """The decision regions of a classifier, or the fitted function of a 1-D or 2-D regression."""

    type: Literal["boundary"] = "boundary"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        spec = render_context.spec
        preview_grid_size = 28 if render_context.is_degraded else 48
        grid_size, budget_us, max_bytes = (
            (160, 150_000, 400_000) if render_context.full_resolution else (preview_grid_size, 10_000, 24_000)
        )
        grid = self.create_grid(
            spec,
            grid_size,
            min(estimate_max_examples(spec, budget_us), max_bytes // spec.output_head.output_count),
        )
        predictions = spec.split.decode(
            compute_predictions(
                spec.output_head, render_context.compute_once(build_network).compute_outputs(grid.get_batch())
            )
        )
        if len(grid.shape) == 1:
            return VisualizationData({"": to_finite_float32(predictions)})
        if not spec.output_head.classes:
            low, high = get_target_range(spec)
            predictions = (predictions - low) / (high - low)
        return VisualizationData({"": grid.reshape_to_grid(quantize_fractions(predictions))})


def compute_predictions(output_head: OutputHead, a: Array) -> Array:
    """Returns regression values, or class scores in [0, 1], as `(channel, n)`.

    Two classes have one channel.
    """
    y_hat: Array = output_head.loss.output.forward(a)[0]
    if not output_head.classes:
        return y_hat
    if output_head.output_count == 1:
        return np.clip((y_hat - output_head.negative_target) / (1 - output_head.negative_target), 0, 1)
    return y_hat[1:] if output_head.classes == 2 else np.clip(y_hat, 0, 1)


def compute_probabilities(output_head: OutputHead, a: Array) -> Array:
    """Returns the score of each class, in [0, 1], as `(class, n)`."""
    probabilities = to_finite_float32(compute_predictions(output_head, a))
    return np.concatenate([1 - probabilities, probabilities]) if output_head.classes == 2 else probabilities
