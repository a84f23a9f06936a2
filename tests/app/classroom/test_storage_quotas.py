"""Per-user quotas on storage and sockets: requests succeed up to the limit and fail beyond it."""

import sqlite3
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from websockets.exceptions import InvalidStatus

from glassnet.app.errors import QuotaExceededError
from glassnet.app.identity import HOST_USER_ID
from glassnet.app.storage.quota import StorageQuota
from tests.helpers.classroom_client import HTTP_CLIENT, STANDARD_CSV

pytestmark = pytest.mark.slow


def get_upload_status(student, file):
    url = f"{student.server.url}/api/datasets"
    return HTTP_CLIENT.post(url, content=file, headers=student.headers, timeout=120).status_code


def test_experiment_count_is_limited(room):
    student = room.join()

    def save_experiment(name):
        return student.get_status("POST", "/api/experiments", {"name": name, "setup": {}})

    assert [save_experiment(f"No. {index}") for index in range(201)] == [201] * 200 + [429]
    assert save_experiment("No. 0") == 201  # a replacement does not count toward the quota
    assert room.join().get_status("POST", "/api/experiments", {"name": "Mine", "setup": {}}) == 201


def test_upload_count_is_limited(room):
    student = room.join()
    assert [get_upload_status(student, STANDARD_CSV) for _ in range(51)] == [201] * 50 + [429]
    student.delete(f"/api/datasets/{student.get('/api/datasets')[0]['id']}")
    assert get_upload_status(student, STANDARD_CSV) == 201


def test_total_upload_size_is_limited(room):
    student, table = room.join(), (b"1," * 99 + b"0\n") * 100_000  # 80 MB once parsed
    assert [get_upload_status(student, table) for _ in range(4)] == [201, 201, 201, 429]
    room.teacher.delete(room.path)


def test_submission_count_is_limited(room):
    student, assignment_id = room.join(), room.create_assignment()
    run_id, path = student.create_run(), f"/api/assignments/{assignment_id}/submissions"
    assert [student.get_status("POST", path, {"run": run_id}) for _ in range(201)] == [201] * 200 + [429]
    assert len(student.get(path)) == 200


def test_socket_count_is_limited(room):
    student, path = room.join(), f"{room.path}/live"
    with ExitStack() as sockets:
        for _ in range(256):
            sockets.enter_context(student.open_socket(path))
        with pytest.raises(InvalidStatus):
            sockets.enter_context(student.open_socket(path))
        sockets.enter_context(room.join().open_socket(path))


def test_seat_count_and_name_lengths_are_limited(room):
    assert [room.teacher.get_status("PATCH", room.path, {"seats": n}) for n in (2000, 10**9)] == [200, 422]
    assert [room.request_join("A" * n).status_code for n in (60, 3000)] == [200, 422]
    assert [room.teacher.get_status("PATCH", room.path, {"name": "A" * n}) for n in (120, 10**6)] == [
        200,
        422,
    ]


def test_group_quota_is_shared_and_excludes_other_groups_and_host():
    quota = StorageQuota(
        "items", "size", max_rows=9, max_bytes=60, max_group_bytes=100, error_message="Full."
    )

    def has_space(owner, quota_group, size):
        try:
            quota.check(database, SimpleNamespace(id=owner, quota_group=quota_group), size)
        except QuotaExceededError:
            return False
        return True

    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE items (owner, team, size)")
        database.executemany(
            "INSERT INTO items VALUES (?, ?, ?)",
            [("ann", "room", 50), ("bo", "room", 30), (HOST_USER_ID, HOST_USER_ID, 500)],
        )
        assert [has_space("ann", "room", size) for size in (10, 11)] == [True, False]
        assert [has_space("cy", "room", size) for size in (20, 21)] == [True, False]
        assert has_space("di", "other room", 60)
        assert has_space(HOST_USER_ID, HOST_USER_ID, 10**9)
