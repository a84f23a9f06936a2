"""Each diagnosis is reported for a run with that failure, its fix helps, and healthy runs get no warning."""

from math import hypot
from statistics import NormalDist
from string import Formatter

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.data.classification_2d import Gauss
from glassnet.core.optimizers import Optimizer
from glassnet.core.visualizations.base import RenderContext
from glassnet.core.visualizations.diagnostics.baseline import estimate_bayes_accuracy
from glassnet.core.visualizations.diagnostics.visualization import Diagnostics


def build_layers(activation, *widths, pre_activation_layers=()):
    return [
        layer
        for units in widths
        for layer in ({"units": units}, *pre_activation_layers, {"type": activation})
    ]


def build_sgd(learning_rate):
    return {"type": "sgd", "learning_rate": learning_rate}


def build_spec(**fields):
    return {"kind": "network", "data": {"name": "circle"}} | fields


@np.errstate(all="ignore")
def render_diagnostics(run, render_cache=None):
    return Diagnostics().draw(
        RenderContext(run.spec, run.state, render_cache={} if render_cache is None else render_cache)
    )


def get_diagnosis(run, render_cache=None):
    return render_diagnostics(run, render_cache).info


def build_sgd_spec(layers, init=None):
    """Build a spec that uses plain SGD, which does not compensate for badly scaled gradients."""
    return build_spec(layers=layers, init=init or {}, optimizer=build_sgd(0.03))


def build_normal_init(scale):
    return {"type": "normal", "scale": scale}


SMALL_NOISY_DATA = {"name": "circle", "noise": 0.4, "size": 120, "test_share": 0.75}
NOISY_CURVE_DATA = {"name": "sine", "noise": 0.4, "size": 60}
UNSTANDARDIZED_SQUARED_INPUTS = {
    "name": "hills",
    "inputs": ["x1_squared", "x2_squared"],
    "standardize": False,
}
DEEP_SIGMOID, DEEP_TANH = build_layers("sigmoid", *[8] * 5), build_layers("tanh", *[8] * 5)
BATCH_NORM_LAYERS = build_layers("sigmoid", 8, 8, 8, 8, pre_activation_layers=[{"type": "batch_norm"}])

# name: (diagnosis code, epochs until it is reported, spec)
FAILURE_CASES = {
    "high learning rate": ("diverged", 5, build_spec(data={"name": "hills"}, optimizer=build_sgd(30))),
    "huge inputs": (
        "diverged",
        5,
        build_spec(data=UNSTANDARDIZED_SQUARED_INPUTS, layers=[], optimizer=build_sgd(0.1)),
    ),
    "zero weights": ("symmetry", 0, build_spec(init={"type": "zero"})),
    "symmetric units during training": (
        "symmetry",
        20,
        build_sgd_spec(build_layers("sigmoid", 6), {"type": "zero"}) | {"batch_size": 2},
    ),
    "deep network with large weights": (
        "exploding",
        0,
        build_sgd_spec(build_layers("relu", *[8] * 6), build_normal_init(3)),
    ),
    "ReLUs with a high learning rate": (
        "dead",
        10,
        build_spec(layers=build_layers("relu", 8, 8, 8), optimizer={"learning_rate": 1}),
    ),
    "ReLUs with a low bias": ("dead", 0, build_spec(layers=build_layers("relu", 8, 8), init={"bias": -1})),
    "large weights under tanh": (
        "saturated",
        5,
        build_sgd_spec(build_layers("tanh", 8, 8), build_normal_init(10)),
    ),
    "deep sigmoids": ("vanishing", 10, build_sgd_spec(DEEP_SIGMOID)),
    "deep network with small weights": ("vanishing", 10, build_sgd_spec(DEEP_TANH, build_normal_init(0.01))),
    "few noisy points": (
        "overfitting",
        500,
        build_spec(data=SMALL_NOISY_DATA, layers=build_layers("relu", 32, 32)),
    ),
    "a noisy curve": (
        "overfitting",
        1500,
        build_spec(data=NOISY_CURVE_DATA, layers=build_layers("relu", 64, 64, 64)),
    ),
    "linear classifier": ("underfitting", 300, build_spec(layers=[])),
    "linear regression on a curve": ("underfitting", 300, build_spec(data={"name": "parabola"}, layers=[])),
    "low learning rate": ("underfitting", 300, build_spec(optimizer=build_sgd(1e-5))),
    "batch norm with batch size 2": (
        "underfitting",
        5,
        build_spec(layers=BATCH_NORM_LAYERS, optimizer=build_sgd(0.3), batch_size=2),
    ),
    "large L2 penalty": ("underfitting", 30, build_spec(penalty={"l2": 0.5})),
}

HEALTHY_SPECS = {
    "default network": {"kind": "network"},
    "4-2 tanh": build_spec(layers=build_layers("tanh", 4, 2), optimizer=build_sgd(0.03), batch_size=10),
    "ReLU": build_spec(data={"name": "xor"}, layers=build_layers("relu", 8, 8)),
    "sigmoid": build_spec(layers=build_layers("sigmoid", 6)),
    "noise that no network can fit": build_spec(
        data={"name": "moons", "noise": 0.5}, layers=build_layers("tanh", 3)
    ),
    "batch norm": build_spec(layers=BATCH_NORM_LAYERS),
    "dropout": build_spec(layers=[*build_layers("relu", 16, 16), {"type": "dropout", "rate": 0.3}]),
    "many classes": build_spec(data={"name": "rings"}),
    "regression": build_spec(data={"name": "hills", "noise": 0.1}),
    "no hidden layer": build_spec(data={"name": "gauss"}, layers=[]),
}


@pytest.mark.parametrize(("code", "epochs", "spec"), FAILURE_CASES.values(), ids=FAILURE_CASES)
@pytest.mark.slow
def test_failure_is_diagnosed_with_values_and_fix_lowers_test_loss(code, epochs, spec):
    run = Run(spec).train(epochs)
    diagnosis = get_diagnosis(run)
    assert diagnosis["code"] == code
    assert diagnosis["level"] != "good"
    placeholders = {
        name for _, name, *_ in Formatter().parse(diagnosis["message"] + diagnosis["fix"]["label"]) if name
    }
    assert placeholders == diagnosis["values"].keys()

    total_epochs = max(epochs, 200)
    fixed_run = Run(spec | diagnosis["fix"]["changes"]).train(total_epochs)
    run.train(total_epochs - epochs)
    assert get_diagnosis(fixed_run)["code"] != code
    assert fixed_run.metrics["test_loss"] < 0.8 * run.metrics["test_loss"]


def test_vanishing_gradient_is_diagnosed_when_last_layer_gradient_is_also_small():
    runs = [Run(build_sgd_spec(DEEP_SIGMOID) | {"seed": seed}).train(30) for seed in range(10)]
    diagnoses = [get_diagnosis(run) for run in runs]
    assert any(diagnosis["gradients"][-1] < 100 * diagnosis["gradients"][0] for diagnosis in diagnoses)
    assert {diagnosis["code"] for diagnosis in diagnoses} == {"vanishing"}


def test_diagnosis_names_layer_with_most_dead_units():
    biases = {"0.bias": [-99] * 7 + [1], "2.bias": [-99] * 8}
    diagnosis = get_diagnosis(Run(build_spec(layers=build_layers("relu", 8, 8), weights=biases)))
    assert diagnosis["values"] == {"layer": 2, "dead": 8, "units": 8}


def collect_warnings(spec, epochs):
    run, render_cache = Run(spec), {}
    diagnoses = {
        epoch: get_diagnosis(run.train(epoch - run.state.clock.epoch), render_cache) for epoch in epochs
    }
    return {
        epoch: diagnosis["code"]
        for epoch, diagnosis in diagnoses.items()
        if diagnosis["level"] != "good" or diagnosis["fix"]
    }


@pytest.mark.parametrize("spec", HEALTHY_SPECS.values(), ids=HEALTHY_SPECS)
def test_healthy_run_has_no_warnings_in_first_epochs(spec):
    for seed in range(10):
        assert collect_warnings(spec | {"seed": seed}, [0, 1, 2, 5]) == {}, f"seed {seed}"


@pytest.mark.slow
@pytest.mark.parametrize("name", HEALTHY_SPECS)
def test_healthy_run_has_no_warnings_in_long_training(name):
    last_epoch = 2000 if name == "default network" else 400
    for seed in range(10):
        assert collect_warnings(HEALTHY_SPECS[name] | {"seed": seed}, range(0, last_epoch + 1, 10)) == {}, (
            f"seed {seed}"
        )


def test_diagnosis_progresses_from_fresh_to_learning_to_healthy():
    run = Run({"kind": "network"})
    assert [get_diagnosis(run.train(epochs))["code"] for epochs in (0, 5, 300)] == [
        "fresh",
        "learning",
        "healthy",
    ]


def test_data_change_delays_underfitting_diagnosis():
    run, render_cache = Run(build_spec(data={"name": "gauss"}, layers=[])).train(300), {}
    assert get_diagnosis(run, render_cache)["code"] == "healthy"
    run.spec = run.spec.with_changes({"data": {"name": "circle"}})
    assert get_diagnosis(run.train(1), render_cache)["code"] == "learning"
    assert get_diagnosis(run.train(300), render_cache)["code"] == "underfitting"


def test_loss_spike_after_good_fit_is_not_underfitting():
    run, render_cache = Run(build_spec(data={"name": "gauss"}, layers=[])).train(400), {}
    assert get_diagnosis(run, render_cache)["code"] == "healthy"
    run.state = run.spec.with_weight(run.state, "0.bias", [0], 50)
    assert get_diagnosis(run, render_cache)["code"] == "learning"


LINEAR_SPIRAL_SPEC = build_spec(data={"name": "spiral", "size": 100}, layers=[], target={"epoch": 600})
RNG = np.random.default_rng(0)


def build_inline_data(x, y, **fields):
    return {"name": "inline", "x": x.tolist(), "y": y.tolist(), "test_share": 0.5} | fields


NOISE_INPUTS = RNG.normal(size=(400, 3))
UNLEARNABLE_DATA = {
    "two classes": {"name": "gauss", "noise": 50},
    "four classes": {"name": "blobs", "noise": 50},
    "regression": {"name": "plane", "noise": 20},
    "uninformative input": {"name": "xor", "inputs": ["x1"]},
    "imbalanced classes": build_inline_data(NOISE_INPUTS, (RNG.random(400) < 0.1).astype(int)),
}
POOR_FIT_CASES = {
    "linear on a sparse spiral": (600, LINEAR_SPIRAL_SPEC),
    "linear on sparse rings": (600, build_spec(data={"name": "rings", "size": 70, "noise": 0.4}, layers=[])),
    "linear on a sparse chirp": (
        600,
        build_spec(data={"name": "chirp", "size": 70, "noise": 0.5}, layers=[]),
    ),
    "table": (300, build_spec(data={"name": "wine", "target": "ash", "columns": ["hue"]}, layers=[])),
    "images": (5, build_spec(data={"name": "digits", "size": 100}, optimizer=build_sgd(1e-5))),
    "sequences": (
        40,
        build_spec(data={"name": "first_bit", "size": 100}, layers=[{"type": "rnn", "units": 2}]),
    ),
}


def test_linear_model_at_chance_level_on_sparse_spiral_is_underfitting():
    run = Run(LINEAR_SPIRAL_SPEC).train(600)
    diagnosis = get_diagnosis(run)
    assert run.metrics["test_accuracy"] < 0.55
    assert diagnosis["code"] == "underfitting"

    fixed_run = Run(LINEAR_SPIRAL_SPEC | diagnosis["fix"]["changes"]).train(1000)
    assert fixed_run.state.clock.epoch == 600
    assert fixed_run.metrics["test_accuracy"] > 0.9


@pytest.mark.parametrize(("epochs", "spec"), POOR_FIT_CASES.values(), ids=POOR_FIT_CASES)
def test_poor_fit_is_never_healthy(epochs, spec):
    run = Run(spec)
    assert "healthy" not in [get_diagnosis(run.train(epochs // 5))["code"] for _ in range(5)]


@pytest.mark.parametrize("data", UNLEARNABLE_DATA.values(), ids=UNLEARNABLE_DATA)
def test_unlearnable_data_is_reported_without_a_fix(data):
    diagnosis = get_diagnosis(Run(build_spec(data=data, layers=[])).train(300))
    assert (diagnosis["code"], diagnosis["fix"]) == ("underfitting", None)
    assert "too noisy" in diagnosis["message"]


@pytest.mark.parametrize(
    ("size", "train_accuracy", "test_accuracy", "expected_code"),
    [
        (100, 0.96, 0.7, "overfitting"),
        (500, 1, 0.84, "overfitting"),
        (500, 0.96, 0.92, "healthy"),
        (20, 1, 0.8, "healthy"),  # two errors in ten are not statistically significant
        (8, 1, 0.5, "overfitting"),  # not significant either, but the accuracy is at chance level
    ],
)
def test_accuracy_gap_at_equal_losses_is_diagnosed_by_significance(
    size, train_accuracy, test_accuracy, expected_code
):
    run = Run(build_spec(data={"name": "gauss", "size": size}, layers=[])).train(steps=300)
    metrics = {"train_accuracy": train_accuracy, "test_accuracy": test_accuracy}
    run.state = run.state._replace(metrics=metrics | {"train_loss": 0.4, "test_loss": 0.4})
    assert get_diagnosis(run)["code"] == expected_code


def test_large_accuracy_gap_is_overfitting_when_loss_ratio_is_below_two():
    run = Run({"kind": "network", "data": {"name": "spiral", "size": 100}, "seed": 0})
    codes = []
    for _ in range(40):
        metrics = run.train(10).metrics
        gap = metrics["train_accuracy"] - metrics["test_accuracy"]
        if gap > 0.25 and metrics["test_loss"] < 2 * metrics["train_loss"] and run.state.clock.step >= 100:
            codes.append(get_diagnosis(run)["code"])
    assert set(codes) == {"overfitting"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "seed"),
    [({"size": 200, "noise": 0.3}, 0), ({"size": 200, "noise": 0.3}, 1), ({"noise": 0.5}, 1)],
    ids=str,
)
def test_overfitting_fix_improves_noisy_spiral_and_is_not_reverted(data, seed):
    spec = {"kind": "network", "data": {"name": "spiral"} | data, "seed": seed}
    run = Run(spec).train(1000)
    diagnosis = get_diagnosis(run)
    assert diagnosis["code"] == "overfitting"

    fixed_run = Run(spec | diagnosis["fix"]["changes"]).train(1000)
    assert fixed_run.metrics["test_accuracy"] > run.metrics["test_accuracy"] + 0.03
    assert get_diagnosis(fixed_run)["fix"] is None


def test_no_fix_is_offered_when_noise_limits_the_test_accuracy():
    run = Run({"kind": "network", "data": {"name": "spiral", "noise": 0.5}}).train(2000)
    diagnosis = get_diagnosis(run)
    assert run.metrics["test_accuracy"] > 0.8
    assert (diagnosis["code"], diagnosis["fix"]) == ("overfitting", None)


@pytest.mark.parametrize("noise", [0.5, 1, 2])
def test_bayes_accuracy_of_two_gaussians_matches_formula(noise):
    expected = NormalDist(sigma=hypot(0.7, Gauss.jitter * noise)).cdf(hypot(2, 2))
    assert estimate_bayes_accuracy(Gauss, noise) == pytest.approx(expected, abs=0.04)


def test_overfitted_table_regression_gets_penalty_that_is_not_reverted():
    data = {"name": "wine", "target": "ash", "test_share": 0.6}
    loss_ratios = []
    for seed in range(6):
        spec = build_spec(data=data, seed=seed)
        run = Run(spec).train(300)
        if fix := get_diagnosis(run)["fix"]:
            assert fix["changes"].keys() == {"penalty"}
            fixed_run = Run(spec | fix["changes"]).train(300)
            loss_ratios.append(fixed_run.metrics["test_loss"] / run.metrics["test_loss"])
            assert get_diagnosis(fixed_run)["fix"] is None
    assert len(loss_ratios) >= 4
    assert np.mean(loss_ratios) < 0.8


def test_overfitting_without_reliable_fix_suggests_more_data():
    data = build_inline_data(NOISE_INPUTS[:60], np.arange(60) % 2)
    diagnosis = get_diagnosis(Run(build_spec(data=data, layers=build_layers("relu", 32, 32))).train(200))
    assert (diagnosis["code"], diagnosis["fix"]) == ("overfitting", None)
    assert "more data" in diagnosis["message"]


def build_linear_data(count, input_scale=1, target_scale=1):
    x = np.random.default_rng(0).normal(size=(count, 3))
    return build_inline_data(input_scale * x, target_scale * x.sum(axis=1, keepdims=True), task="regression")


DIVERGENT_FIELDS = {
    "standardized": {"data": {"name": "parabola", "size": 200}},
    "unstandardized table": {"data": {"name": "penguins", "target": "body mass", "standardize": False}},
    "large inline inputs": {"data": build_linear_data(700, input_scale=1000)},
    "large inline targets": {"data": build_linear_data(400, target_scale=100)},
    "large weights": {"data": {"name": "plane", "size": 200}, "init": build_normal_init(1000)},
    "large penalty": {"data": {"name": "circle", "size": 200}, "penalty": {"l2": 1e4}},
}


@pytest.mark.parametrize("fields", DIVERGENT_FIELDS.values(), ids=DIVERGENT_FIELDS)
@pytest.mark.parametrize("optimizer", Optimizer.get_variants())
def test_single_divergence_fix_restores_learning(optimizer, fields):
    spec = build_spec(optimizer={"type": optimizer, "learning_rate": 1e12}, **fields)
    diagnosis = get_diagnosis(Run(spec).train(2))
    assert diagnosis["code"] == "diverged"

    fixed_run = Run(spec | diagnosis["fix"]["changes"])
    initial_loss = fixed_run.metrics["test_loss"]
    assert fixed_run.train(40).state.status == "going"
    assert fixed_run.metrics["test_loss"] < initial_loss / 3


def test_fix_replaces_activations_inside_residual_blocks():
    block = {"type": "residual", "layers": build_layers("relu", 2)}
    run = Run(build_spec(layers=[block, *build_layers("relu", 8)]))
    for unit in range(8):
        run.state = run.spec.with_weight(run.state, "1.bias", [unit], -99)
    fixed_spec = run.spec.with_changes(get_diagnosis(run)["fix"]["changes"])
    assert [fixed_spec.layers[0].layers[1].type, fixed_spec.layers[2].type] == ["leaky_relu"] * 2


def test_histograms_count_the_activations_before_dropout():
    x = np.linspace(-2, 2, 48)[:, None]
    data = {"name": "inline", "task": "regression", "x": x.tolist(), "y": x.tolist()}
    run = Run(build_spec(data=data, layers=[*build_layers("tanh", 5), {"type": "dropout"}])).train(3)
    h = np.tanh(x @ run.weights["0.weight"].T + run.weights["0.bias"])
    arrays, diagnosis = render_diagnostics(run)
    [value_range] = diagnosis["ranges"]
    assert value_range == pytest.approx([h.min(), h.max()], rel=0.005)
    counts, _ = np.histogram(h.clip(*value_range), 24, value_range)
    assert arrays["histograms"][0] == pytest.approx(counts / h.size)


@pytest.mark.parametrize("test_share", [0, 0.3])
@pytest.mark.parametrize("data", [SMALL_NOISY_DATA, NOISY_CURVE_DATA], ids=["classification", "regression"])
def test_overfitting_diagnosis_uses_validation_set(data, test_share):
    split_fractions = {"test_share": test_share, "validation_share": 0.75 - test_share}
    run = Run(build_spec(data=data | split_fractions, layers=build_layers("relu", 32, 32))).train(1000)
    diagnosis = get_diagnosis(run)
    assert diagnosis["code"] == "overfitting"
    assert ", but validation " in diagnosis["message"]
