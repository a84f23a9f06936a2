"""A short job never waits for a long one. Jobs and time are simulated, so the order is deterministic."""

import asyncio
from functools import partial

import pytest

from glassnet.app.browser.host import InlinePool
from glassnet.app.identity import Principal
from glassnet.app.runs.job_costs import estimate_build_seconds, estimate_slice_seconds
from glassnet.app.runs.registry import RunRegistry
from glassnet.app.runs.timeline import SerializedTimeline, Timeline
from glassnet.app.runs.worker_tasks import SliceRequest
from glassnet.app.workers import scheduler as scheduler_module
from glassnet.app.workers.scheduler import Account, Scheduler
from glassnet.app.workers.worker_slots import SPARE_WORKER_COUNT, JobClass
from glassnet.core.runs.spec import read_spec
from tests.helpers.api_client import SMALL_SPEC

SHORT_SECONDS, MEDIUM_SECONDS, LONG_SECONDS = 0.01, 0.5, 30


class BlockingPool:
    """A pool whose jobs run until `finish_job` is called. Each job's function returns its name."""

    def __init__(self, count):
        self.count, self.running_jobs = count, {}

    async def run(self, function, *arguments):
        [name] = results = function(*arguments)
        self.running_jobs[name] = asyncio.Event()
        await self.running_jobs[name].wait()
        return results

    async def finish_job(self, name):
        self.running_jobs.pop(name).set()
        await drain_event_loop()


async def drain_event_loop():
    for _ in range(20):
        await asyncio.sleep(0)


class Simulation:
    def __init__(self, monkeypatch, worker_count, spare_count=SPARE_WORKER_COUNT):
        self.now, self._tasks = 0, []
        monkeypatch.setattr(scheduler_module, "perf_counter", lambda: self.now)
        monkeypatch.setattr(scheduler_module, "OVERRUN_POLL_SECONDS", 0)
        self.main, self.spare = BlockingPool(worker_count), BlockingPool(spare_count)
        self._scheduler = Scheduler(self.main, None, self.spare if spare_count else None)

    async def submit_job(self, name, estimated_seconds, user_id=None):
        account = self._scheduler.get_account(Principal(user_id or name, "student", room="room"))
        call = self._scheduler.call(account, partial(str, name), estimated_seconds)
        self._tasks.append(asyncio.create_task(call))
        await drain_event_loop()

    async def advance_time(self, seconds):
        self.now += seconds
        await drain_event_loop()

    def list_running_jobs(self):
        return sorted(self.main.running_jobs), sorted(self.spare.running_jobs)


@pytest.mark.parametrize("spare_count", [0, SPARE_WORKER_COUNT])
def test_first_long_jobs_of_two_users_leave_a_worker_free(monkeypatch, spare_count):
    async def run_scenario():
        simulation = Simulation(monkeypatch, 2, spare_count)
        await simulation.submit_job("upload 1", LONG_SECONDS)
        await simulation.submit_job("upload 2", LONG_SECONDS)
        await simulation.submit_job("frame", SHORT_SECONDS)
        assert simulation.list_running_jobs() == (["frame", "upload 1"], [])
        await simulation.main.finish_job("upload 1")
        assert simulation.list_running_jobs() == (["frame", "upload 2"], [])

    asyncio.run(run_scenario())


def test_with_one_worker_each_shorter_class_gets_one_spare_worker(monkeypatch):
    async def run_scenario():
        simulation = Simulation(monkeypatch, 1)
        for name, seconds in ("long", LONG_SECONDS), ("medium", MEDIUM_SECONDS), ("short", SHORT_SECONDS):
            await simulation.submit_job(f"{name} 1", seconds)
            await simulation.submit_job(f"{name} 2", seconds)
        assert simulation.list_running_jobs() == (["long 1"], ["medium 1", "short 1"])
        await simulation.spare.finish_job("short 1")
        assert simulation.list_running_jobs() == (["long 1"], ["medium 1", "short 2"])

    asyncio.run(run_scenario())


def test_spare_worker_is_used_only_after_every_running_job_exceeds_its_estimate(monkeypatch):
    async def run_scenario():
        simulation = Simulation(monkeypatch, 2)
        await simulation.submit_job("first", SHORT_SECONDS)
        await simulation.advance_time(0.2)
        await simulation.submit_job("second", SHORT_SECONDS)
        await simulation.submit_job("frame", SHORT_SECONDS)
        assert simulation.list_running_jobs() == (["first", "second"], [])
        await simulation.advance_time(0.2)
        assert simulation.list_running_jobs() == (["first", "second"], ["frame"])

    asyncio.run(run_scenario())


def test_user_with_underestimated_jobs_does_not_get_the_spare_workers(monkeypatch):
    async def run_scenario():
        simulation = Simulation(monkeypatch, 2)
        for index in range(4):
            await simulation.submit_job(f"slow {index}", SHORT_SECONDS, user_id="one user")
        await simulation.advance_time(0.2)
        await simulation.submit_job("frame", SHORT_SECONDS)
        assert simulation.list_running_jobs() == (["slow 0", "slow 1"], ["frame"])

    asyncio.run(run_scenario())


@pytest.mark.parametrize(
    "changes, expected_class",
    [
        ({}, JobClass.SHORT),
        ({"data": {"size": 100_000}, "layers": [{"units": 64}] * 2}, JobClass.MEDIUM),
        ({"data": {"size": 100_000}, "layers": [{"units": 1000}] * 2}, JobClass.LONG),
    ],
)
def test_first_slice_is_classified_by_the_size_of_its_run(changes, expected_class):
    seconds = estimate_slice_seconds(
        read_spec(SMALL_SPEC | changes), SliceRequest(None, full_resolution=True)
    )
    assert JobClass.from_seconds(seconds) is expected_class


def test_short_timeline_of_a_deep_network_is_a_long_job():
    edits = [{"step": 1, "changes": {"batch_size": 2}}] * 2000
    serialized = SerializedTimeline(spec=SMALL_SPEC | {"layers": [{"units": 2}] * 200}, edits=edits)
    assert JobClass.from_seconds(estimate_build_seconds(serialized)) is JobClass.LONG


def test_new_run_starts_before_the_queued_slices_of_other_replays(monkeypatch):
    class CountingPool(InlinePool):
        call_count = 0

        async def run(self, function, *arguments):
            self.call_count += 1
            return await super().run(function, *arguments)

    pool, replay_count = CountingPool(), 12
    monkeypatch.setattr(scheduler_module, "perf_counter", lambda: pool.call_count * 0.02)

    async def run_scenario():
        registry = RunRegistry(Scheduler(pool, None), idle_seconds=1800)

        async def restore_run(index):
            spec = read_spec(SMALL_SPEC | {"layers": [{"units": 1 + index}]})
            return await registry.create(Timeline.from_spec(spec), 10**8, Principal(str(index), "guest"))

        await asyncio.gather(*map(restore_run, range(replay_count)))
        while pool.call_count < 3 * replay_count:
            await asyncio.sleep(0)
        previous_call_count = pool.call_count
        run = await restore_run(replay_count)
        for _ in range(3):
            await run.render_requested()
        await run.query(lambda spec, state: None)
        return pool.call_count - previous_call_count

    assert asyncio.run(run_scenario()) < replay_count


def test_failed_job_is_charged_to_its_account():
    async def run_failing_job():
        account = Account("")
        with pytest.raises(ZeroDivisionError):
            await Scheduler(InlinePool(), None).call(account, lambda: 1 / 0)
        return account.used_seconds

    assert asyncio.run(run_failing_job()) > 0
