"""Array types, fast array helpers, and conversion from JSON lists."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .errors import InputError
from .i18n import _

Array = NDArray[Any]
Shape = tuple[int, ...]

MAX_MAGNITUDE = 1e18  # the square of this limit still fits in float32

# Allocating and freeing this block raises glibc's mmap and trim thresholds, so that malloc keeps smaller
# blocks for reuse. Otherwise it returns them to the system after every pass, and the page faults make
# evaluating a stack of networks five times slower.
np.empty(2**24, np.uint8)


def dot(a: Array, b: Array, out: Array | None = None) -> Array:
    """Computes `a @ b`. For 2-D operands, `ndarray.dot` calls the same BLAS routine in a third of
    the time.
    """
    return a.dot(b, out) if a.ndim == 2 else np.matmul(a, b, out)  # type: ignore[arg-type]


@lru_cache(maxsize=64)
def get_ones_column(count: int) -> Array:
    """Returns ones of shape `(count, 1)`. Multiplying by them sums short rows faster than `sum`."""
    return np.ones((count, 1), np.float32)


@lru_cache(maxsize=64)
def get_constant(value: int) -> Array:
    """Returns `value` as a cached 0-D array, because NumPy takes longer to convert a Python scalar than to
    add it.

    `value` is an integer, so it is exact in both float32 and float64.
    """
    return np.array(value, np.float32)


ZERO, ONE = get_constant(0), get_constant(1)


def to_column(values: Iterable[float], dtype: DTypeLike) -> Array:
    """Converts `values`, one per stack member, to an array of shape `(members, 1)`."""
    return np.fromiter(values, dtype)[:, None]


def to_member_array(values: Sequence[float], dtype: DTypeLike) -> Array:
    """Returns `values` with shape `(members, 1)`, or as a 0-D array if all are equal, which gives identical
    results without broadcasting.
    """
    return np.array(values[0], dtype) if len(set(values)) == 1 else to_column(values, dtype)


def read_numbers(nested_lists: Any, field: str) -> Array:
    """Converts rectangular nested lists of numbers within ±`MAX_MAGNITUDE` to float64.

    Errors name `field`.
    """
    try:
        array = np.array(nested_lists)
    except ValueError:
        raise InputError(field, _("All rows must have the same length.")) from None
    if array.dtype.kind not in "biuf" or not (np.abs(array) <= MAX_MAGNITUDE).all():
        raise InputError(field, _("Expected only numbers between −{limit} and {limit}."), limit=MAX_MAGNITUDE)
    return array.astype(np.float64)
