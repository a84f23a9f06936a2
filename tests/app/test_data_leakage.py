"""No test metric is ever computed on an example that the run was trained on."""

import numpy as np
import pytest

from glassnet.core.runs.spec import read_spec
from tests.helpers.api_client import SMALL_SPEC, RemoteRun
from tests.helpers.classroom_client import Room

CIRCLE = SMALL_SPEC["data"]
POINTS = [[k / 4 - 3, k % 5, k % 2] for k in range(24)]
INLINE = {"name": "inline", "x": [point[:2] for point in POINTS], "y": [0, 1] * 12, "test_share": 0.5}
DRAWING = {"name": "drawn_points", "points": POINTS, "test_share": 0.25}
PENGUINS = {"name": "penguins", "columns": ["bill length", "bill depth"]}
DIGITS = {"name": "digits", "size": 60}


@pytest.mark.parametrize(
    ("initial_data", "changes", "should_restart"),
    [
        (CIRCLE, {"test_share": 0.9}, True),
        (CIRCLE, {"size": 120}, True),
        (CIRCLE, {"size": 80}, True),
        (CIRCLE | {"test_share": 0}, {"test_share": 0.3}, True),
        (DIGITS, {"size": 70}, True),
        (INLINE, {"x": INLINE["x"][::-1]}, True),
        (DRAWING, {"points": [*POINTS, [1, 1, 0]]}, True),
        (CIRCLE, {"test_share": 0.2}, False),
        (CIRCLE, {"noise": 0.3}, False),
        (CIRCLE, {"name": "moons"}, False),
        (CIRCLE | {"test_share": 0}, {"size": 300}, False),
        (DRAWING | {"test_share": 0}, {"points": [*POINTS, [1, 1, 0]]}, False),
        (PENGUINS, {"columns": ["bill length", "body mass"]}, False),
    ],
)
def test_edit_restarts_only_if_trained_examples_can_enter_test_set(
    new_run, initial_data, changes, should_restart
):
    assert new_run(epochs=3, data=initial_data).edit(data=initial_data | changes)["epoch"] == (
        0 if should_restart else 3
    )


@pytest.mark.parametrize("kind", ["autoencoder", "pretraining", "comparison"])
def test_other_kinds_restart_too(server, kind):
    def create_spec(test_share):
        data = DIGITS | {"test_share": test_share}
        return {"kind": kind} | (
            {"runs": [SMALL_SPEC | {"data": data}]} if kind == "comparison" else {"data": data}
        )

    assert RemoteRun(server, create_spec(0.2), epochs=1).edit(**create_spec(0.6))["step"] == 0


def test_permitted_edits_never_test_on_trained_examples():
    rng = np.random.default_rng(0)
    permitted_count = 0
    for _trial in range(300):
        old_spec, new_spec = (
            read_spec(
                SMALL_SPEC
                | {"data": {"name": "moons", "size": int(size), "test_share": rng.integers(10) / 10}}
            )
            for size in rng.choice([20, 20, 20, 21, 40], 2)
        )
        if not new_spec.leaks_test_examples(old_spec):
            permitted_count += 1
            training_rows = {tuple(row) for row in old_spec.split.x[old_spec.split.train]}
            assert training_rows.isdisjoint(tuple(row) for row in new_spec.split.x[new_spec.split.test])
    assert permitted_count > 50


def test_undoing_edit_before_training_keeps_run(new_run):
    run = new_run(epochs=3)
    run.edit(data=CIRCLE | {"test_share": 0.1})
    assert run.edit(data=CIRCLE)["epoch"] == 3


def test_posted_timeline_with_leak_has_no_test_metrics_and_fails_grading(server):
    room = Room(server)
    assignment_id = room.create_assignment(open=["data"], goal={"metric": "test_accuracy", "at_least": 0.1})
    student = room.join()
    edit = {"step": 200, "changes": {"data": CIRCLE | {"test_share": 0.9}}}
    run_id = student.create_run({"spec": SMALL_SPEC, "edits": [edit], "step": 201})
    with student.subscribe(run_id) as subscriber:
        assert subscriber.receive_frame().run["metrics"]["test_accuracy"] is None
        assert subscriber.setup["has_test_leak"] and "test_loss" not in subscriber.setup["columns"]
    submission = student.submit(assignment_id, run_id)
    assert (submission["passed"], submission["score"]) == (False, None)


@pytest.mark.parametrize("epochs", [0, 2])
def test_test_curve_returns_after_test_share_was_zero(new_run, epochs):
    run = new_run(epochs=epochs, data=CIRCLE | {"test_share": 0})
    with run.subscribe() as subscriber:
        subscriber.execute("weight", name="0.bias", index=[0], value=1)
        subscriber.execute("edit", spec=SMALL_SPEC)
        subscriber.execute("step")
        assert "test_loss" in subscriber.setup["columns"]
        assert np.isfinite(subscriber.history).all() and len(subscriber.history) == 2
