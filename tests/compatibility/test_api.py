"""Programs and lessons that were written for release 0.1.0 keep working, with the same numbers."""

import doctest
import subprocess
import sys

import pytest

from glassnet.core import Run as LocalRun
from glassnet.core import open_table
from tests.compatibility.recordings import RECORDINGS_DIRECTORY, assert_contains, read_recording
from tests.compatibility.schema_fields import list_public_names
from tests.helpers.api_client import RemoteRun, expect_json

RECORDED_RUNS = read_recording("runs")


def test_routes_and_json_fields_still_exist(server):
    current = list_public_names(expect_json(server.api.get("/openapi.json")))
    missing = {
        route: missing_fields
        for route, fields in read_recording("api").items()
        if (missing_fields := set(fields) - set(current.get(route, ())))
    }
    assert missing == {}


@pytest.mark.parametrize("name", RECORDED_RUNS)
def test_recorded_timeline_replays_to_same_result(server, name):
    run = RemoteRun(server, RECORDED_RUNS[name]["timeline"])
    assert_contains(run.get(), RECORDED_RUNS[name]["result"])
    assert_contains(
        {key: values[:3] for key, values in run.get_weights().items()}, RECORDED_RUNS[name]["weights"]
    )
    assert_contains(run.replay().get(), RECORDED_RUNS[name]["result"])


def test_documented_python_examples_give_same_output():
    source = (RECORDINGS_DIRECTORY / "python_examples.txt").read_text("utf-8")
    examples = doctest.DocTestParser().get_doctest(source, {}, "release 0.1.0", None, 0)
    failed_count, attempted_count = doctest.DocTestRunner(verbose=False).run(examples)
    assert (failed_count, attempted_count > 15) == (0, True)


def test_documented_python_attributes_exist(tmp_path):
    (tmp_path / "table.csv").write_text("a,label\n" + "1,x\n2,y\n" * 5)
    run = LocalRun({"kind": "network", "data": {"name": "upload", "id": open_table(tmp_path / "table.csv")}})
    assert run.train(steps=2).state.clock.step == 2
    assert LocalRun({"kind": "network", "data": {"name": "digits"}}).spec.data.class_names[9] == "9"


@pytest.mark.slow
def test_teacher_lesson_passes_checker_and_is_served(start_server):
    checker_command = [sys.executable, "-m", "glassnet.app.lessons", RECORDINGS_DIRECTORY / "lessons"]
    result = subprocess.run(checker_command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr

    server = start_server("--lessons-dir", str(RECORDINGS_DIRECTORY / "lessons"))
    assert "266 penguins" in server.api.get("/lessons/penguin-rates").text
    setup = expect_json(server.api.get("/api/lessons/penguin-rates"))["presets"]["slow"]["setup"]
    run = RemoteRun(server, setup | {"optimizer": {"type": "sgd", "learning_rate": 0.1}}, epochs=10)
    assert expect_json(server.api.post("/api/lessons/penguin-rates/submissions", json={"run": run.id}))[
        "passed"
    ]
