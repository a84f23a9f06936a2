"""An error's `message` names a control by its label, while its `detail` keeps the field path for
API clients.
"""

import pytest

from glassnet.core.errors import InputError
from tests.helpers.api_client import SMALL_SPEC, expect_json

SURFACE = {"kind": "surface", "optimizer": {"eps": -1}}


@pytest.mark.parametrize(
    ("route", "document", "path", "label"),
    [
        ("runs", {"spec": SMALL_SPEC | {"data": {"inputs": []}}}, "spec.data.inputs", "Input features"),
        ("runs", {"kind": "comparison", "runs": [SURFACE] * 3}, "runs.0.optimizer.eps", "Epsilon ε"),
        ("runs", SMALL_SPEC | {"layers": [{"units": 0}]}, "layers.0.units", "Units"),
        ("runs", SMALL_SPEC | {"target": {"epoch": 0}}, "target.epoch", "Stop condition"),
        ("runs", SMALL_SPEC | {"version": 99}, "version", "This glassnet reads"),
        ("backprop", {"x": [1e9, 0]}, "x.0", "Input"),
    ],
)
def test_message_shows_label_and_no_path(server, route, document, path, label):
    error = expect_json(server.api.post(f"/api/{route}", json=document), 422)
    assert error["detail"].startswith(f"{path}:")
    assert error["message"].startswith(label) and f"{path}:" not in error["message"]
    assert error["message"].count(label) == 1


def test_label_is_translated(server):
    error = expect_json(server.api.post("/api/runs?lang=zh", json=SMALL_SPEC | {"batch_size": 0}), 422)
    assert "batch_size" not in error["message"] and "数值" in error["message"]


def test_not_found_page_links_to_playground(server):
    response = server.api.get("/no/such/page", headers={"Accept": "text/html"})
    assert (response.status_code, "Open the playground" in response.text) == (404, True)


def test_error_with_no_valid_choices_says_to_omit_field():
    error = InputError("target", "Choose one of {names}.", names=", ".join([]))
    assert str(error) == "target: This field has no valid values here. Omit it."
