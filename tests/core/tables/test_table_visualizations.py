"""Visualizations of tabular data match `predict`."""

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.visualizations.base import RenderContext, Visualization
from glassnet.core.visualizations.dataset import Points
from glassnet.core.visualizations.decision_boundary import DecisionBoundary
from glassnet.core.visualizations.evaluation import HeldOutEvaluation, Prediction


def train_with_render_context(**data):
    run = Run({"kind": "network", "data": data}).train(epochs=10)
    return run, RenderContext(run.spec, run.state)


def test_decision_boundary_is_slice_through_selected_columns():
    run, render_context = train_with_render_context(name="iris")
    slice_plane = {"axes": [3, 0], "at": [0, 3.1, 4.4, 0]}
    left, _right, _bottom, top = Points(cut=slice_plane).draw(render_context).info["extent"]
    corner = DecisionBoundary(cut=slice_plane).draw(render_context).arrays[""][:, 0, 0] / 255
    np.testing.assert_allclose(corner, run.predict([[top, 3.1, 4.4, left]])[0], atol=0.005)


def test_the_confusion_matrix_counts_the_test_rows():
    run, render_context = train_with_render_context(name="wine")
    counts = HeldOutEvaluation().draw(render_context).arrays["confusion"]
    assert counts.sum() == run.spec.data.test_count
    assert counts.trace() / counts.sum() == pytest.approx(run.metrics["test_accuracy"])


def test_row_prediction_is_in_target_units():
    run, render_context = train_with_render_context(
        name="penguins", target="body mass", columns=["flipper length", "sex", "species"]
    )
    [prediction] = Prediction(cut={"at": [220, 1, 2]}).draw(render_context).arrays[""]
    assert prediction == pytest.approx(run.predict([[220, "male", "Gentoo"]]).item())
    assert 4500 < prediction < 6500


@pytest.mark.parametrize("slice_plane", [{}, {"axes": [9, 0]}, {"axes": [1, 1], "at": [1]}, {"axes": [0]}])
@pytest.mark.parametrize("data", [{"name": "penguins"}, {"name": "iris", "columns": ["petal width"]}])
def test_stale_slice_plane_renders_finite_values(slice_plane, data):
    _run, render_context = train_with_render_context(**data)
    for name in "points", "inputs", "boundary", "units", "prediction":
        arrays = Visualization.get_variants()[name](cut=slice_plane).draw(render_context).arrays
        assert all(np.isfinite(array).all() for array in arrays.values())
