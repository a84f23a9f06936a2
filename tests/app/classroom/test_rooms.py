"""Rooms, joining, and saved experiments."""

import re
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
import segno
from fastapi.testclient import TestClient

from tests.helpers.api_client import SMALL_SPEC, expect_json
from tests.helpers.classroom_client import PUBLIC_URL, ApiClient, Room, create_auth_app, read_close_code
from tests.helpers.server import TEACHER_KEY, create_auth_header


def read_data_dir(server):
    return b"".join(path.read_bytes() for path in server.data_dir.iterdir())


def test_room_code_ignores_case_separators_and_character_width(room):
    assert re.fullmatch("[2-9A-Z]{6}", room.code)
    full_width = "".join(chr(ord(letter) + 0xFEE0) for letter in room.code)
    for typed_code in room.code.lower(), f" {room.code[:3]}-{room.code[3:]} ", full_width:
        assert room.request_join(code=typed_code).is_success


def test_students_with_same_name_are_distinct(room):
    first, second = room.join("王芳"), room.join("王芳")
    assert [student.get("/api/me")["seat"] for student in (first, second)] == [1, 2]
    assert second.get_status("GET", f"/api/runs/{first.create_run()}") == 404


@pytest.mark.parametrize("name", ["", "   ", "\u200b", "x" * 61, "\ud800", 7])
def test_invalid_student_name_is_rejected(room, name):
    assert expect_json(room.request_join(name), 422)["detail"].startswith("name: ")


def test_student_name_is_normalized_to_one_line(room):
    room.join(" <b>Ada\r\n\u202eKing\0")
    assert room.list_student_names() == ["<b>Ada King"]


def test_lock_and_new_code_block_joins_but_keep_existing_students(room):
    student = room.join()
    room.teacher.patch(room.path, locked=True)
    assert "locked" in expect_json(room.request_join(), 403)["detail"]
    room.teacher.patch(room.path, locked=False)
    code = expect_json(room.teacher.send_request("POST", f"{room.path}/code"))["code"]
    assert (room.request_join().status_code, room.request_join(code=code).status_code) == (404, 200)
    assert student.create_run()


def test_concurrent_joins_do_not_exceed_seat_limit(room):
    assert room.teacher.get(room.path)["seats"] == 300
    room.teacher.patch(room.path, seats=5)
    with ThreadPoolExecutor(12) as pool:
        statuses = sorted(pool.map(lambda name: room.request_join(name).status_code, "ABCDEFGHIJKL"))
    assert statuses == [200] * 5 + [409] * 7


def test_qr_code_encodes_public_join_url(room):
    url = room.teacher.get(room.path)["join_url"]
    assert url == f"{PUBLIC_URL}/join?code={room.code}"
    expected = BytesIO()
    segno.make_qr(url, error="m").save(expected, "svg", light="white", scale=8, omitsize=True)
    assert room.teacher.send_request("GET", f"{room.path}/qr.svg").content == expected.getvalue()


def test_join_url_falls_back_to_host_header_then_room_address(tmp_path):
    with TestClient(
        create_auth_app(tmp_path), "http://localhost:8000", headers=create_auth_header(TEACHER_KEY)
    ) as api:
        room = api.post("/api/rooms", json={"name": "Period 1"}).json()
        path, join_path = f"/api/rooms/{room['id']}", f"/join?code={room['code']}"
        assert (room["join_url"], api.get(f"{path}/qr.svg").status_code) == (None, 409)
        assert api.patch(path, json={"address": "javascript://a"}).status_code == 422
        assert (
            api.patch(path, json={"address": "192.0.2.7:80"}).json()["join_url"]
            == f"http://192.0.2.7{join_path}"
        )
        assert (
            api.get(path, headers={"Host": "lab.test:81"}).json()["join_url"]
            == f"http://lab.test:81{join_path}"
        )


def test_removed_student_loses_sockets_and_runs_without_affecting_others(room):
    removed_student, other_student = room.join("Removed"), room.join("Other")
    run_id = removed_student.create_run()
    with (
        removed_student.subscribe(run_id) as removed_subscriber,
        other_student.subscribe(other_student.create_run()) as other_subscriber,
    ):
        removed_subscriber.execute("play")
        room.teacher.delete(f"{room.path}/students/{removed_student.id}")
        assert read_close_code(removed_subscriber.connection) == 4401
        assert other_subscriber.execute("step").run["epoch"] == 1
    assert removed_student.get_status("POST", "/api/runs", SMALL_SPEC) == 401
    assert room.teacher.get_status("GET", f"/api/runs/{run_id}") == 404
    assert room.list_student_names() == ["Other"]


def test_student_cannot_be_removed_through_another_room(room):
    student = Room(room.server).join()
    assert room.teacher.get_status("DELETE", f"{room.path}/students/{student.id}") == 404


def test_deleting_room_erases_its_data_from_disk(room):
    student = room.join("Traceable student")
    run_id = student.create_run()
    student.submit(room.create_assignment(title="Traceable task"), run_id)
    student.create("/api/experiments", {"name": "Traceable idea", "setup": SMALL_SPEC})
    assert b"Traceable" in read_data_dir(room.server)
    assert student.secret.encode() not in read_data_dir(room.server)
    with student.subscribe(run_id) as subscriber:
        room.teacher.delete(room.path)
        assert read_close_code(subscriber.connection) == 4401
    assert b"Traceable" not in read_data_dir(room.server)
    assert room.teacher.get_status("GET", room.path) == 404


def test_saved_experiment_reopens_as_same_run(room):
    student = room.join()
    run_id = student.create_run(epochs=3)
    student.create("/api/experiments", {"name": "圆", "setup": SMALL_SPEC})
    saved_experiment = student.create(
        "/api/experiments", {"name": "圆", "setup": student.get(f"/api/runs/{run_id}/timeline")}
    )
    assert student.get("/api/experiments") == [saved_experiment]
    reopened_id = student.create_run(student.get(f"/api/experiments/{saved_experiment['id']}")["setup"])
    assert student.get(f"/api/runs/{reopened_id}/weights") == student.get(f"/api/runs/{run_id}/weights")
    student.delete(f"/api/experiments/{saved_experiment['id']}")
    assert student.get("/api/experiments") == []


@pytest.mark.parametrize(
    "fields",
    [
        {"page": "//other.test"},
        {"page": "javascript:0"},
        {"setup": {"a": float("nan")}},
        {"setup": {"a": "\ud800"}},
    ],
)
def test_experiment_with_unsafe_page_or_invalid_json_is_rejected(room, fields):
    assert room.join().get_status("POST", "/api/experiments", {"name": "A", "setup": {}} | fields) == 422


def test_experiment_storage_is_limited_per_student(room):
    student, large_config = room.join(), {"text": "x" * 12 * 2**20}
    statuses = [
        student.get_status("POST", "/api/experiments", {"name": name, "setup": large_config})
        for name in "ABC"
    ]
    assert statuses == [201, 201, 429]


def test_authentication_error_uses_requested_language(room):
    assert "加入" in ApiClient(room.server).send_request("GET", "/api/catalog?lang=zh").json()["detail"]
