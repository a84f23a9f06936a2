"""A grade result names each unmet condition with its value, and the checker validates control names."""

import pytest

from glassnet.app.lessons.loader import load_library
from tests.app.lessons.sample_lesson import LESSON_TOML, write_lesson
from tests.helpers.api_client import RemoteRun, expect_json


def submit_initial_preset(server, lesson, language="en"):
    details = expect_json(server.api.get(f"/api/lessons/{lesson}"))
    config, submission_type = (
        details["presets"][details["challenge"]["preset"]]["setup"],
        details["challenge"]["submit"],
    )
    submission = (
        RemoteRun(server, config).id
        if submission_type == "run"
        else config
        if submission_type == "setup"
        else -12.5
    )
    path = f"/api/lessons/{lesson}/submissions?lang={language}"
    return [
        criterion["text"]
        for criterion in expect_json(server.api.post(path, json={submission_type: submission}))["criteria"]
    ]


def test_each_condition_has_its_label_value_and_goal(server):
    corrupted_text, clean_text = submit_initial_preset(server, "denoising")[-2:]
    assert corrupted_text.startswith("Loss on corrupted inputs: ") and corrupted_text.endswith(
        "The goal is ≤ 0.77."
    )
    assert clean_text.startswith("Test loss: ") and clean_text.endswith("The goal is ≤ 0.4.")
    assert submit_initial_preset(server, "standardizing") == ["-12.5 is not correct. Work through it again."]
    assert submit_initial_preset(server, "boolean-functions", "zh")[1].startswith("线性可分")


@pytest.mark.slow
def test_built_in_grade_messages_are_specific_and_have_no_field_paths(server):
    for lesson in expect_json(server.api.get("/api/lessons")):
        for text in submit_initial_preset(server, lesson["id"]):
            assert "what the challenge asks for" not in text and "_" not in text, lesson["id"]


@pytest.mark.parametrize("name", ["optimizer.learning_rat", "kernel", "timelines"])
def test_unknown_control_is_reported_and_lesson_still_opens(tmp_path, name):
    write_lesson(
        tmp_path, config_toml=f'controls = ["timeline", "optimizer", "penalty.l2", "{name}"]\n{LESSON_TOML}'
    )
    library = load_library(tmp_path)
    [error] = library.errors
    assert f"controls.3: Unknown name {name}" in error
    assert list(library.lessons) == ["rates"]
