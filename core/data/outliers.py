"""Warns of a value far outside the data's range, where a prediction is an extrapolation."""

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..i18n import _
from .split import Split

RANGE_MARGIN = 0.5  # as a fraction of the column's range


def find_outliers(split: Split, rows: Array) -> dict[int, InputError]:
    """Maps each column that has an outlier in `rows` to a warning. Applies only to vector examples."""
    dataset = split.dataset
    if split.x.ndim != 2 or not len(split.x):
        return {}
    low, high = np.fmin.reduce(split.x), np.fmax.reduce(split.x)  # `fmin` and `fmax` ignore NaN
    is_outside = np.abs(rows - (low + high) / 2) > (0.5 + RANGE_MARGIN) * (high - low)
    warnings = {}
    for index in np.flatnonzero(is_outside.any(axis=0)).tolist():
        if not dataset.levels[index]:
            limits = (dataset.format_value(index, float(limit[index])) for limit in (low, high))
            low_text, high_text = (limit if isinstance(limit, str) else f"{limit:,.10g}" for limit in limits)
            warning_message = _(
                "“{name}” is far outside the data ({low} to {high}), so the prediction is unreliable."
            )
            warnings[index] = InputError(
                "x", warning_message, name=dataset.column_names[index], low=low_text, high=high_text
            )
    return warnings
