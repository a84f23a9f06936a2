"""Custom lessons on a real server, and the grading of their challenges."""

import tomllib

import pytest

from tests.app.lessons.sample_lesson import LESSON_TOML, build_lesson_toml, write_lesson
from tests.helpers.api_client import RemoteRun, expect_json
from tests.helpers.server import run_server

INITIAL_SPEC = tomllib.loads(LESSON_TOML)["presets"]["slow"]["setup"]
SOLUTION_SPEC = INITIAL_SPEC | {"optimizer": {"type": "adam", "learning_rate": 0.03}}
BOWL_SPEC = {"kind": "surface", "surface": {"name": "bowl"}, "optimizer": {"type": "sgd", "learning_rate": 1}}
LESSON_TOMLS = {
    "rates": LESSON_TOML,
    "broken": LESSON_TOML.replace("epochs = 5", "epochs = -5"),
    "number": build_lesson_toml(
        "/backprop", "{}", "{}", 'check = "near(answer, backprop(slow).loss, 0.001)", solution = 0.298'
    ),
    "step": build_lesson_toml(
        "/backprop",
        "{}",
        "{ learning_rate = 10 }",
        'open = ["learning_rate"], check = "backprop(student).update.loss < 0.2", solution = "solved"',
    ),
    "bowl": build_lesson_toml(
        "/optimizers",
        '{ kind = "surface", surface.name = "bowl", optimizer.type = "sgd" }',
        '{ kind = "surface" }',
        'open = ["optimizer"], goal = { metric = "arrival", at_most = 150 }, solution = "solved"',
    ),
}


@pytest.fixture(scope="module")
def lesson_server(tmp_path_factory):
    lessons_directory = tmp_path_factory.mktemp("lessons")
    for name, config_toml in LESSON_TOMLS.items():
        write_lesson(lessons_directory, name, config_toml)
    with run_server("--lessons-dir", str(lessons_directory)) as server:
        yield server


def post_submission(server, lesson="rates", **submission):
    return server.api.post(f"/api/lessons/{lesson}/submissions", json=submission)


def submit_and_get_failure_text(server, run):
    grade_result = expect_json(post_submission(server, run=run.id))
    unmet_texts = [criterion["text"] for criterion in grade_result["criteria"] if not criterion["met"]]
    assert grade_result["passed"] == (not unmet_texts)
    return " ".join(unmet_texts)


def test_custom_lessons_are_listed_after_course_and_invalid_one_is_reported(lesson_server):
    lessons = expect_json(lesson_server.api.get("/api/lessons"))
    parts = [lesson["part"] for lesson in lessons if lesson["part"]]
    assert parts == sorted(parts)
    assert [lesson["id"] for lesson in lessons[len(parts) :]] == ["bowl", "number", "rates", "step"]
    for report in lesson_server.log.read_text(), lesson_server.api.get("/lessons").text:
        assert "lesson.toml: presets.slow.epochs: Expected a number" in report
    assert lesson_server.api.get("/lessons/broken").status_code == 404


def test_lesson_load_errors_are_hidden_from_students(start_server, tmp_path):
    write_lesson(tmp_path, config_toml=LESSON_TOMLS["broken"])
    flags = "--lessons-dir", str(tmp_path), "--public-url", "http://classroom.test", "--open-to-all"
    index_html = start_server(*flags).api.get("/lessons").text
    assert "/lessons/layers" in index_html
    assert "lesson.toml" not in index_html


def test_lesson_page_uses_requested_language_or_falls_back(lesson_server):
    assert "线性叠线性" in lesson_server.api.get("/lessons/layers?lang=zh").text
    assert "There are 100 points." in lesson_server.api.get("/lessons/rates?lang=zh").text
    assert "Train it, then add one thing" in lesson_server.api.get("/lessons/layers?lang=en").text


def test_solution_is_not_sent_to_client(lesson_server):
    assert list(expect_json(lesson_server.api.get("/api/lessons/rates"))["presets"]) == ["slow"]
    assert "0.298" not in lesson_server.api.get("/lessons/number").text


def test_run_passes_when_goal_is_met_with_allowed_changes(lesson_server):
    run = RemoteRun(lesson_server, INITIAL_SPEC, epochs=3)
    assert "Training accuracy" in submit_and_get_failure_text(lesson_server, run)
    run.edit(optimizer=SOLUTION_SPEC["optimizer"], target={"epoch": 35})
    run.train(epochs=30)
    assert submit_and_get_failure_text(lesson_server, run) == ""


def test_disallowed_data_change_fails_even_if_reverted(lesson_server):
    # Changing `name` keeps the split, so the run continues. Changing `size` would restart it.
    run = RemoteRun(
        lesson_server, SOLUTION_SPEC | {"data": INITIAL_SPEC["data"] | {"name": "gauss"}}, epochs=30
    )
    assert "must keep their original values" in submit_and_get_failure_text(lesson_server, run)
    run.edit(data=INITIAL_SPEC["data"])
    run.train(epochs=5)
    assert "must keep their original values" in submit_and_get_failure_text(lesson_server, run)


def test_explicit_initial_weights_fail(lesson_server):
    run = RemoteRun(
        lesson_server,
        INITIAL_SPEC | {"weights": RemoteRun(lesson_server, SOLUTION_SPEC, epochs=30).get_weights()},
    )
    assert run.get()["metrics"]["train_accuracy"] >= 0.95
    assert "Weights" in submit_and_get_failure_text(lesson_server, run)


def test_manual_weight_edit_fails_until_seek_before_it(lesson_server):
    run = RemoteRun(lesson_server, SOLUTION_SPEC, epochs=30)
    with run.subscribe() as subscriber:
        subscriber.execute("weight", name="0.bias", index=[0], value=0.1)
    assert "by hand" in submit_and_get_failure_text(lesson_server, run)
    run.seek(29)
    assert submit_and_get_failure_text(lesson_server, run) == ""


def test_epoch_and_parameter_budgets_are_enforced(lesson_server):
    assert (
        submit_and_get_failure_text(lesson_server, RemoteRun(lesson_server, SOLUTION_SPEC, epochs=41))
        == "Epochs: 41, of at most 40."
    )
    wide_spec = SOLUTION_SPEC | {"layers": [{"type": "dense", "units": 50}, {"type": "relu"}]}
    assert (
        submit_and_get_failure_text(lesson_server, RemoteRun(lesson_server, wide_spec, epochs=30))
        == "Parameters: 201, of at most 200."
    )


def test_wrong_run_kind_fails(lesson_server):
    assert "Lab" in submit_and_get_failure_text(lesson_server, RemoteRun(lesson_server, BOWL_SPEC))


def test_unconverged_run_fails_convergence_goal(lesson_server):
    grade_result = expect_json(
        post_submission(lesson_server, "bowl", run=RemoteRun(lesson_server, BOWL_SPEC, epochs=1).id)
    )
    assert not grade_result["passed"]
    assert (
        grade_result["criteria"][-1]["text"]
        == "It has not converged to the minimum. It must converge by step 150."
    )


def test_single_member_comparison_is_graded_as_its_run(lesson_server):
    for member_count, passed in (1, True), (2, False):
        run = RemoteRun(lesson_server, {"kind": "comparison", "runs": [BOWL_SPEC] * member_count}, epochs=200)
        assert expect_json(post_submission(lesson_server, "bowl", run=run.id))["passed"] is passed


@pytest.mark.parametrize(
    ("config", "passed"),
    [
        ({}, False),
        ({"learning_rate": 10, "step": 3}, True),
        ({"learning_rate": 10, "y": [0.75, 0.77]}, False),
    ],
)
def test_config_submission_passes_only_with_allowed_changes(lesson_server, config, passed):
    assert expect_json(post_submission(lesson_server, "step", setup=config))["passed"] is passed


@pytest.mark.parametrize(("answer", "passed"), [(0.2984, True), (0.28, False)])
def test_numeric_answer_is_graded(lesson_server, answer, passed):
    assert expect_json(post_submission(lesson_server, "number", answer=answer))["passed"] is passed


def test_invalid_submission_error_names_field(lesson_server):
    assert expect_json(post_submission(lesson_server, answer=1), 422)["detail"].startswith("run: ")
    assert expect_json(post_submission(lesson_server, "step", setup={"learning_rate": -1}), 422)[
        "detail"
    ].startswith("learning_rate: ")
    assert post_submission(lesson_server, run="gone").status_code == 404
