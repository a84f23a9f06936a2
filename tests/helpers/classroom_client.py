"""Classroom API client for the tests."""

import json
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from glassnet.app.auth.teacher_key import TeacherKey
from glassnet.app.server import create_app
from glassnet.app.settings import Settings
from glassnet.app.storage.database import Database
from tests.core.tables.fixtures import STANDARD_CSV
from tests.helpers.api_client import SMALL_SPEC, expect_json
from tests.helpers.server import TEACHER_KEY, TIMEOUT_SECONDS, create_auth_header

PUBLIC_URL = "http://classroom.test:8000"
AUTH_FLAGS = "--public-url", PUBLIC_URL
ASSIGNMENT = {
    "title": "Circle",
    "spec": SMALL_SPEC,
    "open": ["layers"],
    "goal": {"metric": "test_accuracy", "at_least": 0.9},
}
# This client is separate from `Server.api`, whose cookie jar would send a student's cookie in later tests.
HTTP_CLIENT = httpx.Client(trust_env=False)


class ApiClient:
    """API client for one user, without cookies.

    `send_request` returns the raw response and `get_status` its code; the other requests assert success.
    """

    def __init__(self, server, secret=None, id=None):
        self.server, self.secret, self.id = server, secret, id
        self.headers = create_auth_header(secret) if secret else {}

    def send_request(self, method, path, content=None, headers=None):
        request = httpx.Request(
            method,
            self.server.url + path,
            content=None if content is None else json.dumps(content),
            headers={"Content-Type": "application/json", **self.headers, **(headers or {})},
            extensions={"timeout": httpx.Timeout(TIMEOUT_SECONDS).as_dict()},
        )
        return HTTP_CLIENT.send(request)

    def get_status(self, method, path, content=None):
        return self.send_request(method, path, content).status_code

    def get(self, path):
        return expect_json(self.send_request("GET", path))

    def create(self, path, content):
        return expect_json(self.send_request("POST", path, content), 201)

    def patch(self, path, **changes):
        return expect_json(self.send_request("PATCH", path, changes))

    def delete(self, path):
        assert self.send_request("DELETE", path).is_success

    def create_run(self, spec_or_timeline=SMALL_SPEC, epochs=0):
        return self.create(f"/api/runs?epochs={epochs}", spec_or_timeline)["id"]

    def upload(self, file=STANDARD_CSV):
        return expect_json(
            HTTP_CLIENT.post(f"{self.server.url}/api/datasets", content=file, headers=self.headers), 201
        )

    def subscribe(self, run_id):
        return self.server.subscribe(run_id, additional_headers=self.headers)

    @contextmanager
    def open_socket(self, path):
        url = self.server.url.replace("http", "ws") + path
        with connect(url, proxy=None, max_size=None, additional_headers=self.headers) as connection:
            yield connection

    def get_sign_in_code(self):
        return self.get("/api/me/card")["sign_in_code"]

    def submit(self, assignment_id, run_id):
        return self.create(f"/api/assignments/{assignment_id}/submissions", {"run": run_id})


class Room:
    def __init__(self, server, name="Period 1", **fields):
        self.server, self.teacher = server, ApiClient(server, TEACHER_KEY)
        room_json = self.teacher.create("/api/rooms", {"name": name, **fields})
        self.id, self.code, self.path = room_json["id"], room_json["code"], f"/api/rooms/{room_json['id']}"

    def request_join(self, name="Ada", code=None):
        return ApiClient(self.server).send_request(
            "POST", "/api/join", {"code": code or self.code, "name": name}
        )

    def join(self, name="Ada"):
        student = expect_json(self.request_join(name))
        return ApiClient(self.server, student["token"], student["id"])

    def send_roster(self, file, action=""):
        url = f"{self.server.url}{self.path}/roster{action}"
        return HTTP_CLIENT.post(url, content=file, headers=self.teacher.headers, timeout=TIMEOUT_SECONDS)

    def import_roster(self, file):
        return expect_json(self.send_roster(file))

    def request_sign_in(self, sign_in_code):
        return ApiClient(self.server).send_request("POST", "/api/join", {"sign_in_code": sign_in_code})

    def sign_in(self, sign_in_code):
        student = expect_json(self.request_sign_in(sign_in_code))
        return ApiClient(self.server, student["token"], student["id"])

    def add_assistant(self, name="Grace"):
        assistant = self.teacher.create(f"{self.path}/assistants", {"name": name})
        return ApiClient(self.server, assistant["key"], assistant["id"])

    def create_assignment(self, **changes):
        return self.teacher.create(f"{self.path}/assignments", ASSIGNMENT | changes)["id"]

    def get_coursework(self, student):
        return student.get(f"{self.path}/students/{student.id}/coursework")["items"]

    def list_student_names(self):
        return [student["name"] for student in self.teacher.get(self.path)["students"]]

    def get_grades_csv(self):
        return self.teacher.send_request("GET", f"{self.path}/grades.csv").content


def create_auth_app(data_dir):
    """Create the app in this process, with authentication required and no workers."""
    settings = Settings("0.0.0.0", 8000, data_dir, None, idle_seconds=60)
    workers = SimpleNamespace(count=1, are_ready=True, close=lambda: None)
    return create_app(settings, workers, Database(data_dir), TeacherKey(TEACHER_KEY))


def read_close_code(connection):
    """Discard messages until the socket closes, and return the close code."""
    try:
        while True:
            connection.recv(TIMEOUT_SECONDS)
    except ConnectionClosed as closed:
        return closed.rcvd and closed.rcvd.code
