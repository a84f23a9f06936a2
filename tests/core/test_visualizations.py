"""Visualizations match the run's predictions and metrics, and handle edge-case specs."""

import json
import pickle

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.visualizations.base import RenderContext, Visualization


def create_run(**fields):
    return Run({"kind": "network"} | fields)


def build_inline_data(x, y, **fields):
    return {"name": "inline", "x": np.array(x).tolist(), "y": np.array(y).tolist()} | fields


def create_visualization(name, **options):
    return Visualization.get_variants()[name](**options)


@np.errstate(all="ignore")
def render_visualization(run, name, options=(), **context_fields):
    return create_visualization(name, **dict(options)).draw(
        RenderContext(run.spec, run.state, **context_fields)
    )


def build_grid_points(side_length):
    ticks = np.linspace(-6, 6, side_length)
    return [[x1, x2] for x2 in ticks[::-1] for x1 in ticks]


def copy_with_weights(run, weights):
    return Run(run.spec.with_changes({"weights": {name: array.tolist() for name, array in weights.items()}}))


def train_trajectory(run, epochs):
    """Train for `epochs`, and return the initial state and the state after each epoch."""
    return [run.state] + [run.train(1).state for _ in range(epochs)]


def test_points_contain_examples_and_test_mask():
    run = create_run(data={"name": "circle", "test_share": 0.2}).train(2)
    arrays, info = render_visualization(run, "points")
    is_test = arrays["test"] == 1
    is_correct = (run.predict(arrays["x"][is_test])[:, 0] > 0.5) == arrays["y"][is_test]
    assert is_test.sum() == 100
    assert is_correct.mean() == run.metrics["test_accuracy"]
    assert info["extent"] == [-6, 6, -6, 6]


def test_large_dataset_is_subsampled():
    assert render_visualization(create_run(data={"size": 9000}), "points").arrays["x"].shape == (2000, 2)


def test_input_heatmaps_have_top_row_first():
    arrays, info = render_visualization(create_run(), "inputs")
    corners = {
        name: heatmap[[0, 0, -1], [0, -1, 0]].tolist()
        for name, heatmap in zip(info["names"], arrays[""], strict=True)
    }
    assert (corners["x1"], corners["x2"], corners["x1_x2"]) == ([1, 255, 1], [255, 255, 1], [1, 255, 255])


@pytest.mark.parametrize(("full_resolution", "side_length"), [(False, 48), (True, 160)])
@pytest.mark.parametrize(
    ("fields", "to_probabilities"),
    [
        ({"data": {"name": "moons", "inputs": ["x2", "sin_x1"]}}, lambda y: y),
        ({"output": "softmax"}, lambda y: y[1:]),
        ({"output": "tanh"}, lambda y: (y + 1) / 2),
        ({"data": {"name": "blobs"}}, lambda y: y),
        ({"silenced": [{"layer": 1, "unit": 2}]}, lambda y: y),
    ],
)
def test_decision_boundary_matches_predictions_on_grid(
    fields, to_probabilities, full_resolution, side_length
):
    run = create_run(**fields).train(5)
    expected = to_probabilities(run.predict(build_grid_points(side_length)).T).reshape(
        -1, side_length, side_length
    )
    np.testing.assert_allclose(
        render_visualization(run, "boundary", full_resolution=full_resolution).arrays[""],
        expected * 255,
        atol=0.51,
    )


def test_2d_regression_heatmap_spans_target_range():
    run = create_run(data={"name": "hills"}).train(5)
    low, high = render_visualization(run, "points").info["range"]
    decoded_values = low + render_visualization(run, "boundary", full_resolution=False).arrays[
        ""
    ].ravel() / 255 * (high - low)
    np.testing.assert_allclose(
        decoded_values, run.predict(build_grid_points(48))[:, 0].clip(low, high), atol=0.01
    )


def test_1d_regression_curve_is_in_data_units():
    run = create_run(data=build_inline_data([[10], [20], [30]], [5, 7, 6], task="regression")).train(5)
    left, right, bottom, top = render_visualization(run, "points").info["extent"]
    [curve] = render_visualization(run, "boundary").arrays[""]
    assert left < 10 < 30 < right
    assert bottom < 5 < 7 < top
    np.testing.assert_allclose(curve, run.predict(np.linspace(left, right, len(curve))[:, None])[:, 0], 1e-5)


def test_unit_heatmaps_show_post_activation_values():
    run = create_run(data={"standardize": False}, layers=[{"units": 6}, {"type": "maxout"}]).train(2)

    def compute_activations(side_length):
        a = (
            run.weights["0.weight"] @ np.transpose(build_grid_points(side_length))
            + run.weights["0.bias"][:, None]
        )
        return a.reshape(3, 2, side_length, side_length).max(axis=1)

    arrays, info = render_visualization(run, "units", full_resolution=False)
    peaks = np.abs(compute_activations(16)).max(axis=(1, 2), keepdims=True)
    np.testing.assert_allclose(arrays["0"], 128 + 127 * compute_activations(16) / peaks, atol=0.51)
    assert info == {"widths": [3]}

    arrays, info = render_visualization(run, "unit", {"layer": 0, "unit": 2})
    np.testing.assert_allclose(
        (arrays[""] - 128.0) / 127 * info["peak"], compute_activations(128)[2], atol=info["peak"] / 200
    )


def test_unit_visualization_supports_only_existing_units():
    spec = create_run().spec
    requested = [(-1, 6), (-1, 7), (2, 7), (2, 8), (3, 0)]
    supported = [
        create_visualization("unit", layer=layer, unit=unit).supports_spec(spec) for layer, unit in requested
    ]
    assert supported == [True, False, True, False, False]


def test_weights_visualization_uses_editable_layer_names():
    run = create_run(layers=[{"type": "batch_norm"}, {"units": 300}, {"type": "relu"}])
    arrays, info = render_visualization(run, "weights")
    assert info == {"names": ["1", "3"]}
    np.testing.assert_array_equal(arrays["1.W"], run.weights["3.weight"][:, :256])


def test_gradients_match_finite_differences_of_the_training_loss():
    run = create_run(layers=[{"units": 3}, {"type": "tanh"}], dtype="float64").train(2)

    def compute_perturbed_loss(name, index, epsilon):
        weights = run.weights
        weights[name][index] += epsilon
        return copy_with_weights(run, weights).metrics["train_loss"]

    arrays, _ = render_visualization(run, "gradients")
    for array_name, name in {"0.W": "0.weight", "0.b": "0.bias", "1.W": "2.weight", "1.b": "2.bias"}.items():
        for index, gradient in np.ndenumerate(arrays[array_name]):
            assert gradient == pytest.approx(
                (compute_perturbed_loss(name, index, 1e-5) - compute_perturbed_loss(name, index, -1e-5))
                / 2e-5,
                1e-5,
            )
    gradient_rms = [np.sqrt((arrays[array_name] ** 2).mean()) for array_name in ("0.W", "1.W")]
    assert render_visualization(run, "health").info["gradients"] == pytest.approx(gradient_rms, rel=0.01)


def test_landscape_matches_training_loss_on_grid():
    run, render_cache = (
        create_run(layers=[{"units": 4}, {"type": "tanh"}], silenced=[{"layer": 0, "unit": 1}]),
        {},
    )
    arrays, info = render_visualization(
        run, "landscape", trajectory=train_trajectory(run, 10), render_cache=render_cache
    )
    assert info["examples"] == 250
    for row, column in (0, 0), (5, 30), (40, 12):
        theta = render_cache["landscape"].plane.to_weights(np.array([column / 40, 1 - row / 40]))
        run_at_point = copy_with_weights(run, run.spec.get_named_arrays({"theta": theta}))
        assert arrays[""][row, column] == pytest.approx(run_at_point.metrics["train_loss"], rel=1e-4)


def test_two_parameter_trajectory_matches_landscape_losses():
    x = np.linspace(0, 2, 20)[:, None]
    run = create_run(
        data=build_inline_data(x, 3 * x - 1, task="regression"), layers=[], optimizer={"learning_rate": 0.2}
    )
    trajectory = train_trajectory(run, 40)
    arrays, info = render_visualization(run, "landscape", trajectory=trajectory)
    columns, rows_from_bottom = np.rint(arrays["path"].T * 40).astype(int)
    losses = [state.metrics["train_loss"] for state in trajectory]
    assert info["share"] == 1
    assert arrays["epochs"].tolist() == list(range(41))
    np.testing.assert_allclose(np.sqrt(arrays[""][40 - rows_from_bottom, columns]), np.sqrt(losses), atol=0.1)


def test_landscape_ignores_running_statistics_and_dropout():
    run = create_run(layers=[{}, {"type": "batch_norm"}, {"type": "tanh"}, {"type": "dropout"}])
    trajectory = train_trajectory(run, 5)
    original_landscape = render_visualization(run, "landscape", trajectory=trajectory).arrays[""]
    run.spec = run.spec.with_changes({"layers": run.spec.layers[:-1]})
    run.state = run.spec.with_weight(run.state, "1.running_mean", [0], 9)
    np.testing.assert_array_equal(
        render_visualization(run, "landscape", trajectory=trajectory).arrays[""], original_landscape
    )


def test_position_is_last_trajectory_point():
    run, render_cache = create_run(), {}
    assert render_visualization(run, "position", render_cache=render_cache).info["plane"] is None
    arrays, info = render_visualization(
        run, "landscape", trajectory=train_trajectory(run, 20), render_cache=render_cache
    )
    position = render_visualization(
        run, "position", render_cache=pickle.loads(pickle.dumps(render_cache))
    ).info
    assert [position["x"], position["y"]] == pytest.approx(arrays["path"][-1], abs=1e-3)
    assert position["plane"] == info["plane"]
    assert 0.8 < info["share"] < 1


def test_landscape_x_axis_is_descent_direction_before_training():
    arrays, info = render_visualization(create_run(data={"name": "gauss"}), "landscape")
    column = round(arrays["path"][0, 0] * 40)
    assert info["share"] is None
    assert arrays[""][20, column + 1] < arrays[""][20, column - 1]


def test_landscape_plane_is_cached_until_trajectory_leaves_it_or_run_is_edited():
    run, render_cache = create_run(), {}
    trajectory = train_trajectory(run, 60)

    def render_landscape(**context_fields):
        return render_visualization(
            run,
            "landscape",
            **{"trajectory": trajectory, "render_cache": render_cache, "full_resolution": False}
            | context_fields,
        )

    first = render_landscape()
    run.train(steps=1)
    assert render_landscape() is None
    assert render_landscape(full_resolution=True) is not None
    assert render_landscape(generation=1) is not None
    trajectory += train_trajectory(run, 40)
    later = render_landscape(generation=1)
    assert later.info["plane"] != first.info["plane"]
    for axis in 0, 1:  # neither axis is flipped
        assert np.corrcoef(first.arrays["path"][:60, axis], later.arrays["path"][:60, axis])[0, 1] > 0


RNG = np.random.default_rng(0)
EDGE_CASES = {
    "diverged": {"data": {"name": "hills"}, "optimizer": {"type": "sgd", "learning_rate": 1e12}},
    "overflowing from the start": {"layers": [{}] * 12, "init": {"type": "normal", "scale": 1e6}},
    "beyond float32": {"layers": [{}] * 40, "init": {"type": "normal", "scale": 1e6}, "dtype": "float64"},
    "all zero": {"init": {"type": "zero"}},
    "zero learning rate": {"optimizer": {"learning_rate": 0}},
    "constant data": {
        "data": build_inline_data([[1, 1]] * 40, [2] * 40, task="regression", standardize=True)
    },
    "huge data": {"data": build_inline_data([[1e18], [-1e18]], [1e18, 0], task="regression")},
    "one example": {"data": build_inline_data([[0]], [0]), "layers": [{"type": "batch_norm"}, {}]},
    "no hidden layer": {"layers": []},
    "no dense layer before": {"layers": [{"type": "dropout"}, {"type": "relu"}]},
    "batch norm first": {"layers": [{"type": "batch_norm"}, {}, {"type": "dropout"}]},
    "1,000 classes": {"data": build_inline_data([[0, 0], [1, 1]], [0, 999])},
    "several targets": {"data": build_inline_data([[0, 0], [1, 1]], [[0, 1], [2, 3]], task="regression")},
    "images": {
        "data": build_inline_data(RNG.random((40, 2, 3, 3)), np.arange(40) % 3),
        "layers": [{"type": "relu"}],
    },
    "huge": {"data": {"size": 20}, "layers": [{"units": 1024}, {"type": "relu"}] * 4},
    "very deep": {"data": {"size": 20}, "layers": [{"units": 1024}, *[{"type": "tanh"}] * 100]},
}


@pytest.mark.parametrize("fields", EDGE_CASES.values(), ids=EDGE_CASES)
def test_edge_case_visualizations_are_finite_bounded_in_size_and_do_not_mutate_state(fields):
    run, render_cache = create_run(**fields), {}
    trajectory = train_trajectory(run, 2)
    pickled_state = pickle.dumps(run.state)
    requested = dict.fromkeys([*NetworkSpec.default_visualizations, "gradients"], ()) | {
        "unit": {"layer": 0, "unit": 0}
    }
    supported = {
        name: options
        for name, options in requested.items()
        if create_visualization(name, **dict(options)).supports_spec(run.spec)
    }
    assert {"weights", "health"} <= supported.keys()
    for full_resolution in False, True:
        for name, options in supported.items():
            arrays, info = render_visualization(
                run,
                name,
                options,
                full_resolution=full_resolution,
                trajectory=trajectory,
                render_cache=render_cache,
            )
            json.dumps(info, allow_nan=False)
            assert all(np.isfinite(array).all() for array in arrays.values()), name
            assert {array.dtype.name for array in arrays.values()} <= {"uint8", "float32", "float64"}
            assert sum(array.nbytes for array in arrays.values()) < 1_000_000, name
    assert pickle.dumps(run.state) == pickled_state
