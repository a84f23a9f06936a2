"""An unexpected error affects only the run or the message that caused it."""

import asyncio
import json
from io import BytesIO
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from starlette.applications import Starlette
from starlette.routing import WebSocketRoute
from starlette.testclient import TestClient

from glassnet.app.api.websocket_connection import WebSocketConnection
from glassnet.app.browser.host import InlinePool
from glassnet.app.identity import TEACHER_USER
from glassnet.app.runs import worker_tasks
from glassnet.app.runs.registry import RunRegistry
from glassnet.app.runs.subscriber import Subscriber
from glassnet.app.runs.timeline import Timeline
from glassnet.app.workers.scheduler import Scheduler
from glassnet.core.errors import InputError
from glassnet.core.labs.architectures.preprocessing import read_photo
from glassnet.core.runs.spec import read_spec
from tests.helpers.api_client import SMALL_SPEC, RemoteRun, expect_json

FAILING_SEED = 13


def create_registry(idle_seconds=1800):
    return RunRegistry(Scheduler(InlinePool(), fetch_table=None), idle_seconds)


def create_run(registry, **changes):
    return registry.create(Timeline.from_spec(read_spec(SMALL_SPEC | changes)), 0, TEACHER_USER)


@pytest.fixture
def inject_failure(monkeypatch):
    """Return a function that, once called, makes every worker job of a run with `FAILING_SEED` raise
    ZeroDivisionError.
    """
    build_progress = worker_tasks._build_progress

    def build_progress_or_fail(spec, slice_request):
        if spec.seed == FAILING_SEED:
            raise ZeroDivisionError
        return build_progress(spec, slice_request)

    return lambda: monkeypatch.setattr(worker_tasks, "_build_progress", build_progress_or_fail)


def test_failing_job_does_not_fail_other_jobs_in_its_batch(inject_failure):
    async def train_together():
        registry = create_registry()
        runs = [await create_run(registry, seed=seed) for seed in (1, FAILING_SEED, 2)]
        inject_failure()
        errors = await asyncio.gather(*(run.train(2, 0, bool) for run in runs), return_exceptions=True)
        return [(run.session.step, type(error)) for run, error in zip(runs, errors, strict=True)]

    assert asyncio.run(train_together()) == [(10, type(None)), (0, ZeroDivisionError), (10, type(None))]


@pytest.mark.parametrize(
    ("seed", "message"),
    [(0, {"type": "edit", "spec": SMALL_SPEC | {"seed": FAILING_SEED}}), (FAILING_SEED, {"type": "play"})],
    ids=["edit", "play"],
)
def test_socket_reports_unexpected_error_and_stays_open(inject_failure, seed, message):
    async def serve_run(socket):
        await socket.accept()
        run = await create_run(create_registry(), seed=seed)
        inject_failure()
        await Subscriber(WebSocketConnection(socket), run, "en").serve_socket([])

    def receive_error(socket):
        while "text" not in (event := socket.receive()):
            assert event["type"] == "websocket.send"
            socket.send_json({"type": "ack"})
        return json.loads(event["text"])["message"]

    with TestClient(Starlette(routes=[WebSocketRoute("/", serve_run)])).websocket_connect("/") as socket:
        socket.send_json(message)
        assert "Internal server error" in receive_error(socket)
        socket.send_json({"type": "unknown"})
        assert "Choose one of" in receive_error(socket)


def test_error_in_eviction_loop_releases_no_other_run():
    async def run_eviction():
        registry = create_registry(idle_seconds=0.02)
        invalid_run, active_run, _idle_run = [await create_run(registry) for _index in range(3)]
        invalid_run.active_request_count = active_run.active_request_count = 1
        invalid_run.session.checkpoints = SimpleNamespace()
        eviction_task = asyncio.create_task(registry.run_eviction_loop())
        while len(registry.entries) == 3:
            await asyncio.sleep(0.01)
        assert [entry.run for entry in registry.entries] == [invalid_run, active_run]
        assert not eviction_task.done()
        eviction_task.cancel()

    asyncio.run(run_eviction())


@pytest.mark.parametrize("format", ["AVIF", "WEBP", "PNG"])
def test_corrupted_image_is_decoded_or_rejected(format):
    rng, file = np.random.default_rng(0), BytesIO()
    Image.fromarray(rng.integers(256, size=(32, 32, 3), dtype=np.uint8)).save(file, format)
    rejection_count = 0
    for _trial in range(40):
        corrupted = np.frombuffer(file.getvalue(), np.uint8).copy()
        corrupted[rng.integers(16, 400, size=8)] = rng.integers(256, size=8)
        try:
            assert read_photo(corrupted.tobytes()).shape == (224, 224, 3)
        except InputError:
            rejection_count += 1
    assert rejection_count


@pytest.mark.slow
def test_timeline_larger_than_one_message_can_be_posted_back(server):
    x = np.random.default_rng(0).random((3, 3000, 100)).tolist()
    data = {"name": "inline", "y": [0, 1] * 1500}
    run = RemoteRun.create_small(server, data=data | {"x": x[0]}, batch_size=3000)
    for rows in x[1:]:
        run.train(steps=1)
        run.edit(data=data | {"x": rows})
    assert len(server.api.get(f"{run.path}/timeline").content) > 16 * 2**20
    assert run.replay().get_weights() == run.get_weights()
    expect_json(
        server.api.post("/api/experiments", json={"name": "Large", "setup": run.get("/timeline")}), 201
    )
