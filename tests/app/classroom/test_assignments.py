"""The server grades only runs that it trained itself, and stores the grades."""

import csv

import pytest

from tests.helpers.api_client import SMALL_SPEC, STEPS_PER_EPOCH, expect_json
from tests.helpers.classroom_client import ASSIGNMENT

PASSING_EPOCHS = 80
WIDER_SPEC = SMALL_SPEC | {"layers": [{"type": "dense", "units": 8}, {"type": "tanh"}]}
EASY_DATA = SMALL_SPEC["data"] | {"name": "gauss"}


def parse_csv_rows(grades):
    return list(csv.reader(grades.decode("utf-8-sig").splitlines()))


def create_run_with_pasted_weights(student):
    return student.create_run(
        WIDER_SPEC
        | {"weights": student.get(f"/api/runs/{student.create_run(WIDER_SPEC, PASSING_EPOCHS)}/weights")}
    )


def create_run_with_easier_data(student):
    return student.create_run(WIDER_SPEC | {"data": EASY_DATA}, PASSING_EPOCHS)


def create_run_with_reverted_locked_setting(student):
    run_id = student.create_run(
        WIDER_SPEC | {"optimizer": {"type": "adam", "learning_rate": 0.03}}, PASSING_EPOCHS
    )
    expect_json(student.send_request("PUT", f"/api/runs/{run_id}/spec", WIDER_SPEC))
    return run_id


def create_run_with_edited_weight(student):
    edit = {"step": 0, "weight": {"name": "0.weight", "index": [0, 0], "value": 0.5}}
    return student.create_run({"spec": WIDER_SPEC, "edits": [edit], "step": PASSING_EPOCHS * STEPS_PER_EPOCH})


def create_run_with_larger_training_set(student):
    return student.create_run(WIDER_SPEC | {"data": SMALL_SPEC["data"] | {"test_share": 0.1}}, PASSING_EPOCHS)


def create_run_over_epoch_budget(student):
    return student.create_run(WIDER_SPEC, 2 * PASSING_EPOCHS + 1)


def create_run_over_parameter_budget(student):
    return student.create_run(
        SMALL_SPEC | {"layers": [{"type": "dense", "units": 64}, {"type": "relu"}]}, PASSING_EPOCHS
    )


def test_valid_run_passes_once_goal_is_met(room):
    assignment_id, student = room.create_assignment(), room.join()
    run_id = student.create_run(WIDER_SPEC)
    assert not student.submit(assignment_id, run_id)["passed"]
    run_report = expect_json(
        student.send_request("POST", f"/api/runs/{run_id}/train", {"epochs": PASSING_EPOCHS})
    )
    submission = student.submit(assignment_id, run_id)
    assert submission["passed"]
    assert submission["metrics"] == run_report["metrics"]


@pytest.mark.parametrize(
    "create_cheating_run",
    [
        create_run_with_pasted_weights,
        create_run_with_easier_data,
        create_run_with_reverted_locked_setting,
        create_run_with_edited_weight,
        create_run_with_larger_training_set,
        create_run_over_epoch_budget,
        create_run_over_parameter_budget,
    ],
)
def test_run_that_breaks_constraints_neither_passes_nor_ranks(room, create_cheating_run):
    assignment_id, student = (
        room.create_assignment(budget={"epochs": 2 * PASSING_EPOCHS, "parameters": 100}),
        room.join(),
    )
    submission = student.submit(assignment_id, create_cheating_run(student))
    assert submission["metrics"]["test_accuracy"] >= 0.9
    assert (submission["passed"], submission["score"]) == (False, None)
    assert room.teacher.get(f"/api/assignments/{assignment_id}/leaderboard") == []


def test_other_students_run_and_client_metrics_cannot_be_submitted(room):
    path, student = f"/api/assignments/{room.create_assignment()}/submissions", room.join()
    assert (
        student.get_status("POST", path, {"run": room.join().create_run(WIDER_SPEC, PASSING_EPOCHS)}) == 404
    )
    assert (
        student.get_status("POST", path, {"run": student.create_run(), "metrics": {"test_accuracy": 1}})
        == 422
    )


def test_run_is_graded_at_current_step_after_seek(room):
    assignment_id, student = room.create_assignment(budget={"epochs": 1}), room.join()
    run_id = student.create_run(WIDER_SPEC, PASSING_EPOCHS)
    student.send_request("POST", f"/api/runs/{run_id}/seek", {"epoch": 0})
    submission = student.submit(assignment_id, run_id)
    assert (submission["epoch"], submission["passed"]) == (0, False)


def test_teacher_replays_submission_after_run_is_deleted(room):
    assignment_id, student, teacher = (
        room.create_assignment(open=["layers", "batch_size"]),
        room.join(),
        room.teacher,
    )
    run_id = student.create_run(
        {"spec": WIDER_SPEC, "edits": [{"step": 20, "changes": {"batch_size": 5}}], "step": 90}
    )
    submission = student.submit(assignment_id, run_id)
    student.delete(f"/api/runs/{run_id}")
    replay_id = teacher.create_run(teacher.get(f"/api/submissions/{submission['id']}/timeline"))
    assert teacher.get(f"/api/runs/{replay_id}")["metrics"] == submission["metrics"]


def test_submission_list_is_filtered_by_role_and_translated(room):
    assignment_id, students = room.create_assignment(), [room.join(), room.join()]
    first, second = (student.submit(assignment_id, student.create_run()) for student in students)
    path = f"/api/assignments/{assignment_id}/submissions"
    assert students[0].get(path) == [first]
    assert room.teacher.get(path) == [second, first]
    assert "测试" in room.teacher.get(f"{path}?lang=zh")[0]["criteria"][-1]["text"]


def test_closed_assignment_rejects_submissions(room):
    assignment_id, student = room.create_assignment(), room.join()
    assert room.teacher.patch(f"/api/assignments/{assignment_id}", closed=True)["spec"]["batch_size"] == 10
    assert (
        student.get_status(
            "POST", f"/api/assignments/{assignment_id}/submissions", {"run": student.create_run()}
        )
        == 409
    )


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"open": ["colour"]}, "open.0"),
        ({"goal": {"metric": "speed", "at_least": 1}}, "goal.metric"),
        ({"goal": {"metric": "test_accuracy", "at_least": 90}}, "goal.at_least"),
    ],
)
def test_invalid_assignment_is_rejected(room, changes, field):
    assert (
        field
        in expect_json(
            room.teacher.send_request("POST", f"{room.path}/assignments", ASSIGNMENT | changes), 422
        )["detail"]
    )


def test_leaderboard_ranks_best_attempts_and_is_hidden_until_enabled(room):
    assignment_id = room.create_assignment(goal={"metric": "train_loss", "at_most": 0.01})
    for name, epochs_per_attempt in {"Slow": [1], "Best": [20, 0], "Equal": [20], "Absent": []}.items():
        student = room.join(name)
        for epochs in epochs_per_attempt:
            student.submit(assignment_id, student.create_run(epochs=epochs))
    path = f"/api/assignments/{assignment_id}"
    assert student.get_status("GET", f"{path}/leaderboard") == 403
    room.teacher.patch(path, leaderboard=True)
    ranking = [(entry["rank"], entry["name"]) for entry in student.get(f"{path}/leaderboard")]
    assert ranking == [(1, "Best"), (1, "Equal"), (3, "Slow")]


def test_grades_keep_best_attempt_and_change_only_on_submission(room):
    assignment_id, first_student = room.create_assignment(title="圆"), room.join("李雷")
    room.join("李雷")
    score = first_student.submit(assignment_id, first_student.create_run(WIDER_SPEC, PASSING_EPOCHS))["score"]
    first_student.submit(assignment_id, first_student.create_run())
    grades = room.get_grades_csv()
    assert grades.startswith(b"\xef\xbb\xbf")
    assert parse_csv_rows(grades) == [
        ["Name", "Seat", "圆: passed", "圆: best score", "圆: attempts"],
        ["李雷", "1", "1", f"{score:g}", "2"],
        ["李雷", "2", "", "", "0"],
    ]
    first_student.create_run(epochs=1)
    room.teacher.patch(room.path, locked=True)
    assert room.get_grades_csv() == grades


def test_grades_csv_escapes_formulas_in_names_and_titles(room):
    room.create_assignment(title="=2+2")
    expected_cell_by_name = {
        "=1+1": "'=1+1",
        "\t+1": "'+1",
        "-1": "'-1",
        "@A1": "'@A1",
        "＝1": "'＝1",
        "a;=1": "a;'=1",
    }
    expected_cell_by_name |= {name: name for name in ['<b>"A", B', "Mary-Jane"]}
    for name in expected_cell_by_name:
        room.join(name)
    header, *rows = parse_csv_rows(room.get_grades_csv())
    assert header[2] == "'=2+2: passed"
    assert [row[0] for row in rows] == list(expected_cell_by_name.values())
