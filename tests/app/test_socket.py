"""Controlling a run over its WebSocket, as docs/socket.md describes."""

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed

from tests.helpers.api_client import (
    DIVERGING_CHANGES,
    SMALL_SPEC,
    STEPS_PER_EPOCH,
    RemoteRun,
    create_inline_data,
)


def test_first_frame_has_every_playground_visualization(new_run):
    run = new_run(epochs=3)
    with run.subscribe() as subscriber:
        frame = subscriber.receive_frame()
    assert frame.run["metrics"] == pytest.approx(run.get()["metrics"])
    assert subscriber.setup["spec"] == run.get()["spec"]
    assert [row[1] for row in subscriber.history] == [0, 1, 2, 3]
    visualization_types = {name.split(".")[0] for name in frame.arrays}
    assert visualization_types >= {"points", "inputs", "boundary", "units", "weights", "landscape", "health"}


def test_subscriber_gets_only_requested_visualizations(new_run):
    with new_run().subscribe("?pictures=boundary") as subscriber:
        assert set(subscriber.receive_frame().arrays) == {"history", "boundary"}
        subscriber.send("watch", pictures=[{"type": "unit", "layer": 0, "unit": 3}])
        assert (
            subscriber.wait_for_frame(lambda frame: "unit" in frame.arrays).metadata["info"]["unit"]["unit"]
            == 3
        )
        assert set(subscriber.execute("step").arrays) <= {"history", "unit"}


def test_unsupported_visualization_is_omitted(new_run):
    with new_run(data=create_inline_data([[[[0, 1]]], [[[1, 0]]]], [0, 1])).subscribe(
        "?pictures=boundary,weights"
    ) as subscriber:
        assert {name.split(".")[0] for name in subscriber.receive_frame().arrays} == {"history", "weights"}
        subscriber.execute("watch", pictures=[{"type": "unit", "layer": 7, "unit": 99}])
        assert "unit" not in subscriber.execute("step").arrays


def test_playing_matches_training_bitwise(new_run):
    run = new_run()
    with run.subscribe() as subscriber:
        subscriber.send("play", speed=None)
        assert subscriber.wait_for_frame(lambda frame: frame.run["epoch"] > 20).run["state"] == "playing"
        paused_status = subscriber.execute("pause").run
    assert (paused_status["state"], paused_status["step"]) == ("paused", run.get()["step"])
    trained_run = new_run()
    trained_run.train(steps=paused_status["step"])
    assert run.get_weights() == trained_run.get_weights()


def test_low_speed_advances_batch_by_batch(new_run):
    with new_run().subscribe() as subscriber:
        subscriber.send("play", speed=0.5)
        assert subscriber.wait_for_frame(lambda frame: frame.run["step"]).run["step"] < STEPS_PER_EPOCH


def test_step_advances_one_batch_or_to_end_of_epoch(new_run):
    with new_run().subscribe() as subscriber:
        assert subscriber.execute("step", by="batch").run["at"] == pytest.approx(1 / STEPS_PER_EPOCH)
        assert subscriber.execute("step").run["step"] == STEPS_PER_EPOCH


def test_each_command_produces_exactly_one_frame(new_run):
    commands = [
        ("step", {}),
        ("seek", {"epoch": 0}),
        ("edit", {"spec": SMALL_SPEC}),
        ("pause", {}),
        ("reset", {}),
    ]
    with new_run().subscribe() as subscriber:
        subscriber.receive_frame()
        for command_count, (command, fields) in enumerate(commands, 1):
            subscriber.send(command, **fields)
            assert subscriber.receive_frame().run["handled"] == command_count
        with pytest.raises(TimeoutError):
            subscriber.receive_frame(timeout=0.2)


def test_burst_of_step_commands_is_fully_applied(new_run):
    with new_run().subscribe() as subscriber:
        for _ in range(9):
            subscriber.send("step")
        assert subscriber.execute("step").run["epoch"] == 10


def test_reset_reproduces_history(new_run):
    run = new_run(epochs=10)
    with run.subscribe() as subscriber:
        subscriber.receive_frame()
        original_history = list(subscriber.history)
        assert subscriber.execute("reset").run["step"] == 0
        assert subscriber.history == original_history[:1]
        run.train(epochs=10)
        subscriber.wait_for_frame(lambda frame: frame.run["epoch"] == 10)
        assert subscriber.history == original_history


def test_run_keeps_playing_through_edits_and_replays(new_run):
    run = new_run()
    with run.subscribe() as subscriber:
        subscriber.execute("play", speed=None)
        for batch_size in 5, 25, 7:
            edited_status = subscriber.execute("edit", spec=SMALL_SPEC | {"batch_size": batch_size}).run
            assert (edited_status["state"], subscriber.setup["spec"]["batch_size"]) == ("playing", batch_size)
        subscriber.wait_for_frame(lambda frame: frame.run["step"] > edited_status["step"])
        assert subscriber.execute("pause").run["revision"] == 3
    assert run.replay().get_weights() == run.get_weights()


def test_edit_can_request_restart(new_run):
    with new_run(epochs=5).subscribe() as subscriber:
        assert subscriber.execute("edit", spec=SMALL_SPEC, restart=True).run["step"] == 0


def test_manual_weight_edit_is_recorded_in_timeline(new_run):
    run = new_run(epochs=2)
    with run.subscribe() as subscriber:
        subscriber.execute("weight", name="0.weight", index=[2, 1], value=0.5)
        assert subscriber.setup["marks"] == [2]
    assert run.get_weights()["0.weight"][2][1] == 0.5
    run.train(epochs=2)
    assert run.replay().get_weights() == run.get_weights()


def test_seek_keeps_later_history_until_run_advances(new_run):
    with new_run(epochs=20).subscribe() as subscriber:
        status_after_seek = subscriber.execute("seek", epoch=5).run
        assert (status_after_seek["at"], status_after_seek["end"]) == (5, 20)
        assert subscriber.execute("step").run["end"] == 6
        assert [row[1] for row in subscriber.history] == list(range(7))


def test_edit_interrupts_seek_past_end_of_history(new_run):
    with new_run().subscribe() as subscriber:
        subscriber.send("seek", epoch=1e6, onward=True)
        subscriber.wait_for_frame(lambda frame: frame.run["step"])
        assert subscriber.execute("edit", spec=SMALL_SPEC | {"batch_size": 7}).run["epoch"] < 1e6
        assert subscriber.setup["spec"]["batch_size"] == 7


def test_diverged_run_sends_finite_arrays_and_suggests_valid_fix(new_run):
    with new_run(**DIVERGING_CHANGES).subscribe() as subscriber:
        subscriber.send("play", speed=None)
        frame = subscriber.wait_for_frame(lambda frame: frame.run["state"] == "diverged")
        assert all(np.isfinite(array).all() for array in [*frame.arrays.values(), subscriber.history])
        diagnostics = frame.metadata["info"]["health"]
        assert diagnostics["level"] == "alarm"
        fix = diagnostics["fix"]
        frame_after_fix = subscriber.execute(
            "edit", spec=subscriber.setup["spec"] | fix["changes"], restart=fix["restart"]
        )
        assert frame_after_fix.run["state"] != "diverged"
        assert subscriber.errors == []


def test_divergence_in_first_epoch_is_reported(new_run):
    with new_run(
        **DIVERGING_CHANGES | {"optimizer": {"type": "sgd", "learning_rate": 1e6}}
    ).subscribe() as subscriber:
        subscriber.receive_frame()
        frame = subscriber.execute("step")
    assert (frame.run["state"], frame.run["step"]) == ("diverged", 0)
    assert frame.metadata["info"]["health"]["level"] == "alarm"


@pytest.mark.parametrize(
    ("message", "expected_text"),
    [
        ("{", "JSON"),
        ('{"type": "dance"}', "type"),
        ('{"type": "play", "speed": -1}', "speed"),
        ('{"type": "play", "speed": NaN}', "speed"),
        ('{"type": "play", "speed": 1, "fps": 1000}', "fps"),
        ('{"type": "edit", "spec": {"kind": "network", "batch_size": 0}}', "batch_size"),
        ('{"type": "weight", "name": "7.weight", "index": [0, 0], "value": 1}', "name"),
        ('{"type": "weight", "name": "0.weight", "index": [4, 0], "value": 1}', "index"),
        ('{"type": "weight", "name": "0.weight", "index": [0, 0], "value": 1e300}', "value"),
        ('{"type": "watch", "pictures": [{"type": "portrait"}]}', "pictures"),
    ],
)
def test_invalid_message_changes_nothing_and_keeps_socket_open(new_run, message, expected_text):
    run = new_run()
    with run.subscribe() as subscriber:
        subscriber.send_text(message)
        assert subscriber.execute("step").run["revision"] == 0
        [error] = subscriber.errors
        assert expected_text in error
    assert run.get_weights() == new_run(epochs=1).get_weights()


def test_binary_message_is_rejected(new_run):
    with new_run().subscribe() as subscriber:
        subscriber.send_text(b"\x00\xff")
        assert subscriber.execute("step").run["epoch"] == 1
        assert len(subscriber.errors) == 1


def test_socket_of_unknown_run_closes_with_4404(server):
    with server.subscribe("unknown") as subscriber, pytest.raises(ConnectionClosed, match="4404"):
        subscriber.receive_frame()


def test_deleting_playing_run_closes_socket_with_4404(server, new_run):
    run = new_run()
    with run.subscribe() as subscriber:
        subscriber.execute("play", speed=None)
        server.api.delete(run.path)
        with pytest.raises(ConnectionClosed, match="4404"):
            subscriber.wait_for_frame(lambda frame: False)


def test_socket_opened_during_replay_gets_every_visualization(server):
    run = RemoteRun(server, {"spec": SMALL_SPEC, "step": 10**9}, wait=False)
    with run.subscribe() as subscriber:
        frame = subscriber.receive_frame()
        subscriber.execute("pause")
    assert "progress" in frame.run
    assert {"points.x", "boundary", "units.0"} <= set(frame.arrays)


def test_default_subscription_has_boundary_in_every_frame(new_run):
    with new_run().subscribe() as subscriber:
        subscriber.receive_frame()
        for command in "pause", "play", "pause":
            assert "boundary" in subscriber.execute(command).arrays
        subscriber.execute("watch", pictures=[{"type": "boundary"}])
        assert "boundary" not in subscriber.execute("pause").arrays
