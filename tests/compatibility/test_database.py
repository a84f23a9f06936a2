"""Databases of every earlier format open with all their contents."""

import csv
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.compatibility.recordings import RECORDINGS_DIRECTORY, assert_contains, read_recording
from tests.helpers.classroom_client import AUTH_FLAGS, ApiClient
from tests.helpers.server import TEACHER_KEY, run_server


@pytest.fixture(scope="module", params=["format_1", "format_2"])
def upgraded(request, tmp_path_factory):
    data_dir = tmp_path_factory.mktemp(request.param)
    shutil.copy(RECORDINGS_DIRECTORY / f"{request.param}.sqlite3", data_dir / "glassnet.sqlite3")
    recording = read_recording(request.param)
    with run_server(*AUTH_FLAGS, data_dir=data_dir) as server:
        yield SimpleNamespace(
            recording=recording,
            server=server,
            teacher=ApiClient(server, TEACHER_KEY),
            student=ApiClient(server, recording["student_token"]),
        )


def test_recorded_database_fills_every_table():
    uri = f"{(RECORDINGS_DIRECTORY / 'format_2.sqlite3').as_uri()}?immutable=1"
    with closing(sqlite3.connect(uri, uri=True)) as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        assert len(tables) == 7
        assert all(database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables)


def test_responses_and_grades_are_unchanged(upgraded):
    recording = upgraded.recording
    for role in "teacher", "student":
        for path, expected in recording[f"{role}_responses"].items():
            assert_contains(getattr(upgraded, role).get(path), expected, path)
    grades_response = upgraded.teacher.send_request("GET", f"/api/rooms/{recording['room']}/grades.csv")
    assert grades_response.content.decode() == recording["grades"]
    assert ApiClient(upgraded.server, recording["tool_key"]).get("/api/me")["role"] == "tool"


def test_submissions_replay_to_same_results(upgraded):
    for submission_id, expected in upgraded.recording["replays"].items():
        timeline = upgraded.teacher.get(f"/api/submissions/{submission_id}/timeline")
        assert_contains(upgraded.teacher.create("/api/runs", timeline), expected)


def test_saved_experiments_train_to_same_result(upgraded):
    student, recording = upgraded.student, upgraded.recording
    for title, epochs in ("Timeline", 0), ("Spec", 3):
        setup = student.get(f"/api/experiments/{recording['experiments'][title]}")["setup"]
        assert_contains(student.create(f"/api/runs?epochs={epochs}", setup), recording["experiment_result"])


def test_stored_score_of_unconverged_run_is_removed(upgraded):
    path = f"/api/assignments/{upgraded.recording['arrival_assignment']}"
    assert [entry["name"] for entry in upgraded.teacher.get(f"{path}/leaderboard")] == ["Cy"]
    scores = {entry["name"]: entry["score"] for entry in upgraded.teacher.get(f"{path}/submissions")}
    assert scores["Bo"] is None and scores["Cy"] > 0


def test_timeline_with_leaked_test_examples_replays_without_test_metrics(upgraded):
    submission = upgraded.recording["leaky_submission"]
    timeline = upgraded.teacher.get(f"/api/submissions/{submission['id']}/timeline")
    expected = submission["result"]
    metrics = expected["metrics"] | {"test_loss": None, "test_accuracy": None}
    assert_contains(upgraded.teacher.create("/api/runs", timeline), expected | {"metrics": metrics})


def test_existing_student_keeps_seat_and_gets_sign_in_code(upgraded):
    identity, code = upgraded.student.get("/api/me"), upgraded.student.get_sign_in_code()
    response = ApiClient(upgraded.server).send_request("POST", "/api/join", {"sign_in_code": code})
    assert response.json().items() >= identity.items()
    roster = upgraded.teacher.get(f"/api/rooms/{upgraded.recording['room']}/roster")
    codes_by_seat = {student["seat"]: student["sign_in_code"] for student in roster}
    assert codes_by_seat[identity["seat"]] == code and len(set(codes_by_seat.values())) == len(roster)


def test_gradebook_has_every_student_and_recorded_result(upgraded):
    recording = upgraded.recording
    gradebook = upgraded.teacher.get(f"/api/rooms/{recording['room']}/gradebook")
    __, *recorded_rows = csv.reader(recording["grades"].splitlines())
    assert len(gradebook["students"]) == len(recorded_rows)
    for student, (__, seat, *recorded_cells) in zip(gradebook["students"], recorded_rows, strict=True):
        # The file has three columns per assignment. The first is 1, 0 or empty: a pass earns 1 point.
        expected_points = [int(passed) if passed else None for passed in recorded_cells[::3]]
        assert (student["seat"], [cell["points"] for cell in student["cells"]]) == (
            int(seat),
            expected_points,
        )
    assert any(student["total"] for student in gradebook["students"])


def test_migrated_room_can_be_exported_and_copied(upgraded):
    teacher, path = upgraded.teacher, f"/api/rooms/{upgraded.recording['room']}"
    report = teacher.get(f"{path}/export-report?format=canvas")
    assert report["student_count"] == len(teacher.get(path)["students"])
    copy_path = f"/api/rooms/{teacher.create(f'{path}/copy', {'name': 'Next term'})['id']}"
    original_specs, copied_specs = (
        [assignment["spec"] for assignment in teacher.get(f"{room_path}/assignments")]
        for room_path in (path, copy_path)
    )
    teacher.delete(copy_path)
    assert copied_specs == original_specs and all(copied_specs)
