"""Read access to runs, and quotas on worker time, run count and memory."""

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count
from types import SimpleNamespace

import pytest
from websockets.exceptions import InvalidStatus

from glassnet.app.browser.host import InlinePool
from glassnet.app.identity import TEACHER_USER, Principal
from glassnet.app.runs import quotas, registry
from glassnet.app.runs.quotas import USER_LIMITS_BY_ROLE, RunQuotaError
from glassnet.app.runs.read_only_subscriber import ReadOnlySubscriber
from glassnet.app.runs.registry import RunRegistry
from glassnet.app.runs.timeline import SerializedTimeline, Timeline
from glassnet.app.web.auth_middleware import MAX_SOCKETS_PER_USER
from glassnet.app.workers import scheduler
from glassnet.app.workers.scheduler import MAX_SHARES_PER_GROUP, Scheduler
from tests.helpers.api_client import SMALL_SPEC, expect_json
from tests.helpers.classroom_client import ApiClient
from tests.helpers.server import TEACHER_KEY

MAX_STUDENT_RUN_COUNT = USER_LIMITS_BY_ROLE["student"][0]
LARGE_SPEC = SMALL_SPEC | {"layers": [{"type": "dense", "units": 300}] * 2}  # about 2 MB with its checkpoint


def create_student(room_id, seat=1):
    return Principal(f"{room_id}{seat}", "student", room=room_id, seat=seat)


def start_run(run_registry, owner, spec=SMALL_SPEC, **options):
    return run_registry.create(Timeline.from_serialized(SerializedTimeline(spec=spec)), 0, owner, **options)


@pytest.fixture
def run_registry():
    return RunRegistry(Scheduler(InlinePool(), fetch_table=None), idle_seconds=1800)


def test_teacher_subscription_to_student_run_is_read_only(room):
    owner = room.join()
    run_id = owner.create_run()
    with owner.subscribe(run_id) as owner_subscriber, room.teacher.subscribe(run_id) as teacher_subscriber:
        owner_subscriber.execute("step")
        teacher_subscriber.wait_for_frame(lambda frame: frame.run["epoch"] == 1)
        for command in "step", "play", "reset":
            report = teacher_subscriber.execute(command).run
            assert (report["state"], report["epoch"]) == ("paused", 1)
        teacher_subscriber.execute("watch", pictures=[{"type": "points"}])
        assert len(teacher_subscriber.errors) == 3


def test_presented_run_is_readable_by_room_until_presentation_ends(run_registry):
    async def run_scenario():
        run, follower = await start_run(run_registry, TEACHER_USER), create_student("a")
        assert run_registry.get(run.id, follower) is None
        run_registry.set_presented_run("a", run)
        assert run_registry.get(run.id, follower) is run
        assert not run_registry.is_owner(follower, run)
        assert run_registry.get(run.id, create_student("b")) is None

        socket = SimpleNamespace()
        read_only_subscriber, closed_event = ReadOnlySubscriber(socket, run, "en", follower), asyncio.Event()
        read_only_subscriber.close_socket = closed_event.set
        run.listeners.append(read_only_subscriber)
        run_registry.set_presented_run("a", None)
        assert closed_event.is_set()
        assert run_registry.get(run.id, follower) is None

    asyncio.run(run_scenario())


def test_student_run_quota_holds_under_concurrent_requests(room):
    client = room.join()
    with ThreadPoolExecutor(16) as pool:
        responses = list(
            pool.map(
                lambda __: client.send_request("POST", "/api/runs", SMALL_SPEC),
                range(MAX_STUDENT_RUN_COUNT + 8),
            )
        )
    assert Counter(response.status_code for response in responses) == {201: MAX_STUDENT_RUN_COUNT, 429: 8}
    assert "your quota" in expect_json(client.send_request("POST", "/api/runs", SMALL_SPEC), 429)["detail"]
    assert room.join().create_run()


@pytest.mark.slow
def test_student_socket_quota_is_enforced(room):
    client = room.join()
    run_id = client.create_run()
    with ExitStack() as stack:
        for __ in range(MAX_SOCKETS_PER_USER):
            stack.enter_context(client.subscribe(run_id))
        with pytest.raises(InvalidStatus):
            stack.enter_context(client.subscribe(run_id))
    with client.subscribe(run_id) as subscriber:
        assert subscriber.execute("step").run["epoch"] == 1


def test_repeated_reloads_do_not_exhaust_quota_or_evict_open_tab(room):
    owner = room.join()
    with owner.subscribe(owner.create_run()) as open_tab:
        for __ in range(MAX_STUDENT_RUN_COUNT + 8):
            with owner.subscribe(owner.create_run()) as reloaded:
                reloaded.receive_frame()
        assert open_tab.execute("step").run["epoch"] == 1


@pytest.mark.slow
def test_local_user_can_play_hundred_runs_and_load_is_reported(server):
    user = ApiClient(server)
    run_ids = [user.create_run() for __ in range(100)]
    with ExitStack() as stack:
        subscribers = [stack.enter_context(user.subscribe(run_id)) for run_id in run_ids]
        for subscriber in subscribers:
            subscriber.send("play", speed=5)
        for subscriber in subscribers:
            subscriber.wait_for_frame(lambda frame: frame.run["step"] > 0)
        load = ApiClient(server, TEACHER_KEY).get("/api/load")
    for run_id in run_ids:
        user.delete(f"/api/runs/{run_id}")
    assert load["playing"] >= 100
    assert 0 < load["busy"] <= 1


def test_room_and_server_quotas_reject_new_runs_but_serve_existing_ones(run_registry, monkeypatch):
    monkeypatch.setattr(quotas, "MAX_RUN_COUNT", 4)

    async def run_scenario():
        first_run = await start_run(run_registry, create_student("a", 1))
        await start_run(run_registry, create_student("a", 2), is_restorable=True)
        with pytest.raises(RunQuotaError, match="Your group"):
            await start_run(run_registry, create_student("a", 3))
        await start_run(run_registry, create_student("b", 1))
        await start_run(run_registry, create_student("b", 2))
        with pytest.raises(RunQuotaError, match="The server"):
            await start_run(run_registry, create_student("c"))
        await first_run.edit(SerializedTimeline(spec=SMALL_SPEC | {"seed": 1}).spec)
        await first_run.train(1, 0, lambda: False)
        assert first_run.summary["epoch"] == 1

        monkeypatch.setattr(registry, "STALE_RUN_SECONDS", -1)
        await start_run(run_registry, create_student("c"))
        assert run_registry.list_owned_runs(create_student("a", 2)) == [], (
            "The run of a closed page is evicted"
        )

    asyncio.run(run_scenario())


def test_edit_cannot_exceed_student_memory_quota(run_registry, monkeypatch):
    monkeypatch.setitem(USER_LIMITS_BY_ROLE, "student", (32, 3 * 2**20))

    async def run_scenario():
        await start_run(run_registry, create_student("a"), LARGE_SPEC)
        run = await start_run(run_registry, create_student("a"))
        with pytest.raises(RunQuotaError, match="your quota"):
            await run.edit(SerializedTimeline(spec=LARGE_SPEC).spec)
        await run.train(1, 0, lambda: False)
        assert run.session.spec.layers[0].units == 4
        await start_run(run_registry, create_student("a", 2), LARGE_SPEC)

    asyncio.run(run_scenario())


def simulate_scheduling(monkeypatch, users, job_count):
    """Run `job_count` jobs, and return the user of each job in the middle half, in execution order.

    Each entry of `users` keeps one job queued, and each job takes 10 ms of simulated time.
    """
    job_counter, scheduled_users = count(), []
    monkeypatch.setattr(scheduler, "URGENT_CREDIT_SECONDS", 0)
    monkeypatch.setattr(scheduler, "perf_counter", lambda: len(scheduled_users) / 100)
    fair_scheduler = Scheduler(InlinePool(), fetch_table=None)

    async def submit_jobs(user):
        account = fair_scheduler.get_account(user)
        while next(job_counter) < job_count:
            await fair_scheduler.call(account, lambda: scheduled_users.append(user))

    async def run_all_users():
        await asyncio.gather(*map(submit_jobs, users))

    asyncio.run(run_all_users())
    return scheduled_users[job_count // 4 : job_count * 3 // 4]


def test_worker_time_is_shared_per_student_not_per_run(monkeypatch):
    job_count_by_user = Counter(
        simulate_scheduling(monkeypatch, [create_student("a", 1)] * 10 + [create_student("a", 2)], 400)
    )
    assert job_count_by_user[create_student("a", 1)] / job_count_by_user[
        create_student("a", 2)
    ] == pytest.approx(1, abs=0.1)


def test_large_room_gets_same_worker_time_as_ordinary_room(monkeypatch):
    sizes = {"large": 3 * MAX_SHARES_PER_GROUP, "ordinary": MAX_SHARES_PER_GROUP}
    users = [create_student(room_id, seat) for room_id, size in sizes.items() for seat in range(size)]
    job_count_by_room = Counter(user.room for user in simulate_scheduling(monkeypatch, users, 4000))
    assert job_count_by_room["large"] / job_count_by_room["ordinary"] == pytest.approx(1, abs=0.2)
