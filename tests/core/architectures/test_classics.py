import tracemalloc

import pytest

from glassnet.core import Run
from glassnet.core.labs.architectures.definitions import Architecture
from glassnet.core.labs.architectures.summary import summarize_architecture

# (layers with weights, parameters, multiply-adds)
EXPECTED_COUNTS = {
    "lenet5": (5, 61_706, 416_520),
    "alexnet": (8, 62_378_344, 1_135_256_096),
    "zfnet": (8, 62_357_608, 1_168_032_896),
    "vgg16": (16, 138_357_544, 15_470_264_320),
    "googlenet": (22, 6_998_552, 1_582_671_872),
    "resnet18": (18, 11_689_512, 1_814_073_344),
    "resnet50": (50, 25_557_032, 4_089_184_256),
}


@pytest.mark.parametrize("name", Architecture.get_variants())
def test_layer_parameter_and_operation_counts_match_reference(server, name):
    summary = server.api.get(f"/api/architectures/{name}").json()
    assert (summary["depth"], summary["parameters"], summary["multiply_adds"]) == EXPECTED_COUNTS[name]


def test_catalog_lists_architectures_chronologically(server):
    assert [entry["name"] for entry in server.api.get("/api/catalog").json()["architectures"]] == list(
        EXPECTED_COUNTS
    )


def test_unknown_architecture_returns_404_with_valid_names(server):
    response = server.api.get("/api/architectures/vgg19")
    assert response.status_code == 404
    assert "vgg16" in response.json()["detail"]


def test_summary_allocates_no_weights():
    tracemalloc.start()
    parameter_count = summarize_architecture("vgg16").parameters
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < parameter_count / 10


@pytest.mark.parametrize("name", EXPECTED_COUNTS)
def test_scaled_down_architecture_is_valid_spec(server, name):
    response = server.api.post("/api/runs", json=summarize_architecture(name).small)
    assert response.status_code == 201, response.text
    server.api.delete(f"/api/runs/{response.json()['id']}")


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPECTED_COUNTS)
def test_scaled_down_architecture_learns_digits(name):
    run = Run(summarize_architecture(name).small)
    run.train(epochs=5)
    assert run.metrics["test_accuracy"] > 0.9
