import json

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.data.stroke_rasterizer import rasterize_strokes
from glassnet.core.labs.images.layer_summary import summarize_layers
from glassnet.core.runs.spec import read_spec
from glassnet.core.visualizations.base import RenderContext, Visualization

RELU, POOL = {"type": "relu"}, {"type": "max_pool", "size": 2, "stride": 2}
SEVEN_STROKES = (((10, 10), (60, 10), (30, 90)),)


def build_conv(filters, size, **fields):
    return {"type": "conv", "filters": filters, "size": size, **fields}


CNN_LAYERS = [build_conv(8, 5), RELU, POOL, build_conv(16, 5), RELU, POOL]


def build_spec(layers, data="digits", **fields):
    return {"kind": "network", "data": {"name": data}, "layers": layers, **fields}


def render_visualization(run, name, **options):
    return Visualization.get_variants()[name](**options).draw(RenderContext(run.spec, run.state))


def get_layer_summary(layers, data="mnist"):
    return summarize_layers(
        read_spec(build_spec([], data)).data, read_spec(build_spec(layers, "mnist")).layers
    )


@pytest.fixture(scope="module")
def trained_run():
    run = Run(build_spec([build_conv(4, 3), RELU, POOL]))
    run.train(epochs=2)
    return run


def test_rasterization_is_invariant_to_translation_and_scale():
    transformed_strokes = [[(500 + 3 * x, 3 * y - 70) for x, y in stroke] for stroke in SEVEN_STROKES]
    np.testing.assert_allclose(
        rasterize_strokes(transformed_strokes, 28, 28), rasterize_strokes(SEVEN_STROKES, 28, 28), atol=1e-9
    )


def test_rasterized_digit_is_20_pixels_tall_and_centered_by_mass():
    image = rasterize_strokes(SEVEN_STROKES, 28, 28)
    assert (image.max(axis=1) > 0.5).sum() == pytest.approx(20, abs=1)
    assert [np.average(axis, weights=image) for axis in np.indices(image.shape)] == pytest.approx(
        [13.5] * 2, abs=0.2
    )


def test_single_point_rasterizes_to_dot_and_empty_stroke_to_blank():
    assert 3 < rasterize_strokes([[(5, 5)]], 28, 28).sum() < 8
    assert not rasterize_strokes([[]], 28, 28).any()


def test_summary_lists_shape_parameter_count_and_receptive_field():
    rows = [tuple(row.values()) for row in get_layer_summary(CNN_LAYERS)["layers"].values()]
    assert rows[::3] == [((8, 24, 24), 208, 5), ((16, 8, 8), 3216, 14), ((10,), 2570, None)]


def test_summary_stops_at_first_shape_error():
    summary = get_layer_summary(CNN_LAYERS, "digits")
    assert (list(summary["layers"]), summary["misfit"]["path"]) == (["0", "1", "2"], "3")


def test_summary_includes_nested_layers():
    branches = {"type": "branches", "branches": [[build_conv(2, 1)], [build_conv(3, 5, padding=2)]]}
    rows = get_layer_summary([branches])["layers"]
    assert rows["0.branches.0.0"] == {"shape": (2, 28, 28), "parameters": 4, "field": 1}
    assert rows["0"] == {"shape": (5, 28, 28), "parameters": 4 + 78, "field": 5}


def test_receptive_field_covers_exactly_pixels_that_affect_unit():
    block = {"type": "residual", "layers": [build_conv(2, 3, padding=1)]}
    run = Run(
        build_spec([build_conv(2, 3, stride=2, padding=1), block, {"type": "avg_pool", "size": 2}], "mnist")
    )
    network = run.spec.build_network(run.state)
    feature_maps = network.forward(np.eye(784, dtype="float32").reshape(1, 1, 28, 28, 784)).values[3]
    rows, columns = np.nonzero(feature_maps[0, 0, 2, 4].reshape(28, 28))
    size, jump, start = render_visualization(run, "features").info["layers"][2]["sight"].values()
    assert (rows.min(), columns.min()) == (start + 2 * jump, start + 4 * jump)
    assert np.ptp(rows) + 1 == np.ptp(columns) + 1 == size


def test_feature_map_shapes_and_probabilities_match_network(trained_run):
    arrays, info = render_visualization(trained_run, "features", example=7)
    assert [arrays[name].shape for name in "012"] == [(4, 6, 6), (4, 6, 6), (4, 3, 3)]
    expected = trained_run.spec.predict(trained_run.state, trained_run.spec.split.x[7:8].tolist())[0]
    assert info["beliefs"] == pytest.approx(expected, rel=0.01)


def test_filters_show_first_layer_weights(trained_run):
    W = trained_run.spec.get_named_arrays(trained_run.state.arrays)["0.weight"][:, 0]
    decoded_filters = (render_visualization(trained_run, "filters").arrays[""] - 128.0) / 127
    np.testing.assert_allclose(decoded_filters, W / np.abs(W).max(axis=(1, 2), keepdims=True), atol=0.01)


def test_confusion_matrix_matches_accuracy_and_errors_are_sorted_by_confidence(trained_run):
    (arrays, info), split = render_visualization(trained_run, "mistakes"), trained_run.spec.split
    confusion = arrays["confusion"]
    assert confusion.sum(axis=1).tolist() == np.bincount(split.y[split.test]).tolist()
    accuracy = trained_run.spec.compute_exact_metrics(trained_run.state)["test_accuracy"]
    assert confusion.trace() / confusion.sum() == pytest.approx(accuracy)
    predictions = trained_run.spec.predict(trained_run.state, split.x[info["examples"]].tolist())
    assert (predictions.argmax(axis=1) != split.y[info["examples"]]).all()
    assert (np.diff(predictions.max(axis=1)) <= 1e-6).all()


RGB_DATA = {"name": "inline", "x": np.arange(360).reshape(4, 3, 5, 6).tolist(), "y": [0, 1, 1, 0]}
EDGE_CASES = {
    "no hidden layer": build_spec([]),
    "pooled, then dense": build_spec([POOL, {"units": 300}]),
    "pooled to one number": build_spec([{"type": "global_avg_pool"}]),
    "overflowing": build_spec([{}] * 12, init={"type": "normal", "scale": 1e6}),
    "two classes, in colour, with nothing held out": build_spec([build_conv(2, 3)]) | {"data": RGB_DATA},
}


@pytest.mark.parametrize("fields", EDGE_CASES.values(), ids=EDGE_CASES)
@np.errstate(all="ignore")
def test_image_visualizations_are_finite_in_edge_cases(fields):
    run = Run(fields)
    results = [
        render_visualization(run, name) for name in ("samples", "filters", "mistakes", "guesses", "health")
    ]
    for arrays, info in [*results, render_visualization(run, "features", strokes=SEVEN_STROKES)]:
        json.dumps(info, allow_nan=False)
        assert all(np.isfinite(array).all() for array in arrays.values())
