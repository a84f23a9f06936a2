"""Lesson functions that inspect hidden units and the effect of editing a run during training."""

from typing import Any

from glassnet.core import Run
from glassnet.core.visualizations.base import RenderContext
from glassnet.core.visualizations.diagnostics.measurements import TrainingMeasurements

from ..run_context import RunContext
from . import register_lesson_function


@register_lesson_function
def dead_shares(run: RunContext) -> list[float]:
    """Return the fraction of dead units in each ReLU, ELU or GELU layer, as the diagnostics panel counts
    them.
    """
    return [float(dead_mask.mean()) for _, dead_mask in _measure_training(run).iter_dead_units()]


@register_lesson_function
def silenced_losses(run: RunContext, layer: int) -> list[float]:
    """Return the training loss with each unit of a hidden layer ablated in turn. `layer` is zero-based."""
    units = range(len(_measure_training(run).weights[layer]))
    edits = ({"silenced": [{"layer": layer, "unit": unit}]} for unit in units)
    return [_continue_with_changes(run, changes, 0)["train_loss"] for changes in edits]


@register_lesson_function
def continued(run: RunContext, epochs: int, learning_rate: float) -> RunContext:
    """Return the run after `epochs` more epochs at `learning_rate`."""
    optimizer = run["spec"]["optimizer"] | {"learning_rate": learning_rate}
    return _continue_with_changes(run, {"optimizer": optimizer}, epochs)


def _measure_training(run: RunContext) -> TrainingMeasurements:
    return TrainingMeasurements(RenderContext[Any](run.spec, run.state))


def _continue_with_changes(context: RunContext, changes: dict[str, Any], epochs: int) -> RunContext:
    run = Run(context.spec.with_changes(changes))
    run.state = run.spec.resume(context.state)
    return RunContext(run.spec, run.train(epochs).state)
