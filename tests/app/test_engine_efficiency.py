"""The work that the server skips, shares or defers, and that it leaves every result unchanged."""

import asyncio
import pickle
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from glassnet.app.browser.host import InlinePool
from glassnet.app.identity import TEACHER_USER
from glassnet.app.runs import visualization_cache, worker_tasks
from glassnet.app.runs.registry import RunRegistry
from glassnet.app.runs.timeline import Timeline
from glassnet.app.workers.pickling import dump_object
from glassnet.app.workers.scheduler import MAX_SHARED_CALL_SECONDS, Account, Job, Scheduler
from glassnet.core.run import Run
from glassnet.core.runs.spec import read_spec
from glassnet.core.visualizations.dataset import Points
from glassnet.core.visualizations.weights import Weights

SPEC = {
    "kind": "network",
    "data": {"name": "circle", "size": 100},
    "layers": [{"units": 3}],
    "batch_size": 10,
}
STEPS_PER_EPOCH = 5


class CountingPool(InlinePool):
    call_count = 0

    async def run(self, function, *arguments):
        self.call_count += 1
        return await super().run(function, *arguments)


@pytest.fixture
def scheduler():
    return Scheduler(CountingPool(), fetch_table=None)


@pytest.fixture
def create_run(scheduler):
    registry = RunRegistry(scheduler, idle_seconds=1800)
    return lambda **changes: registry.create(Timeline.from_spec(read_spec(SPEC | changes)), 0, TEACHER_USER)


@pytest.fixture
def render_counts(monkeypatch):
    """The number of renders of each type of visualization. A visualization is due in every slice."""
    counts, render = Counter(), worker_tasks._render_visualization

    def count_and_render(visualization, render_context):
        counts[visualization.type] += 1
        return render(visualization, render_context)

    monkeypatch.setattr(worker_tasks, "_render_visualization", count_and_render)
    monkeypatch.setattr(visualization_cache, "DUE_TOLERANCE_SECONDS", 1e9)
    return counts


async def add_listener(run, visualization, is_offscreen=False):
    offscreen_types = [visualization.type] * is_offscreen
    run.listeners.append(
        SimpleNamespace(visualizations=[visualization], offscreen_types=offscreen_types, notify=bool)
    )
    await run.render_requested()


@pytest.mark.parametrize(
    ("changes", "render_count"),
    [
        ({"optimizer": {"learning_rate": 0.5}}, 1),
        ({"layers": [{"units": 4}]}, 1),
        ({"data": SPEC["data"] | {"noise": 0.2}}, 2),
        ({"data": SPEC["data"] | {"test_share": 0.2}}, 2),
        ({"seed": 1}, 2),
    ],
)
def test_points_are_rendered_again_only_if_data_changes(create_run, render_counts, changes, render_count):
    async def run_scenario():
        run = await create_run()
        await add_listener(run, Points())
        await run.train(1, 0, bool)
        await run.edit(run.spec.with_changes(changes))
        await run.pause()
        assert render_counts["points"] == render_count

        new_run = await create_run(**changes)
        await add_listener(new_run, Points())
        np.testing.assert_equal(*(tuple(each.get_visualization(Points())) for each in (run, new_run)))

    asyncio.run(run_scenario())


def test_specs_share_examples_and_layout_only_if_these_are_equal():
    spec = read_spec(SPEC)
    edited_spec = read_spec(SPEC | {"batch_size": 5})
    assert edited_spec.examples is spec.examples
    assert edited_spec.layout is spec.layout
    for changes in (
        {"seed": 1},
        {"dtype": "float64"},
        {"output": "tanh"},
        {"data": {"name": "xor", "size": 100}},
    ):
        assert read_spec(SPEC | changes).examples is not spec.examples


def test_offscreen_visualization_is_refreshed_only_when_paused_or_seen(create_run, render_counts):
    async def run_scenario():
        run = await create_run()
        await add_listener(run, Weights(), is_offscreen=True)
        await run.session.advance(STEPS_PER_EPOCH, should_render=True)
        assert render_counts["weights"] == 1
        await run.pause()
        assert render_counts["weights"] == 2

        await add_listener(run, Weights())
        await run.session.advance(STEPS_PER_EPOCH, should_render=True)
        assert render_counts["weights"] == 3

    asyncio.run(run_scenario())


def test_different_networks_share_one_worker_call_and_keep_their_results(create_run, scheduler):
    async def run_scenario():
        runs = [await create_run(layers=[{"units": units}], seed=units) for units in (2, 3, 4)]
        scheduler.workers.call_count = 0
        await asyncio.gather(*(run.session.advance(STEPS_PER_EPOCH, False, paced=True) for run in runs))
        assert scheduler.workers.call_count == 1
        for run in runs:
            expected_state = Run(run.spec).train(1).state
            np.testing.assert_equal(
                worker_tasks.load_state(run.session.snapshot.blob).arrays, expected_state.arrays
            )

    asyncio.run(run_scenario())


def run_jobs(scheduler, *job_options):
    """Submit one job for each entry of `job_options`, and return the divisors of each call and the results.

    A job returns 1 divided by its `item`, which is its index unless the options set it.
    """
    calls = []

    def invert(items):
        calls.append([item for _, item in items])
        return [1 / item for _, item in items]

    async def submit_jobs():
        defaults = {"urgent": False, "predicted_seconds": 0.4 * MAX_SHARED_CALL_SECONDS}
        jobs = [
            Job(invert, None, **{"item": index, "account": Account("room"), **defaults, **options})
            for index, options in enumerate(job_options, 1)
        ]
        return await asyncio.gather(*map(scheduler.submit, jobs), return_exceptions=True)

    return calls, asyncio.run(submit_jobs())


@pytest.mark.parametrize(
    ("job_options", "expected_calls"),
    [
        ([{}] * 5, [[1, 2], [3, 4], [5]]),
        ([{}, {"predicted_seconds": 1}, {}], [[1], [2], [3]]),
        ([{}, {"urgent": True}, {}], [[2], [1, 3]]),
        ([{"key": "a", "max_batch_size": 3}, {}] * 4, [[1, 3, 5], [2, 4], [6, 7], [8]]),
    ],
    ids=["time limit", "large job", "urgent job", "stack"],
)
def test_worker_calls_are_filled_in_order_of_priority(scheduler, job_options, expected_calls):
    calls, _ = run_jobs(scheduler, *job_options)
    assert calls == expected_calls


def test_failure_in_shared_call_affects_only_its_job(scheduler):
    calls, (error, result) = run_jobs(scheduler, {"item": 0}, {})
    assert (calls, type(error), result) == ([[0, 2], [0], [2]], ZeroDivisionError, 0.5)


@pytest.mark.parametrize(("late_fraction", "expected"), [(0, [True] * 4), (1, [False, True] * 2)])
def test_command_withdraws_every_other_queued_slice_under_overload(
    create_run, scheduler, late_fraction, expected
):
    async def run_scenario():
        session = (await create_run()).session
        scheduler.load.late_fraction, has_trained = late_fraction, []
        for _ in expected:
            task = asyncio.create_task(session.advance(1, should_render=False, paced=True))
            await asyncio.sleep(0)  # the slice is now queued, but not dispatched
            session.prioritize_job()
            has_trained.append(await task)
        assert (has_trained, session.step) == (expected, sum(expected))

    asyncio.run(run_scenario())


@pytest.mark.parametrize(
    "array",
    [
        np.arange(6, dtype=np.float32).reshape(2, 3),
        np.arange(6.0).reshape(2, 3).T,
        np.arange(9)[::2],
        np.array(True),
        np.zeros((0, 3), np.uint8),
        np.zeros((3, 0)),
        np.arange(3, dtype=">f8"),
        np.array(["a", "bc"]),
        np.array([None, {}]),
    ],
    ids=lambda array: f"{array.dtype.str} {array.shape}",
)
def test_dumped_array_loads_as_equal_writable_copy(array):
    loaded_array = pickle.loads(dump_object({"array": array}))["array"]
    np.testing.assert_array_equal(loaded_array, array, strict=True)
    assert loaded_array.flags.writeable
    assert not np.shares_memory(loaded_array, array)
