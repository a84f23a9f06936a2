import pytest

TOWERS_SPEC = {
    "kind": "network",
    "data": {"name": "sine"},
    "layers": [{"type": "dense", "units": 40}, {"type": "sigmoid"}],
}


def train_and_get_report(server, spec, epochs=0):
    report = server.api.post("/api/runs", params={"epochs": epochs}, json=spec).json()
    server.api.delete(f"/api/runs/{report['id']}")
    return report


def test_xor_returns_inseparability_proof_and_two_layer_network(server):
    result = server.api.post("/api/boolean", json={"table": [0, 1, 1, 0]}).json()
    assert (result["separable"], result["weights"]) == (False, None)
    assert result["conflict"] == {"on": [1, 2], "off": [0, 3]}
    assert result["network"]["outputs"] == [0, 1, 1, 0]


def test_and_gate_returns_separating_weights(server):
    result = server.api.post("/api/boolean", json={"table": [0, 0, 0, 1]}).json()
    assert (result["separable"], result["weights"], result["bias"]) == (True, [1, 1], -2)


def test_inhibitory_input_forces_output_to_zero(server):
    response = server.api.post("/api/mcculloch-pitts", json={"inhibitory": [False, True], "threshold": 1})
    assert response.json()["rows"][3] == {"x": [1, 1], "sum": 1, "vetoed": True, "y": 0}


def test_towers_spec_starts_run_with_reported_loss(server):
    result = server.api.post("/api/towers", json=TOWERS_SPEC).json()
    assert result["towers"] == 20
    assert train_and_get_report(server, result["spec"])["metrics"]["train_loss"] == result["loss"] < 0.01


@pytest.mark.parametrize(("name", "expected_state"), [("gauss", "finished"), ("xor", "paused")])
def test_perceptron_converges_only_on_linearly_separable_data(server, name, expected_state):
    report = train_and_get_report(server, {"kind": "perceptron", "data": {"name": name}}, epochs=200)
    assert report["state"] == expected_state
    assert (report["metrics"]["train_accuracy"] == 1) == ("bound" in report["metrics"]) == (name == "gauss")


@pytest.mark.parametrize(
    ("route", "body", "field"),
    [
        ("boolean", {}, "table"),
        ("boolean", {"table": [0, 1, 1]}, "table"),
        ("boolean", {"table": [0] * 32}, "table"),
        ("boolean", {"table": [0, 2]}, "table"),
        ("mcculloch-pitts", {"inhibitory": [], "threshold": 1}, "inhibitory"),
        ("mcculloch-pitts", {"inhibitory": [True], "threshold": -1}, "threshold"),
        ("towers", {"kind": "network"}, "layers"),
    ],
)
def test_invalid_request_error_names_field(server, route, body, field):
    response = server.api.post(f"/api/{route}", json=body)
    assert response.status_code == 422
    assert response.json()["detail"].startswith(field)
