"""Each surface's gradient, minima and suggested learning rates, and optimizer runs on it."""

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.labs.surfaces.analytic import Bowl
from glassnet.core.labs.surfaces.base import Surface
from glassnet.core.labs.surfaces.fitted import FittedSurface
from glassnet.core.labs.surfaces.spec import CONVERGENCE_STEP_COUNT
from glassnet.core.optimizers import Optimizer
from glassnet.core.runs.advance import Progress, advance
from glassnet.core.runs.spec import read_spec
from glassnet.core.visualizations.base import RenderContext, Visualization
from tests.helpers.server import ROOT

SURFACES = Surface.get_variants()
CONVERGENCE_TARGET = {"metric": "arrival", "at_least": 1}
for_each_surface = pytest.mark.parametrize("name", SURFACES)
for_each_optimizer = pytest.mark.parametrize("optimizer_type", Optimizer.get_variants())


def build_spec(name, optimizer_type="sgd", **fields):
    return {"kind": "surface", "surface": {"name": name}, "optimizer": {"type": optimizer_type}} | fields


def render_visualization(run, visualization_name, **options):
    return Visualization.get_variants()[visualization_name](**options).draw(
        RenderContext(run.spec, run.state)
    )


@pytest.mark.parametrize(
    "surface", [*(surface_class() for surface_class in SURFACES.values()), Bowl(stretch=7, rotation=25)]
)
def test_gradient_matches_finite_differences(surface):
    left, right, bottom, top = surface.metadata.extent
    x, y = np.random.default_rng(0).uniform([left, bottom], [right, top], (200, 2)).T
    h = 1e-6
    dx = (surface.compute_loss(x + h, y) - surface.compute_loss(x - h, y)) / (2 * h)
    dy = (surface.compute_loss(x, y + h) - surface.compute_loss(x, y - h)) / (2 * h)
    np.testing.assert_allclose(surface.compute_gradient(x, y), [dx, dy], rtol=1e-6, atol=1e-7)


@for_each_surface
def test_minima_are_global_and_just_below_convergence_threshold(name):
    surface = SURFACES[name]()
    x, y = np.array(surface.metadata.minima, float).T
    assert np.hypot(*surface.compute_gradient(x, y)).max() < 1e-4
    assert surface.compute_loss(x, y).max() <= surface.compute_loss_grid(201).min() + 1e-9
    assert surface.compute_loss(x, y).max() < surface.metadata.goal
    assert (surface.compute_loss_grid(201) <= surface.metadata.goal).mean() < 0.002
    assert f"`{name}`" in (ROOT / "docs/surfaces.md").read_text(encoding="utf-8")


@for_each_optimizer
@pytest.mark.parametrize("name", [name for name in SURFACES if name != "rastrigin"])
def test_every_optimizer_converges_at_suggested_learning_rate(name, optimizer_type):
    run = Run(build_spec(name, optimizer_type, target=CONVERGENCE_TARGET)).train(
        steps=4000 if name == "rosenbrock" else 2000
    )
    assert run.spec.optimizer.learning_rate == SURFACES[name]().metadata.rates[optimizer_type]
    assert run.state.status == "finished"
    assert run.metrics["arrival"] == run.state.clock.step - CONVERGENCE_STEP_COUNT + 1


@for_each_optimizer
def test_rastrigin_local_minimum_is_not_counted_as_convergence(optimizer_type):
    metrics = Run(build_spec("rastrigin", optimizer_type)).train(300).metrics
    assert (metrics["x"], metrics["y"]) == pytest.approx((-1.99, 0.995), abs=0.01)
    assert metrics["arrival"] == 0


@for_each_optimizer
@pytest.mark.parametrize("name", FittedSurface.get_variants())
def test_suggested_learning_rates_work_with_batch_size_one(name, optimizer_type):
    history = Run(build_spec(name, optimizer_type, batch_size=1)).train(steps=600).history["train_loss"]
    assert history[-100:].mean() < history[0] / 4


def test_overshooting_minimum_is_not_counted_as_convergence():
    optimizer = {"type": "momentum", "learning_rate": 0.5, "gamma": 0.95}
    history = Run(build_spec("bowl", start=[0, 3], optimizer=optimizer)).train(400).history
    is_below_threshold = history["train_loss"] <= Bowl.metadata.goal
    convergence_step = int(history["arrival"][-1])
    assert is_below_threshold[: convergence_step - 1].any()
    assert (
        is_below_threshold[convergence_step - 1 : convergence_step + CONVERGENCE_STEP_COUNT].tolist()
        == [False] + [True] * CONVERGENCE_STEP_COUNT
    )


@pytest.mark.parametrize(("rate", "status"), [(1.95, "going"), (2.05, "diverged")])
def test_sgd_diverges_on_bowl_when_rate_exceeds_two_over_curvature(rate, status):
    run = Run(build_spec("bowl", optimizer={"type": "sgd", "learning_rate": rate})).train(500)
    assert run.state.status == status
    assert np.isfinite(run.weights["point"]).all()


def test_standardization_converges_faster_to_same_loss():
    optimizer = {"type": "sgd", "learning_rate": 0.02}
    unstandardized_run, standardized_run = (
        Run(build_spec(name, optimizer=optimizer)).train(3000) for name in ("line", "line_standardized")
    )
    assert 0 < standardized_run.metrics["arrival"] < unstandardized_run.metrics["arrival"] / 3
    assert standardized_run.metrics["train_loss"] == pytest.approx(unstandardized_run.metrics["train_loss"])


def test_smaller_batches_give_lower_loss_per_epoch_and_noisier_steps():
    runs = [Run(build_spec("line_standardized", batch_size=size)).train(epochs=1) for size in (1, 15, 40)]
    assert [run.state.clock.step for run in runs] == [40, 3, 1]
    losses = [run.metrics["train_loss"] for run in runs]
    assert losses == sorted(losses)
    loss_increases = [(np.diff(run.train(steps=200).history["train_loss"]) > 1e-12).any() for run in runs]
    assert loss_increases == [True, True, False]


def test_schedule_scales_learning_rate():
    schedule = {"type": "step", "every": 1, "factor": 0.5}
    run = Run(
        build_spec("bowl", start=[0, 1], optimizer={"type": "sgd", "learning_rate": 0.5}, schedule=schedule)
    )
    assert run.train(3).history["y"].tolist() == [1, 0.5, 0.375, 0.328125]


@for_each_surface
@pytest.mark.parametrize("optimizer_type", ["nesterov", "adam"])
def test_stacking_and_slicing_are_bit_exact(name, optimizer_type):
    specs = [
        read_spec(
            build_spec(
                name, optimizer={"type": optimizer_type, "learning_rate": rate}, seed=seed, batch_size=7
            )
        )
        for seed, rate in enumerate([1e-4, 3e-4, 1e9, 5e-4, 2e-4])
    ]
    stacked = [Progress(member_spec, member_spec.start(), 0) for member_spec in specs]
    for target_step in 37, 60:
        for member in stacked:
            member.goal = target_step
        advance(stacked)
    for member in stacked:
        unstacked_state = Run(member.spec).train(steps=60).state
        assert (member.state.metrics, member.state.clock) == (unstacked_state.metrics, unstacked_state.clock)


def test_height_map_has_top_row_first():
    arrays, info = render_visualization(Run(build_spec("rosenbrock")), "heights", side=5)
    assert (info["extent"], info["low"]) == ((-2, 2, -1, 3), 0)
    assert arrays[""][[0, 2, 4], [0, 3, 4]].tolist() == [109, 0, 2501]


def test_undefined_formula_region_gets_maximum_height():
    arrays, info = render_visualization(
        Run({"kind": "surface", "surface": {"name": "formula", "text": "log(x)"}}), "heights"
    )
    assert info["undefined"] == pytest.approx(0.5, abs=0.01)
    assert (arrays[""][:, :60] == info["high"]).all()
    assert info["high"] == pytest.approx(np.log(5))


def test_fit_shows_current_line_and_next_batch():
    run = Run(build_spec("line", batch_size=6)).train(steps=9)
    (arrays, info), (w, b) = render_visualization(run, "fit"), run.weights["point"]
    assert arrays[""][[0, -1]] == pytest.approx(w * np.array(info["extent"][:2]) + b)
    x, y = arrays["points"][arrays["batch"] == 1].T
    step = run.train(steps=1).weights["point"] - [w, b]
    error = w * x + b - y
    assert len(x) == 6
    assert step == pytest.approx(-0.02 * np.array([(error * x).mean(), error.mean()]), rel=1e-4)


@for_each_optimizer
def test_displayed_update_matches_next_step(optimizer_type):
    run = Run(
        build_spec("line", optimizer_type, batch_size=5, schedule={"type": "cosine", "epochs": 5})
    ).train(steps=19)
    update, point_before = render_visualization(run, "update").info, run.weights["point"]
    point_after = run.train(steps=1).weights["point"]
    assert update["point"] == pytest.approx(point_before, rel=1e-5)
    assert update["step"] == pytest.approx(point_after - point_before, rel=1e-5)
    assert {name for name in ("ahead", "velocity", "scale") if update[name]} == {
        "sgd": set(),
        "momentum": {"velocity"},
        "nesterov": {"velocity", "ahead"},
        "adagrad": {"scale"},
        "rmsprop": {"scale"},
    }.get(optimizer_type, {"velocity", "scale"})


def test_nesterov_vectors_sum_to_step_and_gradient_is_at_lookahead():
    run = Run(build_spec("himmelblau", "nesterov")).train(5)
    update = {name: np.array(value) for name, value in render_visualization(run, "update").info.items()}
    assert update["ahead"] == pytest.approx(update["point"] + update["velocity"], rel=1e-4)
    assert update["step"] == pytest.approx(update["velocity"] + update["push"], rel=1e-4)
    assert update["gradient"] == pytest.approx(run.spec.surface.compute_gradient(*update["ahead"]), rel=1e-4)


@pytest.mark.parametrize("optimizer_type", ["adam", "adamw"])
def test_displayed_adam_values_satisfy_update_equations(optimizer_type):
    update = render_visualization(Run(build_spec("beale", optimizer_type)).train(4), "update").info
    current = {term["symbol"]: np.array(term["value"]) for term in update["numbers"]}
    previous = {term["symbol"]: np.array(term.get("before")) for term in update["numbers"]}
    assert (previous["t"], current["t"]) == (4, 5)
    assert current["m"] == pytest.approx(
        current["β₁"] * previous["m"] + (1 - current["β₁"]) * current["g"], rel=1e-4
    )
    assert current["m̂"] == pytest.approx(current["m"] / (1 - current["β₁"] ** 5), rel=1e-4)
    assert current["v̂"] == pytest.approx(current["v"] / (1 - current["β₂"] ** 5), rel=1e-4)
    assert update["scale"] == pytest.approx(current["η"] / np.sqrt(current["v̂"]), rel=1e-4)
