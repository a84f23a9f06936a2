"""Edits, replays and seeking over REST."""

import pytest

from tests.helpers.api_client import DIVERGING_CHANGES, SMALL_SPEC, STEPS_PER_EPOCH, RemoteRun

LOW_RATE_OPTIMIZER = {"type": "adam", "learning_rate": 0.001}


@pytest.fixture
def edited_run(new_run):
    """A run at epoch 30 with two edits, one of them in the middle of an epoch."""
    run = new_run(epochs=10)
    run.edit(optimizer=LOW_RATE_OPTIMIZER)
    run.train(steps=10 * STEPS_PER_EPOCH + 2)
    run.edit(optimizer={"type": "momentum", "learning_rate": 0.05}, penalty={"l2": 0.01})
    run.train(steps=10 * STEPS_PER_EPOCH - 2)
    return run


@pytest.mark.parametrize(
    "change",
    [
        {"optimizer": LOW_RATE_OPTIMIZER},
        {"optimizer": {"type": "sgd"}},
        {"batch_size": 25},
        {"penalty": {"l1": 0.01}},
    ],
    ids=str,
)
def test_hyperparameter_edit_keeps_weights_and_takes_effect(new_run, change):
    run = new_run(epochs=5)
    weights = run.get_weights()
    report = run.edit(**change)
    assert (report["epoch"], report["revision"]) == (5, 1)
    assert run.get_weights() == weights
    assert run.train(epochs=5)["epoch"] == 10
    assert run.get_weights() != new_run(epochs=10).get_weights()


@pytest.mark.parametrize(
    "change",
    [
        {"layers": [{"type": "dense", "units": 3}, {"type": "relu"}]},
        {"seed": 1},
        {"dtype": "float64"},
        {"weights": {"2.bias": [0.5]}},
        {"data": SMALL_SPEC["data"] | {"inputs": ["x1", "x2", "x1_x2"]}},
    ],
    ids=lambda change: next(iter(change)),
)
def test_network_edit_restarts_run(new_run, change):
    run = new_run(epochs=5)
    assert run.edit(**change)["step"] == 0
    assert run.get_weights() == new_run(**change).get_weights()


def test_timeline_replays_bitwise_and_continues_identically(edited_run):
    replayed_run = edited_run.replay()
    assert replayed_run.get("/timeline") == edited_run.get("/timeline")
    assert replayed_run.get()["spec"] == edited_run.get()["spec"]
    assert replayed_run.train(epochs=3)["metrics"] == edited_run.train(epochs=3)["metrics"]
    assert replayed_run.get_weights() == edited_run.get_weights()


@pytest.mark.parametrize("change", [{"batch_size": 7}, {"data": SMALL_SPEC["data"] | {"size": 20}}], ids=str)
def test_changing_epoch_length_mid_epoch_replays(new_run, change):
    run = new_run()
    run.train(steps=STEPS_PER_EPOCH + 3)
    run.edit(**change)
    assert run.train(epochs=4)["state"] == "paused"
    assert run.replay().get_weights() == run.get_weights()


def test_background_replay_completes_over_socket(server, edited_run):
    replayed_run = RemoteRun(server, edited_run.get("/timeline"), wait=False)
    with replayed_run.subscribe() as subscriber:
        subscriber.wait_for_frame(lambda frame: frame.run["epoch"] == 30)
    assert replayed_run.get_weights() == edited_run.get_weights()


def test_seek_restores_earlier_state_and_keeps_later_history(new_run, edited_run):
    latest_weights = edited_run.get_weights()
    report_after_seek = edited_run.seek(4)
    assert (report_after_seek["epoch"], report_after_seek["spec"]["optimizer"]["learning_rate"]) == (4, 0.01)
    assert edited_run.get_weights() == new_run(epochs=4).get_weights()
    assert edited_run.seek(30)["spec"]["optimizer"]["type"] == "momentum"
    assert edited_run.get_weights() == latest_weights


def test_training_after_seek_discards_later_history(new_run, edited_run):
    edited_run.seek(4)
    edited_run.train(epochs=26)
    assert edited_run.get("/timeline")["edits"] == []
    assert edited_run.get_weights() == new_run(epochs=30).get_weights()


def test_editing_after_seek_discards_later_history(new_run, edited_run):
    reference_run = new_run(epochs=4)
    edited_run.seek(4)
    for run in edited_run, reference_run:
        run.edit(batch_size=25)
        run.train(epochs=26)
        run.seek(22)
    assert edited_run.get("/timeline") == reference_run.get("/timeline")
    assert edited_run.get_weights() == reference_run.get_weights()


def test_seek_far_back_in_long_run_is_exact(new_run):
    run = new_run(epochs=3000)
    run.seek(1234)
    assert run.get_weights() == new_run(epochs=1234).get_weights()


def test_member_diverges_at_same_step_as_single_run(server, new_run):
    unstable_changes = DIVERGING_CHANGES | {"optimizer": {"type": "sgd", "learning_rate": 1.5}}
    comparison_run = RemoteRun(
        server, {"kind": "comparison", "runs": [SMALL_SPEC, SMALL_SPEC | unstable_changes]}
    )
    for _ in range(4 * STEPS_PER_EPOCH):
        member = comparison_run.train(steps=1)["members"][1]
    single_report = new_run(epochs=4, **unstable_changes).get()
    assert (member["state"], member["step"]) == ("diverged", single_report["step"])
    assert comparison_run.replay().get_weights() == comparison_run.get_weights()


def test_overwritten_weight_edit_does_not_affect_replay(new_run):
    run = new_run(**DIVERGING_CHANGES)
    with run.subscribe() as subscriber:
        for value in 1e9, 0:
            subscriber.execute("weight", name="0.bias", index=[0], value=value)
    for _ in range(STEPS_PER_EPOCH):
        run.train(steps=1)
    assert run.replay().get_weights() == run.get_weights()
