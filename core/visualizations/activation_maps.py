"""The activation of each hidden unit over a grid of inputs."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..arrays import Array
from ..runs.network_spec import NetworkSpec
from ..runs.spec import Spec
from .base import RenderContext, VisualizationData
from .compute_budget import estimate_max_traced_examples
from .dataset import MAX_DISPLAYED_UNIT_COUNT, compute_available_inputs, count_available_inputs
from .encoding import quantize_signed, round_significant, to_finite_float32
from .grid import Grid, GridVisualization, build_network


class ActivationMaps(GridVisualization):
    """A small heatmap for each hidden unit."""

    period = 0.33
    type: Literal["units"] = "units"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        widths = render_context.spec.layout.hidden_widths
        displayed_count = sum(min(width, MAX_DISPLAYED_UNIT_COUNT) for width in widths) or 1
        grid_size, budget_us, max_bytes = (
            (48, 100_000, 300_000) if render_context.full_resolution else (16, 10_000, 40_000)
        )
        grid = self.create_grid(
            render_context.spec,
            grid_size,
            min(estimate_max_traced_examples(render_context.spec, budget_us), max_bytes // displayed_count),
        )
        maps = (
            grid.reshape_to_grid(quantize_signed(h[:MAX_DISPLAYED_UNIT_COUNT]))
            for h in compute_hidden_activations(render_context, grid)
        )
        return VisualizationData(
            {str(layer): layer_maps for layer, layer_maps in enumerate(maps)}, {"widths": widths}
        )


class UnitActivationMap(GridVisualization):
    """A large heatmap of one unit. `layer` −1 selects the available input features."""

    period = 0.08
    type: Literal["unit"] = "unit"
    layer: Annotated[int, Field(ge=-1)]
    unit: Annotated[int, Field(ge=0)]

    def supports_spec(self, spec: Spec) -> bool:
        if not (super().supports_spec(spec) and isinstance(spec, NetworkSpec)):
            return False
        widths = [
            min(count_available_inputs(spec.data), MAX_DISPLAYED_UNIT_COUNT),
            *spec.layout.hidden_widths,
        ]
        return self.layer + 1 < len(widths) and self.unit < widths[self.layer + 1]

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        grid_size, budget_us = (128, 60_000) if render_context.full_resolution else (48, 10_000)
        grid = self.create_grid(
            render_context.spec, grid_size, estimate_max_traced_examples(render_context.spec, budget_us)
        )
        layer = (
            compute_available_inputs(grid)
            if self.layer < 0
            else compute_hidden_activations(render_context, grid)[self.layer]
        )
        values = to_finite_float32(layer[self.unit])
        info = {"layer": self.layer, "unit": self.unit, "peak": round_significant(np.abs(values).max(), 4)}
        return VisualizationData({"": grid.reshape_to_grid(quantize_signed(values))}, info)


def compute_hidden_activations(render_context: RenderContext[NetworkSpec], grid: Grid) -> list[Array]:
    """For each hidden layer, the inputs of the next dense layer, with shape `(unit, n)`."""
    values = render_context.compute_once(build_network).forward(grid.get_batch()).values
    return [values[k][0] for k in render_context.spec.layout.dense_indices[1:]]
