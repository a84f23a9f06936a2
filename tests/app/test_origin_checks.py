"""Host and Origin checks. Foreign host names appear only in headers; every connection is to loopback."""

import re
import socket

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.helpers.api_client import SMALL_SPEC, expect_json

FOREIGN_ORIGINS = ["http://foreign.test", "http://127.0.0.1.foreign.test", "http://127.0.0.1:1", "null"]


def test_server_listens_on_loopback_only(server):
    connections = psutil.Process(server.process.pid).net_connections()
    assert {connection.laddr.ip for connection in connections if connection.status == psutil.CONN_LISTEN} == {
        "127.0.0.1"
    }


@pytest.mark.parametrize(
    ("host", "allowed"),
    [("localhost", True), ("127.0.0.1", True), ("foreign.test", False), ("localhost.foreign.test", False)],
)
def test_only_local_host_names_are_served(server, host, allowed):
    for path in "/", "/api/catalog":
        response = server.api.get(path, headers={"Host": f"{host}:{server.port}"})
        assert response.is_success if allowed else response.is_client_error


def test_socket_with_foreign_host_header_is_rejected(server, new_run):
    url = server.get_stream_url(new_run().id).replace("127.0.0.1", "foreign.test")
    with socket.create_connection(("127.0.0.1", server.port)) as local_socket, pytest.raises(InvalidStatus):
        connect(url, sock=local_socket, proxy=None)


@pytest.mark.parametrize("origin", FOREIGN_ORIGINS)
def test_foreign_origin_cannot_post_or_open_socket(server, new_run, origin):
    assert server.api.post("/api/runs", json=SMALL_SPEC, headers={"Origin": origin}).status_code == 403
    with pytest.raises(InvalidStatus, match="403"), new_run().subscribe(origin=origin):
        pass


def test_same_origin_can_post_and_open_socket(server):
    report = expect_json(server.api.post("/api/runs", json=SMALL_SPEC, headers={"Origin": server.url}), 201)
    with server.subscribe(report["id"], origin=server.url) as subscriber:
        assert subscriber.receive_frame().run["state"] == "paused"


def test_api_docs_page_uses_only_local_assets(server):
    assets = re.findall(r'(?:src|href)="([^"]+)"', server.api.get("/docs").text)
    assert assets
    for asset in assets:
        assert re.match("/(?!/)", asset)
        assert server.api.get(asset).is_success
    assert "/api/runs/{id}/train" in expect_json(server.api.get("/openapi.json"))["paths"]


def test_stylesheets_are_concatenated_in_order_without_duplicates(server):
    theme, base = (server.api.get(f"/static/css/{name}.css").text for name in ("theme", "base"))
    bundle = server.api.get("/styles/theme+base+theme.css")
    assert (bundle.text, bundle.headers["content-type"]) == (theme + base, "text/css; charset=utf-8")
    assert server.api.get("/styles/theme+nothing.css").status_code == 404


def test_a_page_preloads_few_chunks_and_only_hashed_names_are_immutable(server):
    html = server.api.get("/").text
    chunk_urls = re.findall(r'"modulepreload" href="(/static/chunks/[^"]+)"', html)
    assert 0 < len(chunk_urls) <= 12
    for url in chunk_urls:
        assert "immutable" in server.api.get(url).headers["cache-control"]
    assert server.api.get("/static/js/pages/playground.js").headers["cache-control"] == "no-cache"
