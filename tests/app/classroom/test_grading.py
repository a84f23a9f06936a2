"""Scores rank in the right direction, feedback is readable, and an invalid assignment affects no others."""

import sqlite3
from contextlib import closing

import pytest

from glassnet.app.storage.database import DATABASE_FILE_NAME
from tests.helpers.api_client import SMALL_SPEC, expect_json

BOWL_SPEC = {"kind": "surface", "surface": {"name": "bowl"}, "optimizer": {"type": "sgd"}}


def build_bowl_spec(learning_rate):
    return BOWL_SPEC | {"optimizer": {"type": "sgd", "learning_rate": learning_rate}}


@pytest.mark.parametrize("bounds", [{"at_most": 5}, {"at_least": 1, "at_most": 500}])
def test_unconverged_run_has_no_score_and_fastest_convergence_ranks_first(room, bounds):
    assignment_id = room.create_assignment(
        spec=BOWL_SPEC, open=["optimizer"], goal={"metric": "arrival", **bounds}
    )
    for name, learning_rate, epochs in ("Idle", 0.1, 0), ("Slow", 0.2, 400), ("Fast", 0.4, 400):
        student = room.join(name)
        student.submit(assignment_id, student.create_run(BOWL_SPEC))
        student.submit(assignment_id, student.create_run(build_bowl_spec(learning_rate), epochs))
    ranking = room.teacher.get(f"/api/assignments/{assignment_id}/leaderboard")
    assert [entry["name"] for entry in ranking] == ["Fast", "Slow"]
    assert "Idle,1,0,,2" in room.get_grades_csv().decode()


def test_grading_feedback_uses_labels_and_rounds_epochs(room):
    assignment_id, student = room.create_assignment(budget={"epochs": 1}), room.join()
    changes = {"data": {"name": "circle", "size": 114}, "optimizer": {"eps": 0.1}}
    run_id = student.create_run({"spec": SMALL_SPEC | changes, "step": 7})
    texts = [entry["text"] for entry in student.submit(assignment_id, run_id)["criteria"]]
    assert texts[:2] == [
        "These settings must keep their original values from the start: Points, Epsilon ε. Load the"
        " configuration again.",
        "Epochs: 1.2, of at most 1.",
    ]


@pytest.mark.parametrize(
    "corruption_sql",
    [
        "json_set(document, '$.spec.optimizer.type', 'removed')",
        "json_set(document, '$.goal.at_least', 'high', '$.unknown', 1)",
        "'not JSON'",
    ],
)
def test_invalid_stored_assignment_is_listed_graded_and_deletable(room, corruption_sql):
    corrupted_id, intact_id, student = (
        room.create_assignment(),
        room.create_assignment(title="Intact"),
        room.join(),
    )
    run_id = student.create_run(epochs=40)
    student.submit(corrupted_id, run_id)
    grade_row = room.get_grades_csv().splitlines()[1]
    with closing(sqlite3.connect(room.server.data_dir / DATABASE_FILE_NAME)) as database, database:
        database.execute(f"UPDATE assignments SET document = {corruption_sql} WHERE id = ?", [corrupted_id])

    assignments = student.get(f"{room.path}/assignments")
    assert [(entry["id"], entry["spec"] is None) for entry in assignments] == [
        (corrupted_id, True),
        (intact_id, False),
    ]
    assert room.get_grades_csv().splitlines()[1] == grade_row
    response = student.send_request("POST", f"/api/assignments/{corrupted_id}/submissions", {"run": run_id})
    assert "no longer valid" in expect_json(response, 409)["detail"]
    room.teacher.delete(f"/api/assignments/{corrupted_id}")
    assert len(student.get(f"{room.path}/assignments")) == 1
