"""Visualizations of a loss surface and of the data that defines it."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from glassnet.core.runs.batches import get_next_example_indices
from glassnet.core.runs.spec import Spec
from glassnet.core.visualizations.base import RenderContext, Visualization, VisualizationData
from glassnet.core.visualizations.encoding import to_finite_float32

from .fitted import FittedSurface
from .spec import SurfaceSpec

CURVE_POINT_COUNT = 64


class SurfaceVisualization(Visualization):
    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, SurfaceSpec)


class LossGrid(SurfaceVisualization):
    """The loss on a grid. Undefined values are replaced with the maximum."""

    is_static = True
    type: Literal["heights"] = "heights"
    side: Annotated[int, Field(ge=2, le=257)] = 121

    def draw(self, render_context: RenderContext[SurfaceSpec]) -> VisualizationData:
        surface = render_context.spec.surface
        losses = surface.compute_loss_grid(self.side)
        is_defined = np.isfinite(losses)
        defined_losses = to_finite_float32(losses[is_defined]) if is_defined.any() else np.zeros(1)
        info = {
            "low": float(defined_losses.min()),
            "high": float(defined_losses.max()),
            "undefined": float(np.mean(~is_defined)),
        }
        return VisualizationData(
            {"": to_finite_float32(np.where(is_defined, losses, defined_losses.max()))},
            surface.metadata._asdict() | info,
        )


class ModelFit(Visualization):
    """The examples, the next mini-batch, and the model's curve for the current parameters."""

    type: Literal["fit"] = "fit"

    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, SurfaceSpec) and isinstance(spec.surface, FittedSurface)

    def draw(self, render_context: RenderContext[SurfaceSpec]) -> VisualizationData:
        spec, surface = render_context.spec, render_context.spec.surface
        assert isinstance(surface, FittedSurface)
        w, b = render_context.state.arrays["theta"]
        batch_mask = np.zeros(spec.epoch_plan.example_count, np.uint8)
        batch_mask[get_next_example_indices([spec], spec.epoch_plan, [render_context.state.clock], 1)] = 1
        arrays = {
            "": to_finite_float32(
                surface.predict(w, b, np.linspace(*surface.plot_extent[:2], CURVE_POINT_COUNT))
            ),
            "points": to_finite_float32(np.column_stack(surface.examples)),
            "predictions": to_finite_float32(surface.predict(w, b, surface.examples[0])),
            "batch": batch_mask,
        }
        return VisualizationData(arrays, {"extent": surface.plot_extent})
