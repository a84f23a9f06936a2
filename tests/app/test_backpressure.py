"""Backpressure with slow, stalled and many subscribers."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.helpers.server import wait_until


def test_stalled_subscriber_gets_two_frames_then_latest_state_with_full_history(new_run):
    run = new_run()
    with run.subscribe() as subscriber:
        subscriber.receive_frame(ack=False)
        run.train(epochs=1)
        subscriber.receive_frame(ack=False)
        for _ in range(5):
            run.train(epochs=20)
        with pytest.raises(TimeoutError):
            subscriber.receive_frame(timeout=0.3)
        subscriber.ack()
        assert subscriber.receive_frame().run["epoch"] == 101
        assert [row[1] for row in subscriber.history] == list(range(102))


def test_extra_acks_do_not_allow_extra_frames(new_run):
    with new_run().subscribe() as subscriber:
        subscriber.receive_frame()
        for _ in range(20):
            subscriber.ack()
        subscriber.send("play", speed=None)
        subscriber.receive_frame(ack=False)
        subscriber.receive_frame(ack=False)
        with pytest.raises(TimeoutError):
            subscriber.receive_frame(timeout=0.3)


def test_stalled_subscriber_does_not_block_others_and_histories_match(new_run):
    run = new_run(target={"epoch": 2500})
    with run.subscribe() as stalled, run.subscribe() as active:
        active.send("play", speed=None)
        active.wait_for_frame(lambda frame: frame.run["state"] == "finished")
        stalled.wait_for_frame(lambda frame: frame.run["state"] == "finished")
        with run.subscribe() as late_subscriber:
            late_subscriber.receive_frame()
    assert active.history == stalled.history == late_subscriber.history
    epochs = [row[1] for row in late_subscriber.history]
    assert epochs == [*range(1024), *range(1024, 2048, 2), *range(2048, 2501, 4)]


def test_edit_is_broadcast_but_error_is_not(new_run):
    run = new_run()
    with run.subscribe() as editor, run.subscribe() as observer:
        editor.send("dance")
        editor.execute("edit", spec=run.get()["spec"] | {"batch_size": 25})
        assert observer.wait_for_frame(lambda frame: frame.run["revision"] == 1).run["handled"] == 0
        assert observer.setup["spec"]["batch_size"] == 25
        assert observer.errors == []


def test_run_with_target_continues_without_subscribers(new_run):
    run = new_run(target={"epoch": 100})
    with run.subscribe() as subscriber:
        subscriber.execute("play", speed=200)
    wait_until(lambda: run.get()["state"] == "finished")
    assert run.get()["epoch"] == 100


@pytest.mark.slow
def test_run_without_target_is_suspended_until_subscriber_acks(new_run):
    run = new_run()

    def is_suspended():
        step = run.get()["step"]
        time.sleep(1)
        return run.get()["step"] == step

    with run.subscribe() as subscriber:
        subscriber.execute("play", speed=60)
        wait_until(is_suspended)
        suspended_step = run.get()["step"]
        assert (
            subscriber.wait_for_frame(lambda frame: frame.run["step"] > suspended_step).run["state"]
            == "playing"
        )


def test_long_training_reports_progress_blocks_no_other_run_and_can_be_paused(new_run):
    run = new_run()
    with ThreadPoolExecutor() as pool, run.subscribe() as subscriber:
        training = pool.submit(run.train, epochs=100_000)
        assert subscriber.wait_for_frame(lambda frame: frame.run.get("progress")).run["progress"] < 1
        assert new_run(epochs=3, batch_size=5).get()["epoch"] == 3
        subscriber.execute("pause")
        assert training.result()["epoch"] < 100_000


def test_hundred_runs_play_concurrently(new_run):
    with ExitStack() as stack:
        subscribers = [
            stack.enter_context(new_run(seed=seed).subscribe("?pictures=boundary")) for seed in range(100)
        ]
        for subscriber in subscribers:
            subscriber.send("play", speed=20, fps=5)
        for subscriber in subscribers:
            assert subscriber.wait_for_frame(lambda frame: frame.run["epoch"] >= 2).run["state"] == "playing"
