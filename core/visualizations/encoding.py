"""Encodes numbers for transfer to the client: compact, and never NaN or infinite."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array

MAX_FINITE_VALUE = 1e30  # replaces infinity; the client can still add and subtract it in float32


def to_finite_float32(values: ArrayLike, nan: float = 0) -> Array:
    array = np.asarray(values)
    # These two calls take a fraction of the time of `clip` on a small array.
    clipped = np.minimum(np.maximum(array, -MAX_FINITE_VALUE), MAX_FINITE_VALUE)
    return np.where(np.isnan(array), nan, clipped).astype(np.float32, copy=False)


def round_significant(value: float, digits: int = 3) -> float:
    """Rounds to `digits` significant digits, which keeps JSON short."""
    return float(f"{to_finite_float32(value):.{digits}g}")


def quantize_fractions(fractions: Array) -> Array:
    """Maps [0, 1] to uint8."""
    clipped = np.fmin(np.fmax(fractions, 0), 1)  # unlike `clip`, these replace NaN
    return (clipped * 255 + 0.5).astype(np.uint8)


def quantize_signed(values: Array) -> Array:
    """Maps each row to uint8, scaled by its maximum absolute value. 128 represents zero."""
    values = to_finite_float32(values)
    peaks = np.abs(values).max(axis=-1, keepdims=True)
    return (values / np.where(peaks, peaks, 1) * 127 + 128.5).astype(np.uint8)
