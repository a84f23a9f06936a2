import numpy as np
import pytest

from tests.helpers.api_client import create_inline_data, expect_json, get_validation_error


def request_trace(server, **config):
    return expect_json(server.api.post("/api/backprop", json=config))


def test_mazur_preset_matches_published_values(server):
    trace = request_trace(server, preset="mazur")
    weights = trace["update"]["weights"]
    assert trace["loss"] == pytest.approx(0.298371109, abs=1e-9)
    assert np.ravel(weights["0.weight"]) == pytest.approx(
        [0.149780716, 0.199561432, 0.249751144, 0.299502287], abs=1e-9
    )
    assert np.ravel(weights["2.weight"]) == pytest.approx(
        [0.358916480, 0.408666186, 0.511301270, 0.561370121], abs=1e-9
    )
    assert trace["update"]["loss"] == pytest.approx(0.291027774, abs=1e-9)
    assert request_trace(server, update_biases=True)["update"]["loss"] == pytest.approx(0.280471447, abs=1e-9)
    assert request_trace(server, weights=weights)["loss"] == trace["update"]["loss"]
    assert request_trace(server, update_biases=False)["update"]["loss"] == pytest.approx(0.291028, abs=1e-6)


def test_returned_config_reproduces_trace(server):
    trace = request_trace(server, preset="softmax", weights={}, seed=4)
    assert request_trace(server, **trace["setup"]) == trace


def test_loss_that_overflows_after_update_is_null(server):
    weights = {f"{k}.weight": [[10_000]] for k in range(9)}
    layers = [{"type": "dense", "units": 1}] * 8
    trace = request_trace(server, preset="chain", layers=layers, weights=weights, output="linear")
    assert trace["loss"] > 1e70
    assert trace["update"]["loss"] is None


@pytest.mark.parametrize(
    ("config", "field"),
    [
        ({"preset": "large"}, "preset"),
        ({"x": []}, "x"),
        ({"x": [float("nan"), 0]}, "x"),
        ({"x": [0] * 11}, "x"),
        ({"x": [1, 2, 3]}, "weights.0.weight"),
        ({"weights": {"0.bias": [1e5, 0]}}, "weights"),
        ({"weight": {"layer": 3}}, "weight"),
        ({"weight": {"row": 2}}, "weight"),
        ({"layers": [{"type": "dense", "units": 11}]}, "layers"),
        ({"layers": [{"type": "dense"}] * 9}, "layers"),
        ({"layers": [{"type": "dense"}, {"type": "batch_norm"}]}, "layers"),
        ({"layers": [{"type": "tanh"}]}, "layers"),
        ({"output": "linear", "loss": "cross_entropy"}, "loss"),
        ({"preset": "softmax", "y": [1, 1, 0]}, "y"),
    ],
)
def test_invalid_config_error_names_field(server, config, field):
    assert get_validation_error(server, "/api/backprop", config).startswith(field)


def test_run_example_is_traced_with_current_weights(server, new_run):
    x, y = [[1, 2], [-3, 1], [0, -2]], [0, 2, 1]
    run = new_run(
        epochs=20,
        data=create_inline_data(x, y) | {"standardize": True, "inputs": ["x1", "x2", "x1_x2"]},
        layers=[{"units": 4}, {"type": "tanh"}, {"type": "dropout"}, {"units": 3}, {"type": "elu"}],
        silenced=[{"layer": 0, "unit": 1}],
    )
    traces = [request_trace(server, **run.get(f"/backprop?example={n}")) for n in range(3)]
    predictions = [trace["layers"][-1]["h"] for trace in traces]
    assert np.array(predictions) == pytest.approx(np.array(run.post("/predict", x=x)["y"]), abs=1e-5)
    assert np.mean([trace["loss"] for trace in traces]) == pytest.approx(
        run.get()["metrics"]["train_loss"], abs=1e-5
    )


@pytest.mark.parametrize(
    ("changes", "example", "field"), [({}, 100, "example"), ({"layers": [{"units": 32}]}, 0, "layers")]
)
def test_untraceable_run_example_is_rejected(server, new_run, changes, example, field):
    response = server.api.get(f"{new_run(**changes).path}/backprop?example={example}")
    assert expect_json(response, 422)["detail"].startswith(field)
