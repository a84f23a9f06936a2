"""Lesson formula functions for likelihood and model selection."""

import numpy as np
import pytest

from glassnet.app.lessons.functions.likelihood import compute_cross_entropy
from glassnet.app.lessons.functions.selection import select_best
from glassnet.app.lessons.run_context import LazyRunContext
from glassnet.core.runs.spec import read_spec


@pytest.mark.parametrize("loss", ["cross_entropy", "squared"])
def test_cross_entropy_matches_the_predicted_probabilities_for_either_training_loss(loss):
    spec = read_spec({"kind": "network", "data": {"name": "blobs"}, "layers": [], "loss": loss})
    run, split = LazyRunContext(spec, 2), spec.split
    probabilities = spec.predict(run.state, split.x[split.train])
    expected = -np.log(probabilities[np.arange(len(split.train)), split.y[split.train]]).mean()
    assert compute_cross_entropy(run) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("metric", ["test_accuracy", "test_loss"])
def test_select_best_follows_the_direction_of_the_metric_and_returns_ties(metric):
    member_specs = [
        {
            "kind": "network",
            "data": {"name": "circle"},
            "optimizer": {"type": "adam", "learning_rate": learning_rate},
        }
        for learning_rate in (0.03, 1e-5, 0.03)
    ]
    comparison = LazyRunContext(read_spec({"kind": "comparison", "runs": member_specs}), 10)
    assert [member.spec.optimizer.learning_rate for member in select_best(comparison, metric)] == [0.03, 0.03]
