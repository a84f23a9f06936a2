"""Visualizations of the runs in a comparison."""

from typing import Any, Literal

from pydantic import Field

from ..arrays import Array
from ..runs.comparison import Comparison
from ..runs.spec import Spec
from .base import RenderContext, Visualization, VisualizationData

MAX_FULL_RESOLUTION_MEMBER_COUNT = 9  # with more members, the plots are too small to need full resolution


class MemberVisualization(Visualization):
    of: tuple[Visualization, ...] = Field(
        default_factory=lambda: [{"type": "boundary"}, {"type": "guesses"}, {"type": "reconstructions"}],
        validate_default=True,
        max_length=8,
    )

    @property
    def period(self) -> float:  # type: ignore[override]
        return min((visualization.period for visualization in self.of), default=0)

    @property
    def is_static(self) -> bool:  # type: ignore[override]
        return all(visualization.is_static for visualization in self.of)

    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, Comparison) and any(self._filter_supported(run) for run in spec.runs)

    def draw_members(
        self, render_context: RenderContext[Comparison], member_slice: slice
    ) -> VisualizationData:
        members = list(zip(render_context.spec.runs, render_context.state.members, strict=True))[member_slice]
        arrays: dict[str, Array] = {}
        infos: list[dict[str, Any]] = [{} for _ in members]
        for i, (run, state) in enumerate(members):
            member_context = RenderContext(
                run,
                state,
                render_context.full_resolution and len(members) <= MAX_FULL_RESOLUTION_MEMBER_COUNT,
                render_context.generation,
            )
            for visualization in self._filter_supported(run):
                if data := visualization.draw(member_context):
                    arrays |= {
                        f"{i}.{name}": array for name, array in visualization.get_named_arrays(data).items()
                    }
                    infos[i][visualization.type] = data.info or {}
        return VisualizationData(arrays, infos)

    def _filter_supported(self, run: Spec) -> list[Visualization]:
        return [
            visualization
            for visualization in self.of
            if visualization.supports_spec(run) and not visualization.uses_trajectory
        ]


class AllMembers(MemberVisualization):
    """The visualizations in `of`, for every run."""

    type: Literal["members"] = "members"

    def draw(self, render_context: RenderContext[Comparison]) -> VisualizationData:
        return self.draw_members(render_context, slice(None))


class SingleMember(MemberVisualization):
    """The visualizations in `of` for one run, for data that all runs share. `run` is its index."""

    type: Literal["first"] = "first"
    run: int = Field(0, ge=0)

    def draw(self, render_context: RenderContext[Comparison]) -> VisualizationData:
        run = min(self.run, len(render_context.spec.runs) - 1)  # an edit may have removed the requested run
        return self.draw_members(render_context, slice(run, run + 1))
