"""Numeric functions for lesson formulas."""

from math import inf
from typing import Any

import numpy as np

from ..expressions import to_float_array
from . import LESSON_FUNCTIONS, register_lesson_function

NUMPY_FUNCTION_NAMES = "abs sqrt log exp sign floor min max sum mean median std diff any all"


def _register_numpy_function(name: str) -> None:
    def apply(values: Any, axis: int | None = None) -> Any:
        return getattr(np, name)(to_float_array(values), **({} if axis is None else {"axis": axis}))

    LESSON_FUNCTIONS[name] = apply


for name in NUMPY_FUNCTION_NAMES.split():
    _register_numpy_function(name)


@register_lesson_function
def count(values: Any) -> int:
    return len(values)


@register_lesson_function
def first(values: Any, where: Any) -> float:
    """Return the first of `values` for which `where` is true, or infinity if there is none."""
    return float(next(iter(to_float_array(values)[np.asarray(where, bool)]), inf))


@register_lesson_function
def near(a: Any, b: Any, within: float = 1e-6) -> bool:
    return bool((np.abs(to_float_array(a) - to_float_array(b)) <= within).all())
