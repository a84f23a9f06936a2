"""A preview of the optimizers' trajectories on a loss surface, before the run starts."""

from typing import Literal

import numpy as np

from glassnet.core.runs.advance import Progress, advance
from glassnet.core.runs.comparison import Comparison
from glassnet.core.runs.spec import Spec
from glassnet.core.visualizations.base import RenderContext, Visualization, VisualizationData

from .spec import SurfaceSpec

PREVIEW_STEP_COUNT = 200
MAX_RUN_COUNT = 10  # the preview is recomputed on every slider change


class TrajectoryPreview(Visualization):
    """The history rows that the first `PREVIEW_STEP_COUNT` steps will produce.

    Empty if the run is past step 0, as it can be after an edit or a rewind.
    """

    is_static = True
    type: Literal["forecast"] = "forecast"

    def supports_spec(self, spec: Spec) -> bool:
        runs = spec.runs if isinstance(spec, Comparison) else ()
        return 0 < len(runs) <= MAX_RUN_COUNT and all(isinstance(run, SurfaceSpec) for run in runs)

    def draw(self, render_context: RenderContext[Comparison]) -> VisualizationData:
        columns = ["step", "epoch", *render_context.spec.metric_names]
        progress = Progress(
            render_context.spec,
            render_context.state,
            goal=0 if render_context.state.clock.step else PREVIEW_STEP_COUNT,
        )
        advance([progress])
        return VisualizationData(
            {"": np.array(progress.rows).reshape(-1, len(columns))}, {"columns": columns}
        )
