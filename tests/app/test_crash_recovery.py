"""Recovery from worker and server crashes. Each test starts its own server."""

import signal
from contextlib import suppress

import psutil
import pytest

from tests.helpers.api_client import RemoteRun
from tests.helpers.server import wait_until

pytestmark = pytest.mark.slow


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def kill_workers(server):
    workers = server.list_workers()
    assert workers
    for worker in workers:
        with suppress(psutil.NoSuchProcess):  # the pool may have stopped it already
            worker.kill()


def test_playing_run_survives_killed_workers(start_server):
    server = start_server("--workers", "2")
    run = RemoteRun.create_small(server)
    with run.subscribe() as subscriber:
        subscriber.execute("play", speed=None)
        for _ in range(2):
            kill_workers(server)
            min_epoch = run.get()["epoch"] + 200
            subscriber.wait_for_frame(lambda frame, min_epoch=min_epoch: frame.run["epoch"] > min_epoch)
        subscriber.execute("pause")
    assert [row[1] for row in subscriber.history[:400]] == list(range(400))
    assert run.replay().get_weights() == run.get_weights()


def test_request_succeeds_after_idle_worker_is_killed(start_server):
    server = start_server()
    run = RemoteRun.create_small(server, epochs=2)
    prediction = run.post("/predict", x=[[1, 2]])
    kill_workers(server)
    assert run.post("/predict", x=[[1, 2]]) == prediction


def test_timeline_restores_run_after_server_restart(start_server):
    first_server = start_server()
    run = RemoteRun.create_small(first_server, epochs=5)
    run.edit(batch_size=25)
    timeline = run.get("/timeline")
    expected = run.train(epochs=5)["metrics"]
    first_server.stop()
    assert RemoteRun(start_server(port=first_server.port), timeline).train(epochs=5)["metrics"] == expected


@pytest.mark.parametrize(
    "stop_signal", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL], ids=lambda value: value.name
)
def test_workers_exit_with_server(start_server, stop_signal):
    server = start_server("--workers", "2")
    with RemoteRun.create_small(server).subscribe() as subscriber:
        subscriber.execute("play", speed=None)
        descendants = server.list_descendants()
        assert len(descendants) >= 2
        server.process.send_signal(stop_signal)
        wait_until(lambda: server.process.poll() is not None and not any(map(is_alive, descendants)))
    assert "Traceback" not in server.log.read_text()


def test_idle_run_is_evicted_and_subscribed_run_is_retained(start_server):
    server = start_server("--idle-seconds", "1")
    subscribed_run = RemoteRun.create_small(server)
    with subscribed_run.subscribe() as subscriber:
        subscriber.execute("play", speed=10)
        idle_run = RemoteRun.create_small(server)
        # Polling the idle run would reset its idle timer, so measure time by the other run's epochs.
        subscriber.wait_for_frame(lambda frame: frame.run["epoch"] > 35)
        assert server.api.get(idle_run.path).status_code == 404
        assert subscribed_run.get()["state"] == "playing"
