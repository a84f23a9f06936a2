"""The OpenAPI document matches the server, and neither valid nor invalid requests cause a server error."""

import json
import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from glassnet.app.api.openapi import REQUEST_EXAMPLES
from tests.helpers.classroom_client import ASSIGNMENT, AUTH_FLAGS, Room
from tests.helpers.server import TEACHER_KEY, TIMEOUT_SECONDS, create_auth_header, run_server

DOWNLOAD_ROUTE = "post /api/resnet18/weights"  # contacts an external host
DETERMINISTIC_SETTINGS = {"derandomize": True, "deadline": None, "phases": [Phase.generate], "database": None}

BINARY_ROUTE_SUFFIXES = "/look", "/checkpoint"  # their bodies cannot be written as text
STUDENT_ROUTE_SUFFIXES = (
    "assignments/{id}/submissions",
    "/draft",
    "/answer",
    "{student}/lessons",
    "{student}/lessons/{id}",
)


@pytest.fixture(scope="module")
def classroom_server():
    with run_server(*AUTH_FLAGS) as running_server:
        running_server.api.headers.update(create_auth_header(TEACHER_KEY))
        yield running_server
        assert "Traceback" not in running_server.log.read_text()


@pytest.fixture(scope="module")
def document(classroom_server):
    return classroom_server.api.get("/openapi.json").json()


def get_operations(document):
    return {
        f"{method} {path}": operation
        for path, item in document["paths"].items()
        for method, operation in item.items()
    }


def test_every_response_has_schema_and_every_request_body_has_example(document):
    for route, operation in get_operations(document).items():
        [(status, response)] = [entry for entry in operation["responses"].items() if entry[0] < "300"]
        schemas = [media_type["schema"] for media_type in response.get("content", {}).values()]
        assert status == "204" or (
            schemas and all(s and s.get("additionalProperties") is not True for s in schemas)
        ), route
        assert (
            "requestBody" not in operation
            or route in REQUEST_EXAMPLES
            or route.endswith(BINARY_ROUTE_SUFFIXES)
        )


@pytest.mark.parametrize("route", sorted(REQUEST_EXAMPLES.keys() - {DOWNLOAD_ROUTE}))
def test_example_request_succeeds_and_response_matches_schema(classroom_server, document, route):
    room, (method, path) = Room(classroom_server), route.split()
    student = room.join()
    client = student if route.endswith(STUDENT_ROUTE_SUFFIXES) else room.teacher
    run_id = client.create_run(ASSIGNMENT["spec"] if "assignments" in route else {"kind": "network"})
    assignment_id = room.create_assignment(due_at=0, written_answer=True, answer_points=1)
    # By the path's first resource. Under /students, `id` names a lesson.
    ids = {
        "runs": run_id,
        "rooms": room.id,
        "assignments": assignment_id,
        "lessons": "layers",
        "students": "layers",
    }
    placeholders = {"RUN": run_id, "CODE": room.code, "KEY": TEACHER_KEY}
    placeholders["DUPLICATE"] = room.join().id
    example = json.loads(
        re.sub(
            "|".join(placeholders), lambda match: placeholders[match[0]], json.dumps(REQUEST_EXAMPLES[route])
        )
    )
    operation = schemathesis.openapi.from_dict(document)[path][method]
    case = operation.Case(
        body=example.encode() if isinstance(example, str) else example,
        media_type="application/octet-stream" if isinstance(example, str) else "application/json",
        path_parameters={"id": ids[path.split("/")[2]]} if "{id}" in path else {},
    )
    if "{student}" in path:
        case.path_parameters["student"] = student.id
    response = case.call(base_url=classroom_server.url, headers=client.headers, timeout=TIMEOUT_SECONDS)
    assert response.status_code < 300, response.text
    case.validate_response(response, checks=[response_schema_conformance])


def fuzz_route(classroom_server, document, route, example_count):
    room, (method, path) = Room(classroom_server), route.split()
    ids = {
        "runs": room.teacher.create_run(),
        "rooms": room.id,
        "assignments": room.create_assignment(),
        "lessons": "layers",
    }
    operation = schemathesis.openapi.from_dict(document)[path][method]
    modes = (
        list(schemathesis.GenerationMode)
        if route in REQUEST_EXAMPLES
        else [schemathesis.GenerationMode.POSITIVE]
    )

    for mode in modes:

        @settings(
            max_examples=example_count, suppress_health_check=list(HealthCheck), **DETERMINISTIC_SETTINGS
        )
        @given(operation.as_strategy(generation_mode=mode))
        def check_case(case):
            if "{id}" in path and (existing_id := ids.get(path.split("/")[2])):
                case.path_parameters["id"] = existing_id
            (case.query or {}).pop("epochs", None)  # a large value is valid, but slow
            response = case.call(
                base_url=classroom_server.url,
                headers=create_auth_header(TEACHER_KEY),
                timeout=TIMEOUT_SECONDS,
            )
            case.validate_response(response, checks=[not_a_server_error, response_schema_conformance])

        check_case()


@pytest.mark.slow
def test_fuzzed_url_causes_no_server_error(classroom_server, document, request):
    for route in get_operations(document).keys() - REQUEST_EXAMPLES.keys():
        fuzz_route(classroom_server, document, route, request.config.getoption("--fuzz"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "route", sorted(REQUEST_EXAMPLES.keys() - {DOWNLOAD_ROUTE, "post /api/runs/{id}/train"})
)
def test_fuzzed_body_causes_no_server_error(classroom_server, document, route, request):
    fuzz_route(classroom_server, document, route, request.config.getoption("--fuzz"))
