"""Applies an optimizer and its learning-rate schedule to a stack.

Used for both networks and loss surfaces.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from numpy.typing import DTypeLike

from ..arrays import Array, to_member_array
from ..optimizers import GradientFunction, Optimizer
from ..schedules import Constant, Schedule
from .clock import Clock
from .stack import Stack
from .state import State


class OptimizerConfig(Protocol):
    @property
    def optimizer(self) -> Optimizer: ...
    @property
    def schedule(self) -> Schedule: ...


class OptimizerStack(Stack):
    """A stack that is trained by an optimizer.

    Its states hold the parameters, `theta`, and the optimizer's state.
    """

    def __init__(self, specs: Sequence[OptimizerConfig], states: Sequence[State], dtype: DTypeLike) -> None:
        super().__init__(states)
        self.optimizer_configs, self.dtype, first_optimizer = specs, dtype, specs[0].optimizer
        self.theta = self.gather_array("theta")
        self.optimizer = first_optimizer.stack_members([spec.optimizer for spec in specs], dtype)
        self.learning_rates = [spec.optimizer.learning_rate for spec in specs]
        self.has_schedule = not all(isinstance(spec.schedule, Constant) for spec in specs)
        initial_state = first_optimizer.create_initial_state(self.theta[0])
        self.optimizer_state = {name: self.gather_array(name, zeros) for name, zeros in initial_state.items()}

    def apply_updates(self, clocks: Sequence[Clock], gradient_functions: Iterable[GradientFunction]) -> None:
        """Takes one step for each of `gradient_functions`."""
        self.apply_schedules(clocks)
        update, theta, optimizer_state = (
            self.optimizer.update,
            self.theta,
            list(self.optimizer_state.values()),
        )
        for compute_gradient in gradient_functions:
            theta, *optimizer_state = update(theta, compute_gradient, *optimizer_state)
        self.theta, self.optimizer_state = (
            theta,
            dict(zip(self.optimizer_state, optimizer_state, strict=True)),
        )

    def apply_schedules(self, clocks: Sequence[Clock]) -> None:
        if not self.has_schedule:
            return
        members = zip(self.optimizer_configs, clocks, strict=True)
        scheduled_rates = [
            spec.optimizer.learning_rate * spec.schedule.compute_factor(clock.epoch)
            for spec, clock in members
        ]
        if scheduled_rates != self.learning_rates:
            self.learning_rates = scheduled_rates
            self.optimizer = self.optimizer.model_copy(
                update={"learning_rate": to_member_array(scheduled_rates, self.dtype)}
            )

    def get_arrays(self) -> Mapping[str, Array]:
        return {"theta": self.theta, **self.optimizer_state}
