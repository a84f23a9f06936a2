"""Visualizations of the examples and the input features."""

from typing import Literal

import numpy as np

from .. import rng
from ..arrays import Array
from ..data.dataset import Dataset
from ..data.input_features import INPUT_FEATURES
from ..runs.network_spec import NetworkSpec
from .base import DatasetVisualization, RenderContext, VisualizationData
from .compute_budget import sample_indices
from .encoding import quantize_signed
from .grid import Grid, GridVisualization
from .slice_plane import resolve_slice

MAX_POINT_COUNT = 2000
MAX_DISPLAYED_UNIT_COUNT = 256  # per layer


class Points(DatasetVisualization, GridVisualization):
    """The examples, and which of them are in the test and validation sets."""

    type: Literal["points"] = "points"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        split, data = render_context.spec.split, render_context.spec.data
        indices, axes = (
            sample_indices(data.info.count, MAX_POINT_COUNT),
            list(resolve_slice(self.cut, split).axes),
        )
        # Categorical values are jittered, so that their points do not overlap.
        jitter_scales = [0.3 * bool(data.levels[axis]) for axis in axes]
        jitter = jitter_scales * rng.create_generator(0, "sample").uniform(-1, 1, (len(indices), len(axes)))
        arrays: dict[str, Array] = {
            "x": (split.impute(split.x[indices])[:, axes] + jitter).astype(np.float32),
            "y": split.y[indices].ravel().astype(np.float32),
            "test": np.bincount(split.test, minlength=len(split.x))[indices].astype(np.uint8),
            "validation": np.bincount(split.validation, minlength=len(split.x))[indices].astype(np.uint8),
        }
        extent = split.extent[axes].ravel().tolist()
        low, high = get_target_range(render_context.spec)
        if len(axes) == 1:
            extent += [low - (high - low) / 10, high + (high - low) / 10]
        info = {
            "task": "classification" if data.info.classes else "regression",
            "classes": data.info.classes,
            "dimensions": len(axes),
            "extent": extent,
            "range": [low, high],
            "axes": axes,
            "names": [data.column_names[axis] for axis in axes],
            "levels": [[level or "?" for level in data.levels[axis]] for axis in axes],
            "labels": data.class_labels,
            "target": data.target_names[0],
            "is_slice": data.info.shape[0] > len(axes),
        }
        return VisualizationData(arrays, info)


class InputMaps(DatasetVisualization, GridVisualization):
    """A heatmap of every available input feature, whether it is selected or not."""

    type: Literal["inputs"] = "inputs"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        data, grid = render_context.spec.data, self.create_grid(render_context.spec, 32)
        labels = [INPUT_FEATURES[name].label for name in data.available_inputs] or data.input_names[
            :MAX_DISPLAYED_UNIT_COUNT
        ]
        maps = grid.reshape_to_grid(quantize_signed(compute_available_inputs(grid)))
        return VisualizationData(
            {"": maps},
            {"names": data.available_inputs, "labels": labels, "count": count_available_inputs(data)},
        )


def count_available_inputs(data: Dataset) -> int:
    return len(data.available_inputs) or data.input_shape[0]


def compute_available_inputs(grid: Grid) -> Array:
    """Returns each available input's values on `grid`, as `(input, n)`.

    The features of 1-D and 2-D points are not standardized.
    """
    if not (input_names := grid.split.dataset.available_inputs):
        return grid.get_batch()[0, :MAX_DISPLAYED_UNIT_COUNT]
    points = grid.compute_points()
    return np.array([INPUT_FEATURES[name].compute(points.T) for name in input_names])


def get_target_range(spec: NetworkSpec) -> tuple[float, float]:
    """Returns the lower and upper limit of the targets for a plot.

    For a heatmap with targets of both signs the range is symmetric around zero, so that the color shows the
    sign.
    """
    if spec.output_head.classes:
        return 0, spec.output_head.classes - 1
    low, high = spec.data.value_range or (float(spec.split.y.min()), float(spec.split.y.max()))
    if low < 0 < high and spec.data.info.shape != (1,):
        return min(low, -high), max(-low, high)
    margin = 0 if low < high else max(1, abs(high) / 10)
    return low - margin, high + margin
