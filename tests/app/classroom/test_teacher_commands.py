"""The teacher's pause applies to REST and sockets and survives a restart. Only existing pages can be sent."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers.api_client import SMALL_SPEC, expect_json
from tests.helpers.classroom_client import AUTH_FLAGS, ApiClient, Room
from tests.helpers.server import TEACHER_KEY, TIMEOUT_SECONDS, wait_until


def send_directive(teacher, room, **directive):
    """Send `directive` on the room's socket, and return the server's next message."""
    with teacher.open_socket(f"{room.path}/live") as socket:
        socket.recv(TIMEOUT_SECONDS)
        socket.send(json.dumps(directive))
        return json.loads(socket.recv(TIMEOUT_SECONDS))


def test_pause_stops_and_rejects_training_but_allows_replay(room):
    student = room.join()
    run_id = student.create_run()
    path = f"/api/runs/{run_id}"
    with ThreadPoolExecutor(1) as pool:
        training = pool.submit(student.send_request, "POST", f"{path}/train", {"epochs": 10**7})
        wait_until(lambda: student.get(path)["step"])
        send_directive(room.teacher, room, type="pause")
        step = expect_json(training.result())["step"]

    assert (
        "paused the class"
        in expect_json(student.send_request("POST", f"{path}/train", {"epochs": 1}), 409)["detail"]
    )
    assert student.get_status("POST", "/api/runs?epochs=1", SMALL_SPEC) == 409
    with student.subscribe(run_id) as subscriber:
        for message in {"type": "play"}, {"type": "step"}, {"type": "seek", "epoch": 1e6, "onward": True}:
            assert subscriber.execute(**message).run["step"] == step
        assert len(subscriber.errors) == 3
    assert student.create("/api/runs", {"spec": SMALL_SPEC, "step": 7})["step"] == 7

    send_directive(room.teacher, room, type="pause", on=False)
    assert expect_json(student.send_request("POST", f"{path}/train", {"steps": 1}))["step"] == step + 1


@pytest.mark.slow
def test_pause_survives_restart(start_server, tmp_path):
    room = Room(start_server(*AUTH_FLAGS, data_dir=tmp_path))
    token = room.join().secret
    send_directive(room.teacher, room, type="pause")
    room.server.stop()

    server = start_server(*AUTH_FLAGS, data_dir=tmp_path)
    assert ApiClient(server, token).get_status("POST", "/api/runs?epochs=1", SMALL_SPEC) == 409
    assert not send_directive(ApiClient(server, TEACHER_KEY), room, type="pause", on=False)["paused"]
    assert ApiClient(server, token).get_status("POST", "/api/runs?epochs=1", SMALL_SPEC) == 201


@pytest.mark.parametrize(
    ("address", "expected_type"),
    [
        ("/watch?v=abc", "error"),
        ("/lessons/no-such-lesson", "error"),
        ("/api/rooms", "error"),
        ("/lessons/layers", "orders"),
        ("/memory/tour#seed=1", "orders"),
    ],
)
def test_only_existing_page_can_be_sent(room, address, expected_type):
    assert send_directive(room.teacher, room, type="send", address=address)["type"] == expected_type
