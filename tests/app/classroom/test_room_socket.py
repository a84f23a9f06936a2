"""The room's WebSocket: presence, directives and the dashboard."""

import json
from contextlib import ExitStack
from time import monotonic

import pytest
import safetensors.numpy

from glassnet.app.classroom.dashboard import IDLE_SECONDS, get_student_status
from glassnet.app.classroom.presence import ClientState
from glassnet.app.identity import Principal
from tests.helpers.api_client import SMALL_SPEC
from tests.helpers.classroom_client import Room, read_close_code
from tests.helpers.server import TIMEOUT_SECONDS, read_metadata, wait_until


class RoomSocketClient:
    def __init__(self, connection):
        self.connection = connection
        self.directives = self.receive_message()

    def send_message(self, type, **fields):
        self.connection.send(json.dumps({"type": type, **fields}))

    def receive_message(self):
        return json.loads(self.connection.recv(TIMEOUT_SECONDS))

    def update_presence(self, **fields):
        """Send a presence update and wait until the server has processed it.

        An invalid message follows the update, and its error reply serves as the acknowledgment.
        """
        self.send_message("here", **fields)
        self.send_message("nonsense")
        while self.receive_message()["type"] != "error":
            pass

    def request_dashboard_frame(self):
        self.send_message("look")
        while isinstance(frame := self.connection.recv(TIMEOUT_SECONDS), str):
            pass
        metadata = read_metadata(frame)
        return json.loads(metadata["info"]), safetensors.numpy.load(frame), json.loads(metadata["gone"])


@pytest.fixture
def connect_to_room(room):
    with ExitStack() as stack:
        yield lambda client: RoomSocketClient(stack.enter_context(client.open_socket(f"{room.path}/live")))


def test_dashboard_reuses_student_visualizations_and_sends_only_changes(room, connect_to_room):
    ada, bo, dashboard = room.join("Ada"), room.join("Bo"), connect_to_room(room.teacher)
    run_id = ada.create_run(epochs=3)
    connect_to_room(ada).update_presence(title="Playground", run=run_id)
    with ada.subscribe(run_id) as subscriber:
        student_frame = subscriber.receive_frame()
        tiles, arrays, _ = dashboard.request_dashboard_frame()
        assert tiles[ada.id]["metrics"] == student_frame.run["metrics"]
        assert tiles[ada.id]["health"]["title"]
        assert (tiles[ada.id]["status"], tiles[bo.id]["status"]) == ("working", "away")
        assert arrays[f"{ada.id}.boundary"].shape == (1, 48, 48)
        assert f"{ada.id}.points.x" in arrays
        assert dashboard.request_dashboard_frame() == ({}, {}, [])

        subscriber.execute("step")
        room.teacher.delete(f"{room.path}/students/{bo.id}")
        tiles, arrays, removed_ids = dashboard.request_dashboard_frame()
    assert (tiles[ada.id]["epoch"], removed_ids) == (4, [bo.id])
    assert set(arrays) == {f"{ada.id}.boundary", f"{ada.id}.history"}


def test_dashboard_does_not_keep_run_training(room, connect_to_room):
    ada, dashboard = room.join(), connect_to_room(room.teacher)
    run_id = ada.create_run()
    connect_to_room(ada).update_presence(run=run_id)
    with ada.subscribe(run_id) as subscriber:
        subscriber.execute("play")
    dashboard.request_dashboard_frame()
    dashboard.request_dashboard_frame()
    assert dashboard.request_dashboard_frame()[0] == {}


def test_diverged_run_is_marked_stuck_and_other_students_run_is_ignored(room, connect_to_room):
    ada, bo = room.join(), room.join()
    data, optimizer = {"name": "plane"}, {"type": "sgd", "learning_rate": 10}
    run_id = ada.create_run(
        {"kind": "network", "data": data, "layers": [], "optimizer": optimizer}, epochs=100
    )
    for student in ada, bo:
        connect_to_room(student).update_presence(run=run_id)
    tiles, _, _ = connect_to_room(room.teacher).request_dashboard_frame()
    assert (tiles[ada.id]["status"], tiles[bo.id]["run"]) == ("stuck", None)


def test_inactive_student_becomes_idle():
    client_state = ClientState(Principal("ada", "student"))
    assert get_student_status(client_state, is_stuck=False) == "working"
    client_state.last_interaction_time = monotonic() - IDLE_SECONDS - 1
    assert get_student_status(client_state, is_stuck=False) == "idle"


def test_pause_blocks_repeated_play_and_reaches_late_joiners(room, connect_to_room):
    ada, teacher = room.join(), connect_to_room(room.teacher)
    with ada.subscribe(ada.create_run()) as subscriber:
        subscriber.execute("play")
        teacher.send_message("pause")
        subscriber.wait_for_frame(lambda frame: frame.run["state"] == "paused")
        subscriber.send("play")
        subscriber.wait_for_frame(lambda frame: frame.run["state"] == "paused" and frame.run["handled"] == 2)
    assert connect_to_room(room.join()).directives["paused"]
    assert not connect_to_room(room.teacher).directives["sent"]


def test_students_can_follow_teacher_run_until_teacher_disconnects(room, connect_to_room):
    ada, teacher, run_id = room.join(), connect_to_room(room.teacher), room.teacher.create_run(SMALL_SPEC)
    student_socket = connect_to_room(ada)
    teacher.update_presence(run=run_id, lab="/neurons/towers")
    teacher.send_message("lead")
    assert student_socket.receive_message()["follow"] == {"run": run_id, "lab": "/neurons/towers"}
    assert ada.get_status("GET", f"/api/runs/{run_id}") == 200
    assert ada.get_status("POST", f"/api/runs/{run_id}/train", {"epochs": 1}) == 403
    teacher.connection.close()
    assert student_socket.receive_message()["follow"] is None
    assert ada.get_status("GET", f"/api/runs/{run_id}") == 404


@pytest.mark.parametrize("message_type", ["pause", "lead", "look"])
def test_student_cannot_send_teacher_messages(room, connect_to_room, message_type):
    student_socket = connect_to_room(room.join())
    student_socket.send_message(message_type)
    assert "Only the teacher" in student_socket.receive_message()["detail"]


@pytest.mark.parametrize("address", ["https://example.test/", "//example.test", "/\\example.test", "lessons"])
def test_only_same_origin_paths_can_be_sent(room, connect_to_room, address):
    teacher = connect_to_room(room.teacher)
    teacher.send_message("send", address=address)
    assert "address" in teacher.receive_message()["detail"]


def test_stalled_client_does_not_block_others(room, connect_to_room):
    teacher, student_socket = connect_to_room(room.teacher), connect_to_room(room.join())
    stalled_socket = connect_to_room(room.join())
    for index in range(40):  # enough to overflow the socket buffers
        teacher.send_message("send", address=f"/#{index}{'x' * 900_000}", title=str(index))
        assert (
            student_socket.receive_message()["sent"]["title"]
            == teacher.receive_message()["sent"]["title"]
            == str(index)
        )
    wait_until(lambda: stalled_socket.receive_message()["sent"]["title"] == "39")


def test_clients_are_notified_of_assignments_and_room_deletion(room, connect_to_room):
    teacher, student_socket = connect_to_room(room.teacher), connect_to_room(room.join())
    with Room(room.server).join().open_socket(f"{room.path}/live") as outsider:
        assert read_close_code(outsider) == 4404
    room.create_assignment()
    assert student_socket.receive_message() == {"type": "changed", "what": "assignments"}
    room.teacher.delete(room.path)
    assert (read_close_code(student_socket.connection), read_close_code(teacher.connection)) == (4401, 4404)
