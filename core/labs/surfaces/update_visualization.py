"""The components of an optimizer's next step.

No update rule is duplicated here. The real `update` is recorded, and is also called with a zero gradient, so
the arrows always match the trajectory.
"""

from typing import Any, Literal

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.optimizers import Adaptive, GradientFunction, Optimizer
from glassnet.core.visualizations.base import RenderContext, VisualizationData
from glassnet.core.visualizations.encoding import round_significant

from .spec import SurfaceSpec, SurfaceStack
from .visualizations import SurfaceVisualization

HYPERPARAMETER_SYMBOLS = {
    "learning_rate": "η",
    "gamma": "γ",
    "beta": "β",
    "beta1": "β₁",
    "beta2": "β₂",
    "eps": "ε",
    "weight_decay": "λ",
}
SIGNIFICANT_DIGITS = 6


class RecordedUpdate:
    """Calls an optimizer's `update` once, and records its inputs, intermediate values and results."""

    def __init__(
        self,
        optimizer: Optimizer,
        theta: Array,
        compute_gradient: GradientFunction,
        optimizer_state: list[Array],
    ) -> None:
        self.optimizer, self.compute_gradient = optimizer, compute_gradient
        self.second_moment: Array | None = None
        spy = optimizer.model_copy(update={"compute_denominator": self._record_denominator})
        self.theta, *self.optimizer_state = spy.update(theta, self._record_gradient, *optimizer_state)

    def _record_gradient(self, point: Array) -> Array:
        self.gradient_point, self.g = point, self.compute_gradient(point)
        return self.g

    def _record_denominator(self, v: Array) -> Array:
        assert isinstance(self.optimizer, Adaptive)
        self.second_moment, self.denominator = v, self.optimizer.compute_denominator(v)
        return self.denominator


class OptimizerUpdate(SurfaceVisualization):
    """The components of the next step, as vectors and as the terms of the update formula."""

    type: Literal["update"] = "update"

    def draw(self, render_context: RenderContext[SurfaceSpec]) -> VisualizationData:
        stack, clocks = (
            SurfaceStack([render_context.spec], [render_context.state]),
            [render_context.state.clock],
        )
        stack.apply_schedules(clocks)
        optimizer, theta, optimizer_state = stack.optimizer, stack.theta, list(stack.optimizer_state.values())
        recorded = RecordedUpdate(optimizer, theta, stack.get_next_gradient_function(clocks), optimizer_state)
        has_momentum = compute_momentum_step(
            optimizer, [np.ones_like(array) for array in optimizer_state]
        ).any()
        parts = {
            "point": theta,
            "ahead": None if recorded.gradient_point is theta else recorded.gradient_point,
            "gradient": recorded.g,
            "push": -optimizer.learning_rate * recorded.g,
            "velocity": compute_momentum_step(optimizer, optimizer_state) if has_momentum else None,
            "scale": None
            if recorded.second_moment is None
            else optimizer.learning_rate / recorded.denominator,
            "step": recorded.theta - theta,
        }
        info = {name: None if part is None else to_json_value(part) for name, part in parts.items()}
        return VisualizationData(
            info=info | {"numbers": list_formula_terms(recorded, theta, optimizer_state)}
        )


def compute_momentum_step(optimizer: Optimizer, optimizer_state: list[Array]) -> Array:
    """Returns the step that `optimizer` takes for a zero gradient.

    The step starts at the origin, where weight decay has no effect, so the new point equals the step.
    """
    return optimizer.update(np.zeros((1, 2)), np.zeros_like, *optimizer_state)[0]


def list_formula_terms(
    recorded: RecordedUpdate, theta: Array, optimizer_state: list[Array]
) -> list[dict[str, Any]]:
    optimizer = recorded.optimizer
    terms = [
        describe_term(symbol, getattr(optimizer, name))
        for name, symbol in HYPERPARAMETER_SYMBOLS.items()
        if hasattr(optimizer, name)
    ]
    if recorded.gradient_point is not theta:
        terms.append(describe_term("θ − γv", recorded.gradient_point))
    terms.append(describe_term("g", recorded.g))
    terms += map(
        describe_term, optimizer.state_names, recorded.optimizer_state, optimizer_state, strict=False
    )
    if recorded.second_moment is not None and not any(
        recorded.second_moment is state_array for state_array in recorded.optimizer_state
    ):
        # The optimizer applied bias correction. From the origin and with a learning rate of 1, its step is
        # −m̂ / denominator.
        unit_rate_optimizer = optimizer.model_copy(update={"learning_rate": 1})
        step = unit_rate_optimizer.update(np.zeros_like(theta), lambda point: recorded.g, *optimizer_state)[0]
        terms += [
            describe_term("m̂", -step * recorded.denominator),
            describe_term("v̂", recorded.second_moment),
        ]
    return [*terms, describe_term("θ", recorded.theta, theta)]


def describe_term(symbol: str, value: Array, before: Array | None = None) -> dict[str, Any]:
    return {"symbol": symbol, "value": to_json_value(value)} | (
        {} if before is None else {"before": to_json_value(before)}
    )


def to_json_value(values: Array) -> float | list[float]:
    rounded_values = [round_significant(value, SIGNIFICANT_DIGITS) for value in np.ravel(values)]
    return rounded_values if len(rounded_values) > 1 else rounded_values[0]
