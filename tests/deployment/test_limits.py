"""Tests each limit in docs/limits.md, just within it and far above it, on a server with limited memory."""

import json

import psutil
import pytest

from tests.helpers.api_client import SMALL_SPEC, RemoteRun, create_inline_data, get_validation_error
from tests.helpers.server import run_server

ADDRESS_SPACE_BYTES = 3 * 2**30  # per process

pytestmark = pytest.mark.slow


def build_spec(*layer_specs, **fields):
    return SMALL_SPEC | {"layers": list(layer_specs), **fields}


def build_digits_spec(*layer_specs):
    return build_spec(*layer_specs, data={"name": "digits", "size": 20})


def build_nested_residual(depth):
    return {"type": "residual", "layers": [build_nested_residual(depth - 1)] if depth > 1 else []}


def create_csv(row_count, column_count, get_cell=lambda k: k % 7):
    return "".join(f"{get_cell(k)}," * (column_count - 1) + f"{k % 2}\n" for k in range(row_count)).encode()


def build_timeline(edit_count):
    return {
        "spec": SMALL_SPEC,
        "edits": [{"step": 1, "changes": {"batch_size": 2 + k % 2}} for k in range(edit_count)],
    }


TANH = {"type": "tanh"}
# name: (function that builds the request body for a size, size at the limit, size far above it)
RUN_LIMITS = {
    "points": (lambda n: SMALL_SPEC | {"data": {"name": "xor", "size": n}}, 100_000, 10**12),
    "drawn points": (
        lambda n: SMALL_SPEC | {"data": {"name": "drawn_points", "points": [[0, 0, 1]] * n}},
        2000,
        10**5,
    ),
    "classes": (lambda n: SMALL_SPEC | {"data": create_inline_data([[0], [1]], [0, n - 1])}, 1000, 10**9),
    "magnitude": (lambda n: SMALL_SPEC | {"data": create_inline_data([[0], [n]], [0, 1])}, 1e18, 1e300),
    "layers": (lambda n: build_spec(*[TANH] * n), 200, 10**5),
    "units": (lambda n: build_spec({"units": n}), 1024, 10**9),
    "filters": (lambda n: build_digits_spec({"type": "conv", "filters": n}), 1024, 10**9),
    "padding": (lambda n: build_digits_spec({"type": "conv", "padding": n}), 64, 10**9),
    "a block's path": (lambda n: build_spec({"type": "residual", "layers": [TANH] * n}), 50, 10**5),
    "branches": (lambda n: build_spec({"type": "branches", "branches": [[]] * n}), 8, 10**5),
    "nesting": (lambda n: build_spec(build_nested_residual(n)), 4, 200),
    "layers in all": (lambda n: build_spec(*[{"type": "residual", "layers": [TANH] * 49}] * n), 12, 200),
    "parameters": (lambda n: build_spec(*[{"units": 1000}] * n), 4, 200),
    "one step": (
        lambda n: build_spec(*[{"units": 1000}] * 2, batch_size=n, data={"size": 2 * n}),
        2000,
        50_000,
    ),
    "runs of a comparison": (lambda n: {"kind": "comparison", "runs": [SMALL_SPEC] * n}, 64, 10_000),
    "edits": (build_timeline, 2000, 100_000),
}
TABLE_LIMITS = {
    "rows": (lambda n: create_csv(n, 2), 10**6, 10**7),
    "columns": (lambda n: create_csv(3, n), 1000, 10**6),
    "cells": (lambda n: create_csv(n, 1000), 10_000, 60_000),
}


@pytest.fixture(scope="module")
def memory_limited_server():
    with run_server() as server:
        processes = [psutil.Process(server.process.pid), *server.list_descendants()]
        for process in processes:
            process.rlimit(psutil.RLIMIT_AS, (ADDRESS_SPACE_BYTES, ADDRESS_SPACE_BYTES))
        yield server
        assert all(process.is_running() for process in processes)
        assert "Traceback" not in server.log.read_text()


@pytest.mark.parametrize("limit", RUN_LIMITS)
def test_run_spec_limit(memory_limited_server, limit):
    build_body, max_size, oversize = RUN_LIMITS[limit]
    assert memory_limited_server.api.post("/api/runs", json=build_body(oversize)).status_code == 422
    run_path = (
        "/api/runs/"
        + memory_limited_server.api.post("/api/runs", json=build_body(max_size))
        .raise_for_status()
        .json()["id"]
    )
    assert memory_limited_server.api.post(f"{run_path}/train", json={"steps": 1}).is_success
    memory_limited_server.api.delete(run_path)


@pytest.mark.parametrize("limit", TABLE_LIMITS)
def test_table_size_limit(memory_limited_server, limit):
    build_body, max_size, oversize = TABLE_LIMITS[limit]
    assert (
        "A table may have"
        in memory_limited_server.api.post("/api/datasets", content=build_body(oversize)).json()["detail"]
    )
    upload_id = (
        memory_limited_server.api.post("/api/datasets", content=build_body(max_size))
        .raise_for_status()
        .json()["id"]
    )
    data = {"name": "upload", "id": upload_id, "target": "column 2"}
    response = memory_limited_server.api.post("/api/runs", json={"kind": "network", "data": data})
    assert response.is_success, response.text
    memory_limited_server.api.delete(f"/api/datasets/{upload_id}")


def test_request_body_size_limit(memory_limited_server):
    def post_megabytes(megabytes):
        content = json.dumps(SMALL_SPEC).ljust(megabytes * 2**20)
        return memory_limited_server.api.post(
            "/api/runs", content=content, headers={"Content-Type": "application/json"}
        )

    assert (post_megabytes(16).status_code, post_megabytes(64).status_code) == (201, 413)


def test_prediction_output_limit(memory_limited_server):
    run = RemoteRun(memory_limited_server, SMALL_SPEC | {"data": create_inline_data([[0], [1]], [0, 999])})
    assert "at most 4000 examples" in get_validation_error(
        memory_limited_server, f"{run.path}/predict", {"x": [[0]] * 400_000}
    )
    assert len(run.post("/predict", x=[[0]] * 4000)["y"]) == 4000


def test_epochs_per_request_limit(memory_limited_server):
    run = RemoteRun(memory_limited_server, SMALL_SPEC | {"target": {"epoch": 2}})
    assert "epochs" in get_validation_error(memory_limited_server, f"{run.path}/train", {"epochs": 10**12})
    assert run.post("/train", epochs=10**7)["state"] == "finished"


def test_category_level_limit(memory_limited_server):
    def post_selection(level_count):
        file = "kind,y\n" + "".join(f"k{k % level_count}x,{k % 2}\n" for k in range(4 * level_count))
        upload_id = memory_limited_server.api.post("/api/datasets", content=file).json()["id"]
        return memory_limited_server.api.post(
            "/api/datasets/selection", json={"name": "upload", "id": upload_id, "columns": ["kind"]}
        )

    assert post_selection(256).json()["inputs"] == 256
    assert post_selection(100_000).status_code == 422


def test_upload_size_limit(memory_limited_server):
    def post_megabytes(megabytes):
        row = b"1.000000000000000000000000000000000000000000000000000000000000," * 15 + b"1".ljust(78) + b"\n"
        return memory_limited_server.api.post(
            "/api/datasets", content=row * (megabytes * 2**20 // len(row)), timeout=120
        )

    assert (post_megabytes(128).status_code, post_megabytes(400).status_code) == (201, 413)
