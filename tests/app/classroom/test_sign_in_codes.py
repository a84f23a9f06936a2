"""Personal sign-in codes, sessions on several devices, and signing out."""

import csv
import re
from io import StringIO

import httpx
import pytest

from glassnet.app.auth.device_sessions import MAX_SESSIONS_PER_USER
from tests.helpers.api_client import expect_json
from tests.helpers.classroom_client import AUTH_FLAGS, PUBLIC_URL, ApiClient, Room, read_close_code
from tests.helpers.server import TEACHER_KEY


def create_browser_client(server):
    """Return a client that, like a browser, stores cookies and sends `Origin`."""
    return httpx.Client(base_url=server.url, headers={"Origin": server.url}, trust_env=False)


def test_code_signs_in_same_student_on_second_device_in_locked_room(room):
    joined = expect_json(room.request_join())
    first_device = ApiClient(room.server, joined["token"])
    first_device.create("/api/experiments", {"name": "Mine", "setup": {}})
    room.teacher.patch(room.path, locked=True, roster_only=True, seats=1)

    assert re.fullmatch(r"(\w{4}-){3}\w{4}", joined["sign_in_code"])
    second_device = room.sign_in(f" {joined['sign_in_code'].lower().replace('-', '　')}\n")
    assert second_device.id == joined["id"] and second_device.secret != joined["token"]
    for device in first_device, second_device:
        assert [experiment["name"] for experiment in device.get("/api/experiments")] == ["Mine"]
    assert room.list_student_names() == ["Ada"]


def test_other_secrets_are_not_sign_in_codes_and_code_is_not_token(room):
    student = room.join()
    for secret in "", room.code, student.secret, student.id, student.get_sign_in_code()[:-1], "%":
        assert room.request_sign_in(secret).status_code == 404
    for secret in student.get_sign_in_code(), student.id:
        assert ApiClient(room.server, secret).get_status("GET", "/api/catalog") == 401


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "code"),
        ({"code": "A"}, "name"),
        ({"code": "A", "name": "Ada", "sign_in_code": "B"}, "sign_in_code"),
    ],
)
def test_join_request_needs_exactly_one_credential(auth_server, body, field):
    response = ApiClient(auth_server).send_request("POST", "/api/join", body)
    assert expect_json(response, 422)["detail"].startswith(field)


def test_sign_out_revokes_cookie_and_sockets_of_that_device_only(room):
    other_device = room.join()
    with create_browser_client(room.server) as browser:
        token = browser.post("/api/join", json={"sign_in_code": other_device.get_sign_in_code()}).json()[
            "token"
        ]
        copied_cookie = ApiClient(room.server, token)
        run_id = other_device.create_run()
        with copied_cookie.subscribe(run_id) as revoked, other_device.subscribe(run_id) as remaining:
            revoked.receive_frame()
            browser.delete("/api/session")
            assert read_close_code(revoked.connection) == 4401
            assert remaining.execute("step").run["epoch"] == 1
        assert not browser.cookies
    assert copied_cookie.get_status("GET", "/api/catalog") == 401


def test_browser_must_sign_out_before_taking_another_identity(room):
    other_code, assistant_key = room.join("Bo").get_sign_in_code(), room.add_assistant().secret
    with create_browser_client(room.server) as browser:
        joined = browser.post("/api/join", json={"code": room.code, "name": "Ada"}).json()
        for path, body in (
            ("/api/join", {"code": room.code, "name": "Cy"}),
            ("/api/join", {"sign_in_code": other_code}),
            ("/api/session", {"key": TEACHER_KEY}),
            ("/api/session", {"key": assistant_key}),
        ):
            assert browser.post(path, json=body).status_code == 409
        assert browser.post("/api/join", json={"sign_in_code": joined["sign_in_code"]}).json() == joined
        assert browser.get("/api/me").json()["name"] == "Ada"
        browser.delete("/api/session")
        assert browser.post("/api/session", json={"key": TEACHER_KEY}).json()["role"] == "teacher"
        assert browser.post("/api/join", json={"sign_in_code": other_code}).status_code == 409
    assert room.list_student_names() == ["Bo", "Ada"]


def test_script_with_cookie_jar_can_join_several_students(room):
    with httpx.Client(base_url=room.server.url, trust_env=False) as script:
        tokens = [
            script.post("/api/join", json={"code": room.code, "name": name}).json()["token"] for name in "AB"
        ]
    assert [ApiClient(room.server, token).get("/api/me")["name"] for token in tokens] == ["A", "B"]


def test_reset_replaces_code_and_ends_sessions_but_keeps_work(room):
    student, classmate = room.join(), room.join("Bo")
    old_code = student.get_sign_in_code()
    student.create("/api/experiments", {"name": "Mine", "setup": {}})
    reset = expect_json(room.teacher.send_request("POST", f"{room.path}/students/{student.id}/code"))
    assert room.request_sign_in(old_code).status_code == 404
    assert [client.get_status("GET", "/api/catalog") for client in (student, classmate)] == [401, 200]
    assert len(room.sign_in(reset["sign_in_code"]).get("/api/experiments")) == 1


def test_removed_student_cannot_sign_in(room):
    student = room.join()
    code = student.get_sign_in_code()
    room.teacher.delete(f"{room.path}/students/{student.id}")
    assert room.request_sign_in(code).status_code == 404


@pytest.mark.slow
def test_session_limit_ends_oldest_session(room):
    oldest = room.join()
    code = oldest.get_sign_in_code()
    devices = [room.sign_in(code) for _index in range(MAX_SESSIONS_PER_USER)]
    assert [device.get_status("GET", "/api/catalog") for device in (oldest, devices[0])] == [401, 200]


def test_cards_hold_codes_as_text_and_are_not_cached(room):
    student = room.join("=<b>Ada")
    code = student.get_sign_in_code()
    url = f"{PUBLIC_URL}/join#sign-in={code}"
    own_card = student.send_request("GET", "/api/me/card")
    csv_file, page = (
        room.teacher.send_request("GET", path)
        for path in (f"{room.path}/cards.csv", f"/teach/rooms/{room.id}/cards")
    )
    assert own_card.json()["url"] == url
    assert list(csv.reader(StringIO(csv_file.text)))[1] == ["'=<b>Ada", "1", "", "", code, url]
    assert code in page.text and own_card.json()["qr_code"] in page.text and "<b>Ada" not in page.text
    assert {response.headers["cache-control"] for response in (own_card, csv_file, page)} == {"no-store"}
    assert code not in room.server.log.read_text()


def test_assistant_signs_in_with_key_until_revoked(room):
    assistant, student = room.add_assistant(), room.join()
    with create_browser_client(room.server) as browser:
        identity = browser.post("/api/session", json={"key": assistant.secret}).json()
        assert (identity["role"], identity["room"]["id"]) == ("assistant", room.id)
        assert assistant.secret not in browser.cookies.values()
        Room(room.server, "Another room")
        rooms_response = browser.get("/api/rooms")
        assert [[student["id"] for student in entry["students"]] for entry in rooms_response.json()] == [
            [student.id]
        ]
        assert student.get_sign_in_code() not in rooms_response.text
        with assistant.open_socket(f"{room.path}/live") as connection:
            room.teacher.delete(f"{room.path}/assistants/{assistant.id}")
            assert read_close_code(connection) == 4401
        assert browser.get("/api/rooms").status_code == 401
        assert browser.post("/api/session", json={"key": assistant.secret}).status_code == 401


def test_assistant_sees_wall_but_cannot_pause_room(room):
    student = room.join()
    with room.add_assistant().open_socket(f"{room.path}/live") as connection:
        connection.recv()
        connection.send('{"type": "pause", "on": true}')
        assert "Only the teacher" in connection.recv()
        connection.send('{"type": "look", "pictures": []}')
        assert student.id.encode() in connection.recv()


@pytest.mark.slow
def test_codes_sessions_and_sign_outs_survive_restart(start_server, tmp_path):
    room = Room(start_server(*AUTH_FLAGS, data_dir=tmp_path))
    roster = room.import_roster(b"Name,Student ID\nAda,00123\n")
    remaining, signed_out = (room.sign_in(roster[0]["sign_in_code"]) for _index in range(2))
    signed_out.delete("/api/session")
    assistant = room.add_assistant()
    room.teacher.patch(room.path, roster_only=True)
    room.server.stop()

    room.server = room.teacher.server = start_server(*AUTH_FLAGS, data_dir=tmp_path)
    roles = [
        ApiClient(room.server, client.secret).get("/api/me")["role"]
        for client in (remaining, signed_out, assistant)
    ]
    assert roles == ["student", None, "assistant"]
    assert room.teacher.get(f"{room.path}/roster") == roster
    assert room.request_join().status_code == 403
