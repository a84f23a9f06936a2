"""The measurements that the diagnoses read."""

from collections.abc import Iterator
from functools import cached_property
from math import sqrt
from typing import Literal, NamedTuple
from zlib import crc32

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.nn.activations import ELU, GELU, ReLU
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.layout import LayerNode, Layout, Slot, walk_nodes
from glassnet.core.nn.network import Network
from glassnet.core.nn.regularizers import Dropout, group_by_unit
from glassnet.core.runs.network_spec import NetworkSpec

from ..base import RenderContext
from ..compute_budget import sample_indices
from ..encoding import MAX_FINITE_VALUE, to_finite_float32
from ..gradient_probe import GradientProbe
from .baseline import Baseline, decode_class_indices, estimate_baseline

type Subset = Literal["train", "validation", "test"]

WARMUP_STEPS = 100  # until then, the scores mostly reflect the initial weights or the previous data
TIMEOUT_EPOCHS = 300
TIMEOUT_EXAMPLES = 75_000  # shortens the timeout on large datasets
MIN_TIMEOUT_STEPS = 1000


class DiagnosticsCacheEntry(NamedTuple):
    """State that is kept between diagnoses until the data or the training settings are edited."""

    data_checksum: int
    settings: object
    start_step: int  # the step at which this data and these settings were first seen
    baseline: Baseline
    last_good_step: int  # the last step at which the fit was good, or else `start_step`


class TrainingMeasurements:
    """The scores, gradients and activations of a run's current state.

    `train_error` and `held_out_error` are mean squared errors whatever the loss, so that all tasks share one
    scale.
    """

    def __init__(self, render_context: RenderContext[NetworkSpec]) -> None:
        self.spec, self.state, self.metrics = (
            render_context.spec,
            render_context.state,
            render_context.state.metrics,
        )
        # The validation set is preferred, because tuning on a diagnosis of the test set would leak it.
        self.held_out_subset: Subset = "validation" if render_context.spec.data.validation_count else "test"
        self.held_out_count = render_context.spec.examples.sample_counts.get(self.held_out_subset, 0)
        self.layout, self.probe = render_context.spec.layout, render_context.compute_once(GradientProbe)
        self.weights = get_weight_matrices(self.layout, render_context.state.arrays["theta"])
        self.gradient_magnitudes = [
            compute_rms(dW) for dW in get_weight_matrices(self.layout, self.probe.gradient)
        ]
        self.weighted_layer_indices = [k for k, node in enumerate(self.layout.places) if has_weights(node)]
        self.y = self.probe.y[0].astype(float)
        self.cache_entry = self._load_cache_entry(render_context.render_cache.get("health"))
        if self.has_good_fit:
            self.cache_entry = self.cache_entry._replace(last_good_step=self.state.clock.step)
        render_context.render_cache["health"] = self.cache_entry

    @property
    def elapsed_steps(self) -> int:
        """Steps taken with the current data and training settings."""
        return self.state.clock.step - self.cache_entry.start_step

    @property
    def is_warmed_up(self) -> bool:
        return self.elapsed_steps >= WARMUP_STEPS

    @property
    def has_timed_out(self) -> bool:
        """Whether the fit has been poor for longer than learning, or recovery from a spike, should take."""
        epoch_plan = self.spec.epoch_plan
        timeout_steps = (
            min(TIMEOUT_EPOCHS * epoch_plan.example_count, TIMEOUT_EXAMPLES) / epoch_plan.batch_size
        )
        if self.state.status != "finished":
            timeout_steps = max(MIN_TIMEOUT_STEPS, timeout_steps)
        return self.state.clock.step - self.cache_entry.last_good_step >= timeout_steps

    @property
    def has_good_fit(self) -> bool:
        return not (self.has_high_train_error or self.has_low_held_out_skill)

    @property
    def has_high_train_error(self) -> bool:
        return self.excess_error > 0.4 or self.has_low_skill("train")

    @property
    def has_low_held_out_skill(self) -> bool:
        return self.held_out_count > 0 and self.has_low_skill(self.held_out_subset)

    @property
    def is_at_chance(self) -> bool:
        return self.excess_error > 0.9

    @property
    def is_learnable(self) -> bool:
        """Whether the baseline shows that the inputs predict the targets."""
        return self.baseline_skill >= self.min_skill

    def has_low_skill(self, subset: Subset) -> bool:
        return self.get_skill(subset) < max(self.min_skill, 0.6 * self.baseline_skill)

    @property
    def min_skill(self) -> float:
        """The skill score (see `get_skill`) below which a fit is poor, however noisy the data is."""
        return 0.3 if self.spec.output_head.classes else 0.15

    def get_skill(self, subset: Subset) -> float:
        """Returns the skill score on `subset`: 0 for a constant prediction, and 1 for no error.

        It is the rescaled accuracy in a classification, and R² in a regression.
        """
        if self.spec.output_head.classes:
            return compute_skill(1 - self.metrics[f"{subset}_accuracy"], self.chance_error_rate)
        error = self.train_error if subset == "train" else self.held_out_error
        return compute_skill(error, self.target_variance)

    @property
    def baseline_skill(self) -> float:
        if self.spec.output_head.classes:
            return compute_skill(1 - self.cache_entry.baseline.accuracy, self.chance_error_rate)
        return 1 - self.cache_entry.baseline.relative_error

    @cached_property
    def chance_error_rate(self) -> float:
        """The misclassification rate of always predicting the most frequent class."""
        labels = decode_class_indices(self.spec.examples.sample[1][0], self.spec)
        return 1 - float(np.bincount(labels).max()) / len(labels)

    @cached_property
    def target_variance(self) -> float:
        """The error of always predicting the mean of the training targets."""
        return float(self.y.var(axis=-1).mean())

    @cached_property
    def train_error(self) -> float:
        return self._compute_error(self.probe.x, self.probe.y)

    @cached_property
    def held_out_error(self) -> float:
        """The mean squared error on a held-out sample of about the size of the gradient probe's."""
        x, y = self.spec.examples.sample
        start = y.shape[-1] - self.held_out_count  # the validation set comes last in the sample
        indices = start + sample_indices(self.held_out_count, max(100, self.y.shape[-1]))
        return self._compute_error(x.take(indices, axis=-1), y.take(indices, axis=-1))

    @cached_property
    def excess_error(self) -> float:
        """The training error on a scale from 0 for the baseline to 1 for a constant prediction."""
        baseline_error = self.cache_entry.baseline.relative_error * self.target_variance
        scale = max(self.target_variance - baseline_error, self.target_variance / 4) or 1
        return (self.train_error - baseline_error) / scale

    @property
    def accuracy_gap(self) -> float:
        return self.metrics["train_accuracy"] - self.metrics[f"{self.held_out_subset}_accuracy"]

    @property
    def accuracy_gap_z_score(self) -> float:
        """The statistic of a pooled two-proportion z-test of `accuracy_gap`, with continuity correction."""
        train_count, held_out_count = len(self.spec.split.train_sample), self.held_out_count
        held_out_fraction = held_out_count / (train_count + held_out_count)
        pooled = self.metrics["train_accuracy"] - self.accuracy_gap * held_out_fraction
        reciprocal_sum = 1 / train_count + 1 / held_out_count
        variance = pooled * (1 - pooled) * reciprocal_sum
        return (self.accuracy_gap - reciprocal_sum / 2) / sqrt(variance) if variance > 0 else 0

    @property
    def has_vanishing_deltas(self) -> bool:
        """Whether the norm of δ at the first layer is below 1% of its norm at the output.

        The weight gradients can hide this: once the output bias has converged, the examples' contributions to
        the last layer's gradient cancel, so that gradient is tiny too.
        """
        last, *_, first = self.probe.deltas
        return bool(100 * np.linalg.norm(first) < np.linalg.norm(last))

    def get_hidden_activations(self) -> list[Array]:
        """The output of each hidden layer, before any dropout."""
        nodes, hidden_activations = self.layout.places, []
        for k in self.weighted_layer_indices[1:]:
            while isinstance(nodes[k - 1].layer, Dropout):
                k -= 1
            hidden_activations.append(to_finite_float32(self.probe.values[k]))
        return hidden_activations

    def iter_activation_derivatives(self, *activation_types: type[Layer]) -> Iterator[tuple[int, Array]]:
        """For each activation of `activation_types`, yields its 1-based hidden layer number and |g′(a)| as
        `(unit, n)`.
        """
        for k, node in enumerate(self.layout.places):
            if isinstance(node.layer, activation_types):
                a, h = self.probe.values[k : k + 2]
                layer_number = max(1, sum(earlier < k for earlier in self.weighted_layer_indices))
                yield layer_number, np.abs(group_by_unit(node.layer.backward(np.ones_like(h), a, h))[0])

    def iter_dead_units(self) -> Iterator[tuple[int, Array]]:
        """For each ReLU, ELU or GELU layer, yields its number and a mask of the units whose derivative is
        near zero on every example.
        """
        for layer_number, derivatives in self.iter_activation_derivatives(ReLU, ELU, GELU):
            yield layer_number, derivatives.max(axis=1) < 0.01

    @cached_property
    def _network(self) -> Network:
        return self.spec.build_network(self.state)

    def _compute_error(self, x: Array, y: Array) -> float:
        predictions = self.spec.output_head.loss.output.forward(self._network.compute_outputs(x))
        return float(to_finite_float32(np.square(predictions - y, dtype=float).mean(), nan=MAX_FINITE_VALUE))

    def _load_cache_entry(self, previous_entry: DiagnosticsCacheEntry | None) -> DiagnosticsCacheEntry:
        spec, step = self.spec, self.state.clock.step
        data_checksum = crc32(self.probe.x.tobytes() + self.probe.y.tobytes())
        settings = spec.optimizer.model_dump_json(), spec.penalty.model_dump_json(), spec.batch_size
        if not previous_entry or previous_entry.data_checksum != data_checksum:
            start_step = step if previous_entry else 0
            baseline = estimate_baseline(spec, self.probe.x, self.probe.y)
            return DiagnosticsCacheEntry(data_checksum, settings, start_step, baseline, start_step)
        if previous_entry.settings != settings:
            return previous_entry._replace(settings=settings, start_step=step, last_good_step=step)
        was_rewound = step < previous_entry.last_good_step
        return previous_entry._replace(start_step=0, last_good_step=0) if was_rewound else previous_entry


def compute_skill(error: float, chance_error: float) -> float:
    """Returns the skill score 1 − `error` / `chance_error`.

    A `chance_error` of 0 (constant targets) counts as 1.
    """
    return 1 - error / (chance_error or 1)


def is_weight(slot: Slot) -> bool:
    return slot.parameter.role == "weight"


def has_weights(node: LayerNode) -> bool:
    return any(is_weight(slot) for descendant in walk_nodes([node]) for slot in descendant.slots)


def get_weight_matrices(layout: Layout, theta: Array) -> list[Array]:
    """Each layer's weights with one row per unit or filter, from any array with the layout of `theta`."""
    arrays = (slot.read({"theta": theta}) for slot in layout.slots.values() if is_weight(slot))
    return [W.reshape(len(W), -1) for W in arrays]


def compute_rms(values: Array) -> float:
    """The root mean square."""
    return float(np.sqrt(np.square(to_finite_float32(values, nan=MAX_FINITE_VALUE), dtype=float).mean()))
