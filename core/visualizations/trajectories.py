"""The weight trajectories of a comparison's networks, over their shared loss landscape."""

from typing import Literal, cast

import numpy as np

from ..arrays import Array
from ..runs.comparison import Comparison
from ..runs.network_spec import NetworkSpec
from ..runs.spec import Spec
from ..runs.state import State
from .base import RenderContext, Visualization, VisualizationData
from .encoding import to_finite_float32
from .loss_landscape import (
    MAX_PARAMETER_COUNT,
    PlaneCacheEntry,
    describe_plane,
    get_clipped_theta,
    list_trajectory_states,
    render_landscape,
)

MAX_TRAJECTORY_COUNT = 12
FITTED_POINT_COUNT = 24  # per trajectory; the fit takes cubic time in the total point count
# A trajectory that ends this many times farther from its start than the best run's is excluded from the fit.
OUTLIER_DISTANCE_RATIO = 10


class MemberTrajectoryVisualization(Visualization):
    """Supports a few networks that have the same loss function and differ only in how they are trained."""

    def supports_spec(self, spec: Spec) -> bool:
        if not isinstance(spec, Comparison) or len(spec.runs) > MAX_TRAJECTORY_COUNT:
            return False
        networks = [run for run in spec.runs if isinstance(run, NetworkSpec) and run.data.info.count]
        return (
            len(networks) == len(spec.runs)
            and all(get_loss_surface_key(run) == get_loss_surface_key(networks[0]) for run in networks)
            and networks[0].layout.sizes["theta"] * len(networks) <= MAX_PARAMETER_COUNT
        )


class MemberTrajectories(MemberTrajectoryVisualization):
    """Every member's trajectory, over the training loss on a plane through the best member's weights."""

    period, uses_trajectory = 1.0, True
    type: Literal["paths"] = "paths"

    def draw(self, render_context: RenderContext[Comparison]) -> VisualizationData:
        states, members = list_trajectory_states(render_context), render_context.state.members
        # (member, n, parameters)
        trajectories = np.stack([stack_member_thetas(state) for state in states], axis=1)
        best_index = min(range(len(members)), key=lambda i: get_ranking_key(members[i]))
        best_context = RenderContext(
            cast(NetworkSpec, render_context.spec.runs[best_index]),
            members[best_index],
            render_context.full_resolution,
        )

        fitted_trajectories = select_trajectories_to_fit(trajectories, best_index)
        plane, arrays, info = render_landscape(render_context, "paths", fitted_trajectories, best_context)
        paths = to_finite_float32(plane.project(trajectories))
        return VisualizationData(arrays | {"paths": paths}, info | {"leader": best_index})


class MemberPositions(MemberTrajectoryVisualization):
    """The positions of the members' current weights on the last `paths` plane.

    It is cheap enough for every frame.
    """

    type: Literal["positions"] = "positions"

    def draw(self, render_context: RenderContext[Comparison]) -> VisualizationData:
        cache_entry: PlaneCacheEntry | None = render_context.render_cache.get("paths")
        if not cache_entry or cache_entry.generation != render_context.generation:
            return VisualizationData(info={"plane": None, "share": None})
        return VisualizationData(
            {"": to_finite_float32(cache_entry.plane.project(stack_member_thetas(render_context.state)))},
            describe_plane(cache_entry),
        )


def get_loss_surface_key(spec: NetworkSpec) -> object:
    """The fields that determine the training loss for given weights. The seed determines the data."""
    return spec.layers, spec.data, spec.seed, spec.output, spec.loss, spec.silenced


def stack_member_thetas(state: State) -> Array:
    return np.array([get_clipped_theta(member) for member in state.members])


def get_ranking_key(member: State) -> tuple[bool, float]:
    """Returns a sort key that orders members by training loss, with diverged members last."""
    return member.status == "diverged", member.metrics["train_loss"]


def select_trajectories_to_fit(trajectories: Array, best_index: int) -> list[Array]:
    """Returns subsampled trajectories, the best run's first.

    Outliers are excluded, because one would shrink the others to a point.
    """
    distances = np.linalg.norm(trajectories[:, -1] - trajectories[:, 0], axis=-1)
    inlier_indices = [
        i
        for i in range(len(trajectories))
        if i != best_index and distances[i] <= OUTLIER_DISTANCE_RATIO * distances[best_index]
    ]
    time_indices = np.unique(
        np.linspace(0, trajectories.shape[1] - 1, FITTED_POINT_COUNT).round().astype(int)
    )
    return [trajectories[i, time_indices] for i in (best_index, *inlier_indices)]
