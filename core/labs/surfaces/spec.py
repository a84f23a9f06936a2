"""The spec and the stack of an optimizer run on a 2-D loss surface."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, ValidationInfo, field_validator, model_validator

from glassnet.core.arrays import Array
from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.optimizers import Adam, GradientFunction, Optimizer
from glassnet.core.runs.batches import get_next_example_indices
from glassnet.core.runs.clock import Clock, EpochPlan
from glassnet.core.runs.optimizer_stack import OptimizerStack
from glassnet.core.runs.spec import Coordinate, Seed, Spec
from glassnet.core.runs.stack import Stack
from glassnet.core.runs.state import State
from glassnet.core.runs.trainable_spec import BatchSize, Shuffle
from glassnet.core.schedules import Constant, Schedule

from .base import Point, Surface
from .estimation import is_defined_at
from .fitted import FittedSurface, SigmoidNeuron

# consecutive steps at or below the goal loss, since momentum can overshoot a minimum
CONVERGENCE_STEP_COUNT = 10


class SurfaceWeights(Model):
    point: tuple[Coordinate, Coordinate]


class SurfaceSpec(Spec):
    """An optimizer that minimizes a loss of two parameters."""

    model_config = ConfigDict(serialize_by_alias=True)
    label, default_visualizations, stepwise = _("Loss surface"), ("heights", "fit", "update"), True

    kind: Literal["surface"] = "surface"
    surface: Surface = Field(default_factory=SigmoidNeuron)
    origin: tuple[Coordinate, Coordinate] = Field(  # aliased, because `start` is a method of `Spec`
        default_factory=lambda fields: fields["surface"].metadata.start, alias="start"
    )
    optimizer: Optimizer = Field(default_factory=Adam, validate_default=True)
    schedule: Schedule = Field(default_factory=Constant)
    batch_size: BatchSize = 100
    shuffle: Shuffle = True
    seed: Seed = 0
    weights: SurfaceWeights | None = None

    @property
    def initial_point(self) -> Point:
        return self.weights.point if self.weights else self.origin

    def create_initial_arrays(self) -> Mapping[str, Array]:
        return {"theta": np.array(self.initial_point, float)}

    @classmethod
    def create_stack(cls, specs: Sequence[Self], states: Sequence[State]) -> Stack:
        return SurfaceStack(specs, states)

    def get_named_arrays(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        return {"point": arrays["theta"]}

    @cached_property
    def epoch_plan(self) -> EpochPlan:
        example_count = self.surface.metadata.size if isinstance(self.surface, FittedSurface) else 1
        return EpochPlan(example_count, min(self.batch_size, example_count))

    @property
    def metric_names(self) -> Sequence[str]:
        return "train_loss", "x", "y", "slope", "arrival"

    @property
    def restart_key(self) -> object:
        return self.surface, self.initial_point, self.seed

    @cached_property
    def stack_key(self) -> Hashable:
        return repr((self.surface, self.optimizer.stack_key, self.shuffle))

    @field_validator("optimizer")
    @classmethod
    def _apply_default_learning_rate(cls, optimizer: Any, info: ValidationInfo) -> Any:
        if "learning_rate" in optimizer.model_fields_set or "surface" not in info.data:
            return optimizer
        learning_rate = info.data["surface"].metadata.rates.get(optimizer.type, optimizer.learning_rate)
        return optimizer.model_copy(update={"learning_rate": float(learning_rate)})

    @model_validator(mode="after")
    def _validate_initial_point(self) -> Self:
        x, y = self.initial_point
        if not is_defined_at(self.surface, np.array([x], float), np.array([y], float)).all():
            error_message = _(
                "At the start ({x}, {y}), the loss or its gradient is undefined or too large. Move the"
                " start, or change the formula."
            )
            raise InputError(
                "weights.point" if self.weights else "start", error_message, x=f"{x:.4g}", y=f"{y:.4g}"
            )
        return self


class SurfaceStack(OptimizerStack):
    """A stack whose members share a surface, and may differ in their initial point, seed and
    hyperparameters.
    """

    def __init__(self, specs: Sequence[SurfaceSpec], states: Sequence[State]) -> None:
        super().__init__(specs, states, np.float64)
        self.specs, self.surface = specs, specs[0].surface
        self.steps_below_goal, self.convergence_step = (
            self.gather_array(name, np.zeros(1))[:, 0] for name in ("stay", "arrival")
        )
        self.loss = self.surface.compute_loss(*split_coordinates(self.theta))

    def run_steps(self, clocks: Sequence[Clock], steps: int) -> None:
        epoch_plan, goal_loss = self.specs[0].epoch_plan, self.surface.metadata.goal
        for step in range(steps):
            current_clocks = [epoch_plan.advance_clock(clock, step) for clock in clocks]
            self.apply_updates(current_clocks, [self.get_next_gradient_function(current_clocks)])
            self.loss = self.surface.compute_loss(*split_coordinates(self.theta))
            if goal_loss is not None:
                self._record_convergence(
                    self.loss <= goal_loss, np.array([clock.step + 1 for clock in current_clocks])
                )

    def get_next_gradient_function(self, clocks: Sequence[Clock]) -> GradientFunction:
        epoch_plan = self.specs[0].epoch_plan
        if epoch_plan.batch_size == epoch_plan.example_count:
            return self.compute_gradient
        return partial(
            self.compute_gradient,
            rows=get_next_example_indices(self.specs, self.specs[0].epoch_plan, clocks, 1),
        )

    def compute_gradient(self, theta: Array, **batch: Array) -> Array:
        return np.array(self.surface.compute_gradient(*split_coordinates(theta), **batch)).T

    def get_arrays(self) -> Mapping[str, Array]:
        return {
            **super().get_arrays(),
            "stay": self.steps_below_goal[:, None],
            "arrival": self.convergence_step[:, None],
        }

    def compute_metrics(self) -> Mapping[str, Array]:
        x, y = split_coordinates(self.theta)
        gradient_norm = np.hypot(*self.surface.compute_gradient(x, y))
        return {
            "train_loss": self.loss,
            "x": x,
            "y": y,
            "slope": gradient_norm,
            "arrival": self.convergence_step,
        }

    def _record_convergence(self, is_below_goal: Array, step: Array) -> None:
        self.steps_below_goal = (self.steps_below_goal + 1) * is_below_goal
        self.convergence_step = np.where(
            (self.steps_below_goal == CONVERGENCE_STEP_COUNT) & (self.convergence_step == 0),
            step - CONVERGENCE_STEP_COUNT + 1,
            self.convergence_step,
        )


def split_coordinates(theta: Array) -> tuple[Array, Array]:
    """Returns the x and y columns of `theta` as contiguous arrays.

    With strided arrays, NumPy might round a member differently in a stack than alone.
    """
    x, y = np.ascontiguousarray(theta.T)
    return x, y
