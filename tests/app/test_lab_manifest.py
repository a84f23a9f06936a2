"""The lab manifest agrees with the specs and metrics, and one entry is enough to add a lab."""

import pytest

from glassnet.app.catalog.lab_entries import get_metric_entries, list_lab_entries
from glassnet.app.labs import LABS
from glassnet.core.runs.metrics import METRICS, Metric, get_metric, register_metric
from glassnet.core.runs.spec import read_spec
from tests.helpers.classroom_client import AUTH_FLAGS, Room
from tests.helpers.server import ROOT
from tests.helpers.toy_lab_project import create_toy_lab_project


@pytest.mark.parametrize("lab", [lab for lab in LABS if lab.kind], ids=lambda lab: lab.path)
def test_default_spec_has_the_goal_metrics_and_editable_settings(lab):
    spec = read_spec({**lab.default_spec, "kind": lab.kind})
    assert lab.goal_metrics
    assert set(lab.goal_metrics) <= set(spec.metric_names)
    assert all(METRICS[name].default_goal is not None for name in lab.goal_metrics)
    assert {path for setting in lab.editable_settings for path in setting.paths} <= spec.model_dump().keys()


def test_script_packages_match_the_index_modules():
    package_names = {path.parent.name for path in ROOT.glob("static/js/labs/*/index.ts")}
    assert {lab.script_package for lab in LABS if lab.script_package} == package_names


def test_entries_are_translated_and_list_panels():
    english, chinese = list_lab_entries("en"), list_lab_entries("zh")
    assert all(entry.panels for entry in english)
    assert english[0].title != chinese[0].title
    assert get_metric_entries("en")["test_loss"].label != get_metric_entries("zh")["test_loss"].label


@pytest.mark.parametrize("name", ["test_accuracy", "2.test_accuracy", "random_test_accuracy"])
def test_derived_metric_name_keeps_direction_and_format(name):
    metric = get_metric(name)
    assert (metric.is_higher_better, metric.format, metric.is_held_out) == (True, "percent", True)


def test_conflicting_metric_definition_is_rejected():
    with pytest.raises(ValueError, match="'train_loss' is already defined"):
        register_metric("train_loss", Metric("Another label"))


@pytest.mark.slow
def test_toy_lab_is_listed_compared_and_graded(start_server, tmp_path):
    create_toy_lab_project(tmp_path)
    room = Room(start_server(*AUTH_FLAGS, env={"PYTHONPATH": str(tmp_path)}))
    student = room.join()

    [lab] = [entry for entry in student.get("/api/catalog/labs") if entry["path"] == "/toy"]
    assert "position" in lab["panels"]
    assert lab["goal_metrics"] == ["distance"]
    assert student.get("/api/catalog/metrics")["distance"]["default_goal"] == 0.01

    spec = lab["default_spec"] | {"kind": lab["kind"]}
    comparison = {"kind": "comparison", "runs": [spec, spec | {"step_size": 0.5}]}
    members = student.create("/api/runs?epochs=2", comparison)["members"]
    assert [member["metrics"]["distance"] for member in members] == [0.75**2, 0.5**2]

    assignment_id = room.create_assignment(
        spec=spec, open=["step_size"], goal={"metric": "distance", "at_most": 0.01}
    )
    run_id = student.create_run(spec | {"step_size": 0.5}, epochs=10)
    assert student.submit(assignment_id, run_id)["passed"]
