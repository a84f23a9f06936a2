"""The gradebook, its overrides, assigned lessons and the copy of a room."""

import time

import pytest

from tests.app.classroom.test_lesson_progress import CORRECT_ANSWER, LESSON_ID, request_grading
from tests.helpers.api_client import SMALL_SPEC, expect_json
from tests.helpers.classroom_client import ApiClient, Room

EASY_GOAL = {"metric": "test_accuracy", "at_least": 0}
DAY_SECONDS = 24 * 3600


def get_cells(room):
    return {row["name"]: row["cells"] for row in room.teacher.get(f"{room.path}/gradebook")["students"]}


def assign_lesson(room, **fields):
    body = {"title": "Lesson", "lesson": LESSON_ID, "points": 4} | fields
    return room.teacher.create(f"{room.path}/assignments", body)["id"]


def test_gradebook_has_points_flags_and_totals(room):
    ada, __ = room.join(), room.join("Bob")
    on_time = room.create_assignment(goal=EASY_GOAL, points=10)
    overdue = room.create_assignment(goal=EASY_GOAL, points=5, due_at=1000, late_penalty=0.5)
    failed = room.create_assignment(goal=EASY_GOAL | {"at_least": 1}, points=2)
    for assignment_id in on_time, overdue, failed:
        ada.submit(assignment_id, ada.create_run())

    gradebook = room.teacher.get(f"{room.path}/gradebook")
    assert [row["total"] for row in gradebook["students"]] == [12.5, 0]
    assert gradebook["max_points"] == 17
    assert get_cells(room) == {
        "Ada": [{"points": 10, "passed": True}, {"points": 2.5, "passed": True, "late": True}, {"points": 0}],
        "Bob": [{"points": None}, {"points": None, "missing": True}, {"points": None}],
    }


def test_override_outlasts_submissions_until_removed(room):
    student, assignment_id = room.join(), room.create_assignment(goal=EASY_GOAL, points=10)
    path = f"/api/assignments/{assignment_id}/overrides/{student.id}"
    expect_json(room.teacher.send_request("PUT", path, {"points": 0, "reason": "Copied"}))
    student.submit(assignment_id, student.create_run())
    assert get_cells(room)["Ada"] == [{"points": 0, "passed": True, "overridden": True}]
    details = room.teacher.get(f"/api/assignments/{assignment_id}/grades/{student.id}")
    assert (details["result"]["computed_points"], details["override"]["reason"]) == (10, "Copied")

    room.teacher.delete(path)
    assert get_cells(room)["Ada"] == [{"points": 10, "passed": True}]


def test_override_rejects_negative_points_and_other_rooms_student(room):
    path = f"/api/assignments/{room.create_assignment()}/overrides"
    assert room.teacher.get_status("PUT", f"{path}/{room.join().id}", {"points": -1}) == 422
    assert room.teacher.get_status("PUT", f"{path}/{Room(room.server).join().id}", {"points": 1}) == 404


def test_assigned_lesson_records_attempts_until_first_pass(room):
    ada, bob, cai = room.join(), room.join("Bob"), room.join("Cai")
    assignment_id = assign_lesson(room, due_at=1000, late_penalty=0.25)
    for answer in 5, CORRECT_ANSWER, 5:
        request_grading(ada, answer)
    request_grading(bob, CORRECT_ANSWER)
    cai.send_request("POST", f"/api/students/{cai.id}/lessons", {LESSON_ID: {"solved": True}})

    late_pass = [{"points": 3, "passed": True, "late": True}]
    assert get_cells(room) == {"Ada": late_pass, "Bob": late_pass, "Cai": [{"points": None, "missing": True}]}
    submissions = ada.get(f"/api/assignments/{assignment_id}/submissions")
    assert [submission["passed"] for submission in submissions] == [True, False]


def test_lesson_solved_before_it_is_assigned_counts_with_its_own_date(room):
    request_grading(room.join(), CORRECT_ANSWER)
    assign_lesson(room, due_at=time.time())
    assert get_cells(room)["Ada"] == [{"points": 4, "passed": True}]


def test_closed_lesson_counts_no_solution_until_reopened(room):
    assignment_id = assign_lesson(room, closed=True)
    request_grading(room.join(), CORRECT_ANSWER)
    assert get_cells(room)["Ada"] == [{"points": None, "missing": True}]
    for __ in range(2):
        room.teacher.patch(f"/api/assignments/{assignment_id}", closed=False)
    assert get_cells(room)["Ada"] == [{"points": 4, "passed": True}]
    assert len(room.teacher.get(f"/api/assignments/{assignment_id}/submissions")) == 1


def test_unknown_lesson_cannot_be_assigned(room):
    response = room.teacher.send_request("POST", f"{room.path}/assignments", {"title": "A", "lesson": "nope"})
    assert expect_json(response, 422)["detail"].startswith("lesson: No lesson has the id nope.")


@pytest.mark.parametrize(
    ("fields", "expected_due_dates"),
    [({}, [None] * 3), ({"first_due_at": 500 * DAY_SECONDS}, [507 * DAY_SECONDS, 500 * DAY_SECONDS, None])],
)
def test_copy_opens_assignments_and_replaces_due_dates(room, fields, expected_due_dates):
    student = room.join()
    first_id = room.create_assignment(instructions="Go", points=7, due_at=8 * DAY_SECONDS, goal=EASY_GOAL)
    student.submit(first_id, student.create_run())
    assign_lesson(room, due_at=DAY_SECONDS, closed=True)
    room.create_assignment()
    originals = room.teacher.get(f"{room.path}/assignments")

    copy = room.teacher.create(f"{room.path}/copy", {"name": "Spring", **fields})
    assert (copy["name"], copy["students"]) == ("Spring", [])
    assert copy["code"] != room.code
    assignments = room.teacher.get(f"/api/rooms/{copy['id']}/assignments")
    assert [assignment["due_at"] for assignment in assignments] == expected_due_dates
    for original, assignment in zip(originals, assignments, strict=True):
        changes = {name: assignment[name] for name in ("id", "room", "created", "due_at")}
        assert assignment == original | changes | {"closed": False}
        assert room.teacher.get(f"/api/assignments/{assignment['id']}/submissions") == []
    assert room.teacher.get(f"{room.path}/assignments") == originals


def test_copy_keeps_shared_table_after_source_is_deleted(room):
    source = Room(room.server)
    upload_id = source.teacher.upload()["id"]
    spec = SMALL_SPEC | {"data": {"name": "upload", "id": upload_id}}
    source.create_assignment(spec=spec, goal=None)
    copy = source.teacher.create(f"{source.path}/copy", {"name": "Spring"})
    source.teacher.delete(source.path)

    token = expect_json(source.request_join(code=copy["code"]))["token"]
    student = ApiClient(room.server, token)
    (assignment,) = student.get(f"/api/rooms/{copy['id']}/assignments")
    student.submit(assignment["id"], student.create_run(assignment["spec"]))
    room.teacher.delete(f"/api/rooms/{copy['id']}")
    room.teacher.delete(f"/api/datasets/{upload_id}")
