"""A 2-D slice through data with more than two columns."""

from typing import Annotated
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field

from ..arrays import MAX_MAGNITUDE, Array
from ..data.split import METRIC_SAMPLE_SIZE, Split
from ..definition import Model
from .compute_budget import sample_indices

Value = Annotated[float, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
Row = Annotated[tuple[Value | None, ...], Field(max_length=10_000)]  # None is a missing value

_default_slices: WeakKeyDictionary[Split, SlicePlane] = WeakKeyDictionary()


class SlicePlane(Model):
    """The columns in `axes` vary. Every other column is fixed at its value in the row `at`."""

    axes: tuple[Annotated[int, Field(ge=0)], ...] = Field((), max_length=2)
    at: Row = ()


def resolve_slice(requested: SlicePlane | None, split: Split) -> SlicePlane:
    """Returns `requested`, with each missing or invalid field taken from the default slice.

    A field can be invalid because `requested` refers to an earlier dataset.
    """
    if (default := _default_slices.get(split)) is None:
        default = _default_slices[split] = compute_default_slice(split)
    if requested is None:
        return default
    has_valid_axes = len(set(requested.axes)) == len(default.axes) == len(requested.axes) and max(
        requested.axes
    ) < len(default.at)
    has_valid_row = len(requested.at) == len(default.at) and (
        split.dataset.group == "table" or None not in requested.at
    )
    fixed_values = requested.at if has_valid_row else default.at
    return SlicePlane.model_construct(
        axes=requested.axes if has_valid_axes else default.axes, at=fixed_values
    )


def compute_default_slice(split: Split) -> SlicePlane:
    """A slice along the two columns that correlate most with the target, through each column's median or
    mode.
    """
    # The rows are sampled from the whole dataset, so that they do not depend on the train/test split.
    rows = sample_indices(len(split.x), METRIC_SAMPLE_SIZE)
    x, y = split.impute(split.x[rows]), split.y[rows]
    is_category = np.array([bool(levels) for levels in split.dataset.levels])
    fixed_values = np.median(x, axis=0) if len(x) else np.zeros(x.shape[1])
    fixed_values[is_category] = [np.bincount(column.astype(int)).argmax() for column in x.T[is_category]]
    if len(fixed_values) <= 2:
        return SlicePlane.model_construct(
            axes=tuple(range(len(fixed_values))), at=tuple(fixed_values.tolist())
        )

    targets = y[:, None] == np.unique(y) if split.dataset.info.classes else y
    columns, targets = normalize_columns(x), normalize_columns(targets * 1.0)
    first_axis = int(np.argmax(np.square(columns.T @ targets).sum(axis=1) - 10 * is_category))
    # The second column is scored after the first is projected out.
    residuals = normalize_columns(
        columns - np.outer(columns[:, first_axis], columns[:, first_axis] @ columns)
    )
    scores = np.square(residuals.T @ targets).sum(axis=1) - 10 * is_category
    scores[first_axis] = -np.inf
    return SlicePlane.model_construct(
        axes=(first_axis, int(scores.argmax())), at=tuple(fixed_values.tolist())
    )


def normalize_columns(x: Array) -> Array:
    """Centers each column and scales it to unit length, so that dot products are correlations."""
    centered = x - x.mean(axis=0)
    return centered / np.maximum(np.linalg.norm(centered, axis=0), 1e-9)
