"""Lesson progress on the server, and the spread of a room's predictions."""

import pytest

from tests.helpers.api_client import expect_json
from tests.helpers.classroom_client import Room

LESSON_ID, CORRECT_ANSWER = "standardizing", 0.08


def update_progress(student, **changes):
    return student.patch(f"/api/students/{student.id}/lessons/{LESSON_ID}", **changes)


def get_progress(student):
    return student.get(f"/api/students/{student.id}/lessons")


def request_grading(student, /, answer, **fields):
    return student.send_request("POST", f"/api/lessons/{LESSON_ID}/submissions", {"answer": answer, **fields})


def get_report(room):
    return next(report for report in room.teacher.get(f"{room.path}/lessons") if report["id"] == LESSON_ID)


def test_update_keeps_omitted_fields_and_other_students(room):
    ada, bob = room.join(), room.join("Bob")
    update_progress(ada, choice=1)
    update_progress(ada, experiments=2)
    progress = update_progress(ada, explained=True)
    assert (progress["choice"], progress["experiments"], progress["explained"]) == (1, 2, True)
    assert get_progress(ada) == {LESSON_ID: progress}
    assert get_progress(bob) == {}
    assert update_progress(ada, choice=None, explained=False)["choice"] is None


@pytest.mark.parametrize("changes", [{"solved": True}, {"solved_at": 1}, {"choice": 99}, {"experiments": -1}])
def test_invalid_update_names_field_and_stores_nothing(room, changes):
    student = room.join()
    response = student.send_request("PATCH", f"/api/students/{student.id}/lessons/{LESSON_ID}", changes)
    assert expect_json(response, 422)["detail"].startswith(*changes)
    assert get_progress(student) == {}


def test_first_graded_pass_sets_solved_time(room):
    student = room.join()
    request_grading(student, 5)
    assert get_progress(student)[LESSON_ID]["solved_at"] is None
    request_grading(student, CORRECT_ANSWER)
    solved_at = get_progress(student)[LESSON_ID]["solved_at"]
    assert solved_at
    for answer in 5, CORRECT_ANSWER:
        request_grading(student, answer)
    progress = get_progress(student)[LESSON_ID]
    assert (progress["solved_at"], progress["attempt_count"]) == (solved_at, 4)


def test_attempt_from_previous_students_page_is_refused(room):
    ada, bob = room.join(), room.join("Bob")
    assert request_grading(bob, CORRECT_ANSWER, student=ada.id).status_code == 403
    assert get_progress(ada) == get_progress(bob) == {}


def test_imported_progress_is_unverified_and_keeps_server_steps(room):
    student = room.join()
    update_progress(student, choice=0)
    finished = {"choice": 1, "experiments": 2, "explained": True, "solved": True}
    body = {LESSON_ID: finished, "adam": finished, "layers": {"choice": 99}, "deleted-lesson": finished}
    progress = expect_json(student.send_request("POST", f"/api/students/{student.id}/lessons", body))
    assert {
        id: (item["choice"], item["explained"], item["solved_in_browser"]) for id, item in progress.items()
    } == {
        LESSON_ID: (0, False, True),
        "adam": (1, True, True),
        "layers": (None, False, False),
    }
    assert get_report(room)["solved_count"] == 0


def test_report_counts_first_predictions_made_before_explanation(room):
    ada, bob, cai, dee = (room.join(name) for name in ("Ada", "Bob", "Cai", "Dee"))
    for changes in {"choice": 0}, {"choice": 1}, {"explained": True}, {"choice": None}, {"choice": 1}:
        update_progress(ada, **changes)
    for changes in {"explained": True}, {"explained": False}, {"choice": 1}:
        update_progress(bob, **changes)
    update_progress(cai, choice=0)
    update_progress(dee, choice=2)
    request_grading(dee, CORRECT_ANSWER)
    update_progress(Room(room.server).join(), choice=1)

    report = get_report(room)
    assert [choice["count"] for choice in report["choices"]] == [2, 0, 1]
    assert (report["started_count"], report["solved_count"]) == (4, 1)
    room.teacher.delete(f"{room.path}/students/{dee.id}")
    assert get_report(room)["started_count"] == 3
