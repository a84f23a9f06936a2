"""Trajectories of several networks on a shared loss landscape."""

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.visualizations.base import RenderContext
from glassnet.core.visualizations.member_datasets import MemberDatasets
from glassnet.core.visualizations.trajectories import MemberPositions, MemberTrajectories

X = np.linspace(0, 2, 20)[:, None]
LINE_DATA = {"name": "inline", "task": "regression", "x": X.tolist(), "y": (3 * X - 1).tolist()}


def create_comparison(*members, **shared_fields):
    return Run(
        {"kind": "comparison", "runs": [{"kind": "network"} | shared_fields | member for member in members]}
    )


def build_optimizer_fields(name, learning_rate):
    return {"optimizer": {"type": name, "learning_rate": learning_rate}}


@np.errstate(all="ignore")
def train_and_render_trajectories(run, epochs):
    trajectory = [run.state, *(run.train(epochs=1).state for _ in range(epochs))]
    render_context = RenderContext(run.spec, run.state, trajectory=trajectory)
    return MemberTrajectories().draw(render_context), render_context


def test_two_parameter_trajectories_match_landscape_losses():
    run = create_comparison(
        build_optimizer_fields("sgd", 0.05),
        build_optimizer_fields("momentum", 0.1),
        build_optimizer_fields("adam", 0.1),
        data=LINE_DATA,
        layers=[],
    )
    (arrays, info), render_context = train_and_render_trajectories(run, 30)
    columns, rows_from_bottom = np.rint(arrays["paths"].T * 40).astype(int)
    losses = [
        [member.metrics["train_loss"] for member in state.members] for state in render_context.trajectory
    ]
    assert info["share"] == 1
    assert arrays["epochs"].tolist() == list(range(31))
    np.testing.assert_allclose(
        np.sqrt(arrays[""][40 - rows_from_bottom, columns]), np.sqrt(losses), atol=0.12
    )


def test_trajectories_share_start_and_plane_contains_best_member():
    run = create_comparison(
        build_optimizer_fields("sgd", 0.01),
        build_optimizer_fields("adam", 0.01),
        build_optimizer_fields("sgd", 0.03),
        data={"name": "circle"},
    )
    (arrays, info), render_context = train_and_render_trajectories(run, 10)
    starts, ends = arrays["paths"][:, 0], arrays["paths"][:, -1]
    assert np.ptp(starts, axis=0).tolist() == [0, 0]
    assert ((arrays["paths"] > 0) & (arrays["paths"] < 1)).all()
    assert info["leader"] == 1
    plane_weights = render_context.render_cache["paths"].plane.to_weights(ends[1])
    np.testing.assert_allclose(plane_weights, run.state.members[1].arrays["theta"], atol=1e-5)

    positions = MemberPositions().draw(render_context)
    np.testing.assert_allclose(positions.arrays[""], ends, atol=1e-6)
    assert positions.info["plane"] == info["plane"]


def test_diverged_member_does_not_rescale_other_trajectories():
    stable_members = [build_optimizer_fields("sgd", 0.05), build_optimizer_fields("adam", 0.1)]
    without_diverged, _ = train_and_render_trajectories(
        create_comparison(*stable_members, data=LINE_DATA, layers=[]), 20
    )
    with_diverged, render_context = train_and_render_trajectories(
        create_comparison(*stable_members, build_optimizer_fields("sgd", 30), data=LINE_DATA, layers=[]), 20
    )
    assert render_context.state.members[2].status == "diverged"
    assert all(np.isfinite(array).all() for array in with_diverged.arrays.values())
    np.testing.assert_allclose(with_diverged.arrays["paths"][:2], without_diverged.arrays["paths"], atol=1e-6)


def test_trajectories_have_one_point_before_training():
    (arrays, info), _ = train_and_render_trajectories(
        create_comparison(build_optimizer_fields("sgd", 0.1), build_optimizer_fields("adam", 0.1)), 0
    )
    assert info["share"] is None
    assert arrays["paths"].shape == (2, 1, 2)


@pytest.mark.parametrize(
    ("changes", "is_supported"),
    [
        ({"batch_size": 5}, True),
        ({"seed": 1}, False),
        ({"layers": []}, False),
        ({"data": {"name": "xor"}}, False),
        ({"loss": "squared"}, False),
    ],
)
def test_shared_landscape_requires_same_loss_function(changes, is_supported):
    assert MemberTrajectories().supports_spec(create_comparison({}, changes).spec) == is_supported


def test_each_member_has_its_own_background_points():
    run = create_comparison({"data": {"name": "xor", "size": 20}}, {"data": {"name": "xor", "size": 30}})
    arrays, _ = MemberDatasets().draw(RenderContext(run.spec, run.state))
    assert MemberDatasets().is_static
    assert [len(arrays[f"{i}.points.y"]) for i in (0, 1)] == [20, 30]
