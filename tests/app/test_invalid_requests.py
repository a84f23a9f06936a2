"""An invalid request gets a 4xx response that names the field, and changes no state."""

from math import inf, nan

import pytest

from tests.helpers.api_client import SMALL_SPEC, create_inline_data, get_validation_error


def create_dense_layer(units):
    return {"type": "dense", "units": units}


INVALID_SPECS = {
    "unknown field": ({"momentum": 0.9}, "momentum"),
    "unknown kind": ({"kind": "forest"}, "kind"),
    "unknown layer": ({"layers": [{"type": "magic"}]}, "layers"),
    "unknown data": ({"data": {"name": "nothing"}}, "data"),
    "no units": ({"layers": [create_dense_layer(0)]}, "units"),
    "no inputs": ({"data": {"name": "circle", "inputs": []}}, "inputs"),
    "empty training set": ({"data": {"name": "circle", "test_share": 1}}, "test_share"),
    "zero batch size": ({"batch_size": 0}, "batch_size"),
    "negative seed": ({"seed": -1}, "seed"),
    "negative rate": ({"optimizer": {"type": "sgd", "learning_rate": -1}}, "learning_rate"),
    "NaN rate": ({"optimizer": {"type": "sgd", "learning_rate": nan}}, "learning_rate"),
    "infinite penalty": ({"penalty": {"l2": inf}}, "l2"),
    "dropout rate of 1": ({"layers": [create_dense_layer(4), {"type": "dropout", "rate": 1}]}, "rate"),
    "uneven maxout": ({"layers": [create_dense_layer(5), {"type": "maxout", "pieces": 2}]}, "layers"),
    "loss incompatible with output": ({"output": "linear", "loss": "cross_entropy"}, "loss"),
    "wrong weight shape": ({"weights": {"0.weight": [[1, 2, 3]]}}, "weights"),
    "unknown weight": ({"weights": {"9.weight": [[1]]}}, "weights"),
    "NaN weight": ({"weights": {"2.bias": [nan]}}, "weights"),
    "weight beyond float32": ({"weights": {"2.bias": [1e300]}}, "weights"),
    "no examples": ({"data": create_inline_data([], [])}, "data"),
    "ragged examples": ({"data": create_inline_data([[1, 2], [3]], [0, 1])}, "data"),
    "too few labels": ({"data": create_inline_data([[1], [2]], [0])}, "data"),
    "NaN example": ({"data": create_inline_data([[1], [nan]], [0, 1])}, "data"),
    "negative class": ({"data": create_inline_data([[1], [2]], [0, -1])}, "data"),
    "a billion classes": ({"data": create_inline_data([[1], [2]], [0, 10**9])}, "data"),
    "a billion points": ({"data": {"name": "circle", "size": 10**9}}, "size"),
    "a billion units": ({"layers": [create_dense_layer(10**9)]}, "units"),
    "too many layers": ({"layers": [{"type": "tanh"}] * 10_000}, "layers"),
    "too many weights": ({"layers": [create_dense_layer(1024)] * 60}, "layers"),
}


@pytest.mark.parametrize("case", INVALID_SPECS)
def test_invalid_spec_error_names_field_on_create_and_edit(server, new_run, case):
    change, field = INVALID_SPECS[case]
    run = new_run(epochs=1)
    report_before = run.get()
    assert field in get_validation_error(server, "/api/runs", SMALL_SPEC | change)
    assert field in get_validation_error(server, run.path + "/spec", SMALL_SPEC | change, "PUT")
    assert run.get() == report_before


@pytest.mark.parametrize(
    ("subpath", "content", "field"),
    [
        ("/train", {}, "epochs"),
        ("/train", {"epochs": -1}, "epochs"),
        ("/train", {"epochs": nan}, "epochs"),
        ("/train", {"epochs": 10**15}, "epochs"),
        ("/train", {"epochs": 1, "steps": 1}, "steps"),
        ("/seek", {"epoch": -1}, "epoch"),
        ("/seek", {"epoch": 10**15}, "epoch"),
        ("/predict", {"x": [[1, 2, 3]]}, "x"),
        ("/predict", {"x": [[1, 2], [3]]}, "x"),
        ("/predict", {"x": [[1, nan]]}, "x"),
        ("/predict", {"x": [["one", "two"]]}, "x"),
    ],
    ids=str,
)
def test_invalid_run_request_error_names_field(server, new_run, subpath, content, field):
    run = new_run(epochs=1)
    report_before = run.get()
    assert field in get_validation_error(server, run.path + subpath, content)
    assert run.get() == report_before


@pytest.mark.parametrize("step", [-1, 10**15])
def test_timeline_with_out_of_range_step_is_rejected(server, step):
    assert "step" in get_validation_error(
        server, "/api/runs", {"spec": SMALL_SPEC, "edits": [], "step": step}
    )


def test_timeline_with_unordered_edits_is_rejected(server, new_run):
    run = new_run()
    for batch_size in 5, 25:
        run.train(epochs=2)
        run.edit(batch_size=batch_size)
    timeline = run.get("/timeline")
    timeline["edits"].reverse()
    assert "edits" in get_validation_error(server, "/api/runs", timeline)


@pytest.mark.parametrize(
    "text", ["", "{", "[]", "null", "[" * 100_000, b"\xff\xfe"], ids=lambda text: text[:4]
)
def test_non_object_body_is_rejected(server, text):
    response = server.api.post("/api/runs", content=text, headers={"Content-Type": "application/json"})
    assert response.status_code in (400, 422)
    assert response.json()["detail"]


def test_oversized_body_is_rejected(server):
    padded_body = b'{"kind": "network"' + b" " * 40_000_000 + b"}"
    response = server.api.post("/api/runs", content=padded_body, headers={"Content-Type": "application/json"})
    assert response.status_code == 413


def test_error_uses_requested_language(server):
    detail = get_validation_error(server, "/api/runs?lang=zh", SMALL_SPEC | {"batch_size": 0})
    assert detail.startswith("batch_size")
    assert any("一" <= character <= "鿿" for character in detail)
