"""Lesson functions that query a run."""

from typing import Any

from glassnet.core.arrays import Array

from ..run_context import LazyRunContext, RunContext
from . import register_lesson_function


@register_lesson_function
def at(run: LazyRunContext, epochs: int = 0, steps: int = 0) -> LazyRunContext:
    """Return the same preset trained for `epochs` and `steps` instead."""
    if not isinstance(run, LazyRunContext):
        raise TypeError("at() takes a preset that is a run")
    return LazyRunContext(run.spec, int(epochs), int(steps))


@register_lesson_function
def predict(run: RunContext, x: Any) -> Array:
    return run.spec.predict(run.state, x)


@register_lesson_function
def picture(run: RunContext, type: str, **options: Any) -> dict[str, Any]:
    """Render the visualization `type` with `options`."""
    return run.render_visualization(type, **options)
