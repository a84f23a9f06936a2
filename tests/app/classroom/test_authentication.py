"""Authentication with keys and cookies, and the server settings that require it."""

import re
import sys
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from websockets.exceptions import InvalidStatus

from glassnet.app.settings import Settings, parse_origin
from tests.helpers.api_client import SMALL_SPEC, expect_json
from tests.helpers.classroom_client import AUTH_FLAGS, PUBLIC_URL, ApiClient, Room, read_close_code
from tests.helpers.server import TEACHER_KEY, create_auth_header, run_server, wait_until

NO_TEACHER_KEY_ENV = {"GLASSNET_TEACHER_KEY": ""}


def create_cookie_client(server):
    return httpx.Client(base_url=server.url, trust_env=False)


def get_cookie_header(client):
    return {"Cookie": "; ".join(f"{name}={value}" for name, value in client.cookies.items())}


@pytest.mark.parametrize(
    ("host", "public_url", "is_exposed"),
    [
        ("127.0.0.1", None, False),
        ("127.0.0.2", None, False),
        ("::1", None, False),
        ("localhost", None, False),
        ("127.0.0.1", PUBLIC_URL, True),
        ("0.0.0.0", None, True),
        ("::", None, True),
        ("", None, True),
        ("192.168.1.20", None, True),
    ],
)
def test_server_is_exposed_unless_loopback_only(host, public_url, is_exposed, tmp_path):
    assert Settings(host, 8000, tmp_path, public_url, 60).is_exposed == is_exposed


def test_public_url_is_normalized_to_origin():
    assert parse_origin("HTTPS://Lab.example:443/") == "https://lab.example"
    assert parse_origin("http://[::1]:81") == "http://[::1]:81"
    for invalid_url in (
        "lab.example",
        "ftp://a",
        "http://a/b",
        "http://a:x",
        "http://u@a",
        "http://a?b",
        "http://",
    ):
        assert parse_origin(invalid_url) is None


def test_loopback_server_requires_key_only_for_teacher_routes(server):
    user, teacher = ApiClient(server), ApiClient(server, TEACHER_KEY)
    run_id = user.create_run()
    assert user.get_status("GET", "/api/rooms") == 401
    assert teacher.get_status("DELETE", f"/api/runs/{run_id}") == 200, (
        "The teacher owns the local user's runs"
    )
    assert user.get_status("GET", f"/api/runs/{Room(server).join().create_run()}") == 404


@pytest.mark.parametrize("header", ["Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP"])
def test_forwarded_request_requires_server_with_public_url(server, auth_server, header):
    assert (
        "--public-url"
        in expect_json(ApiClient(server).send_request("GET", "/", headers={header: "192.0.2.7"}), 403)[
            "detail"
        ]
    )
    assert (
        ApiClient(auth_server, TEACHER_KEY).send_request("GET", "/", headers={header: "192.0.2.7"}).is_success
    )


def test_unauthenticated_page_request_redirects_to_join_with_return_path(auth_server):
    location = urlsplit(ApiClient(auth_server).send_request("GET", "/optimizers?lang=zh").headers["location"])
    assert (location.path, parse_qs(location.query)) == (
        "/join",
        {"next": ["/optimizers?lang=zh"], "lang": ["zh"]},
    )
    assert (
        ApiClient(auth_server).send_request("GET", "//other.test").headers["location"]
        == "/join?next=%2Fother.test"
    )
    assert ApiClient(auth_server).get_status("GET", "/teach") == 200


def test_unauthenticated_request_is_rejected_before_body_is_read(auth_server):
    with create_cookie_client(auth_server) as anonymous_client:
        assert anonymous_client.post("/api/runs", content="{").status_code == 401
        assert anonymous_client.post("/api/join", json={"code": "A", "name": "A" * 5000}).status_code == 413


def test_teacher_cookie_is_protected_omits_key_and_ends_on_sign_out(auth_server):
    with create_cookie_client(auth_server) as teacher:
        cookie = teacher.post("/api/session", json={"key": TEACHER_KEY}).headers["set-cookie"]
        assert "HttpOnly" in cookie and "SameSite" in cookie and "Secure" not in cookie
        assert TEACHER_KEY not in cookie
        assert teacher.get("/api/rooms").is_success
        assert teacher.post("/api/rooms", json={}, headers={"Origin": "http://other.test"}).status_code == 403
        teacher.delete("/api/session")
        assert teacher.get("/api/rooms").status_code == 401


def test_cookie_set_over_tls_is_secure(auth_server):
    origin_header = {"Origin": auth_server.url.replace("http", "https")}
    assert (
        "Secure"
        in ApiClient(auth_server)
        .send_request("POST", "/api/session", {"key": TEACHER_KEY}, origin_header)
        .headers["set-cookie"]
    )


def test_student_cookie_authenticates_pages_and_sockets(room):
    with create_cookie_client(room.server) as student:
        join_result = expect_json(student.post("/api/join", json={"code": room.code, "name": "李雷"}))
        assert expect_json(student.get("/api/me")) == {
            name: value for name, value in join_result.items() if name not in ("token", "sign_in_code")
        }
        assert student.get("/").status_code == 200
        run_id = expect_json(student.post("/api/runs", json=SMALL_SPEC), 201)["id"]
        with room.server.subscribe(run_id, additional_headers=get_cookie_header(student)) as subscriber:
            assert subscriber.execute("step").run["epoch"] == 1


def test_revoking_tool_key_closes_its_sockets(room):
    issued_key = room.teacher.create("/api/keys", {"name": "Notebook"})
    tool = ApiClient(room.server, issued_key["key"])
    assert issued_key["key"] not in str(room.teacher.get("/api/keys"))
    run_id = tool.create_run()
    with tool.subscribe(run_id) as subscriber:
        subscriber.receive_frame()
        room.teacher.delete(f"/api/keys/{issued_key['id']}")
        assert read_close_code(subscriber.connection) == 4401
    with pytest.raises(InvalidStatus), tool.subscribe(run_id):
        pass


def test_open_to_all_isolates_guests_and_denies_teacher_routes(start_server):
    server = start_server(*AUTH_FLAGS, "--open-to-all")
    with create_cookie_client(server) as first, create_cookie_client(server) as second:
        assert first.get("/").status_code == 200
        run_id = expect_json(first.post("/api/runs", json=SMALL_SPEC), 201)["id"]
        with server.subscribe(run_id, additional_headers=get_cookie_header(first)) as subscriber:
            assert subscriber.execute("step").run["epoch"] == 1
        assert second.get(f"/api/runs/{run_id}").status_code == 404
        assert first.get("/api/rooms").status_code == 401
        first.post("/api/experiments", json={"name": "Mine", "setup": {}})
        assert [len(client.get("/api/experiments").json()) for client in (first, second)] == [1, 0]


@pytest.mark.slow
def test_signing_out_revokes_copies_of_that_cookie_only(start_server, tmp_path):
    server = start_server(*AUTH_FLAGS, data_dir=tmp_path)
    with create_cookie_client(server) as first, create_cookie_client(server) as second:
        for teacher in first, second:
            teacher.post("/api/session", json={"key": TEACHER_KEY})
        revoked_cookie, valid_cookie = get_cookie_header(first), get_cookie_header(second)
        run_id = expect_json(first.post("/api/runs", json=SMALL_SPEC), 201)["id"]
        with server.subscribe(run_id, additional_headers=revoked_cookie) as subscriber:
            subscriber.receive_frame()
            first.delete("/api/session")
            assert read_close_code(subscriber.connection) == 4401
    assert server.api.get("/api/rooms", headers=revoked_cookie).status_code == 401
    server.stop()
    api = start_server(*AUTH_FLAGS, data_dir=tmp_path).api
    assert [
        api.get("/api/rooms", headers=headers).status_code for headers in (revoked_cookie, valid_cookie)
    ] == [401, 200]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="It needs a shell script and file modes")
def test_generated_key_is_logged_stored_privately_and_not_in_browser_url(tmp_path):
    opened_url_file, fake_browser, data_directory = (
        tmp_path / "opened",
        tmp_path / "browser",
        tmp_path / "data",
    )
    fake_browser.write_text(f'#!/bin/sh\necho "$1" > {opened_url_file}\n')
    fake_browser.chmod(0o700)
    env = NO_TEACHER_KEY_ENV | {"GLASSNET_NO_BROWSER": "0", "BROWSER": str(fake_browser)}
    with (
        run_server(data_dir=data_directory, env=env) as server,
        create_cookie_client(server) as first,
        create_cookie_client(server) as second,
    ):
        key = re.search(r"Teacher key: (\S+)", server.log.read_text())[1]
        opened_url = wait_until(lambda: opened_url_file.exists() and opened_url_file.read_text().strip())
        assert key not in opened_url
        for client, role in (first, "teacher"), (second, "guest"):
            assert client.get(opened_url, follow_redirects=True).url.path == "/"
            assert client.get("/api/me").json()["role"] == role
        assert {path.stat().st_mode & 0o077 for path in [data_directory, *data_directory.iterdir()]} == {0}
    with run_server(data_dir=data_directory, env=NO_TEACHER_KEY_ENV) as restarted_server:
        assert restarted_server.api.get("/api/rooms", headers=create_auth_header(key)).is_success


def test_configured_key_is_neither_logged_nor_stored(auth_server):
    for path in auth_server.log, *auth_server.data_dir.iterdir():
        assert TEACHER_KEY.encode() not in path.read_bytes()
