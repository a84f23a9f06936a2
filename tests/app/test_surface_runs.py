"""Loss-surface runs over REST and the WebSocket."""

import pytest

from glassnet.core.optimizers import Adaptive, Optimizer
from tests.helpers.api_client import RemoteRun, expect_json, get_validation_error


def create_neuron_spec(optimizer_type, learning_rate, **fields):
    epsilon_options = {"eps_in_root": True} if optimizer_type in Adaptive.get_variants() else {}
    optimizer = {"type": optimizer_type, "learning_rate": learning_rate} | epsilon_options
    surface = {"name": "sigmoid_neuron"}
    return {"kind": "surface", "surface": surface, "start": [-2, -2], "optimizer": optimizer} | fields


@pytest.mark.parametrize(
    ("optimizer_type", "learning_rate", "expected"),
    [
        ("sgd", 1, [1.00299021, -1.05078589]),
        ("momentum", 1, [2.90633266, -4.72227979]),
        ("nesterov", 1, [1.81811646, -2.30461303]),
        ("adagrad", 0.1, [0.51293059, -0.39994318]),
        ("rmsprop", 0.1, [1.78985709, -2.28625250]),
        ("adam", 0.1, [1.71746897, -2.20594900]),
    ],
)
def test_sigmoid_neuron_matches_course_values(server, optimizer_type, learning_rate, expected):
    """RMSProp's expected value depends on floating-point rounding, as docs/surfaces.md explains."""
    run = RemoteRun(server, create_neuron_spec(optimizer_type, learning_rate))
    assert run.get()["metrics"]["train_loss"] == pytest.approx(0.4158199010, abs=1e-10)
    run.train(steps=100)
    assert run.get_weights() == {"point": pytest.approx(expected, abs=1e-7)}


def test_catalog_start_and_learning_rate_are_surface_defaults(server):
    surfaces = expect_json(server.api.get("/api/catalog"))["surfaces"]
    assert {"rosenbrock", "beale", "himmelblau", "sigmoid_neuron"} < {entry["name"] for entry in surfaces}
    for entry in surfaces:
        spec = RemoteRun(server, {"kind": "surface", "surface": {"name": entry["name"]}}).get()["spec"]
        assert entry["chart"]["rates"].keys() == Optimizer.get_variants().keys()
        assert spec["optimizer"]["learning_rate"] == entry["chart"]["rates"]["adam"]
        assert spec["start"] == entry["chart"]["start"]


def test_optimizer_edit_continues_and_start_edit_restarts_and_both_replay(server):
    run = RemoteRun(server, create_neuron_spec("momentum", 1, start=[1, 1], batch_size=1), epochs=5)
    assert run.edit(optimizer={"type": "adam", "learning_rate": 0.2})["step"] == 10
    assert run.train(steps=7)["metrics"] == run.replay().get()["metrics"]
    assert run.edit(start=[3, 4])["step"] == 0
    assert run.replay().get_weights() == {"point": [3, 4]}


def test_exported_weights_can_initialize_run(server):
    weights = RemoteRun(server, create_neuron_spec("sgd", 1), epochs=20).get_weights()
    assert RemoteRun(server, create_neuron_spec("sgd", 1, weights=weights)).get_weights() == weights


def test_first_frame_has_surface_fit_and_next_update(server):
    with RemoteRun(server, create_neuron_spec("nesterov", 1), epochs=3).subscribe() as subscriber:
        frame = subscriber.receive_frame()
    assert frame.arrays["heights"].shape == (121, 121)
    assert frame.arrays["fit.points"].shape == (2, 2)
    assert frame.metadata["info"]["update"]["ahead"]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "surface.text: Use x or y"),
        ("2 + 2", "surface.text: Use x or y"),
        ("x^2 +", "surface.text: The formula is incomplete"),
        ("x + * y", "surface.text: An operand is missing before “*”"),
        ("(x + y", "surface.text: The brackets are unbalanced"),
        ("x + y)", "surface.text: The brackets are unbalanced"),
        ("x2", "surface.text: Put an operator before 2"),
        ("0,5x", "surface.text: A comma belongs only"),
        ("sin x", "surface.text: Write sin as in sin(x)"),
        ("max(x)", "surface.text: Write max as in max(x, y)"),
        ("x + z", "surface.text: Unknown name “z”"),
        ("print(x)", "surface.text: Unknown name “print”"),
        ("x.real", "surface.text: Unknown name “.”"),
        ("1e999x", "surface.text: 1e999 is too large"),
        pytest.param("x+" * 5000 + "y", "surface.text: Expected at most 300 characters", id="long"),
        pytest.param(
            "(" * 100 + "x" + ")" * 100, "surface.text: The formula may be nested at most", id="deep"
        ),
        ("log(x)", "start: At the start (-1, 0), the loss or its gradient is undefined"),
        ("x/y", "start: At the start (-1, 0)"),
        ("sqrt(y)", "start: At the start (-1, 0)"),
        ("x + 9^9^9^9", "start: At the start (-1, 0)"),
    ],
)
def test_invalid_formula_error_explains_cause(server, text, expected_message):
    spec = {"kind": "surface", "surface": {"name": "formula", "text": text}, "start": [-1, 0]}
    assert get_validation_error(server, "/api/runs", spec).startswith(expected_message)


@pytest.mark.parametrize(
    ("fields", "expected_message"),
    [
        ({"strat": [0, 0]}, "strat: Unknown field. Did you mean start?"),
        ({"start": [1]}, "start.1: This field is required"),
        ({"optimizer": {"learning_rate": -1}}, "optimizer.learning_rate: Expected a number"),
        ({"surface": {"name": "bowl", "stretch": 0}}, "surface.stretch: Expected a number with 1 ≤"),
        ({"surface": {"name": "hill"}}, "surface.name: Choose one of"),
    ],
)
def test_invalid_spec_error_names_field(server, fields, expected_message):
    spec = create_neuron_spec("sgd", 1) | fields
    assert get_validation_error(server, "/api/runs", spec).startswith(expected_message)
    assert get_validation_error(server, "/api/runs", {"kind": "comparison", "runs": [spec]}).startswith(
        f"runs.0.{expected_message}"
    )
