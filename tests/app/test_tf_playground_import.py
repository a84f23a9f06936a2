"""Tests the import of TensorFlow Playground links.

playground-links.txt holds links from public course notes and bug reports.
"""

import pytest

from tests.helpers.api_client import RemoteRun, expect_json, get_validation_error
from tests.helpers.server import ROOT

LINKS = (ROOT / "tests/app/playground-links.txt").read_text().split()
DIVERGING_LINK_INDEX = 6


def import_link(server, url):
    return expect_json(server.api.post("/api/imports/playground", json={"url": url}))


@pytest.mark.parametrize("link_index", range(len(LINKS)))
def test_imported_link_trains_or_reports_divergence(server, link_index):
    run = RemoteRun(server, import_link(server, LINKS[link_index])["spec"])
    report_before, report_after = run.get(), run.train(epochs=30)
    if link_index == DIVERGING_LINK_INDEX:
        assert report_after["state"] == "diverged"
    else:
        assert report_after["metrics"]["train_loss"] < report_before["metrics"]["train_loss"]


def test_link_from_html_source_keeps_settings_and_hidden_controls(server):
    result = import_link(server, LINKS[4])
    spec = result["spec"]
    assert (spec["layers"], spec["penalty"], spec["output"]) == ([], {"l1": 0.01, "l2": 0}, "tanh")
    assert (spec["data"]["name"], spec["data"]["noise"], spec["data"]["standardize"]) == ("xor", 0.2, False)
    assert set(result["hide"]) == {
        *("depth", "data.test_share", "penalty", "batch_size", "data.noise", "activation", "show_test")
    }
    assert result["ignored"] == ["discretize"]


def test_missing_or_unknown_parameters_use_defaults_and_are_reported(server):
    default_spec = import_link(server, "https://playground.tensorflow.org/")["spec"]
    result = import_link(
        server, "#activation=swish&learningRate=nan&batchSize=&cosX=true&networkShape=a&what=1"
    )
    assert result["spec"] == default_spec
    assert [layer.get("units") for layer in default_spec["layers"]] == [4, None, 2, None]
    assert result["ignored"] == ["activation", "learningRate", "cosX", "networkShape", "what"]


def test_hidden_input_is_disabled_and_noise_is_clamped(server):
    data = import_link(server, "#y_hide=true&sinX=true&noise=2000&problem=regression&regDataset=reg-gauss")[
        "spec"
    ]["data"]
    assert (data["inputs"], data["noise"], data["name"], data["size"]) == (
        ["x1", "sin_x1"],
        0.5,
        "hills",
        1200,
    )


@pytest.mark.parametrize(
    ("url", "expected_message"),
    [("hello", "whole link"), ("#x=false&y=false", "every input"), ("#networkShape=99999", "units")],
)
def test_invalid_link_error_states_cause(server, url, expected_message):
    assert expected_message in get_validation_error(server, "/api/imports/playground", {"url": url})
