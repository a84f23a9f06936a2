"""Database durability: acknowledged writes survive crashes and a full disk, and backups restore them."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import psutil
import pytest

from glassnet.app.storage.database import DATABASE_FILE_NAME, SCHEMA_VERSION
from tests.helpers.api_client import expect_json
from tests.helpers.classroom_client import AUTH_FLAGS, ApiClient, Room
from tests.helpers.server import GLASSNET_EXECUTABLE, TEACHER_KEY, TIMEOUT_SECONDS, find_free_port, wait_until


def run_cli(*arguments):
    return subprocess.run(
        [GLASSNET_EXECUTABLE, *map(str, arguments)], capture_output=True, text=True, timeout=TIMEOUT_SECONDS
    )


def query_database(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


@pytest.mark.slow
def test_acknowledged_writes_survive_kill_during_writing(start_server, tmp_path):
    room = Room(start_server(*AUTH_FLAGS, data_dir=tmp_path), seats=2000)
    assignment_id, student, removed_student = room.create_assignment(), room.join(), room.join("Removed")
    submission = student.submit(assignment_id, student.create_run(epochs=2))
    experiment = student.create("/api/experiments", {"name": "Mine", "setup": {"seed": 3}})
    room.teacher.delete(f"{room.path}/students/{removed_student.id}")
    joined_students = []

    def join_until_disconnected():
        with suppress(httpx.TransportError):
            while True:
                joined_students.append(room.join())

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(join_until_disconnected) for __ in range(4)]
        wait_until(lambda: len(joined_students) > 40)
        room.server.process.kill()
    assert [writer.result() for writer in writers] == [None] * 4

    restarted_server = start_server(*AUTH_FLAGS, data_dir=tmp_path)
    assert all(
        ApiClient(restarted_server, client.secret).get("/api/me")["id"] == client.id
        for client in joined_students
    )
    student = ApiClient(restarted_server, student.secret)
    assert student.get(f"/api/assignments/{assignment_id}/submissions") == [submission]
    assert student.get("/api/experiments") == [experiment]
    assert ApiClient(restarted_server, removed_student.secret).get("/api/me")["role"] is None


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can limit another process's files")
def test_full_disk_returns_507_and_keeps_database_intact(start_server):
    room = Room(start_server(*AUTH_FLAGS))
    assignment_id, student = room.create_assignment(), room.join()
    run_id, room_before = student.create_run(), room.teacher.get(room.path)
    process = psutil.Process(room.server.process.pid)
    original_limits = process.rlimit(psutil.RLIMIT_FSIZE)
    wal_size = (room.server.data_dir / f"{DATABASE_FILE_NAME}-wal").stat().st_size
    process.rlimit(psutil.RLIMIT_FSIZE, (wal_size + 100, original_limits[1]))  # truncates the next write

    for response in (
        room.request_join("Late"),
        room.teacher.send_request("PATCH", room.path, {"locked": True}),
        student.send_request("POST", f"/api/assignments/{assignment_id}/submissions", {"run": run_id}),
    ):
        assert "disk is full" in expect_json(response, 507)["detail"]
    assert room.teacher.get(room.path) == room_before
    assert student.get(f"/api/assignments/{assignment_id}/submissions") == []
    assert expect_json(student.send_request("POST", f"/api/runs/{run_id}/train", {"epochs": 1}))["epoch"] == 1

    process.rlimit(psutil.RLIMIT_FSIZE, original_limits)
    room.join("Late")
    room.server.stop()
    assert query_database(room.server.data_dir / DATABASE_FILE_NAME, "SELECT name FROM people") == [
        ("Ada",),
        ("Late",),
    ]
    assert query_database(room.server.data_dir / DATABASE_FILE_NAME, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.slow
def test_backup_of_running_server_restores_classroom(room, start_server, tmp_path):
    student = room.join("李雷")
    student.submit(room.create_assignment(), student.create_run())
    backup_arguments = "backup", tmp_path / DATABASE_FILE_NAME, "--data-dir", room.server.data_dir
    assert run_cli(*backup_arguments).returncode == 0
    assert "Choose another name" in run_cli(*backup_arguments).stderr
    restored_server = start_server(*AUTH_FLAGS, data_dir=tmp_path)
    assert (
        ApiClient(restored_server, TEACHER_KEY).send_request("GET", f"{room.path}/grades.csv").content
        == room.get_grades_csv()
    )
    assert ApiClient(restored_server, student.secret).get("/api/me")["name"] == "李雷"


def test_backup_of_directory_without_database_fails(tmp_path):
    result = run_cli("--data-dir", tmp_path, "backup", tmp_path / "copy")
    assert (result.returncode, list(tmp_path.iterdir())) == (1, [])
    assert f"nothing to back up in {tmp_path}" in result.stderr


@pytest.mark.parametrize(
    ("is_newer", "expected_message"), [(True, "Upgrade glassnet"), (False, "restore a backup")]
)
def test_newer_or_corrupt_database_is_rejected_and_unmodified(tmp_path, is_newer, expected_message):
    path = tmp_path / DATABASE_FILE_NAME
    if is_newer:
        query_database(path, f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    else:
        path.write_text("This is no database. " * 100)
    original_bytes = path.read_bytes()
    result = run_cli("--data-dir", tmp_path, "--port", find_free_port(), "--no-browser")
    assert (result.returncode, path.read_bytes()) == (1, original_bytes)
    assert expected_message in result.stderr
    assert "Traceback" not in result.stderr
