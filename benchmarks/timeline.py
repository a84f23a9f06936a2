"""Sweep and seek times through REST: scripts/benchmark timeline"""

import random
import time
from typing import Any

from benchmarks.networks import build_network_spec
from benchmarks.report import report_metric
from tests.helpers.server import Server, run_server

SEEK_CASES = {
    "first screen": {"kind": "network"},
    "4-2": build_network_spec((4, 2)),
    "six of 8": build_network_spec((8,) * 6),
}


def create_run_and_get_path(server: Server, spec: Any, epochs: int) -> str:
    response = server.api.post("/api/runs", json=spec, params={"epochs": epochs}, timeout=None)
    return f"/api/runs/{response.raise_for_status().json()['id']}"


def measure_request_seconds(server: Server, path: str, **body: float) -> float:
    start_time = time.perf_counter()
    server.api.post(path, json=body).raise_for_status()
    return time.perf_counter() - start_time


def report_sweep_time(server: Server) -> None:
    member_specs = [build_network_spec((8, 8), learning_rate=0.001 * 1.2**index) for index in range(32)]
    specs = member_specs[0], {"kind": "comparison", "runs": member_specs}
    timings = [
        [
            measure_request_seconds(server, create_run_and_get_path(server, spec, 1) + "/train", epochs=300)
            for spec in specs
        ]
        for _ in range(5)
    ]
    single_seconds, sweep_seconds = map(min, zip(*timings, strict=True))
    report_metric("300 epochs of one 8-8 network", 1000 * single_seconds, "ms")
    report_metric("a sweep of 32 of them", sweep_seconds / single_seconds, "× one run", at_most=4)


def report_seek_times(server: Server) -> None:
    rng = random.Random(0)
    for name, spec in SEEK_CASES.items():
        run_path = create_run_and_get_path(server, spec, 10_000)
        epochs = [9_999, *rng.sample(range(10_000), 60)]
        max_seconds = max(
            measure_request_seconds(server, run_path + "/seek", epoch=epoch) for epoch in epochs
        )
        report_metric(f"slowest seek in 10,000 epochs, {name}", 1000 * max_seconds, "ms", at_most=200)


if __name__ == "__main__":
    with run_server() as running_server:
        report_sweep_time(running_server)
        report_seek_times(running_server)
