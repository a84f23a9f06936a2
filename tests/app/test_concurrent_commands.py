"""Concurrent commands on one run. Jobs execute in this process, so that the interleaving is deterministic."""

import asyncio
import json
import pickle
from itertools import count
from types import SimpleNamespace

import pytest
from starlette.websockets import WebSocketDisconnect, WebSocketState

from glassnet.app.api.websocket_connection import WebSocketConnection
from glassnet.app.browser.host import InlinePool
from glassnet.app.identity import TEACHER_USER
from glassnet.app.runs.controller import RunMode
from glassnet.app.runs.registry import RunRegistry
from glassnet.app.runs.subscriber import Subscriber
from glassnet.app.runs.timeline import SerializedTimeline, Timeline, WeightEdit
from glassnet.app.workers.scheduler import Scheduler
from tests.helpers.api_client import SMALL_SPEC, STEPS_PER_EPOCH

HUGE_EPOCH_COUNT = 10**7


def should_cancel():
    return False


async def yield_to_event_loop(iteration_count):
    for _ in range(iteration_count):
        await asyncio.sleep(0)


@pytest.fixture
def run_registry():
    return RunRegistry(Scheduler(InlinePool(), fetch_table=None), idle_seconds=1800)


async def start_run(run_registry, serialized_timeline=None):
    serialized_timeline = serialized_timeline or SerializedTimeline(spec=SMALL_SPEC)
    run = await run_registry.create(
        Timeline.from_serialized(serialized_timeline), serialized_timeline.step, TEACHER_USER
    )
    await run.wait_for_task(should_cancel)
    return run


def get_changed_spec(run, **changes):
    return run.session.spec.with_changes(changes)


def get_weights(run):
    return pickle.loads(run.session.snapshot.blob).arrays["theta"].tolist()


def test_edit_does_not_cancel_subsequent_training(run_registry):
    async def run_scenario():
        run = await start_run(run_registry)
        await asyncio.gather(run.edit(get_changed_spec(run, batch_size=25)), run.train(3, 0, should_cancel))
        assert (run.summary["epoch"], run.summary["step"]) == (3, 6)

    asyncio.run(run_scenario())


def test_seek_queued_behind_edit_uses_edited_timeline(run_registry):
    async def run_scenario():
        run = await start_run(run_registry)
        await run.train(10, 0, should_cancel)
        await run.seek(4, should_cancel)
        await asyncio.gather(run.edit(get_changed_spec(run, batch_size=25)), run.seek(2, should_cancel))
        assert run.summary["at"] == 2
        await asyncio.gather(run.edit(get_changed_spec(run, seed=1)), run.seek(3, should_cancel))
        assert run.summary["end"] == 0

    asyncio.run(run_scenario())


def test_timeline_replays_to_current_state_after_interrupted_seek(run_registry):
    async def run_scenario():
        run = await start_run(run_registry)
        await run.train(3, 0, should_cancel)
        await run.set_weight(WeightEdit(name="0.bias", index=(0,), value=2))
        await run.train(0, 2, should_cancel)
        for extra_iteration_count in count():
            await run.seek(0, should_cancel)
            seek_task = asyncio.create_task(run.seek(3.4, should_cancel))
            await yield_to_event_loop(1 + extra_iteration_count)
            await run.pause()
            await seek_task
            assert get_weights(
                await start_run(run_registry, run.session.timeline.serialize(run.session.step))
            ) == get_weights(run)
            if run.session.step > 3 * STEPS_PER_EPOCH:
                break

    asyncio.run(run_scenario())


def test_queued_training_ends_when_run_is_released(run_registry):
    async def run_scenario():
        run = await start_run(run_registry)
        calls = asyncio.gather(
            run.train(HUGE_EPOCH_COUNT, 0, should_cancel), run.train(HUGE_EPOCH_COUNT, 0, should_cancel)
        )
        await yield_to_event_loop(20)
        run_registry.release(run)
        await asyncio.wait_for(calls, 10)

    asyncio.run(run_scenario())


def test_playing_run_without_subscribers_resumes_when_target_is_set(run_registry):
    async def run_scenario():
        run = await start_run(run_registry)
        run.play(None)
        await yield_to_event_loop(20)
        await run.edit(get_changed_spec(run, target={"epoch": 3}))
        await asyncio.wait_for(run.wait_for_task(should_cancel), 10)
        assert (run.summary["state"], run.summary["epoch"]) == ("finished", 3)

    asyncio.run(run_scenario())


def test_received_commands_are_applied_after_frame_send_fails(run_registry):
    messages = [{"type": "edit", "spec": SMALL_SPEC | {"batch_size": size}} for size in (5, 25)]
    events = iter(
        [*({"type": "websocket.receive", "text": json.dumps(message)} for message in messages), None]
    )

    async def receive():
        await yield_to_event_loop(3)
        return next(events) or {"type": "websocket.disconnect"}

    async def send_bytes(frame):
        raise WebSocketDisconnect

    async def run_scenario():
        run = await start_run(run_registry)
        states = dict.fromkeys(["client_state", "application_state"], WebSocketState.CONNECTED)
        socket = SimpleNamespace(receive=receive, send_bytes=send_bytes, **states)
        await Subscriber(WebSocketConnection(socket), run, "en").serve_socket([])
        assert run.session.spec.batch_size == 25

    asyncio.run(run_scenario())


def test_mode_follows_commands_and_pause_training_does_not_stop_replay(run_registry):
    async def wait_for_mode(run, mode):
        async with asyncio.timeout(10):
            while run.mode is not mode:
                await asyncio.sleep(0)

    async def exercise_modes():
        run = await start_run(run_registry)
        assert run.mode is RunMode.IDLE
        run.play(None)
        assert run.mode is RunMode.PLAYING
        await run.pause_training()
        assert run.mode is RunMode.IDLE

        training = asyncio.create_task(run.train(3, 0, should_cancel))
        await wait_for_mode(run, RunMode.TRAINING)
        await training

        seek_task = asyncio.create_task(run.seek(1.5, should_cancel))
        await wait_for_mode(run, RunMode.REPLAYING)
        await run.pause_training()
        assert run.mode is RunMode.REPLAYING
        await seek_task
        assert run.mode is RunMode.IDLE

    asyncio.run(exercise_modes())
