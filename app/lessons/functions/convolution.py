"""Lesson functions for the convolution lab."""

from typing import Any

import numpy as np

from glassnet.core.labs.convolution import window_operation

from . import register_lesson_function


@register_lesson_function
def convolve(setup: dict[str, Any], **changes: Any) -> dict[str, Any]:
    return window_operation.convolve(window_operation.WindowConfig.model_validate(setup | changes))


@register_lesson_function
def same_output(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Return whether two configurations produce outputs with the same shape and values."""
    a, b = (np.squeeze(convolve(setup)["output"]) for setup in (one, other))
    return a.shape == b.shape and np.allclose(a, b)
