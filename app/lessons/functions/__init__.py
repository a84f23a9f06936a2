"""The functions that lesson formulas can call.

A new module in this package registers its functions with `@register_lesson_function`. They are part of
glassnet: a lesson can call them but cannot supply its own code.
"""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

LESSON_FUNCTIONS: dict[str, Callable[..., Any]] = {}


def register_lesson_function[F: Callable[..., Any]](function: F) -> F:
    """Register `function` under its name.

    It should return numbers, strings, arrays, or lists and dicts of those.
    """
    LESSON_FUNCTIONS[function.__name__] = function
    return function


for module in iter_modules(__path__, f"{__name__}."):
    import_module(module.name)
