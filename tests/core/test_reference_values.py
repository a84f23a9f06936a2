"""Checks against published and analytically known results."""

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.nn.initializers import Initializer
from glassnet.core.nn.layer import Context
from glassnet.core.nn.regularizers import Dropout
from glassnet.core.runs.advance import Progress, advance
from glassnet.core.runs.spec import read_spec


def test_one_step_matches_matt_mazur_worked_example():
    run = Run(
        {
            "kind": "network",
            "data": {"name": "inline", "task": "regression", "x": [[0.05, 0.10]], "y": [[0.01, 0.99]]},
            "layers": [{"type": "dense", "units": 2}, {"type": "sigmoid"}],
            "output": "sigmoid",
            "optimizer": {"type": "sgd", "learning_rate": 0.5},
            "weights": {
                "0.weight": [[0.15, 0.20], [0.25, 0.30]],
                "0.bias": [0.35, 0.35],
                "2.weight": [[0.40, 0.45], [0.50, 0.55]],
                "2.bias": [0.60, 0.60],
            },
            "dtype": "float64",
        }
    ).train(steps=1)
    hidden_weights, output_weights = run.weights["0.weight"].ravel(), run.weights["2.weight"].ravel()
    assert run.history["train_loss"] == pytest.approx([0.298371109, 0.280471447], abs=1e-9)
    assert hidden_weights == pytest.approx([0.149780716, 0.199561432, 0.249751144, 0.299502287], abs=1e-9)
    assert output_weights == pytest.approx([0.358916480, 0.408666186, 0.511301270, 0.561370121], abs=1e-9)


def test_default_network_solves_spiral_on_nine_of_ten_seeds():
    target = {"metric": "test_accuracy", "at_least": 0.95}
    specs = [read_spec({"kind": "network", "seed": seed, "target": target}) for seed in range(10)]
    runs = [Progress(spec, spec.start(), 300 * spec.epoch_plan.steps_per_epoch) for spec in specs]
    advance(runs)
    assert sum(run.state.status == "finished" for run in runs) >= 9


@pytest.mark.parametrize("name", Initializer.get_variants())
def test_initializer_standard_deviation_matches_formula(name):
    expected_stds = {
        "glorot": (2 / 400) ** 0.5,
        "he": (2 / 100) ** 0.5,
        "uniform": 0.5 / 3**0.5,
        "normal": 0.5,
        "zero": 0,
    }
    layers = [{"units": 100}, {"units": 300}]
    weights = Run({"kind": "network", "layers": layers, "init": {"type": name, "bias": 0.25}}).weights
    assert weights["1.weight"].std() == pytest.approx(expected_stds[name], rel=0.02)
    assert weights["1.weight"].mean() == pytest.approx(0, abs=0.01)
    assert (weights["1.bias"] == 0.25).all()


def test_dropout_preserves_mean_and_resamples_mask_per_layer_and_step():
    x, layer, context = np.ones((1, 100, 100)), Dropout(rate=0.2), Context(True, seeds=[0], steps=[0])
    first, second = (layer.forward(x, context)[0] for _ in range(2))
    context.advance_step()
    next_step_output = layer.forward(x, context)[0]
    assert first.mean() == pytest.approx(1, abs=0.02)
    assert (first == 0).mean() == pytest.approx(0.2, abs=0.02)
    assert [(first + other == 0).mean() for other in (second, next_step_output)] == pytest.approx(
        [0.04] * 2, abs=0.01
    )
