"""The datasets that are plotted behind the visualizations of a comparison's runs."""

from typing import Literal

from pydantic import Field

from ..runs.comparison import Comparison
from .base import RenderContext, Visualization, VisualizationData
from .members import MemberVisualization


class MemberDatasets(MemberVisualization):
    """The data of every run. It is separate from `members`, so that it is not sent again with each frame."""

    type: Literal["backdrops"] = "backdrops"
    of: tuple[Visualization, ...] = Field(
        default_factory=lambda: [{"type": "points"}], validate_default=True, max_length=8
    )

    def draw(self, render_context: RenderContext[Comparison]) -> VisualizationData:
        return self.draw_members(render_context, slice(None))
