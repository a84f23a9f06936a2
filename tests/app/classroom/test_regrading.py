"""Changing a goal or `hidden_test` regrades the stored submissions."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from glassnet.app.storage.database import DATABASE_FILE_NAME
from tests.compatibility.recordings import RECORDINGS_DIRECTORY, read_recording
from tests.helpers.api_client import SMALL_SPEC
from tests.helpers.classroom_client import AUTH_FLAGS, ApiClient, Room
from tests.helpers.server import TEACHER_KEY, wait_until

LOSS_GOAL = {"metric": "test_loss", "at_most": 10}


def wait_for_regrading(teacher, assignment_id):
    """Return the regraded submissions."""
    path = f"/api/assignments/{assignment_id}"
    wait_until(lambda: teacher.get(f"{path}/results")["outdated_count"] == 0)
    return teacher.get(f"{path}/submissions")


def get_grading(submission):
    return {name: submission[name] for name in ("passed", "score", "criteria", "metrics")}


@pytest.mark.parametrize(
    ("original_fields", "changes"),
    [
        ({}, {"goal": LOSS_GOAL}),
        ({"goal": None}, {"goal": LOSS_GOAL}),
        ({"goal": LOSS_GOAL}, {"hidden_test": True}),
        ({"goal": LOSS_GOAL, "hidden_test": True}, {"hidden_test": False}),
        ({"hidden_test": True}, {"goal": LOSS_GOAL}),
    ],
)
def test_regraded_submission_equals_new_submission_of_same_run(room, original_fields, changes):
    assignment_id, student = room.create_assignment(open=["batch_size"], **original_fields), room.join()
    timeline = {"spec": SMALL_SPEC, "edits": [{"step": 5, "changes": {"batch_size": 5}}], "step": 12}
    run_ids = [student.create_run(timeline), student.create_run(SMALL_SPEC | {"seed": 9})]
    originals = [student.submit(assignment_id, run_id) for run_id in run_ids]
    room.teacher.patch(f"/api/assignments/{assignment_id}", **changes)
    regraded = wait_for_regrading(room.teacher, assignment_id)[::-1]
    expected = [student.submit(assignment_id, run_id) for run_id in run_ids]
    assert [*map(get_grading, regraded)] == [*map(get_grading, expected)]
    assert [submission["passed"] for submission in regraded] == [True, False]
    assert regraded[0]["score"] != originals[0]["score"]
    assert regraded[0]["created"] == originals[0]["created"]


def test_goal_on_unknown_metric_changes_nothing(room):
    path = f"/api/assignments/{room.create_assignment()}"
    original = room.teacher.get(path)
    changes = {"title": "New", "goal": {"metric": "speed", "at_least": 1}}
    assert room.teacher.get_status("PATCH", path, changes) == 422
    assert room.teacher.get(path) == original


@pytest.mark.slow
def test_regrading_resumes_after_restart(start_server, tmp_path):
    room = Room(start_server(*AUTH_FLAGS, data_dir=tmp_path))
    assignment_id, student = room.create_assignment(goal=LOSS_GOAL), room.join()
    run_id = student.create_run(epochs=400)
    for __ in range(6):
        original = student.submit(assignment_id, run_id)
    room.teacher.patch(f"/api/assignments/{assignment_id}", hidden_test=True)
    room.server.process.kill()
    room.server.process.wait()
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE_NAME)) as database:
        assert database.execute("SELECT count(*) FROM submissions WHERE revision = 0").fetchone()[0] > 0
    teacher = ApiClient(start_server(*AUTH_FLAGS, data_dir=tmp_path), TEACHER_KEY)
    [score] = {submission["score"] for submission in wait_for_regrading(teacher, assignment_id)}
    assert score != original["score"]


def test_submissions_of_release_0_1_0_are_regraded_and_fingerprinted(start_server, tmp_path):
    shutil.copy(RECORDINGS_DIRECTORY / "format_2.sqlite3", tmp_path / DATABASE_FILE_NAME)
    teacher = ApiClient(start_server(*AUTH_FLAGS, data_dir=tmp_path), TEACHER_KEY)
    assignment = teacher.get(f"/api/rooms/{read_recording('format_2')['room']}/assignments")[0]
    path = f"/api/assignments/{assignment['id']}"
    originals = teacher.get(f"{path}/submissions")
    valid_ids = {submission["id"] for submission in originals if submission["score"] is not None}
    assert valid_ids

    for at_most, expected_ids in (10, valid_ids), (0, set()):
        teacher.patch(path, goal={"metric": "test_loss", "at_most": at_most})
        regraded = wait_for_regrading(teacher, assignment["id"])
        assert {submission["id"] for submission in regraded if submission["passed"]} == expected_ids
    teacher.patch(path, hidden_test=True)
    for old, new in zip(originals, wait_for_regrading(teacher, assignment["id"]), strict=True):
        assert new["criteria"][:-1] == old["criteria"][:-1]
        assert ("hidden test set" in new["criteria"][-1]["text"]) == (new["id"] in valid_ids)
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE_NAME)) as database:
        assert database.execute("SELECT count(*) - count(fingerprint) FROM submissions").fetchone() == (0,)
