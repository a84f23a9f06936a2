"""A term of 300 students and 30 assignments, and a deadline rush: scripts/benchmark gradebook

The term's earlier submissions are copies of one real submission, written directly to the database. Those of
the rush are graded by the server, on a hidden test set.
"""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from random import Random
from statistics import median
from time import perf_counter, time
from timeit import repeat
from typing import Any

import httpx
from playwright.sync_api import sync_playwright

from benchmarks.networks import build_network_spec
from benchmarks.report import report_metric
from glassnet.app.storage.database import DATABASE_FILE_NAME, generate_id, insert_row
from tests.helpers.server import TEACHER_KEY, Server, create_auth_header, require_chromium, run_server

STUDENT_COUNT, ASSIGNMENT_COUNT, ATTEMPTS_PER_ASSIGNMENT = 300, 30, 3
EPOCH_COUNT, REPEAT_COUNT = 20, 5
WEEK_SECONDS = 7 * 24 * 3600
SPEC = build_network_spec((4, 2))

# Returns the seconds from the click until the first rows, and then all rows, have been painted.
OPEN_GRADEBOOK_SCRIPT = """async (studentCount) => {
  const waitForPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const [startTime, rows] = [performance.now(), document.querySelector("#gradebook tbody").rows];
  document.querySelector("#teacher-tabs [value=gradebook]").click();
  const seconds = [];
  for (const rowCount of [1, studentCount]) {
    while (rows.length < rowCount) await new Promise((resolve) => setTimeout(resolve));
    await waitForPaint();
    seconds.push((performance.now() - startTime) / 1000);
  }
  return seconds;
}"""


def send_post(server: Server, token: str, path: str, body: object) -> Any:
    response = server.api.post(path, json=body, headers=create_auth_header(token))
    return response.raise_for_status().json()


def create_assignments(server: Server, room_id: str) -> list[str]:
    """Return the ids of two assignments a week. Only the last is not due yet."""
    goal = {"metric": "test_accuracy", "at_least": 0.5}
    fields = {"spec": SPEC, "goal": goal, "points": 10, "late_penalty": 0.2, "hidden_test": True}
    path, ids = f"/api/rooms/{room_id}/assignments", []
    for number in range(1, ASSIGNMENT_COUNT + 1):
        due_at = time() + 3600 - (ASSIGNMENT_COUNT - number) * WEEK_SECONDS / 2
        body = fields | {"title": f"Assignment {number}", "due_at": due_at}
        ids.append(send_post(server, TEACHER_KEY, path, body)["id"])
    return ids


def connect_database(server: Server) -> closing[sqlite3.Connection]:
    connection = sqlite3.connect(server.data_dir / DATABASE_FILE_NAME)
    connection.row_factory = sqlite3.Row
    return closing(connection)


def copy_first_submission(server: Server, assignment_ids: list[str], student_ids: list[str]) -> None:
    random = Random(0)
    with connect_database(server) as connection, connection:
        template = dict(connection.execute("SELECT * FROM submissions").fetchone())
        for index, assignment_id in enumerate(assignment_ids):
            for student_id in random.sample(
                student_ids * ATTEMPTS_PER_ASSIGNMENT, len(student_ids) * ATTEMPTS_PER_ASSIGNMENT
            ):
                weeks_ago = (ASSIGNMENT_COUNT - index - 1) / 2 + random.uniform(-0.05, 0.5)
                row = template | {
                    "id": generate_id(),
                    "assignment": assignment_id,
                    "student": student_id,
                    "created": time() - weeks_ago * WEEK_SECONDS,
                    "passed": random.random() < 0.6,
                    "score": random.random(),
                    "fingerprint": random.randbytes(32).hex(),
                }
                insert_row(connection, "submissions", **row)


def report_deadline_rush(server: Server, assignment_id: str, students: list[dict[str, Any]]) -> None:
    """Every student has trained a run, and all submit at the same moment."""
    path = f"/api/assignments/{assignment_id}/submissions"
    run_ids = [
        send_post(server, student["token"], f"/api/runs?epochs={EPOCH_COUNT}", SPEC | {"seed": index})["id"]
        for index, student in enumerate(students)
    ]
    limits = httpx.Limits(max_connections=None)
    with httpx.Client(base_url=server.url, limits=limits, timeout=120, trust_env=False) as client:

        def submit_run(student: dict[str, Any], run_id: str) -> bool:
            response = client.post(path, json={"run": run_id}, headers=create_auth_header(student["token"]))
            return response.is_success and bool(response.json()["criteria"])

        start_time = perf_counter()
        with ThreadPoolExecutor(len(students)) as executor:
            graded_count = sum(executor.map(submit_run, students, run_ids))
        report_metric(
            f"{len(students)} simultaneous submissions", perf_counter() - start_time, "s", at_most=60
        )
    with connect_database(server) as connection:
        sql = "SELECT count(DISTINCT student) FROM submissions WHERE assignment = ?"
        (stored_count,) = connection.execute(sql, [assignment_id]).fetchone()
    report_metric("    graded", graded_count, "", at_least=len(students))
    report_metric("    stored", stored_count, "", at_least=len(students))


def report_request_time(server: Server, label: str, path: str, at_most: float | None = None) -> None:
    headers = create_auth_header(TEACHER_KEY)
    timings = repeat(
        lambda: server.api.get(path, headers=headers).raise_for_status(), number=1, repeat=REPEAT_COUNT
    )
    report_metric(label, median(timings), "s", at_most=at_most)


def report_page_times(server: Server) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require_chromium())
        page = browser.new_page(base_url=server.url, viewport={"width": 1366, "height": 768})
        page.request.post("/api/session", data={"key": TEACHER_KEY})
        timings = []
        for _ in range(REPEAT_COUNT):
            page.goto("/teach?tab=assignments", wait_until="networkidle")
            timings.append(page.evaluate(OPEN_GRADEBOOK_SCRIPT, STUDENT_COUNT))
    first_screen_seconds, all_rows_seconds = map(median, zip(*timings, strict=True))
    report_metric("gradebook in the page, first screen", first_screen_seconds, "s", at_most=0.5)
    report_metric("    every row below it", all_rows_seconds, "s")


def create_term(server: Server) -> tuple[str, list[str], list[dict[str, Any]]]:
    """Return the room's id, its assignments' ids and its students. The last assignment has no submissions."""
    room = send_post(server, TEACHER_KEY, "/api/rooms", {"name": "Term"})
    students = []
    for number in range(1, STUDENT_COUNT + 1):
        students.append(
            server.api.post("/api/join", json={"code": room["code"], "name": f"Student {number}"}).json()
        )
        server.api.cookies.clear()
    assignment_ids, token = create_assignments(server, room["id"]), students[0]["token"]
    run_id = send_post(server, token, f"/api/runs?epochs={EPOCH_COUNT}", SPEC)["id"]
    send_post(server, token, f"/api/assignments/{assignment_ids[0]}/submissions", {"run": run_id})
    copy_first_submission(server, assignment_ids[:-1], [student["id"] for student in students])
    return room["id"], assignment_ids, students


def main() -> None:
    with run_server("--workers", "2") as server:
        room_id, assignment_ids, students = create_term(server)
        report_deadline_rush(server, assignment_ids[-1], students)
        report_request_time(server, "gradebook by REST", f"/api/rooms/{room_id}/gradebook", at_most=0.5)
        report_request_time(server, "export for Canvas", f"/api/rooms/{room_id}/grades.csv?format=canvas")
        report_page_times(server)


if __name__ == "__main__":
    main()
