"""Access control and lifetime of uploads."""

import socket
import sqlite3
from contextlib import closing

import pytest

from glassnet.app.identity import hash_secret
from glassnet.app.storage.database import DATABASE_FILE_NAME, MIGRATIONS_DIRECTORY
from tests.core.tables.fixtures import HEADER, NONSTANDARD_CSV, ROWS, STANDARD_CSV, create_workbook
from tests.helpers.classroom_client import AUTH_FLAGS, ApiClient, Room
from tests.helpers.server import TIMEOUT_SECONDS


def create_upload_spec(dataset_id):
    return {"kind": "network", "data": {"name": "upload", "id": dataset_id}}


def can_use_dataset(client, dataset_id):
    statuses = (
        client.get_status("GET", f"/api/datasets/{dataset_id}"),
        client.get_status("POST", "/api/runs", create_upload_spec(dataset_id)),
    )
    assert statuses in [(200, 201), (404, 422)]
    assert (dataset_id in [entry["id"] for entry in client.get("/api/datasets")]) == (statuses[0] == 200)
    return statuses[0] == 200


@pytest.mark.parametrize(
    "file", [STANDARD_CSV, NONSTANDARD_CSV, create_workbook()], ids=["clean", "nonstandard", "workbook"]
)
def test_upload_response_is_independent_of_file_format(server, file):
    result = ApiClient(server).upload(file)
    types = ["number"] * 3 + ["category"] * 2
    assert result["columns"] == [
        {"name": name, "type": type} for name, type in zip(HEADER, types, strict=True)
    ]
    assert (result["rows"], result["preview"]) == (60, ROWS[:8])


def test_upload_is_private_until_teacher_shares_it(room):
    ada, bo, outsider = room.join(), room.join("Bo"), Room(room.server).join()
    student_dataset_id, teacher_dataset_id = ada.upload()["id"], room.teacher.upload()["id"]
    assert [can_use_dataset(client, student_dataset_id) for client in (ada, bo, room.teacher)] == [
        True,
        False,
        False,
    ]
    assert (
        room.teacher.get_status(
            "GET", f"/api/runs/{ada.create_run(create_upload_spec(student_dataset_id))}/export/data"
        )
        == 403
    )
    assert not can_use_dataset(ada, teacher_dataset_id)

    share_path = f"{room.path}/datasets/{teacher_dataset_id}"
    assert room.teacher.get_status("PUT", share_path) == 204
    assert [can_use_dataset(client, teacher_dataset_id) for client in (ada, outsider)] == [True, False]
    assert ada.get_status("DELETE", f"/api/datasets/{teacher_dataset_id}") == 403
    run_id = ada.create_run(create_upload_spec(teacher_dataset_id))
    room.teacher.delete(share_path)
    assert (can_use_dataset(ada, teacher_dataset_id), ada.get_status("GET", f"/api/runs/{run_id}")) == (
        False,
        404,
    )


def test_socket_edit_cannot_use_another_users_upload(room):
    dataset_id, bo = room.join().upload()["id"], room.join("Bo")
    with bo.subscribe(bo.create_run()) as subscriber:
        subscriber.execute("edit", spec=create_upload_spec(dataset_id))
        assert "upload was not found" in subscriber.errors[0]
        subscriber.execute("edit", spec=create_upload_spec(own_dataset_id := bo.upload()["id"]))
        assert subscriber.setup["spec"]["data"]["id"] == own_dataset_id


def test_assignment_shares_its_dataset_and_blocks_deletion(room):
    ada, dataset_id = room.join(), room.teacher.upload()["id"]
    assignment_id = room.create_assignment(spec=create_upload_spec(dataset_id))
    assert ada.submit(assignment_id, ada.create_run(create_upload_spec(dataset_id), epochs=80))["passed"]
    assert room.teacher.get_status("DELETE", f"/api/datasets/{dataset_id}") == 409
    room.teacher.delete(f"/api/assignments/{assignment_id}")
    room.teacher.delete(f"/api/datasets/{dataset_id}")
    assert not can_use_dataset(ada, dataset_id)


def test_removing_student_erases_uploads_from_disk(room):
    ada = room.join()
    ada.upload(STANDARD_CSV.replace(b"tulip", b"confidential"))
    room.teacher.delete(f"{room.path}/students/{ada.id}")
    assert not any(b"confidential" in path.read_bytes() for path in room.server.data_dir.glob("*.sqlite3*"))


def test_oversized_upload_is_rejected_before_body_is_sent(server):
    with socket.create_connection(("127.0.0.1", server.port), TIMEOUT_SECONDS) as connection:
        connection.sendall(
            b"POST /api/datasets HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999000000\r\n\r\n"
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.slow
def test_format_1_database_migrates_and_stores_uploads(start_server, tmp_path):
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE_NAME)) as database, database:
        database.executescript((MIGRATIONS_DIRECTORY / "1.sql").read_text() + "PRAGMA user_version = 1;")
        database.execute("INSERT INTO rooms VALUES ('r', 'Old', 'ABCDEF', 0, 30, NULL, 1)")
        database.execute(
            "INSERT INTO people VALUES ('p', 'student', 'Ada', 'r', 1, 1, ?)", [hash_secret("old")]
        )
        database.execute(
            "INSERT INTO experiments VALUES ('e', 'p', 'p', 'r', 'Mine', '/', 1, '{\"seed\": 3}')"
        )
    ada = ApiClient(start_server(*AUTH_FLAGS, data_dir=tmp_path), "old")
    assert ada.get("/api/experiments/e")["setup"] == {"seed": 3}
    dataset_id = ada.upload()["id"]
    ada.server.stop()
    assert can_use_dataset(ApiClient(start_server(*AUTH_FLAGS, data_dir=tmp_path), "old"), dataset_id)


def build_timeline_with_data_edit(spec):
    edit = {"step": 0, "changes": {"data": spec["data"] | {"standardize": False}}}
    return {"spec": spec, "edits": [edit]}


@pytest.mark.parametrize(
    ("path", "create_body"),
    [
        ("/api/runs", lambda spec: {"kind": "comparison", "runs": [spec, spec]}),
        ("/api/runs", lambda spec: {"kind": "autoencoder", "data": spec["data"] | {"columns": HEADER[:3]}}),
        ("/api/runs", build_timeline_with_data_edit),
        ("/api/datasets/selection", lambda spec: spec["data"]),
        ("/api/shapes", lambda spec: {"data": spec["data"], "layers": []}),
    ],
    ids=["comparison", "autoencoder", "timeline", "selection", "shapes"],
)
def test_request_body_can_name_only_an_authorized_upload(room, path, create_body):
    owner, other = room.join(), room.join("Bo")
    request_body = create_body(create_upload_spec(owner.upload()["id"]))
    owner_response, other_response = (
        owner.send_request("POST", path, request_body),
        other.send_request("POST", path, request_body),
    )
    assert owner_response.is_success, owner_response.text
    assert other_response.status_code == 422
    assert "The upload was not found" in other_response.json()["detail"]


def test_owner_can_edit_the_data_of_a_run_on_an_upload(room):
    owner, other = room.join(), room.join("Bo")
    spec = create_upload_spec(owner.upload()["id"])
    edited_spec = spec | {"data": spec["data"] | {"standardize": False}}
    run_id = owner.create_run(spec, epochs=1)
    assert owner.get_status("PUT", f"/api/runs/{run_id}/spec", edited_spec) == 200
    assert len(owner.get(f"/api/runs/{run_id}/timeline")["edits"]) == 1
    assert other.get_status("PUT", f"/api/runs/{other.create_run()}/spec", edited_spec) == 422
