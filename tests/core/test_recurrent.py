"""Recurrent layers, the `first_bit` task and their visualizations.

The tests that cover every layer type check the recurrent layers' gradients.
"""

import numpy as np
import pytest
from pydantic import ValidationError

from glassnet.core import Run
from glassnet.core.labs.recurrent.visualizations import (
    MAX_EXAMPLE_COUNT,
    GradientFlow,
    InitialGradientFlow,
    UnrolledStates,
)
from glassnet.core.visualizations.base import RenderContext, Visualization
from glassnet.core.visualizations.compute_budget import sample_training_batch
from tests.helpers.server import require_torch

for_each_recurrent_layer = pytest.mark.parametrize("layer", ["rnn", "lstm"])


def create_run(layer, length=7, preceding_layers=(), following_layers=(), **fields):
    layers = [
        *preceding_layers,
        {"type": layer, "units": 3} if isinstance(layer, str) else layer,
        *following_layers,
    ]
    data = {"name": "first_bit", "length": length, "size": 20}
    return Run({"kind": "network", "data": data, "layers": layers, "dtype": "float64"} | fields)


@np.errstate(over="ignore")  # worker processes also ignore overflow
def render_visualization(visualization, run):
    return visualization.draw(RenderContext(run.spec, run.state))


def test_only_first_bit_determines_label():
    split = create_run("rnn", data={"name": "first_bit", "length": 30, "distraction": 0.25}).spec.split
    first_inputs, later_inputs = split.x[:, 0, 0], split.x[:, 1:, 0]
    assert (first_inputs == 2 * split.y - 1).all()
    assert first_inputs.mean() == 0
    assert set(later_inputs.flat) == {-0.25, 0.25}
    assert np.abs(first_inputs @ np.sign(later_inputs) / len(first_inputs)).max() < 0.15


def test_forget_bias_affects_only_forget_gate():
    weights = create_run({"type": "lstm", "units": 2, "forget_bias": 3}).weights
    assert (weights["0.bias_ih_l0"] + weights["0.bias_hh_l0"]).tolist() == [0, 0, 3, 3, 0, 0, 0, 0]


@for_each_recurrent_layer
@pytest.mark.parametrize("data", ["spiral", "digits"])
def test_non_sequence_data_is_rejected(layer, data):
    with pytest.raises(ValidationError, match=r"needs sequences, \[time\]\[features\]"):
        create_run(layer, data={"name": data})


@for_each_recurrent_layer
def test_vanishing_gradient_is_flushed_to_zero_before_becoming_subnormal(layer):
    run = create_run(layer, length=400, dtype="float32", init={"type": "uniform", "scale": 0.5})
    trace = run.spec.build_network(run.state).forward(sample_training_batch(run.spec, 8)[0])
    magnitudes = np.abs(
        run.spec.layers[0].backward_through_time(np.ones_like(trace.values[1]), trace.caches[0]).h
    )
    assert not magnitudes[0].any()
    assert magnitudes[magnitudes > 0].min() >= np.finfo(np.float32).tiny


@for_each_recurrent_layer
def test_gradient_norm_at_each_time_step_matches_pytorch(layer):
    torch, run = require_torch(), create_run(layer).train(2)
    weights = {name: torch.tensor(array) for name, array in run.weights.items()}
    cell = (torch.nn.RNNCell if layer == "rnn" else torch.nn.LSTMCell)(1, 3).double()
    cell.load_state_dict({name: weights[f"0.{name}_l0"] for name in cell.state_dict()})
    x, y = (
        torch.tensor(batch_array[0]).double()
        for batch_array in sample_training_batch(run.spec, MAX_EXAMPLE_COUNT)
    )
    state, states = None, []
    for x_t in x:
        state = cell(x_t.T, state)
        states.append({"h": state} if layer == "rnn" else dict(zip("hc", state, strict=True)))
    a = states[-1]["h"] @ weights["1.weight"].T + weights["1.bias"]
    loss = torch.nn.functional.binary_cross_entropy_with_logits(a, y.T, reduction="sum")

    arrays = render_visualization(GradientFlow(), run).arrays
    assert arrays.keys() == states[0].keys()
    for name, magnitudes in arrays.items():
        gradients = torch.autograd.grad(
            loss, [step_values[name] for step_values in states], retain_graph=True
        )
        np.testing.assert_allclose(
            magnitudes, [gradient.norm(dim=1).mean() for gradient in gradients], rtol=1e-9
        )


def test_initial_gradient_norms_are_unchanged_by_training():
    run = create_run("rnn")
    initial_norms = render_visualization(GradientFlow(), run).arrays["h"]
    assert (render_visualization(InitialGradientFlow(), run.train(2)).arrays["h"] == initial_norms).all()
    assert (render_visualization(GradientFlow(), run).arrays["h"] != initial_norms).all()


def test_displayed_values_satisfy_lstm_equations():
    arrays = render_visualization(UnrolledStates(), create_run("lstm").train(2)).arrays
    f, i, g, o, c, h = (arrays[name] for name in "figoch")
    np.testing.assert_allclose(c, f * np.pad(c, [(0, 0), (1, 0)])[:, :-1] + i * g, atol=1e-6)
    np.testing.assert_allclose(h, o * np.tanh(c), atol=1e-6)


@for_each_recurrent_layer
def test_final_outputs_match_predictions_with_and_without_first_bit_flipped(layer):
    run = create_run(
        layer, preceding_layers=[{"type": "dropout"}], following_layers=[{"units": 4}, {"type": "batch_norm"}]
    ).train(2)
    arrays, info = render_visualization(UnrolledStates(example=10**9), run)
    original_and_flipped = np.stack([arrays["x"]] * 2)[..., None]
    original_and_flipped[1, 0] *= -1
    assert info["label"] == (arrays["x"][0] > 0)
    np.testing.assert_allclose(arrays["answers"][:, -1], run.predict(original_and_flipped)[:, 0], atol=1e-6)


@for_each_recurrent_layer
@pytest.mark.parametrize(("length", "scale"), [(1, 0.5), (40, 1e6)])
def test_supported_visualizations_are_finite(layer, length, scale):
    run = create_run(layer, length, init={"type": "normal", "scale": scale}).train(1)
    default_visualizations = [
        visualization_type()
        for visualization_type in Visualization.get_variants().values()
        if not any(field.is_required() for field in visualization_type.model_fields.values())
    ]
    results = {
        visualization.type: render_visualization(visualization, run)
        for visualization in default_visualizations
        if visualization.supports_spec(run.spec)
    }
    assert {"steps", "lookback", "health"} <= results.keys()
    assert all(
        np.isfinite(array).all()
        for visualization in results.values()
        if visualization
        for array in visualization.arrays.values()
    )
