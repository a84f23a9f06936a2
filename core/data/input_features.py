"""Input features that can be derived from a point's coordinates."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Array

InputName = Literal["x1", "x2", "x1_squared", "x2_squared", "x1_x2", "sin_x1", "sin_x2"]


class InputFeature(NamedTuple):
    label: str
    min_dimension_count: int  # the number of coordinates that a point needs for this feature
    compute: Callable[[Array], Array]  # takes points of shape (dimensions, n)
    pytorch: str


INPUT_FEATURES: dict[InputName, InputFeature] = {
    "x1": InputFeature("x₁", 1, lambda x: x[0], "x[0]"),
    "x2": InputFeature("x₂", 2, lambda x: x[1], "x[1]"),
    "x1_squared": InputFeature("x₁²", 1, lambda x: x[0] ** 2, "x[0] ** 2"),
    "x2_squared": InputFeature("x₂²", 2, lambda x: x[1] ** 2, "x[1] ** 2"),
    "x1_x2": InputFeature("x₁x₂", 2, lambda x: x[0] * x[1], "x[0] * x[1]"),
    "sin_x1": InputFeature("sin x₁", 1, lambda x: np.sin(x[0]), "x[0].sin()"),
    "sin_x2": InputFeature("sin x₂", 2, lambda x: np.sin(x[1]), "x[1].sin()"),
}


def list_available_inputs(shape: tuple[int, ...]) -> list[InputName]:
    """Returns the names of the input features for examples of `shape`. Only 1-D and 2-D points have any."""
    return [
        name
        for name, feature in INPUT_FEATURES.items()
        if shape in [(1,), (2,)] and feature.min_dimension_count <= shape[0]
    ]
