"""Run termination, edits and edge-case data."""

from math import isfinite

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.errors import InputError
from glassnet.core.optimizers import Optimizer
from glassnet.core.runs.advance import Progress, advance
from tests.core.spec_generators import snapshot_state

pytestmark = pytest.mark.filterwarnings("error")  # NumPy warnings must not reach users' notebooks

XOR = {"name": "inline", "x": [[0, 0], [0, 1], [1, 0], [1, 1]], "y": [0, 1, 1, 0]}
BATCH_NORM_LAYERS = [{"type": "dense"}, {"type": "batch_norm"}, {"type": "tanh"}]


def create_run(**fields):
    return Run({"kind": "network"} | fields)


def edit_run(run, **changes):
    run.spec = run.spec.with_changes(changes)
    run.state = run.spec.resume(run.state)
    return run


def is_finite(state):
    return all(np.isfinite(array).all() for array in state.arrays.values()) and all(
        map(isfinite, state.metrics.values())
    )


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("name", Optimizer.get_variants())
def test_diverged_run_keeps_last_finite_state(name, dtype):
    run = create_run(data={"name": "plane"}, optimizer={"type": name, "learning_rate": 1e9}, dtype=dtype)
    run.train(epochs=50)
    assert run.state.status == "diverged"
    assert is_finite(run.state)
    replayed = Run(run.spec).train(steps=run.state.clock.step).state
    assert (
        snapshot_state(replayed._replace(status="diverged"))
        == snapshot_state(run.state)
        == snapshot_state(run.train(epochs=1).state)
    )


def test_gradual_divergence_stops_while_finite_and_recovers_with_lower_rate():
    unstable_optimizer = {"type": "sgd", "learning_rate": 2.5}
    run = create_run(
        data={"name": "plane"}, layers=[], optimizer=unstable_optimizer, batch_size=250, dtype="float64"
    )
    assert run.train(epochs=100).state.status == "diverged"
    assert run.state.clock.epoch > 5
    assert run.history["train_loss"][-1] == run.metrics["train_loss"] > 1e6

    edit_run(run, optimizer=unstable_optimizer | {"learning_rate": 0.5}).train(epochs=100)
    assert run.state.status == "going"
    assert run.metrics["test_loss"] < 1e-9


def test_loss_increase_from_edit_is_not_divergence():
    line_data = {"name": "inline", "task": "regression", "x": [[0], [1]], "y": [0, 1]}
    run = edit_run(create_run(data=line_data), data=line_data | {"y": [0, 1e6]}).train(epochs=3)
    assert (run.state.status, run.state.clock.epoch) == ("going", 3)


def test_overflowing_initialization_diverges_at_step_zero():
    run = create_run(layers=[{"units": 8}] * 10, init={"type": "normal", "scale": 1e6})
    assert (run.train(epochs=1).state.status, run.state.clock.step) == ("diverged", 0)


def test_run_finishes_at_target_epoch_and_resumes_when_target_is_removed():
    run = create_run(target={"epoch": 3}).train(epochs=10)
    assert (run.state.status, run.state.clock.epoch) == ("finished", 3)
    assert snapshot_state(edit_run(run, target=None).train(epochs=2).state) == snapshot_state(
        create_run().train(epochs=5).state
    )


def test_run_finishes_in_first_epoch_that_meets_target():
    run = create_run(target={"metric": "train_loss", "at_most": 0.6}).train(epochs=200)
    *earlier_losses, last_loss = run.history["train_loss"]
    assert run.state.status == "finished"
    assert last_loss <= 0.6 < min(earlier_losses)


def test_checkpoints_are_spaced_logarithmically_and_match_replay():
    spec = create_run().spec
    run = Progress(spec, spec.start(), goal=16 * spec.epoch_plan.steps_per_epoch, checkpoint_density=2)
    advance([run])
    assert [state.clock.epoch for state in run.checkpoints] == [1, 2, 3, 4, 6, 8, 12, 16]
    assert snapshot_state(run.checkpoints[4]) == snapshot_state(Run(spec).train(epochs=6).state)


def test_batch_size_above_dataset_size_equals_full_batch():
    oversized_batch_state, full_batch_state = (
        create_run(batch_size=size).train(epochs=3).state for size in (10**9, 250)
    )
    assert snapshot_state(oversized_batch_state) == snapshot_state(full_batch_state)
    assert oversized_batch_state.clock.step == 3


def test_shrinking_dataset_mid_epoch_ends_epoch():
    run = edit_run(create_run().train(steps=7), data={"size": 20}).train(steps=1)
    assert run.state.clock == (8, 1, 0)


def test_changing_optimizer_resets_optimizer_state():
    run = edit_run(create_run(shuffle=False).train(epochs=2), optimizer={"type": "adamw"})
    weights = {name: array.tolist() for name, array in run.weights.items()}
    fresh_run = Run(run.spec.with_changes({"weights": weights}))
    assert run.train(epochs=1).metrics == fresh_run.train(epochs=1).metrics


def test_single_class_is_learned():
    assert create_run(data=XOR | {"y": [0] * 4}).train(epochs=50).metrics["train_accuracy"] == 1


def test_single_example_is_learned_and_never_held_out():
    run = create_run(data=XOR | {"x": [[1, 2]], "y": [1], "test_share": 0.9}).train(epochs=50)
    assert run.metrics == {"train_loss": pytest.approx(0, abs=0.01), "train_accuracy": 1}


def test_batch_norm_with_batch_size_one_uses_running_statistics():
    run = create_run(data={"name": "gauss"}, layers=BATCH_NORM_LAYERS, batch_size=1).train(epochs=2)
    assert run.metrics["test_accuracy"] > 0.98
    assert (run.weights["1.running_var"] == 1).all()


@pytest.mark.parametrize("output", ["sigmoid", "softmax", "tanh", "linear"])
@pytest.mark.parametrize("name", ["circle", "rings"])
def test_accuracy_metric_matches_predictions(name, output):
    run = create_run(data={"name": name, "size": 1500, "noise": 0.3}, output=output).train(epochs=3)
    split = run.spec.split
    y_hat = run.predict(split.x[split.test])
    threshold = 0 if output == "tanh" else 0.5
    classes = y_hat.argmax(axis=1) if y_hat.shape[1] > 1 else y_hat[:, 0] > threshold
    assert run.metrics["test_accuracy"] == pytest.approx(np.mean(classes == split.y[split.test]))
    assert run.metrics["test_accuracy"] == pytest.approx(run.state.metrics["test_accuracy"], abs=0.05)


def test_ablated_unit_acts_as_zero_outgoing_weights_and_preserves_them():
    run = create_run(silenced=[{"layer": 1, "unit": 2}], penalty={"l2": 0.1})
    initial_outgoing_weights = run.weights["4.weight"][:, 2]
    weights = run.train(epochs=2).weights
    assert np.array_equal(weights["4.weight"][:, 2], initial_outgoing_weights)
    weights["4.weight"][:, 2] = 0
    assert (
        create_run(weights={name: array.tolist() for name, array in weights.items()}).metrics == run.metrics
    )


def test_setting_weight_changes_only_that_weight_and_recomputes_metrics():
    run = create_run()
    expected, metrics = run.weights, run.metrics
    expected["2.weight"][1, 3] = 5
    run.state = run.spec.with_weight(run.state, "2.weight", [1, 3], 5)
    np.testing.assert_equal(run.weights, expected)
    assert run.metrics != metrics


def test_negative_running_variance_is_rejected():
    run = create_run(layers=BATCH_NORM_LAYERS)
    with pytest.raises(InputError, match="value: A variance"):
        run.spec.with_weight(run.state, "1.running_var", [0], -1)


@pytest.mark.parametrize("x", [[], [1, 2], [[1]], [[1, 2], [3]], [["a", "b"]], [[1, np.nan]], None], ids=str)
def test_predict_rejects_malformed_examples(x):
    with pytest.raises(InputError, match=r"x: (Expected|All rows)"):
        create_run().predict(x)


@pytest.mark.parametrize(
    ("fields", "error_pattern"),
    [
        ({"data": {"inputs": []}}, "inputs: Choose at least one"),
        ({"data": {"inputs": ["x1", "x1"]}}, "inputs: .* each once"),
        ({"data": {"name": "sine", "inputs": ["x2"]}}, "inputs: Choose"),
        ({"data": {"size": 10**12}}, "size"),
        ({"data": XOR | {"x": []}}, "x: Expected at least one"),
        ({"data": XOR | {"x": [[]] * 4}}, "x: Expected at least one"),
        ({"data": XOR | {"x": [[1], [1, 2]]}}, r"x\n.*All rows must have"),
        ({"data": XOR | {"x": [[10**400]] * 4}}, r"x\n.*Expected only numbers"),
        ({"data": XOR | {"y": [0]}}, "y: Expected one entry"),
        ({"data": XOR | {"y": [0, 1, 0.5, -1]}}, "y: .* integer class label"),
        ({"data": XOR | {"y": [[]] * 4, "task": "regression"}}, "y: .* targets"),
        ({"data": XOR, "target": {"metric": "test_loss", "at_most": 1}}, "target.metric"),
        ({"layers": [{"units": 3}, {"type": "maxout"}]}, "layers.1.pieces"),
        ({"layers": [{"units": 1024}] * 200}, "layers: .* parameters"),
        ({"layers": [{"units": 1024}] * 3, "data": {"size": 10**5}, "batch_size": 10**5}, "batch_size"),
        ({"layers": [{"units": 1024}] * 4, "data": {"size": 10**5}}, "data: Evaluation"),
        ({"colour": "red", "seed": -1}, "errors for the spec"),
        ({"output": "linear", "loss": "cross_entropy"}, "loss: Cross-entropy needs"),
        ({"optimizer": {"learning_rate": np.nan}}, "learning_rate"),
        ({"weights": {"1.weight": [1]}}, "weights.1.weight: Choose"),
        ({"weights": {"0.bias": [1]}}, r"weights.0.bias: .* \[8\]"),
        ({"layers": BATCH_NORM_LAYERS, "weights": {"1.running_var": [-1] * 8}}, "running_var: A variance"),
        ({"silenced": [{"layer": 3, "unit": 0}]}, "silenced"),
        ({"colour": "red"}, "colour"),
    ],
)
def test_invalid_spec_error_names_field(fields, error_pattern):
    with pytest.raises(ValueError, match=error_pattern):
        create_run(**fields)
