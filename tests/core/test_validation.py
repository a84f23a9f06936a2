"""The validation set, its metrics, and early stopping."""

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.runs.advance import Progress, advance
from glassnet.core.runs.spec import read_spec
from tests.helpers.api_client import RemoteRun as RemoteRun

DATA = {"name": "moons", "noise": 0.5, "size": 200, "test_share": 0.4, "validation_share": 0.3}
SPEC = {"kind": "network", "data": DATA, "layers": [{"units": 32}, {"type": "relu"}] * 2, "dtype": "float64"}
DIGITS = {"name": "digits", "size": 100, "validation_share": 0.2}


def test_splits_are_disjoint_and_test_set_does_not_depend_on_validation_share():
    split, split_without_validation = (
        read_spec(SPEC | {"data": DATA | {"validation_share": fraction}}).split for fraction in (0.3, 0)
    )
    assert [len(indices) for indices in (split.train, split.validation, split.test)] == [60, 60, 80]
    assert sorted([*split.train, *split.validation, *split.test]) == list(range(200))
    assert split.test.tolist() == split_without_validation.test.tolist()
    assert split.mean.ravel() == pytest.approx(split.x[split.train].mean(axis=0))


@pytest.mark.parametrize("changes", [{}, {"size": 3000}, {"test_share": 0}], ids=str)
def test_validation_metrics_score_validation_examples(changes):
    run = Run(SPEC | {"data": DATA | changes}).train(3)
    split = run.spec.split
    p, y = run.predict(split.x[split.validation]).ravel(), split.y[split.validation]
    assert run.metrics["validation_accuracy"] == pytest.approx(np.mean((p > 0.5) == y))
    assert run.metrics["validation_loss"] == pytest.approx(-np.log(np.where(y, p, 1 - p)).mean())
    assert len(run.history["validation_loss"]) == 4


@pytest.mark.parametrize(
    "spec",
    [
        {"kind": "autoencoder", "data": DIGITS},
        {"kind": "pretraining", "data": DIGITS, "pretraining": {"epochs": 1}},
        {"kind": "perceptron", "data": DATA},
    ],
    ids=lambda spec: spec["kind"],
)
def test_other_kinds_have_validation_loss(spec):
    metrics = Run(spec).train(7).metrics
    assert metrics["validation_loss"] not in (metrics["train_loss"], metrics["test_loss"])


def test_comparison_of_different_splits_matches_separate_runs():
    member_specs = [
        SPEC | {"data": DATA | {"test_share": test_fraction, "validation_share": 0.7 - test_fraction}}
        for test_fraction in (0.4, 0.2)
    ]
    members = Run({"kind": "comparison", "runs": member_specs}).train(3).state.members
    assert [member.metrics for member in members] == [Run(member).train(3).metrics for member in member_specs]


@pytest.mark.parametrize("target", [{"patience": 15}, {"patience": 1000, "epoch": 80}], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_early_stopping_restores_best_validation_epoch(seed, target):
    spec = SPEC | {"seed": seed}
    run = Run(spec | {"target": target}).train(500)
    stop_epoch = target.get("epoch") or run.best_epoch + 15
    assert (run.state.status, run.state.clock.epoch) == ("finished", stop_epoch)
    assert run.best_epoch == 1 + run.history["validation_loss"][1:].argmin() < stop_epoch
    best_run = Run(spec).train(run.best_epoch)
    assert run.metrics == best_run.metrics
    np.testing.assert_array_equal(run.weights["0.weight"], best_run.weights["0.weight"])


def test_early_stopping_does_not_depend_on_slices():
    spec = read_spec(SPEC | {"target": {"patience": 5}})
    progress = Progress(spec, spec.start(), 0)
    while progress.state.status == "going":
        progress.goal += 2
        advance([progress])
    uninterrupted_state = Run(spec).train(500).state
    assert (progress.state.clock, progress.state.metrics) == (
        uninterrupted_state.clock,
        uninterrupted_state.metrics,
    )


def test_stopped_run_replays_and_larger_validation_share_restarts_it(server):
    run = RemoteRun(server, SPEC | {"target": {"patience": 5}}, epochs=500)
    report = run.get()
    assert (report["state"], report["epoch"]) == ("finished", report["best_epoch"] + 5)
    assert run.replay().get()["metrics"] == report["metrics"]
    assert run.edit(batch_size=5)["state"] == "finished"
    assert run.edit(data=DATA | {"validation_share": 0.4})["epoch"] == 0


@pytest.mark.parametrize(
    ("changes", "error_message"),
    [
        ({"data": DATA | {"validation_share": 0.6}}, "No examples would be left"),
        ({"data": DATA | {"validation_share": 0}, "target": {"patience": 3}}, "Early stopping needs"),
    ],
)
def test_invalid_validation_settings_are_rejected(changes, error_message):
    with pytest.raises(ValueError, match=error_message):
        read_spec(SPEC | changes)
