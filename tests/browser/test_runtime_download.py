"""Downloading the browser engine's runtime in Chromium, over plain http."""

import subprocess

import pytest

from glassnet.app.browser_runtime.leases import MAX_LEASE_COUNT
from tests.helpers.classroom_client import AUTH_FLAGS, Room
from tests.helpers.server import ROOT, TEACHER_KEY, create_auth_header, wait_until

pytestmark = pytest.mark.slow


def test_playground_requests_no_runtime_file(page, request):
    urls = []
    page.on("request", lambda sent: urls.append(sent.url))
    request.getfixturevalue("playground")
    assert urls
    assert [url for url in urls if "/runtime" in url] == []


def start_download(page):
    command = [ROOT / "node_modules/.bin/esbuild", "--bundle", "--format=esm", "static/js/engine/download.ts"]
    bundle = subprocess.check_output(command, cwd=ROOT, text=True)
    # Not `page.route`, which disables the HTTP cache.
    page.evaluate(
        f"""async () => {{
            {bundle.partition("export {")[0]}
            window.fractions = [];
            window.download = downloadRuntime((value) => fractions.push(value), new AbortController().signal);
        }}"""
    )


def test_download_waits_for_lease_unless_cached(start_server, page):
    server = start_server(*AUTH_FLAGS)
    room = Room(server)
    students = [room.join() for _ in range(MAX_LEASE_COUNT)]

    def acquire_lease(student):
        return student.send_request("PUT", "/api/runtime/lease").json()["granted"]

    assert all(map(acquire_lease, students))
    page.set_extra_http_headers(create_auth_header(TEACHER_KEY))
    page.goto(f"http://classroom.test:{server.port}/lessons")
    with page.expect_request("**/api/runtime/lease*"):
        start_download(page)
    assert page.evaluate("fractions") == []

    students[0].send_request("DELETE", "/api/runtime/lease")
    page.evaluate("download")
    fractions = page.evaluate("fractions")
    assert fractions == sorted(fractions)
    assert fractions[0] < fractions[-1] == 1
    wait_until(lambda: acquire_lease(students[0]))

    page.goto(f"http://classroom.test:{server.port}/lessons")
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    start_download(page)
    page.evaluate("download")
    assert page.evaluate("fractions.at(-1)") == 1
    assert [url for url in urls if "/lease" in url] == []
