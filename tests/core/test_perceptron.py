import numpy as np
import pytest
from pydantic import ValidationError
from scipy.optimize import linprog, minimize

from glassnet.core import Run
from glassnet.core.labs.neurons.perceptron_visualizations import PerceptronUpdate, SeparabilityVisualization
from glassnet.core.labs.neurons.separability import compute_separability
from glassnet.core.visualizations.base import RenderContext

UNIT_SQUARE_CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def create_perceptron(x=None, y=None, seed=0, **data):
    data = {"name": "inline", "x": x, "y": y} if x else {"name": "sides", **data}
    return Run({"kind": "perceptron", "data": data, "seed": seed})


def test_updates_match_textbook_algorithm():
    run = create_perceptron().train(1000)
    w, update_count, has_converged = np.zeros(3), 0, False
    while not has_converged:
        has_converged = True
        for x, y in zip(*run.spec.training_set, strict=True):
            if (w @ x >= 0) != y:
                w, update_count, has_converged = w + (2 * y - 1) * x, update_count + 1, False
    assert (run.state.status, run.state.clock.step) == ("finished", update_count)
    assert run.weights["w"].tolist() == w.tolist()


@pytest.mark.parametrize("gap", [0.1, 0.3, 1])
def test_converges_on_separable_data_within_mistake_bound(gap):
    for seed in range(10):
        run = create_perceptron(gap=gap, seed=seed).train(100_000)
        assert run.state.status == "finished"
        assert 0 < run.metrics["updates"] <= run.metrics["bound"]
        assert run.predict(run.spec.split.x).ravel().tolist() == run.spec.split.y.tolist()


def test_xor_has_zero_margin_and_never_converges():
    run = create_perceptron(UNIT_SQUARE_CORNERS, [0, 1, 1, 0])
    assert run.metrics["margin"] == 0
    assert "bound" not in run.metrics
    assert run.train(2000).state.status == "going"
    assert run.history["missed"].min() > 0


def test_sliced_training_gives_same_weights():
    uninterrupted_run, sliced_run = (
        create_perceptron(noise=0.5).train(100),
        create_perceptron(noise=0.5).train(37).train(63),
    )
    assert uninterrupted_run.state.clock.step == 100
    assert uninterrupted_run.weights["w"].tolist() == sliced_run.weights["w"].tolist()


def test_all_positive_labels_finish_with_zero_weights():
    assert create_perceptron(UNIT_SQUARE_CORNERS, [1, 1, 1, 1]).state.status == "finished"


@pytest.mark.parametrize(("middle_y", "is_separable"), [(0.2, False), (0.20000000000000004, True)])
def test_separability_is_exact_to_one_ulp(middle_y, is_separable):
    run = create_perceptron([[0.1, 0.1], [0.2, middle_y], [0.3, 0.3]], [1, 0, 1])
    assert (run.metrics["margin"] > 0) == is_separable


def test_separability_and_margin_agree_with_scipy():
    rng, separable_flags = np.random.default_rng(0), []
    for _ in range(150):
        example_count, input_count = rng.integers(2, 10), rng.integers(1, 5)
        x = np.column_stack([np.ones(example_count), rng.integers(-2, 3, (example_count, input_count))])
        y = rng.integers(2, size=example_count)
        z, separation = x * (2 * y - 1)[:, None], compute_separability(x, y)
        lp_result = linprog(np.zeros(input_count + 1), -z, -np.ones(example_count), bounds=(None, None))
        assert separation.is_separable == lp_result.success
        if lp_result.success:
            constraint = {"type": "ineq", "fun": lambda w, z=z: z @ w - 1}
            min_norm_result = minimize(lambda w: w @ w, lp_result.x, constraints=constraint)
            assert separation.margin == pytest.approx(min_norm_result.fun**-0.5, rel=1e-3)
        separable_flags.append(lp_result.success)
    assert 30 < sum(separable_flags) < 120


def test_high_dimensional_data_converges_without_margin_metric():
    run = create_perceptron(np.eye(12).tolist(), [0, 1] * 6).train(1000)
    assert run.state.status == "finished"
    assert "margin" not in run.metrics


def test_visualization_predicts_next_update():
    run = create_perceptron().train(4)
    arrays, info = PerceptronUpdate().draw(RenderContext(run.spec, run.state))
    next_update = info["next"]
    assert arrays["wrong"][next_update["point"]]
    assert next_update["w"] == pytest.approx(info["w"] + next_update["sign"] * np.array(next_update["x"]))
    assert next_update["w"] == run.train(1).weights["w"].tolist()


def test_xor_convex_hulls_intersect_at_center():
    run = create_perceptron(UNIT_SQUARE_CORNERS, [0, 1, 1, 0])
    info = SeparabilityVisualization().draw(RenderContext(run.spec, run.state)).info
    assert (info["separable"], info["meeting"]) == (False, [0.5, 0.5])


@pytest.mark.parametrize("data", [{"name": "blobs"}, {"name": "sine"}, {"name": "xor", "size": 5001}])
def test_unsupported_data_is_rejected(data):
    with pytest.raises(ValidationError, match=r"data: (A perceptron is|The data has 5001 points)"):
        Run({"kind": "perceptron", "data": data})
