"""Evaluates the network on complete rows, which a 2-D slice cannot show."""

from typing import Literal

import numpy as np

from ..arrays import Array
from ..data.split import METRIC_SAMPLE_SIZE, as_batch
from ..runs.network_spec import NetworkSpec
from ..runs.spec import Spec
from .base import DatasetVisualization, RenderContext, VisualizationData
from .compute_budget import estimate_max_examples, sample_indices
from .decision_boundary import compute_probabilities
from .encoding import to_finite_float32
from .grid import GridVisualization, VectorVisualization, build_network
from .slice_plane import resolve_slice

MIN_EXAMPLE_COUNT = 100
MAX_VALUE_COUNT = 2**22


class ColumnSummary(DatasetVisualization, VectorVisualization):
    """The columns' names, levels and default values.

    Supports tables, and other data with more than two columns.
    """

    type: Literal["columns"] = "columns"

    def supports_spec(self, spec: Spec) -> bool:
        return super().supports_spec(spec) and is_tabular(spec)

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        data, split = render_context.spec.data, render_context.spec.split
        info = {
            "names": data.column_names,
            "levels": data.levels,
            "usual": (default_row := resolve_slice(None, split).at),
            "usual_cells": [
                data.format_editable_value(index, value or 0) for index, value in enumerate(default_row)
            ],
            "rows": data.info.count,
            "left_out": data.dropped_row_count,
        }
        return VisualizationData({}, info)


class HeldOutEvaluation(VectorVisualization):
    """The confusion matrix, or predicted against actual values, on held-out examples."""

    period = 0.25
    type: Literal["verdicts"] = "verdicts"

    def supports_spec(self, spec: Spec) -> bool:
        return super().supports_spec(spec) and is_tabular(spec)

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        example_indices, predictions = predict_held_out(
            render_context, choose_example_count(render_context, 500_000)
        )
        split, classes = render_context.spec.split, render_context.spec.output_head.classes
        info: dict[str, float] = {"tested": len(example_indices), "held_out": len(split.test) > 0}
        if classes:
            return VisualizationData(
                {"confusion": compute_confusion_matrix(split.y[example_indices], predictions)}, info
            )
        actual, predicted = split.y[example_indices, 0], predictions[0]
        displayed_indices = sample_indices(len(example_indices), 2 * METRIC_SAMPLE_SIZE)
        info["error"] = float(to_finite_float32(np.abs(predicted - actual).mean()))
        return VisualizationData(
            {
                "actual": to_finite_float32(actual[displayed_indices]),
                "predicted": to_finite_float32(predicted[displayed_indices]),
            },
            info,
        )


class Prediction(GridVisualization):
    """The prediction for the slice's fixed row: a regression value, or the probability of each class."""

    period = 0.1
    type: Literal["prediction"] = "prediction"

    def supports_spec(self, spec: Spec) -> bool:
        return super().supports_spec(spec) and is_tabular(spec)

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        return VisualizationData(
            {
                "": predict_examples(
                    render_context, np.array([resolve_slice(self.cut, render_context.spec.split).at], float)
                )[:, 0]
            }
        )


def is_tabular(spec: Spec) -> bool:
    return isinstance(spec, NetworkSpec) and not spec.data.available_inputs


def choose_example_count(render_context: RenderContext[NetworkSpec], full_resolution_budget_us: int) -> int:
    """The number of examples to evaluate within the compute budget."""
    spec = render_context.spec
    max_count = (
        estimate_max_examples(spec, full_resolution_budget_us)
        if render_context.full_resolution
        else min(METRIC_SAMPLE_SIZE, estimate_max_examples(spec, 30_000))
    )
    return max(MIN_EXAMPLE_COUNT, min(max_count, MAX_VALUE_COUNT // spec.data.input_shape[0]))


def predict_held_out(render_context: RenderContext[NetworkSpec], max_count: int) -> tuple[Array, Array]:
    """Returns the indices of at most `max_count` test examples, and their predictions.

    If the test set is empty, training examples are used.
    """
    split = render_context.spec.split
    example_indices = split.held_out[sample_indices(len(split.held_out), max_count)]
    return example_indices, predict_examples(render_context, split.x[example_indices])


def predict_examples(render_context: RenderContext[NetworkSpec], x: Array) -> Array:
    """Returns `(class, n)` probabilities, or `(1, n)` values in the target's original units."""
    split, output_head = render_context.spec.split, render_context.spec.output_head
    a = render_context.compute_once(build_network).compute_outputs(as_batch(split.encode(x)))
    return (
        compute_probabilities(output_head, a)
        if output_head.classes
        else to_finite_float32(split.decode(output_head.loss.output.forward(a)[0]))
    )


def compute_confusion_matrix(labels: Array, probabilities: Array) -> Array:
    """Returns the example counts, with one row per true class and one column per predicted class."""
    counts = np.zeros((len(probabilities), len(probabilities)), np.float32)
    np.add.at(counts, (labels, probabilities.argmax(axis=0)), 1)
    return counts
