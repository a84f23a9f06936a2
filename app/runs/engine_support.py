"""Which runs the browser engine supports, and how fast each engine is expected to train them."""

from typing import Literal

from glassnet.core.data.images import ImageDataset
from glassnet.core.data.tabular import Upload
from glassnet.core.definition import iter_models
from glassnet.core.runs.comparison import Comparison
from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.runs.spec import Spec

EngineChoice = Literal["auto", "server", "browser"]

MAX_BROWSER_PARAMETER_COUNT = 100_000  # so that a checkpoint file always fits in one request
# Pyodide interprets Python more slowly, and its NumPy has no BLAS.
BROWSER_OVERHEAD_FACTOR = 3
BROWSER_ARITHMETIC_FACTOR = 10


def can_run_in_browser(spec: Spec) -> bool:
    """The runtime contains all of the core's code, but neither the image datasets nor the uploaded tables."""
    return spec.count_parameters() <= MAX_BROWSER_PARAMETER_COUNT and not any(
        isinstance(model, ImageDataset | Upload) for model in iter_models(spec)
    )


def estimate_engine_speeds(spec: Spec) -> dict[str, float | None]:
    """Return the epochs per second that each engine would reach with no other work.

    The value is None for an engine that does not support `spec`.
    """
    overhead_us, arithmetic_us = _estimate_epoch_cost_us(spec)
    browser_us = BROWSER_OVERHEAD_FACTOR * overhead_us + BROWSER_ARITHMETIC_FACTOR * arithmetic_us
    return {
        "server": 1e6 / (overhead_us + arithmetic_us),
        "browser": 1e6 / browser_us if can_run_in_browser(spec) else None,
    }


def _estimate_epoch_cost_us(spec: Spec) -> tuple[float, float]:
    """Return the interpreter's overhead and the time for arithmetic, on the server."""
    if isinstance(spec, Comparison):
        costs = [_estimate_epoch_cost_us(run) for run in spec.runs]
        # The members of one stack share the overhead.
        overhead_by_stack = {run.stack_key: cost[0] for run, cost in zip(spec.runs, costs, strict=True)}
        return sum(overhead_by_stack.values()), sum(arithmetic_us for __, arithmetic_us in costs)
    plan = spec.epoch_plan
    if not isinstance(spec, NetworkSpec):
        return plan.steps_per_epoch * spec.estimated_cost_us, 0
    step_us, overhead_us = spec.layout.estimate_cost_us(plan.batch_size), spec.layout.overhead_us
    return plan.steps_per_epoch * overhead_us, plan.steps_per_epoch * (step_us - overhead_us)
