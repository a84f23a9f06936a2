"""Gradient descent on f(x) = x² / 2, starting at x = 1."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, Self

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.definition import define_setting
from glassnet.core.runs.clock import Clock
from glassnet.core.runs.metrics import Metric, register_metric
from glassnet.core.runs.spec import Seed, Spec
from glassnet.core.runs.stack import Stack
from glassnet.core.runs.state import State
from glassnet.core.visualizations.base import RenderContext, Visualization, VisualizationData

register_metric("distance", Metric("Distance to the minimum", default_goal=0.01))


class ToySpec(Spec):
    """Gradient descent on a parabola."""

    label, default_visualizations = "Toy", ("toy_position",)
    kind: Literal["toy"] = "toy"
    step_size: Annotated[
        float,
        define_setting("Step size", "The fraction of x that a step removes.", slider=(0, 1), ge=0, le=1),
    ] = 0.1
    seed: Seed = 0

    def create_initial_arrays(self) -> Mapping[str, Array]:
        return {"x": np.ones(1)}

    @classmethod
    def create_stack(cls, specs: Sequence[Self], states: Sequence[State]) -> Stack:
        return ToyTrainer(specs, states)

    @property
    def restart_key(self) -> object:
        return self.seed

    @property
    def metric_names(self) -> Sequence[str]:
        return "train_loss", "distance"


class ToyTrainer(Stack):
    def __init__(self, specs: Sequence[ToySpec], states: Sequence[State]) -> None:
        super().__init__(states)
        self.x = self.gather_array("x")  # (members, 1)
        self.step_size = np.array([[spec.step_size] for spec in specs])

    def run_steps(self, clocks: Sequence[Clock], steps: int) -> None:
        for _ in range(steps):
            self.x = self.x - self.step_size * self.x

    def get_arrays(self) -> Mapping[str, Array]:
        return {"x": self.x}

    def compute_metrics(self) -> Mapping[str, Array]:
        return {"train_loss": self.x[:, 0] ** 2 / 2, "distance": np.abs(self.x[:, 0])}


class ToyPosition(Visualization):
    """The current value of x."""

    type: Literal["toy_position"] = "toy_position"

    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, ToySpec)

    def draw(self, render_context: RenderContext[ToySpec]) -> VisualizationData:
        return VisualizationData({}, {"x": float(render_context.state.arrays["x"][0])})
