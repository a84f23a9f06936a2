"""Gradient descent on a stack of autoencoders."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from glassnet.core.arrays import Array, to_column
from glassnet.core.data.corruption import InputCorruption
from glassnet.core.nn.layer import Context
from glassnet.core.runs.batches import get_next_example_indices, split_batches
from glassnet.core.runs.clock import Clock
from glassnet.core.runs.network_trainer import GradientTrainer
from glassnet.core.runs.spec import register_trainer
from glassnet.core.runs.state import State

from .latent_penalties import Contraction, Sparsity, supports_contraction
from .network import Autoencoder
from .spec import AutoencoderSpec


@register_trainer(AutoencoderSpec)
class AutoencoderTrainer(GradientTrainer[Autoencoder]):
    """Trains a stack of autoencoders, which may differ in their input corruption and latent penalties."""

    def __init__(self, specs: Sequence[AutoencoderSpec], states: Sequence[State]) -> None:
        super().__init__(specs, states, Autoencoder)
        self.specs, stages = specs, specs[0].layout.stages
        self.corruption = InputCorruption(
            self._to_batch_column(s.corruption for s in specs), self._to_batch_column(s.noise for s in specs)
        )
        beta, rho = (
            self._to_batch_column(s.sparsity for s in specs),
            self._to_batch_column(s.sparsity_target for s in specs),
        )
        self.sparsity = Sparsity(beta, rho) if beta.any() else None
        self.jacobian_penalty = Contraction(
            self._to_batch_column(s.contraction for s in specs), self.network, stages
        )
        self.contraction = self.jacobian_penalty if self.jacobian_penalty.strength.any() else None

    def generate_batches(self, clocks: Sequence[Clock], steps: int) -> Iterator[tuple[Array, Array]]:
        member_rows = zip(
            self.specs, get_next_example_indices(self.specs, self.epoch_plan, clocks, steps), strict=True
        )
        rows = np.array([spec.autoencoder_inputs.get_inputs(indices) for spec, indices in member_rows])
        for step_offset, clean in enumerate(
            split_batches(rows, self.epoch_plan.batch_size, self.member_index)
        ):
            yield (
                self.corruption.apply(clean, self.seeds, [clock.step + step_offset for clock in clocks]),
                clean,
            )

    def compute_gradient(self, x: Array, y: Array, context: Context, theta: Array) -> Array:
        self.network.theta[...] = theta
        self.network.compute_gradient(x, y, self.output_head.loss, context, self.sparsity, self.contraction)
        return self.add_penalty_gradients(self.g, theta)

    def compute_metrics(self) -> Mapping[str, Array]:
        self.network.theta[...] = self.theta
        train, test, validation, clean_inputs, corrupted_inputs, noise_inputs = self.samples
        trace = self.network.encoder.forward(train)
        h, zeros = trace.values[-1], np.zeros(len(self.specs))
        sensitivity = self.jacobian_penalty.compute_sensitivity(trace)
        metrics = {
            "train_loss": self.output_head.loss.compute_loss(self.network.decode(h), train).mean(axis=-1),
            "sparsity_loss": self.sparsity.compute_penalty(h) if self.sparsity else zeros,
            "contraction_loss": self.jacobian_penalty.strength.ravel() * sensitivity,
            "weight_loss": zeros + self._compute_weight_penalty(),
            "damaged_loss": self._compute_loss(corrupted_inputs, clean_inputs),
            "noise_loss": self._compute_loss(noise_inputs, noise_inputs),
            "activation": h.mean(axis=-1).mean(axis=-1),
        }
        if test.size:
            metrics["test_loss"] = self._compute_loss(test, test)
        if validation.size:
            metrics["validation_loss"] = self._compute_loss(validation, validation)
        if supports_contraction(self.specs[0].layers):
            metrics["sensitivity"] = sensitivity
        return {name: np.array(values, float, ndmin=1) for name, values in metrics.items()}

    @cached_property
    def samples(self) -> list[Array]:
        member_inputs = [spec.autoencoder_inputs for spec in self.specs]
        samples = (
            (
                inputs.train,
                inputs.test,
                inputs.validation,
                inputs.held_out,
                inputs.corrupted_inputs,
                inputs.noise_inputs,
            )
            for inputs in member_inputs
        )
        parts = zip(*samples, strict=True)
        return [np.concatenate(part)[self.member_index] for part in parts]

    def _compute_loss(self, x: Array, y: Array) -> Array:
        return self.output_head.loss.compute_loss(self.network.compute_outputs(x), y).mean(axis=-1)

    def _compute_weight_penalty(self) -> Array | float:
        """Returns the L1 and L2 penalty whose gradient `add_penalty_gradients` adds."""
        l1 = 0 if self.l1 is None else np.vecdot(self.l1, np.abs(self.theta))
        l2 = 0 if self.l2 is None else np.vecdot(self.l2, self.theta**2) / 2
        return l1 + l2

    def _to_batch_column(self, values: Iterable[float]) -> Array:
        """Converts `values`, one per stack member, to an array that broadcasts over a batch."""
        return to_column(values, self.dtype)[..., None][self.member_index]
