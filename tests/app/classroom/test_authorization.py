"""Access control: every route and socket is requested by every role, on a server that requires
authentication.
"""

import re

import pytest
from fastapi import APIRouter
from fastapi.testclient import TestClient
from websockets.exceptions import ConnectionClosed, InvalidStatus

from glassnet.app import server as server_module
from glassnet.app.web.access_rules import REQUIRE_LAB_ACCESS
from glassnet.app.web.auth_middleware import DENY_ALL_RULE, iter_route_rules
from tests.helpers.classroom_client import ApiClient, Room, create_auth_app
from tests.helpers.server import ROOT, TEACHER_KEY, TIMEOUT_SECONDS, create_auth_header

# The student owns the run, the submission, the upload and the experiment. The outsider and the
# outside assistant are in another room.
EVERYONE = {"nobody", "student", "classmate", "outsider", "tool", "assistant", "outside assistant", "teacher"}
SIGNED_IN = EVERYONE - {"nobody"}
ROOM_MEMBERS = {"student", "classmate", "assistant", "teacher"}
OWNER_AND_STAFF = {"student", "assistant", "teacher"}
OWNER = {"student"}
STAFF = {"assistant", "teacher"}
TEACHER = {"teacher"}

# The roles allowed on each route. Lab routes are listed only where they differ from `get_default_lab_roles`.
ALLOWED_ROLES = {
    "GET /healthz": EVERYONE,
    "GET /static/{name:path}": EVERYONE,
    "GET /styles/{names}.css": EVERYONE,
    "GET /vendor/{name}": EVERYONE,
    "GET /runtime/{digest}/{name}": EVERYONE,
    "GET /words/{language}.json": EVERYONE,
    "MOUNT /static-offline-docs": EVERYONE,
    "GET /teach": EVERYONE,
    "GET /join": EVERYONE,
    "GET /assignments": SIGNED_IN - {"tool"},
    "GET /enter/{ticket}": EVERYONE,
    "GET /api/me": EVERYONE,
    "GET /api/me/card": {"student", "classmate", "outsider"},
    "POST /api/join": EVERYONE,
    "POST /api/session": EVERYONE,
    "DELETE /api/session": EVERYONE,
    "GET /api/load": TEACHER,
    "GET /api/keys": TEACHER,
    "POST /api/keys": TEACHER,
    "DELETE /api/keys/{id}": TEACHER,
    "GET /api/rooms": STAFF | {"outside assistant"},
    "POST /api/rooms": TEACHER,
    "GET /api/rooms/{id}": STAFF,
    "POST /api/rooms/{id}/assistants": TEACHER,
    "PATCH /api/rooms/{id}": TEACHER,
    "DELETE /api/rooms/{id}": TEACHER,
    "POST /api/rooms/{id}/code": TEACHER,
    "GET /api/rooms/{id}/qr.svg": STAFF,
    "GET /api/rooms/{id}/grades.csv": STAFF,
    "GET /api/rooms/{id}/export-report": STAFF,
    "GET /api/rooms/{id}/gradebook": STAFF,
    "POST /api/rooms/{id}/copy": TEACHER,
    "GET /api/assignments/{id}/grades/{student}": STAFF,
    "PUT /api/assignments/{id}/overrides/{student}": TEACHER,
    "DELETE /api/assignments/{id}/overrides/{student}": TEACHER,
    "GET /api/rooms/{id}/assistants": TEACHER,
    "DELETE /api/rooms/{id}/assistants/{assistant}": TEACHER,
    "GET /api/rooms/{id}/contents": TEACHER,
    "GET /api/rooms/{id}/roster": TEACHER,
    "POST /api/rooms/{id}/roster": TEACHER,
    "POST /api/rooms/{id}/roster/preview": TEACHER,
    "GET /api/rooms/{id}/cards.csv": TEACHER,
    "GET /teach/rooms/{id}/cards": TEACHER,
    "POST /api/rooms/{id}/students": TEACHER,
    "GET /api/rooms/{id}/students/{student}": TEACHER,
    "PATCH /api/rooms/{id}/students/{student}": TEACHER,
    "GET /api/rooms/{id}/students/{student}/contents": TEACHER,
    "POST /api/rooms/{id}/students/{student}/code": TEACHER,
    "POST /api/rooms/{id}/students/{student}/merge": TEACHER,
    "DELETE /api/rooms/{id}/students/{student}": TEACHER,
    "POST /api/rooms/{id}/assignments": TEACHER,
    "GET /api/rooms/{id}/assignments": ROOM_MEMBERS,
    "SOCKET /api/rooms/{id}/live": ROOM_MEMBERS,
    "GET /api/assignments/{id}": ROOM_MEMBERS,
    "PATCH /api/assignments/{id}": TEACHER,
    "DELETE /api/assignments/{id}": TEACHER,
    "POST /api/assignments/{id}/submissions": {"student", "classmate"},
    "GET /api/assignments/{id}/submissions": ROOM_MEMBERS,
    "GET /api/assignments/{id}/leaderboard": ROOM_MEMBERS,
    "GET /api/submissions/{id}/timeline": OWNER_AND_STAFF,
    "POST /api/rooms/{id}/hidden-test-check": TEACHER,
    "POST /api/instructions/preview": TEACHER,
    "GET /api/assignments/{id}/instructions": ROOM_MEMBERS,
    "GET /api/assignments/{id}/results": STAFF,
    "GET /api/rooms/{id}/students/{student}/coursework": OWNER,
    "GET /api/assignments/{id}/students/{student}": OWNER_AND_STAFF,
    "PUT /api/assignments/{id}/students/{student}/draft": OWNER,
    "PUT /api/assignments/{id}/students/{student}/answer": OWNER,
    "PUT /api/assignments/{id}/students/{student}/mark": STAFF,
    "PUT /api/assignments/{id}/students/{student}/extension": TEACHER,
    "GET /api/students/{student}/lessons": OWNER,
    "POST /api/students/{student}/lessons": OWNER,
    "PATCH /api/students/{student}/lessons/{id}": OWNER,
    "GET /api/rooms/{id}/lessons": STAFF,
    "GET /api/datasets/{dataset}": OWNER,
    "DELETE /api/datasets/{dataset}": OWNER,
    "PUT /api/rooms/{id}/datasets/{dataset}": set(),  # the teacher cannot share a student's table
    "DELETE /api/rooms/{id}/datasets/{dataset}": set(),
    "GET /api/runs/{id}/checkpoint": OWNER,
    "SOCKET /api/runs/{id}/engine": OWNER,
    "GET /api/experiments/{id}": OWNER,
    "DELETE /api/experiments/{id}": OWNER,
}
EXAMPLE_PATHS = {
    "/api/catalog/{family}/{name}": "/api/catalog/layers/tanh",
    "/static/{name:path}": "/static/js/pages/playground.js",
    "/static-offline-docs": "/static-offline-docs/swagger-ui.css",
    "/styles/{names}.css": "/styles/theme+base.css",
    "/vendor/{name}": "/vendor/math.ttf",
}


def get_default_lab_roles(route):
    if "/api/runs/{id}" in route:
        return OWNER_AND_STAFF if route.startswith(("GET", "SOCKET")) else OWNER
    return SIGNED_IN


def get_rules_by_route(app):
    def list_methods(route):
        return route.methods or ["SOCKET" if route.endpoint else "MOUNT"]

    return {
        f"{method} {route.path}": rule
        for route, rule in iter_route_rules(app)
        for method in list_methods(route)
    }


@pytest.fixture(scope="module")
def routes(tmp_path_factory):
    return get_rules_by_route(create_auth_app(tmp_path_factory.mktemp("data")))


class AccessScenario:
    def __init__(self, server):
        room = Room(server)
        teacher, student = room.teacher, room.join()
        tool_key = teacher.create("/api/keys", {"name": "Notebook"})
        self.clients = {
            "nobody": ApiClient(server),
            "student": student,
            "classmate": room.join(),
            "outsider": Room(server).join(),
            "tool": ApiClient(server, tool_key["key"]),
            "assistant": room.add_assistant(),
            "outside assistant": Room(server).add_assistant(),
            "teacher": teacher,
        }
        run_id, assignment_id = student.create_run(), room.create_assignment(leaderboard=True)
        self.ids = {
            "rooms": room.id,
            "students": student.id,
            "grades": student.id,
            "overrides": student.id,
            "assistants": self.clients["assistant"].id,
            "keys": tool_key["id"],
            "runs": run_id,
            "datasets": student.upload()["id"],
            "assignments": assignment_id,
            "submissions": student.submit(assignment_id, run_id)["id"],
            "experiments": student.create("/api/experiments", {"name": "Mine", "setup": {}})["id"],
            "lessons": next(ROOT.glob("app/lessons/content/*/lesson.toml")).parent.name,
        }

    def resolve_path(self, path):
        def fill_parameter(match):
            return f"{match[1]}/{self.ids.get(match[1], 'example')}"

        return EXAMPLE_PATHS.get(path) or re.sub(r"([\w-]+)/{[^}]+}", fill_parameter, path)

    def is_allowed(self, role, method, path):
        """Return whether `role` passes authorization for the route.

        Request bodies are empty, so status 422 also counts as allowed.
        """
        client, resolved_path = self.clients[role], self.resolve_path(path)
        if method == "SOCKET":
            return self.can_open_socket(client, resolved_path)
        method = "GET" if method == "MOUNT" else method
        response = client.send_request(
            method, resolved_path, {} if method in ("POST", "PUT", "PATCH") else None
        )
        assert not response.is_server_error, f"{method} {path} as {role}"
        if response.status_code == 404:  # 404 is a denial only if the path has the id of an existing resource
            return not any(id in resolved_path for kind, id in self.ids.items() if kind != "lessons")
        return response.status_code not in (401, 403) and "/join" not in response.headers.get("location", "")

    def can_open_socket(self, client, path):
        try:
            with client.open_socket(path) as connection:
                return bool(connection.recv(TIMEOUT_SECONDS))
        except InvalidStatus, ConnectionClosed:
            return False


def test_every_route_has_access_rule_and_expected_roles(routes):
    assert [route for route, rule in routes.items() if rule is DENY_ALL_RULE] == []
    assert [
        route
        for route, rule in routes.items()
        if rule is not REQUIRE_LAB_ACCESS.dependency and route not in ALLOWED_ROLES
    ] == []
    assert ALLOWED_ROLES.keys() - routes.keys() == set()


def test_each_route_allows_exactly_expected_roles(routes, auth_server):
    scenario, mismatches = AccessScenario(auth_server), {}
    for route in routes:
        method, path = route.split()
        expected = ALLOWED_ROLES.get(route, get_default_lab_roles(route))
        # Allowed roles go last, so that the resource still exists when the others try to delete it.
        roles = sorted(EVERYONE, key=expected.__contains__)
        if (allowed := {role for role in roles if scenario.is_allowed(role, method, path)}) != expected:
            mismatches[route] = allowed
        # Resetting a code signs the student out, and the engine socket takes the run off the server.
        if method == "DELETE" or path.endswith(("{student}/code", "/engine")):
            scenario = AccessScenario(auth_server)
    assert mismatches == {}


def test_route_without_access_rule_rejects_even_teacher(tmp_path, monkeypatch):
    unprotected_router = APIRouter()
    unprotected_router.add_api_route("/api/forgotten", lambda: "secret")
    monkeypatch.setattr(server_module, "OTHER_ROUTERS", [unprotected_router])
    app = create_auth_app(tmp_path)
    assert get_rules_by_route(app)["GET /api/forgotten"] is DENY_ALL_RULE
    with TestClient(app) as client:
        assert client.get("/api/forgotten", headers=create_auth_header(TEACHER_KEY)).status_code == 403
