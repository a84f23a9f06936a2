"""Gradient descent on a stack of networks."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial

import numpy as np

from ..arrays import Array, get_constant, to_column
from ..nn.layer import Context
from ..nn.network import Network
from ..optimizers import GradientFunction
from .batches import get_next_example_indices, split_batches
from .clock import Clock
from .network_spec import NetworkSpec
from .optimizer_stack import OptimizerStack
from .spec import register_trainer
from .state import State
from .trainable_spec import TrainableSpec


class GradientTrainer[N: Network](OptimizerStack):
    """The base class of network trainers.

    The stack's members may differ in their data, seed, epoch, optimizer hyperparameters and penalties.
    """

    def __init__(
        self, specs: Sequence[TrainableSpec], states: Sequence[State], network_type: type[N]
    ) -> None:
        super().__init__(specs, states, specs[0].dtype)
        first_spec, self.seeds = specs[0], [spec.seed for spec in specs]
        self.output_head, self.epoch_plan = first_spec.output_head, first_spec.epoch_plan
        self.max_chunk_steps = max(
            1, int(8000 / first_spec.layout.estimate_cost_us(self.epoch_plan.batch_size, len(specs)))
        )

        # An index of 0 drops the member axis.
        self.member_index = slice(None) if len(specs) > 1 or first_spec.layout.needs_member_axis else 0
        statistics = self.gather_array("statistics")
        self.network = network_type(
            first_spec.layout, self.theta[self.member_index], statistics[self.member_index]
        )
        self.g = self.network.gradient.reshape(self.theta.shape)  # a view that always has the member axis

        self.l1 = self._expand_penalty([spec.penalty.l1 for spec in specs])
        self.l2 = self._expand_penalty([spec.penalty.l2 for spec in specs])

    def run_steps(self, clocks: Sequence[Clock], steps: int) -> None:
        self.apply_updates(clocks, self.iter_gradient_functions(clocks, steps))

    def iter_gradient_functions(self, clocks: Sequence[Clock], steps: int) -> Iterator[GradientFunction]:
        context = Context(True, self.seeds, [clock.step for clock in clocks])
        for x, y in self.generate_batches(clocks, steps):
            yield partial(self.compute_gradient, x, y, context)
            context.advance_step()

    @abstractmethod
    def generate_batches(self, clocks: Sequence[Clock], steps: int) -> Iterator[tuple[Array, Array]]:
        """Yields the inputs and the targets for the next `steps` steps."""

    @abstractmethod
    def compute_gradient(self, x: Array, y: Array, context: Context, theta: Array) -> Array:
        """The gradient at `theta` of the batch's mean loss, including the penalties."""

    def add_penalty_gradients(self, g: Array, theta: Array) -> Array:
        if self.l1 is not None:
            g += self.l1 * np.sign(theta)
        if self.l2 is not None:
            g += self.l2 * theta
        return g

    def get_arrays(self) -> Mapping[str, Array]:
        statistics = np.array(self.network.statistics, ndmin=2)
        return {**super().get_arrays(), "statistics": statistics}

    def _expand_penalty(self, penalties: list[float]) -> Array | None:
        """The penalty coefficient for each entry of `theta`, or None if it is 0 for every member."""
        return to_column(penalties, self.dtype) * self.network.layout.penalty_mask if any(penalties) else None


@register_trainer(NetworkSpec)
class NetworkTrainer(GradientTrainer[Network]):
    """Supervised training. The members may also differ in their silenced units."""

    def __init__(self, specs: Sequence[NetworkSpec], states: Sequence[State]) -> None:
        super().__init__(specs, states, Network)
        self.specs = specs
        self.ablation_mask = (
            np.array([spec.ablation_mask for spec in specs]) if any(s.silenced for s in specs) else None
        )

    def generate_batches(self, clocks: Sequence[Clock], steps: int) -> Iterator[tuple[Array, Array]]:
        return generate_batches(self.specs, clocks, steps, self.member_index)

    def compute_gradient(self, x: Array, y: Array, context: Context, theta: Array) -> Array:
        network = self._load_weights(theta)
        trace = network.forward(x, context)
        network.backward(
            trace, self.output_head.loss.compute_delta(trace.values[-1], y) / get_constant(x.shape[-1])
        )
        g = self.add_penalty_gradients(self.g, theta)
        if self.ablation_mask is not None:
            g *= self.ablation_mask
        return g

    def compute_metrics(self) -> Mapping[str, Array]:
        x, y = self.sample
        a = self._load_weights(self.theta).compute_outputs(x[self.member_index]).reshape(y.shape)
        return self.output_head.compute_metrics(a, y, self.specs[0].examples.sample_counts)

    @cached_property
    def sample(self) -> tuple[Array, Array]:
        x, y = zip(*(spec.examples.sample for spec in self.specs), strict=True)
        return np.concatenate(x), np.concatenate(y)

    def _load_weights(self, theta: Array) -> Network:
        self.network.theta[...] = theta if self.ablation_mask is None else theta * self.ablation_mask
        return self.network


def generate_batches(
    specs: Sequence[NetworkSpec], clocks: Sequence[Clock], steps: int, member_index: slice | int
) -> Iterator[tuple[Array, Array]]:
    """Yields x and y for the next `steps` steps, each as `(members, *features, batch)` indexed by
    `member_index`.
    """
    epoch_plan = specs[0].epoch_plan
    indices = get_next_example_indices(specs, epoch_plan, clocks, steps)
    member_rows = list(zip([spec.examples for spec in specs], indices, strict=True))
    # The runs of a sweep usually take the same rows of the same examples, so these are selected only once.
    if not indices.strides[0] and all(examples is specs[0].examples for examples, _ in member_rows):
        del member_rows[1:]
    x = np.array([examples.get_inputs(rows) for examples, rows in member_rows])
    y = np.array([examples.y.take(rows, axis=0) for examples, rows in member_rows])
    if len(member_rows) < len(specs):
        x, y = x.repeat(len(specs), axis=0), y.repeat(len(specs), axis=0)
    return zip(
        split_batches(x, epoch_plan.batch_size, member_index),
        split_batches(y, epoch_plan.batch_size, member_index),
        strict=True,
    )
