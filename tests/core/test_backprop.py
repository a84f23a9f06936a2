from itertools import product

import numpy as np
import pytest
from pydantic import ValidationError

from glassnet.core import Run
from glassnet.core.labs.backprop import gradient_paths
from glassnet.core.labs.backprop.config import BackpropConfig
from glassnet.core.labs.backprop.presets import PRESETS, build_hidden_layers
from glassnet.core.labs.backprop.trace import trace_backprop
from glassnet.core.nn.activations import Activation, Tanh

ACTIVATIONS = sorted(Activation.get_variants().keys() - {"maxout"})
OUTPUT_LOSS_PAIRS = [
    *product(["linear", "sigmoid", "tanh", "softmax"], ["squared"]),
    *product(["sigmoid", "softmax"], ["cross_entropy"]),
]
RANDOM_WEIGHTS_CONFIG = {"x": [0.7, -1.2], "y": [0, 1, 0], "weights": {}, "seed": 1}


def compute_trace(**fields):
    return trace_backprop(BackpropConfig.model_validate(fields))


def assert_trace_is_consistent(result):
    chain, check = result["chain"], result["check"]
    assert check["agreeing"] == check["count"]
    assert chain["sum"] == pytest.approx(chain["gradient"], rel=1e-10)
    assert sum(path["product"] for path in chain["paths"]) + chain["rest"] == pytest.approx(chain["gradient"])
    assert check["slope"] == pytest.approx(chain["gradient"], abs=1e-8)
    for layer in result["layers"]:
        assert layer["a"] == pytest.approx(layer["W"] @ layer["x"] + layer["b"])
        assert layer["dW"] == pytest.approx(np.outer(layer["delta"], layer["x"]))
        if layer["slope"] is not None:
            assert layer["delta"] == pytest.approx(layer["dh"] * layer["slope"])


@pytest.mark.parametrize("preset", PRESETS)
def test_path_sum_backprop_and_finite_differences_agree_for_every_preset_weight(preset):
    for k, layer in enumerate(compute_trace(preset=preset)["layers"], 1):
        row_count, column_count = layer["W"].shape
        for row, column in product(range(row_count), [*range(column_count), None]):
            assert_trace_is_consistent(
                compute_trace(preset=preset, weight={"layer": k, "row": row, "column": column})
            )


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize(("output", "loss"), OUTPUT_LOSS_PAIRS)
def test_gradients_agree_for_every_activation_and_loss(activation, output, loss):
    assert_trace_is_consistent(
        compute_trace(
            **RANDOM_WEIGHTS_CONFIG, layers=build_hidden_layers(activation, 6, 5), output=output, loss=loss
        )
    )


@pytest.mark.parametrize(
    "layers", [[], [{"type": "dense", "units": 2}], build_hidden_layers("tanh", *[10] * 8)]
)
def test_gradients_agree_for_minimal_linear_and_largest_networks(layers):
    assert_trace_is_consistent(compute_trace(**RANDOM_WEIGHTS_CONFIG, layers=layers))


def test_truncated_path_list_keeps_largest_paths(monkeypatch):
    config = RANDOM_WEIGHTS_CONFIG | {"layers": build_hidden_layers("tanh", 3, 5, 5, 4)}
    truncated_chain = compute_trace(**config)["chain"]
    monkeypatch.setattr(gradient_paths, "MAX_PATH_COUNT", 1000)
    full_chain = compute_trace(**config)["chain"]
    assert len(full_chain["paths"]) == truncated_chain["count"] == 5 * 5 * 4 * 3
    assert [path["units"] for path in truncated_chain["paths"]] == [
        path["units"] for path in full_chain["paths"][:12]
    ]
    assert truncated_chain["rest"] == pytest.approx(sum(path["product"] for path in full_chain["paths"][12:]))


def test_gradient_check_detects_incorrect_backward(monkeypatch):
    monkeypatch.setattr(Tanh, "backward", lambda self, dh, a, h: dh * (1 - h))
    check = compute_trace(preset="small")["check"]
    assert not check["agrees"]
    # The output layer's gradients do not pass through tanh, so they still agree.
    assert (check["agreeing"], check["count"]) == (3, 11)


def test_gradient_check_fails_at_nondifferentiable_point():
    weights = {"0.weight": [[0.0]], "0.bias": [0.0]}
    assert not compute_trace(preset="chain", layers=build_hidden_layers("relu", 1), weights=weights)["check"][
        "agrees"
    ]


def test_traced_update_matches_training_step():
    small_preset = PRESETS["small"]
    run = Run(
        {
            "kind": "network",
            "data": {
                "name": "inline",
                "task": "regression",
                "x": [small_preset["x"]],
                "y": [small_preset["y"]],
            },
            "layers": small_preset["layers"],
            "weights": small_preset["weights"],
            "optimizer": {"type": "sgd", "learning_rate": small_preset["learning_rate"]},
            "dtype": "float64",
        }
    )
    run.train(epochs=1)
    update = compute_trace(preset="small")["update"]
    assert update["loss"] == pytest.approx(run.metrics["train_loss"])
    for name, array in run.weights.items():
        assert update["weights"][name] == pytest.approx(array)


def test_unknown_preset_is_rejected():
    with pytest.raises(ValidationError):
        compute_trace(preset=["mazur"])
