"""Builds the backpropagation lab's response for a configuration."""

from typing import Any

import numpy as np

from glassnet.core.optimizers import SGD

from .config import BackpropConfig
from .gradient_paths import expand_chain_rule
from .passes import BackpropPasses

FINITE_DIFFERENCE_STEP = 1e-5


@np.errstate(all="ignore")
def trace_backprop(config: BackpropConfig) -> dict[str, Any]:
    passes = BackpropPasses(config)
    layer_traces = passes.list_layer_traces()
    selected_weight = {
        "value": config.get_selected_entry(passes.theta),
        "gradient": config.get_selected_entry(passes.gradient),
    }
    return {
        "setup": config.model_dump() | {"weights": config.spec.get_named_arrays({"theta": passes.theta})},
        "loss": float(passes.compute_losses(passes.theta)),
        "layers": [vars(layer_trace) for layer_trace in layer_traces],
        "chain": expand_chain_rule(layer_traces, config.weight) | selected_weight,
        "check": compute_gradient_check(passes),
        "update": apply_sgd_step(passes),
    }


def compute_gradient_check(passes: BackpropPasses) -> dict[str, Any]:
    """Compares the analytic gradient of every weight with central differences of the loss, and returns the
    results.
    """
    theta, get_selected_entry = passes.theta, passes.config.get_selected_entry
    # Row i perturbs only weight i, so that all losses are computed as one stack.
    perturbations = FINITE_DIFFERENCE_STEP * np.eye(len(theta))
    losses_above, losses_below = (
        passes.compute_losses(theta + perturbations),
        passes.compute_losses(theta - perturbations),
    )
    numerical_gradient = (losses_above - losses_below) / (2 * FINITE_DIFFERENCE_STEP)

    absolute_tolerance = 1e-9 * max(1, abs(passes.compute_losses(theta).item()))
    is_close = np.isclose(numerical_gradient, passes.gradient, rtol=1e-5, atol=absolute_tolerance)
    return {
        "nudge": FINITE_DIFFERENCE_STEP,
        "above": get_selected_entry(losses_above),
        "below": get_selected_entry(losses_below),
        "slope": get_selected_entry(numerical_gradient),
        "agrees": bool(get_selected_entry(is_close)),
        "count": len(theta),
        "agreeing": int(is_close.sum()),
        "largest_gap": np.abs(numerical_gradient - passes.gradient).max(),
    }


def apply_sgd_step(passes: BackpropPasses) -> dict[str, Any]:
    config = passes.config
    gradient = passes.gradient if config.update_biases else passes.gradient * passes.layout.penalty_mask
    [theta] = SGD(learning_rate=config.learning_rate).update(passes.theta, lambda _: gradient)
    weights = config.spec.get_named_arrays({"theta": theta})
    return {
        "weights": weights,
        "loss": float(passes.compute_losses(theta)),
        "value": config.get_selected_entry(theta),
    }
