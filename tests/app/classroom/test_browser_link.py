"""The server's copy of a run that trains in a student's browser. The tests take the part of the page."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from glassnet.app.runs.tensor_file import decode_tensors, encode_tensors
from tests.helpers.api_client import SMALL_SPEC, expect_json
from tests.helpers.browser_host import HostedRun
from tests.helpers.classroom_client import HTTP_CLIENT, read_close_code
from tests.helpers.server import TIMEOUT_SECONDS, decode_frame


class Page:
    def __init__(self, student, run_id, link, hosted_run):
        self.student, self.run_id, self.link, self.hosted_run = student, run_id, link, hosted_run
        self.path = f"/api/runs/{run_id}"

    def receive_message(self):
        return json.loads(self.link.recv(TIMEOUT_SECONDS))

    def serve_checkpoint_for(self, send_request):
        with ThreadPoolExecutor() as executor:
            response = executor.submit(send_request)
            assert self.receive_message() == {"type": "checkpoint"}
            self.link.send(self.hosted_run.export_checkpoint())
            return response.result()

    def encode_requested_preview(self):
        request = self.receive_message()
        return self.hosted_run.run.encode_preview(",".join(request["pictures"]), request["first"])

    def move_to_server(self):
        url = f"{self.student.server.url}{self.path}/checkpoint"
        HTTP_CLIENT.put(
            url, content=self.hosted_run.export_checkpoint(), headers=self.student.headers
        ).raise_for_status()


@pytest.fixture
def page(room):
    student = room.join()
    run_id = student.create_run(epochs=1)
    hosted_run = HostedRun(student.send_request("GET", f"/api/runs/{run_id}/checkpoint").content)
    hosted_run.train_to_epoch(30)
    with student.open_socket(f"/api/runs/{run_id}/engine") as link:
        linked_page = Page(student, run_id, link, hosted_run)
        assert linked_page.receive_message() == {"type": "pause", "on": False}
        yield linked_page
    hosted_run.close()


@contextmanager
def open_dashboard(room):
    with room.teacher.open_socket(f"{room.path}/live") as socket:
        yield socket


def request_dashboard_frame(socket):
    socket.send(json.dumps({"type": "look"}))
    while isinstance(message := socket.recv(TIMEOUT_SECONDS), str):
        pass
    return decode_frame(message)


def test_rest_request_sees_the_browsers_current_state(page):
    reference_id = page.student.create_run(epochs=30)
    weights = page.serve_checkpoint_for(lambda: page.student.get(f"{page.path}/weights"))
    assert weights == page.student.get(f"/api/runs/{reference_id}/weights")


def test_rest_request_fails_instead_of_returning_stale_weights_while_the_link_is_down(page):
    page.link.close()
    assert (
        "not responding"
        in expect_json(page.student.send_request("GET", f"{page.path}/weights"), 503)["detail"]
    )
    page.move_to_server()
    assert page.student.get(page.path)["epoch"] == 30


def test_rest_request_cannot_train_the_servers_copy(page):
    response = page.student.send_request("POST", f"{page.path}/train", {"epochs": 1})
    assert "training in a browser" in expect_json(response, 409)["detail"]


def test_browser_trained_run_cannot_be_submitted_until_it_is_restarted(room, page):
    student, body = page.student, {"run": page.run_id}
    paths = f"/api/assignments/{room.create_assignment()}/submissions", "/api/lessons/overfitting/submissions"

    def assert_refused():
        for path in paths:
            assert (
                "browser has trained" in expect_json(student.send_request("POST", path, body), 409)["detail"]
            )

    assert_refused()
    page.move_to_server()
    assert_refused()
    for method, action, content in [
        ("POST", "seek", {"epoch": 3}),
        ("PUT", "spec", SMALL_SPEC | {"batch_size": 5}),
    ]:
        expect_json(student.send_request(method, f"{page.path}/{action}", content))
        assert_refused()
    assert student.get(paths[0]) == []
    with student.subscribe(page.run_id) as subscriber:
        subscriber.execute("reset")
    student.create(paths[0], body)


def test_teachers_pause_reaches_the_browser(room, page):
    with open_dashboard(room) as socket:
        for is_paused in True, False:
            socket.send(json.dumps({"type": "pause", "on": is_paused}))
            assert page.receive_message() == {"type": "pause", "on": is_paused}


def test_watcher_sees_the_current_state_and_recalls_the_run(room, page):
    def receive_first_frame():
        with room.teacher.subscribe(page.run_id) as subscriber:
            return subscriber.receive_frame()

    assert page.serve_checkpoint_for(receive_first_frame).run["epoch"] == 30
    assert page.receive_message() == {"type": "recall"}


def test_server_policy_recalls_the_run_and_appears_in_frames(room, page):
    assert room.teacher.patch(room.path, engine="server")["engine"] == "server"
    assert page.receive_message() == {"type": "recall"}
    with page.student.subscribe(page.student.create_run()) as subscriber:
        assert subscriber.receive_frame().run["engine_policy"] == "server"


def test_leaving_the_browser_policy_recalls_the_run(room, page):
    for policy in "browser", "auto":
        room.teacher.patch(room.path, engine=policy)
    assert page.receive_message() == {"type": "recall"}


def test_dashboard_shows_the_browsers_preview_and_retains_unchanged_visualizations(room, page):
    with open_dashboard(room) as socket:
        request_dashboard_frame(socket)
        page.link.send(page.encode_requested_preview())
        frame = request_dashboard_frame(socket)
        tile = frame.metadata["info"][page.student.id]
        assert (tile["epoch"], tile["engine"], tile["health"]["level"]) == (30, "browser", "good")
        assert frame.arrays[f"{page.student.id}.boundary"].shape[1:] == (48, 48)

        page.hosted_run.train_to_epoch(31)
        preview = page.encode_requested_preview()
        assert not any(name.startswith("points") for name in decode_tensors(preview)[0])
        page.link.send(preview)
        tile = request_dashboard_frame(socket).metadata["info"][page.student.id]
        assert (tile["epoch"], tile["pictures"].keys()) == (31, {"boundary", "points", "history"})


@pytest.mark.parametrize(
    ("arrays", "metadata"),
    [
        ({"boundary": np.zeros(3, np.int64)}, {}),
        ({"boundary": np.zeros((10**9, 0), np.uint8)}, {}),
        ({"boundary": np.zeros(2**18, np.uint8)}, {}),
        ({}, {"status": '{"state": "done"}'}),
        ({}, {"info": '{"history": "{"}'}),
        ({}, {"info": '{"history": "{}", "boundary": null}'}),
    ],
)
def test_malformed_preview_closes_the_link_and_leaves_the_dashboard_working(room, page, arrays, metadata):
    with open_dashboard(room) as socket:
        request_dashboard_frame(socket)
        valid_arrays, valid_metadata = decode_tensors(page.encode_requested_preview())
        page.link.send(encode_tensors(valid_arrays | arrays, valid_metadata | metadata))
        assert read_close_code(page.link) == 1008
    with open_dashboard(room) as socket:
        assert request_dashboard_frame(socket).metadata["info"][page.student.id]["epoch"] == 1


def test_unrequested_reply_closes_the_link(page):
    page.link.send(page.hosted_run.export_checkpoint())
    assert read_close_code(page.link) == 1008


def test_deleting_the_run_closes_the_link_as_not_found(page):
    page.student.delete(page.path)
    assert read_close_code(page.link) == 4404
