"""A validation error names the field as it appears in the request, and states the valid values."""

import json
from math import nan

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from pydantic import BaseModel, ValidationError

from glassnet.app.validation_errors import format_error_detail
from glassnet.app.web.error_handlers import install_validation_error_handlers
from glassnet.core.runs.spec import Spec, read_spec

ERROR_CASES = [
    ({"layers": [{"units": 0}]}, "layers.0.units: Expected a number with 1 ≤ units ≤ 1,024."),
    ({"data": {"test_share": 1}}, "data.test_share: Expected a number with 0 ≤ test_share < 1."),
    ({"dtype": "float16"}, "dtype: Choose one of float32, float64."),
    ({"schedule": {"type": "steps"}}, "schedule.type: Choose one of constant, step, cosine."),
    ({"layers": [{"unit": 4}]}, "layers.0.unit: Unknown field. Did you mean units?"),
    ({"penalty": {"l3": 1}}, "penalty.l3: Unknown field. The valid fields are l1, l2."),
    ({"penalty": {"l2": nan}}, "penalty.l2: Expected a finite number, not NaN or infinity."),
    ({"data": {"name": "inline", "x": [[1]]}}, "data.y: This field is required."),
    (
        {"data": {"name": "inline", "x": [[1], []], "y": [0, 1]}},
        "data.x: All rows must have the same length.",
    ),
    ({"shuffle": 7, "seed": 0.5}, "shuffle: Expected true or false. seed: Expected an integer."),
]


class SpecRequest(BaseModel):
    spec: Spec


@pytest.fixture(scope="module")
def get_error_detail():
    app = FastAPI()
    install_validation_error_handlers(app)

    @app.post("/")
    def accept_spec(spec_request: SpecRequest, epochs: int = 0): ...

    def post_invalid_request(text, **query):
        response = client.post("/", content=text, params=query, headers={"Content-Type": "application/json"})
        assert response.status_code == 422
        return response.json()["detail"]

    with TestClient(app) as client:
        yield post_invalid_request


def encode_request(change):
    return json.dumps({"spec": {"kind": "network"} | change})


@pytest.mark.parametrize(("change", "expected_message"), ERROR_CASES)
def test_error_message_is_same_with_or_without_input_document(change, expected_message):
    spec = {"kind": "network"} | change
    with pytest.raises(ValidationError) as error_info:
        read_spec(spec)
    assert (
        format_error_detail(error_info.value, "en", spec)
        == format_error_detail(error_info.value, "en")
        == expected_message
    )


def test_request_error_uses_request_field_names(get_error_detail):
    assert get_error_detail(encode_request({"layers": [{"units": 0}]})).startswith(
        "spec.layers.0.units: Expected a number with 1"
    )
    assert get_error_detail(encode_request({}), epochs="many") == "epochs: Expected an integer."
    assert get_error_detail(encode_request({}), epochs="many", lang="zh") == "epochs: 请填写整数。"


@pytest.mark.parametrize("text", ["", "{", "[]", "null"])
def test_non_object_body_error_mentions_json(get_error_detail, text):
    assert "JSON" in get_error_detail(text)


@pytest.mark.parametrize(
    "change",
    [
        {"a" * 10_000: 1},
        {"dtype": "a" * 10_000},
        {"weights": {"a" * 10_000: [1]}},
        {"layers": [{"units": 0}] * 100},
        {"\ud800": 1},
        {"data": {"name": "\ud800"}},
        {"weights": {"\ud800": [1]}},
    ],
)
def test_long_or_malformed_input_gets_short_message(get_error_detail, change):
    assert 0 < len(get_error_detail(encode_request(change))) < 300
