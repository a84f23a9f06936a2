"""A real Dask scheduler and workers on loopback, started with the commands of compose.yaml."""

import os
import subprocess
from contextlib import ExitStack

import pytest
import yaml

from tests.helpers.api_client import SMALL_SPEC, RemoteRun
from tests.helpers.server import (
    GLASSNET_EXECUTABLE,
    ROOT,
    TEACHER_KEY,
    TIMEOUT_SECONDS,
    create_auth_header,
    find_free_port,
    wait_until,
)
from tests.helpers.subprocesses import is_listening, run_process

pytestmark = pytest.mark.slow

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
SHORT_TIMEOUT_ENV = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}


class DaskCluster:
    def __init__(self, exit_stack, directory):
        self.exit_stack, self.directory, self.port = exit_stack, directory, find_free_port()
        self.address = f"tcp://127.0.0.1:{self.port}"

    def start(self, name):
        service = SERVICES[name]
        arguments = [
            argument.replace("//scheduler", "//127.0.0.1").replace("8786", str(self.port))
            for argument in service["command"]
        ]
        loopback_flags = "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"
        env = os.environ | service.get("environment", {})
        process_context = run_process(
            GLASSNET_EXECUTABLE.with_name("dask"), *arguments, *loopback_flags, cwd=self.directory, env=env
        )
        process = self.exit_stack.enter_context(process_context)
        wait_until(lambda: is_listening(self.port))
        return process


@pytest.fixture
def dask_cluster(tmp_path):
    with ExitStack() as exit_stack:
        yield DaskCluster(exit_stack, tmp_path)


def get_worker_count(server):
    return server.api.get("/api/load", headers=create_auth_header(TEACHER_KEY)).json()["workers"]


def test_cluster_results_match_local_after_worker_dies_mid_run(dask_cluster, start_server, server):
    dask_cluster.start("scheduler")
    workers = [dask_cluster.start("worker") for _ in range(2)]
    cluster_server = start_server("--cluster", dask_cluster.address)
    wait_until(lambda: get_worker_count(cluster_server) == 2)
    assert cluster_server.list_descendants() == []

    # Runs with different batch sizes cannot be stacked into one job, so each worker gets one.
    runs = [RemoteRun(cluster_server, SMALL_SPEC | {"batch_size": size}) for size in (10, 25)]
    with runs[0].subscribe() as first, runs[1].subscribe() as second:
        for subscriber in first, second:
            subscriber.execute("play", speed=None)
        for subscriber in first, second:
            subscriber.wait_for_frame(lambda frame: frame.run["epoch"] > 50)
        workers[0].kill()
        wait_until(lambda: get_worker_count(cluster_server) == 1)
        for run, subscriber in zip(runs, (first, second), strict=True):
            target_epoch = run.get()["epoch"] + 50
            subscriber.wait_for_frame(
                lambda frame, target_epoch=target_epoch: frame.run["epoch"] > target_epoch
            )
            subscriber.execute("pause")
    for run in runs:
        local_run = RemoteRun(server, run.get("/timeline"))
        assert local_run.get_weights() == run.get_weights()
        assert local_run.get()["metrics"] == run.get()["metrics"]
    cluster_server.stop()
    assert cluster_server.process.returncode == 0


def test_runs_resume_after_scheduler_restart(dask_cluster, start_server, server):
    processes = dask_cluster.start("scheduler"), dask_cluster.start("worker")
    cluster_server = start_server("--cluster", dask_cluster.address, env=SHORT_TIMEOUT_ENV)
    run = RemoteRun.create_small(cluster_server, epochs=2)
    for process in processes:
        process.kill()
    wait_until(lambda: not cluster_server.is_ready())
    assert cluster_server.api.post(f"{run.path}/predict", json={"x": [[1, 2]]}).status_code == 503
    dask_cluster.start("scheduler")
    dask_cluster.start("worker")
    wait_until(cluster_server.is_ready)
    assert run.train(epochs=3)["metrics"] == RemoteRun.create_small(server, epochs=5).get()["metrics"]


def test_unreachable_scheduler_is_reported(dask_cluster, tmp_path):
    command = [
        GLASSNET_EXECUTABLE,
        "--cluster",
        dask_cluster.address,
        "--port",
        str(find_free_port()),
        "--data-dir",
        tmp_path,
    ]
    result = subprocess.run(
        command, env=os.environ | SHORT_TIMEOUT_ENV, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
    )
    assert result.returncode == 1
    assert f"No Dask scheduler answers at {dask_cluster.address}" in result.stderr
