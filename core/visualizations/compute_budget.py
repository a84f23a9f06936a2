"""Compute budgets for visualizations. A larger network gets fewer examples and coarser grids."""

import numpy as np

from .. import rng
from ..arrays import Array
from ..runs.network_spec import NetworkSpec

MAX_TRACE_VALUE_COUNT = 2**23  # summed over all layers, for one pass


def estimate_max_examples(spec: NetworkSpec, budget_us: float) -> int:
    """The approximate number of examples that the network can process in `budget_us` microseconds."""
    return int(budget_us / (spec.layout.estimate_cost_us(1) - spec.layout.estimate_cost_us(0)))


def estimate_max_traced_examples(spec: NetworkSpec, budget_us: float) -> int:
    """Like `estimate_max_examples`, with a memory limit for a pass that keeps every layer's values."""
    return min(estimate_max_examples(spec, budget_us), MAX_TRACE_VALUE_COUNT // spec.layout.value_count)


def sample_indices(count: int, max_count: int) -> Array:
    """A sorted, deterministic random sample of `range(count)`. A fixed stride could select only one class."""
    if count <= max_count:
        return np.arange(count)
    return np.sort(rng.create_generator(0, "sample").choice(count, max_count, replace=False))


def sample_training_batch(spec: NetworkSpec, max_count: int) -> tuple[Array, Array]:
    """x and y of at most `max_count` of the examples that `train_loss` is measured on."""
    x, y = spec.examples.train_sample
    indices = sample_indices(x.shape[-1], max_count)
    return x.take(indices, axis=-1), y.take(indices, axis=-1)
