"""Tests the shipped nginx configuration in a real nginx on loopback."""

import shutil

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.helpers.api_client import SMALL_SPEC
from tests.helpers.server import (
    ROOT,
    TEACHER_KEY,
    TIMEOUT_SECONDS,
    RunSubscriber,
    create_auth_header,
    find_free_port,
    require_dependency,
    run_server,
    wait_until,
)
from tests.helpers.subprocesses import is_listening, run_process

pytestmark = pytest.mark.slow

NGINX_MAIN_CONFIG = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off; include site.conf;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path other; uwsgi_temp_path other; scgi_temp_path other;
}
"""


@pytest.fixture(scope="module")
def proxy_url(tmp_path_factory):
    nginx_path = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    nginx = require_dependency(nginx_path, "nginx is missing: install it with apt-get install nginx")
    directory, port = tmp_path_factory.mktemp("nginx"), find_free_port()
    with run_server("--public-url", f"http://127.0.0.1:{port}") as server:
        site_config = (ROOT / "deploy/nginx.conf").read_text().replace(":8000;", f":{server.port};")
        (directory / "site.conf").write_text(site_config.replace("listen 80;", f"listen 127.0.0.1:{port};"))
        (directory / "nginx.conf").write_text(NGINX_MAIN_CONFIG)
        with run_process(nginx, "-p", directory, "-c", "nginx.conf", "-e", "stderr"):
            wait_until(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}"


@pytest.fixture
def http_client(proxy_url):
    with httpx.Client(
        base_url=proxy_url, headers={"Origin": proxy_url}, timeout=TIMEOUT_SECONDS, trust_env=False
    ) as client:
        yield client


def join_room(http_client):
    room = http_client.post(
        "/api/rooms", json={"name": "Period 1"}, headers=create_auth_header(TEACHER_KEY)
    ).json()
    http_client.post("/api/join", json={"code": room["code"], "name": "Ada"}).raise_for_status()
    return room


def open_socket(proxy_url, http_client, path):
    cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in http_client.cookies.items())}
    return connect(
        proxy_url.replace("http", "ws") + path, origin=proxy_url, additional_headers=cookie, proxy=None
    )


def test_student_joins_and_trains_over_websocket(proxy_url, http_client):
    assert join_room(http_client)["join_url"].startswith(f"{proxy_url}/join")
    run_id = http_client.post("/api/runs", json=SMALL_SPEC).json()["id"]
    with open_socket(proxy_url, http_client, f"/api/runs/{run_id}/stream") as connection:
        subscriber = RunSubscriber(connection)
        subscriber.execute("play", speed=None)
        assert "boundary" in subscriber.wait_for_frame(lambda frame: frame.run["epoch"] > 20).arrays


def test_runtime_passes_through_compressed(http_client):
    join_room(http_client)
    entry = http_client.get("/api/runtime").json()["files"]["pyodide.asm.wasm"]
    response = http_client.get(entry["url"])
    assert response.num_bytes_downloaded < len(response.content) == entry["size"]
    assert "immutable" in response.headers["cache-control"]


def test_loopback_requests_through_nginx_require_authentication(proxy_url, http_client):
    join_room(http_client)
    run_id = http_client.post("/api/runs", json=SMALL_SPEC).json()["id"]
    http_client.cookies.clear()
    assert http_client.get("/").headers["location"].startswith("/join")
    assert http_client.post("/api/runs", json=SMALL_SPEC).status_code == 401
    with (
        pytest.raises(InvalidStatus, match="403"),
        open_socket(proxy_url, http_client, f"/api/runs/{run_id}/stream"),
    ):
        pass


def test_body_above_nginx_default_limit_is_accepted(http_client):
    join_room(http_client)
    padded_body = '{"kind": "network"}' + " " * 15 * 2**20
    assert http_client.post(
        "/api/runs", content=padded_body, headers={"Content-Type": "application/json"}
    ).is_success
