"""The bundled image datasets, and networks trained on them."""

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.runs.spec import read_spec
from glassnet.core.visualizations.base import RenderContext, Visualization
from tests.core.spec_generators import snapshot_state

RELU, POOL = {"type": "relu"}, {"type": "max_pool"}
CNN_LAYERS = [{"type": "conv", "size": 5}, RELU, POOL, {"type": "conv", "filters": 16, "size": 5}, RELU, POOL]
RESIDUAL_LAYERS = [{"type": "conv", "padding": 1}, {"type": "batch_norm"}, RELU, {"type": "dropout"}]
BLOCK_LAYERS = [
    {"type": "residual", "layers": RESIDUAL_LAYERS},
    {"type": "branches"},
    {"type": "global_avg_pool"},
]


def build_spec(name, **fields):
    return read_spec({"kind": "network", "data": {"name": name}} | fields)


@pytest.mark.parametrize(
    ("name", "image_count", "side_length"),
    [("digits", 1797, 8), ("mnist", 5000, 28), ("fashion", 12_000, 28)],
)
def test_image_dataset_is_complete_and_balanced_with_20_percent_test_split(name, image_count, side_length):
    split = build_spec(name).split
    assert split.x.shape == (image_count, 1, side_length, side_length)
    assert (split.x.min(), split.x.max()) == (0, 1)
    assert len(split.test) == round(image_count / 5)
    assert np.bincount(split.y[:100]).tolist() == [10] * 10


def test_runs_share_one_copy_of_the_images():
    first_spec = build_spec("digits")
    assert build_spec("digits", layers=[], batch_size=7).examples is first_spec.examples
    assert np.shares_memory(build_spec("digits", seed=1).split.x, first_spec.split.x)


def test_exact_metrics_agree_with_predictions():
    run = Run(build_spec("mnist", layers=[])).train(steps=20)
    split = run.spec.split
    is_correct = run.predict(split.x[split.test]).argmax(axis=1) == split.y[split.test]
    assert run.metrics["test_accuracy"] == pytest.approx(is_correct.mean())
    assert is_correct.mean() > 0.6


def test_slicing_is_bit_exact_for_network_with_blocks():
    spec = build_spec("digits", layers=BLOCK_LAYERS)
    assert snapshot_state(Run(spec).train(steps=3).train(steps=4).state) == snapshot_state(
        Run(spec).train(steps=7).state
    )


@pytest.mark.parametrize(
    ("data", "layers"),
    [
        ("digits", BLOCK_LAYERS),
        ("digits", [*RESIDUAL_LAYERS, POOL, {"units": 5}, RELU]),
        ("digits", [{"type": "residual", "layers": [{"units": 5}, RELU]}]),
        ("circle", [{"units": 4}, {"type": "residual", "layers": [{"units": 5}, RELU]}]),
    ],
)
def test_supported_visualizations_render(data, layers):
    run, rendered_names = Run(build_spec(data, layers=layers)), set()
    trajectory = [run.train(steps=2).state for _ in range(3)]
    for name, visualization_type in Visualization.get_variants().items():
        has_no_required_fields = not any(
            field.is_required() for field in visualization_type.model_fields.values()
        )
        if has_no_required_fields and visualization_type().supports_spec(run.spec):
            visualization_type().draw(RenderContext(run.spec, run.state, False, 1, trajectory, {}))
            rendered_names.add(name)
    assert rendered_names >= {"health", "weights", "landscape"}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "epochs", "accuracy"), [("mnist", 6, 0.95), ("fashion", 12, 0.85)])
def test_small_cnn_reaches_target_accuracy(name, epochs, accuracy):
    run = Run(build_spec(name, layers=CNN_LAYERS, batch_size=32, optimizer={"learning_rate": 0.003}))
    assert any(run.train(epochs=1).metrics["test_accuracy"] > accuracy for _ in range(epochs))
