"""A run stops on exact metrics, and Play does not remove its stop condition."""

import pytest

from glassnet.core import Run as LocalRun
from tests.helpers.api_client import DIVERGING_CHANGES, SMALL_SPEC, RemoteRun

LARGE_SPEC = SMALL_SPEC | {"data": {"name": "moons", "size": 4000, "noise": 0.3}, "batch_size": 500}


def list_accuracies(spec, epoch_count):
    """Train `spec`, and return (sampled test accuracy, exact test accuracy) after each epoch."""
    run = LocalRun(spec)
    return [
        (run.train(1).state.metrics["test_accuracy"], run.metrics["test_accuracy"])
        for _epoch in range(epoch_count)
    ]


@pytest.mark.parametrize("seed", range(4))
def test_run_stops_at_first_epoch_whose_exact_metric_meets_target(seed):
    accuracies = list_accuracies(LARGE_SPEC | {"seed": seed}, 30)
    bound = min(sum(accuracies[12]) / 2, max(exact for _sampled, exact in accuracies))
    target = {"metric": "test_accuracy", "at_least": bound}
    run = LocalRun(LARGE_SPEC | {"seed": seed, "target": target}).train(30)
    assert run.state.clock.epoch == 1 + [exact >= bound for _sampled, exact in accuracies].index(True)
    assert run.state.status == "finished"


def test_old_timeline_replays_past_earlier_exact_stop(server):
    spec = LARGE_SPEC | {"target": {"metric": "test_accuracy", "at_least": 0.7}}
    step = LocalRun(spec).train(50).state.clock.step + 8
    assert RemoteRun(server, {"spec": spec, "step": step}).get()["step"] == step


def test_unconverged_run_does_not_meet_upper_bound_on_steps():
    run = LocalRun({"kind": "surface", "target": {"metric": "arrival", "at_most": 10_000}}).train(5)
    assert (run.state.clock.step, run.state.status) == (5, "going")


def test_play_continues_past_target_which_applies_again_after_reset(new_run):
    run = new_run(epochs=9, target={"epoch": 3})
    with run.subscribe() as subscriber:
        assert subscriber.execute("play").run["state"] == "finished"
        subscriber.execute("play", speed=None, if_finished="continue")
        subscriber.wait_for_frame(lambda frame: frame.run["epoch"] > 3)
        subscriber.execute("pause")
        assert subscriber.setup["spec"]["target"]["epoch"] == 3
        assert run.replay().get_weights() == run.get_weights()
        subscriber.execute("reset")
        subscriber.execute("play", speed=None, if_finished="continue")
        assert subscriber.wait_for_frame(lambda frame: frame.run["state"] == "finished").run["epoch"] == 3


def test_play_can_restart_finished_run(new_run):
    run = new_run(epochs=9, target={"epoch": 3})
    run.edit(batch_size=25)
    with run.subscribe() as subscriber:
        subscriber.execute("play", speed=None, if_finished="restart")
        assert subscriber.wait_for_frame(lambda frame: frame.run["state"] == "finished").run["step"] == 6


@pytest.mark.parametrize("learning_rate", [5, 1e9], ids=["after some steps", "at the first step"])
def test_diverged_run_replays_as_diverged(new_run, learning_rate):
    run = new_run(
        epochs=50, **DIVERGING_CHANGES | {"optimizer": {"type": "sgd", "learning_rate": learning_rate}}
    )
    original, replayed = run.get(), run.replay().get()
    assert (replayed["state"], replayed["step"]) == ("diverged", original["step"])
    run.seek(0)
    assert run.seek(original["at"])["state"] == "diverged"


def test_unversioned_timeline_of_diverged_run_replays_as_diverged(server, new_run):
    step = new_run(epochs=50, **DIVERGING_CHANGES).get()["step"]
    assert (
        RemoteRun(server, {"spec": SMALL_SPEC | DIVERGING_CHANGES, "step": step}).get()["state"] == "diverged"
    )
    assert (
        RemoteRun(server, {"spec": SMALL_SPEC | DIVERGING_CHANGES, "step": step - 1}).get()["state"]
        == "paused"
    )
