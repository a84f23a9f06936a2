"""Due dates, extensions, attempt limits, written answers, seeds and the flag on identical timelines."""

from concurrent.futures import ThreadPoolExecutor
from time import time

import pytest

from tests.helpers.api_client import SMALL_SPEC, expect_json
from tests.helpers.classroom_client import ASSIGNMENT

HOUR = 3600
EASY_GOAL = {"metric": "test_accuracy", "at_least": 0}


def get_result(room, assignment_id, student):
    entries = room.teacher.get(f"/api/assignments/{assignment_id}/results")["students"]
    return next(entry["result"] for entry in entries if entry["student"] == student.id)


def put_work(client, assignment_id, student, resource, **body):
    return client.send_request(
        "PUT", f"/api/assignments/{assignment_id}/students/{student.id}/{resource}", body
    )


def test_lateness_follows_changes_of_due_date_and_extension(room):
    assignment_id = room.create_assignment(due_at=time() - HOUR, goal=EASY_GOAL, points=10, late_penalty=0.25)
    ada, bo, path = room.join("Ada"), room.join("Bo"), f"/api/assignments/{assignment_id}"
    assert all(student.submit(assignment_id, student.create_run())["late"] for student in (ada, bo))

    def list_outcomes():
        results = [get_result(room, assignment_id, student) for student in (ada, bo)]
        flags = [student.get(f"{path}/submissions")[0]["late"] for student in (ada, bo)]
        assert flags == [result["late"] for result in results]
        return [(result["late"], result["points"]) for result in results]

    assert list_outcomes() == [(True, 7.5), (True, 7.5)]
    extension = time() + HOUR
    assert put_work(room.teacher, assignment_id, ada, "extension", due_at=extension).is_success
    assert list_outcomes() == [(False, 10), (True, 7.5)]
    assert room.get_coursework(ada)[0]["due_at"] == extension
    put_work(room.teacher, assignment_id, ada, "extension", due_at=None)
    assert list_outcomes() == [(True, 7.5), (True, 7.5)]
    assert room.teacher.patch(path, title="Renamed")["due_at"] is not None
    assert room.teacher.patch(path, due_at=None)["due_at"] is None
    assert list_outcomes() == [(False, 10), (False, 10)]


def test_extension_must_follow_due_date(room):
    assignment_id, student = room.create_assignment(due_at=time()), room.join()
    assert (
        put_work(room.teacher, assignment_id, student, "extension", due_at=time() - HOUR).status_code == 422
    )


def test_better_late_attempt_does_not_replace_pass_on_time(room):
    assignment_id, student = room.create_assignment(goal=EASY_GOAL, late_penalty=1), room.join()
    first = student.submit(assignment_id, student.create_run())
    room.teacher.patch(f"/api/assignments/{assignment_id}", due_at=time())
    second = student.submit(assignment_id, student.create_run(epochs=80))
    assert second["late"] and second["score"] > first["score"]
    result = get_result(room, assignment_id, student)
    assert (result["submission"], result["late"], result["points"]) == (first["id"], False, 1)


def test_concurrent_submissions_cannot_exceed_attempt_limit(room):
    assignment_id, student = room.create_assignment(max_attempts=3), room.join()
    path, body = f"/api/assignments/{assignment_id}/submissions", {"run": student.create_run()}
    with ThreadPoolExecutor(10) as pool:
        statuses = sorted(pool.map(lambda __: student.get_status("POST", path, body), range(10)))
    assert statuses == [201] * 3 + [409] * 7
    room.teacher.patch(f"/api/assignments/{assignment_id}", max_attempts=None)
    assert student.get_status("POST", path, body) == 201


def test_written_answer_is_marked_and_needs_marking_again_after_change(room):
    assignment_id = room.create_assignment(goal=EASY_GOAL, points=6, written_answer=True, answer_points=4)
    student, assistant = room.join(), room.add_assistant()
    work_path = f"/api/assignments/{assignment_id}/students/{student.id}"
    student.submit(assignment_id, student.create_run())
    put_work(student, assignment_id, student, "draft", text="Private")
    assert student.get(work_path)["answer"]["draft"] == "Private"
    assert assistant.get(work_path)["answer"]["draft"] is None
    assert not get_result(room, assignment_id, student)["needs_marking"]

    answer = expect_json(put_work(student, assignment_id, student, "answer", text="<b>Because"))
    assert (answer["text"], answer["draft"]) == ("<b>Because", None)
    assert get_result(room, assignment_id, student)["needs_marking"]
    assert "4" in expect_json(put_work(assistant, assignment_id, student, "mark", points=5), 422)["detail"]
    mark = {"points": 2.5, "comment": "Why?", "submitted_at": answer["submitted_at"]}
    assert put_work(assistant, assignment_id, student, "mark", **mark).is_success
    put_work(student, assignment_id, student, "answer", text="<b>Because")
    [item] = room.get_coursework(student)
    assert (item["result"]["points"], item["result"]["needs_marking"], item["comment"]) == (
        8.5,
        False,
        "Why?",
    )

    put_work(student, assignment_id, student, "answer", text="Because it is not linear.")
    assert get_result(room, assignment_id, student)["needs_marking"]
    assert put_work(assistant, assignment_id, student, "mark", **mark).status_code == 409
    room.teacher.patch(f"/api/assignments/{assignment_id}", closed=True)
    assert put_work(student, assignment_id, student, "answer", text="More").status_code == 409


def test_run_with_another_students_seed_does_not_pass(room):
    assignment_id = room.create_assignment(goal=EASY_GOAL, seed_per_student=True)
    ada, bo = room.join("Ada"), room.join("Bo")
    ada_spec, bo_spec = (student.get(f"/api/assignments/{assignment_id}")["spec"] for student in (ada, bo))
    assert ada_spec["seed"] != bo_spec["seed"]
    assert ada.get(f"{room.path}/assignments")[0]["spec"] == ada_spec
    assert ada.submit(assignment_id, ada.create_run(ada_spec))["passed"]
    copied = bo.submit(assignment_id, bo.create_run(ada_spec))
    assert not copied["passed"] and "Seed" in copied["criteria"][0]["text"]


def test_identical_timelines_are_flagged_to_staff_only(room):
    assignment_id = room.create_assignment()
    ada, bo, cy = (room.join(name) for name in ("Ada", "Bo", "Cy"))
    original = ada.submit(assignment_id, ada.create_run(epochs=3))
    timeline = ada.get(f"/api/submissions/{original['id']}/timeline")
    timeline["spec"]["target"] = {"epoch": 99}
    copy = bo.submit(assignment_id, bo.create_run(timeline))
    for __ in range(2):
        cy.submit(assignment_id, cy.create_run(epochs=4))
    flags = [get_result(room, assignment_id, student)["identical"] for student in (ada, bo, cy)]
    assert flags == [True, True, False]
    work_path = f"/api/assignments/{assignment_id}/students/{bo.id}"
    assert room.teacher.get(work_path)["identical"] == {copy["id"]: ["Ada"]}
    assert bo.get(work_path)["identical"] == {}
    assert not room.get_coursework(bo)[0]["result"]["identical"]


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"due_at": time() * 1000}, "due_at"),
        ({"points": -1}, "points"),
        ({"max_attempts": 0}, "max_attempts"),
        ({"seed_per_student": True, "open": ["seed"]}, "seed_per_student"),
        ({"instructions": r"$\nosuchcommand$"}, "instructions"),
        ({"spec": None}, "spec"),
        ({"spec": None, "open": [], "goal": None, "lesson": "nothing"}, "lesson"),
        ({"spec": SMALL_SPEC, "lesson": "layers"}, "spec"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_field_is_named_and_nothing_is_created(room, changes, field):
    response = room.teacher.send_request("POST", f"{room.path}/assignments", ASSIGNMENT | changes)
    assert expect_json(response, 422)["detail"].startswith(field)
    assert room.teacher.get(f"{room.path}/assignments") == []


def test_late_edit_does_not_reduce_the_mark_of_an_answer_that_was_on_time(room):
    assignment_id = room.create_assignment(written_answer=True, answer_points=4, late_penalty=0.5)
    student = room.join()
    answer = expect_json(put_work(student, assignment_id, student, "answer", text="Becuase"))
    assert put_work(room.teacher, assignment_id, student, "mark", points=4).is_success
    room.teacher.patch(f"/api/assignments/{assignment_id}", due_at=answer["submitted_at"])
    put_work(student, assignment_id, student, "answer", text="Because")
    result = get_result(room, assignment_id, student)
    assert (result["points"], result["late"], result["needs_marking"]) == (4, True, True)
