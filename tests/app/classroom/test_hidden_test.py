"""Scores on a hidden test set, and what students can learn about it."""

import json

import numpy as np
import pytest

from glassnet.app.grading.grader import Goal, Task
from glassnet.app.grading.hidden_test import HiddenSet, check_hidden_test, compute_hidden_metrics
from glassnet.app.labs import LABS
from glassnet.core.data.dataset import Dataset
from glassnet.core.data.synthetic import SyntheticDataset
from glassnet.core.runs.advance import Progress, advance
from glassnet.core.runs.spec import read_spec
from tests.helpers.api_client import SMALL_SPEC, expect_json
from tests.helpers.classroom_client import ASSIGNMENT

ROW_COUNT = 200
SYNTHETIC_NAMES = [
    name for name, variant in Dataset.get_variants().items() if issubclass(variant, SyntheticDataset)
]
[PRETRAINING_LAB] = [lab for lab in LABS if lab.path == "/autoencoders/pretraining"]


def create_table_csv():
    """Return a learnable table in which the `key` column identifies each row."""
    x = np.random.default_rng(0).normal(size=ROW_COUNT)
    rows = [f"{index + 0.5},{value:.3f},{'yes' if value > 0 else 'no'}" for index, value in enumerate(x)]
    return "\n".join(["key,x,label", *rows]).encode()


def create_table_spec(upload_id):
    return SMALL_SPEC | {"data": {"name": "upload", "id": upload_id, "target": "label", "columns": ["x"]}}


def train(document, step_count):
    spec = read_spec(document)
    run = Progress(spec, spec.start(), step_count)
    advance([run])
    return Task(spec=spec, goal=Goal(metric="test_loss", at_most=1)), run.state


@pytest.mark.parametrize(
    "changes",
    [
        *(
            {"data": {"name": name, "size": 4000, "noise": 0.1}}
            for name in SYNTHETIC_NAMES
            if name != "sides"
        ),
        {"data": {"name": "first_bit", "length": 4, "size": 4000}},
        {"data": {"name": "mnist", "size": 3000}},
        {"data": {"name": "mnist", "size": 3000}, "kind": PRETRAINING_LAB.kind, "pretraining": {"epochs": 1}},
    ],
    ids=lambda changes: changes.get("kind", changes["data"]["name"]),
)
def test_hidden_loss_estimates_same_quantity_as_visible_loss(changes):
    task, state = train(SMALL_SPEC | {"batch_size": 50} | changes, 150)
    hidden_loss = compute_hidden_metrics(task, HiddenSet(seed=1), task.spec, state)["test_loss"]
    visible_loss = task.spec.compute_exact_metrics(state)["test_loss"]
    check_hidden_test(task)
    assert hidden_loss == pytest.approx(visible_loss, rel=0.15)
    assert hidden_loss != pytest.approx(visible_loss, rel=1e-6)


def test_synthetic_sample_depends_on_secret_and_on_network():
    task, state = train(SMALL_SPEC, 50)
    theta = state.arrays["theta"].copy()
    theta[0] = np.nextafter(theta[0], np.inf)
    nearly_equal_state = state._replace(arrays={**state.arrays, "theta": theta})
    first, repeated, other_secret, other_network = (
        compute_hidden_metrics(task, HiddenSet(seed=seed), task.spec, graded_state)["test_loss"]
        for seed, graded_state in [(1, state), (1, state), (2, state), (1, nearly_equal_state)]
    )
    assert first == repeated
    assert abs(first - other_secret) > 1e-5 and abs(first - other_network) > 1e-5


def test_synthetic_score_is_immediate_and_differs_from_visible_score(room):
    goal = {"metric": "test_loss", "at_most": 10}
    assignment_id, student = room.create_assignment(hidden_test=True, goal=goal), room.join()
    run_id = student.create_run(epochs=20)
    first, second = (student.submit(assignment_id, run_id) for __ in range(2))
    assert first["passed"] and not first["withheld"]
    assert first["score"] == second["score"] != first["metrics"]["test_loss"]
    assert "hidden test set" in first["criteria"][-1]["text"]
    responses = [student.get(f"{room.path}/assignments"), room.get_coursework(student)]
    assert "hidden_set" not in json.dumps(responses)


def test_students_cannot_read_hidden_rows_of_upload(room):
    upload_id, student = room.teacher.upload(create_table_csv())["id"], room.join()
    first_id, second_id = (
        room.create_assignment(spec=create_table_spec(upload_id), hidden_test=True) for __ in range(2)
    )
    assignments = student.get(f"{room.path}/assignments")
    [visible_table] = student.get("/api/datasets")
    assert {assignment["spec"]["data"]["id"] for assignment in assignments} == {visible_table["id"]}
    assert visible_table["rows"] == 0.8 * ROW_COUNT
    assert upload_id not in json.dumps(assignments)
    assert student.get_status("GET", f"/api/datasets/{upload_id}") == 404
    assert room.teacher.get_status("PUT", f"{room.path}/datasets/{upload_id}") == 409
    room.teacher.delete(f"/api/assignments/{first_id}")
    assert room.teacher.get_status("DELETE", f"/api/datasets/{upload_id}") == 409
    room.teacher.delete(f"/api/assignments/{second_id}")
    room.teacher.delete(f"/api/datasets/{upload_id}")


def test_score_on_finite_holdout_is_withheld_until_closed_and_last_submission_counts(room):
    upload_id, student = room.teacher.upload(create_table_csv())["id"], room.join()
    assignment_id = room.create_assignment(
        spec=create_table_spec(upload_id), hidden_test=True, leaderboard=True
    )
    path = f"/api/assignments/{assignment_id}"
    spec = student.get(path)["spec"]
    trained = student.submit(assignment_id, student.create_run(spec, 30))
    assert (trained["withheld"], trained["passed"], trained["score"]) == (True, False, None)
    assert len(trained["criteria"]) == 1
    assert student.get(f"{path}/submissions") == [trained]
    assert student.get_status("GET", f"{path}/leaderboard") == 403
    [item] = room.get_coursework(student)
    assert item["withheld"] and item["result"]["points"] is item["result"]["score"] is None
    assert room.teacher.get(f"{path}/submissions")[0]["passed"]

    invalid = student.submit(assignment_id, student.create_run(spec | {"seed": 5}, 30))
    assert not invalid["withheld"] and "hidden" not in invalid["criteria"][-1]["text"]
    assert room.teacher.get(f"{path}/results")["students"][0]["result"]["submission"] == invalid["id"]
    assert room.teacher.get(f"{path}/leaderboard") == []
    student.submit(assignment_id, student.create_run(spec, 30))
    room.teacher.patch(path, closed=True)
    [item] = room.get_coursework(student)
    assert (item["withheld"], item["result"]["points"]) == (False, 1)
    assert item["result"]["score"] * 0.2 * ROW_COUNT % 1 == pytest.approx(0)


@pytest.mark.parametrize(
    ("changes", "expected_text"),
    [
        ({"spec": SMALL_SPEC | {"data": {"name": "iris"}}}, "every example"),
        ({"spec": SMALL_SPEC | {"data": {"name": "inline", "x": [[0], [1]], "y": [0, 1]}}}, "every example"),
        ({"spec": SMALL_SPEC | {"data": {"name": "sides"}}}, "every example"),
        ({"spec": SMALL_SPEC | {"data": {"name": "mnist"}}}, "at most 4600"),
        ({"spec": SMALL_SPEC | {"data": {"name": "mnist", "size": 99}}, "open": ["data.size"]}, "data.size"),
        ({"goal": {"metric": "train_loss", "at_most": 1}}, "test accuracy or test loss"),
        ({"open": ["data"]}, "data.name"),
    ],
)
def test_hidden_test_is_refused_where_it_cannot_hold(room, changes, expected_text):
    body = ASSIGNMENT | changes
    path = f"/api/assignments/{room.create_assignment(**changes)}"
    for response in (
        room.teacher.send_request("POST", f"{room.path}/assignments", body | {"hidden_test": True}),
        room.teacher.send_request("PATCH", path, {"hidden_test": True}),
    ):
        assert expected_text in expect_json(response, 422)["detail"]
    task = {name: body[name] for name in ("spec", "open", "goal")}
    response = room.teacher.send_request("POST", f"{room.path}/hidden-test-check", task)
    assert expected_text in expect_json(response)["problem"]


def test_table_that_room_can_read_cannot_be_hidden(room):
    spec = create_table_spec(room.teacher.upload(create_table_csv())["id"])
    path = f"/api/assignments/{room.create_assignment(spec=spec)}"
    body = ASSIGNMENT | {"spec": spec, "hidden_test": True}
    assert room.teacher.get_status("POST", f"{room.path}/assignments", body) == 422
    assert room.teacher.get_status("PATCH", path, {"hidden_test": True}) == 422


def test_goal_can_be_corrected_on_the_smallest_hidden_table(room):
    upload_id = room.teacher.upload(b"\n".join(create_table_csv().splitlines()[:101]))["id"]
    assignment_id = room.create_assignment(spec=create_table_spec(upload_id), hidden_test=True)
    goal = {"metric": "test_accuracy", "at_least": 0.5}
    assert room.teacher.patch(f"/api/assignments/{assignment_id}", goal=goal)["goal"]["at_least"] == 0.5


def test_finite_holdout_cannot_be_turned_on_after_a_submission(room):
    spec = {"kind": "network", "data": {"name": "digits", "size": 200}, "layers": []}
    assignment_id, student = room.create_assignment(spec=spec), room.join()
    student.submit(assignment_id, student.create_run(spec))
    response = room.teacher.send_request("PATCH", f"/api/assignments/{assignment_id}", {"hidden_test": True})
    assert response.status_code == 422 and "last submission counts" in response.text
