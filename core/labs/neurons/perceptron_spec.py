"""Rosenblatt's perceptron. A step is one weight update, so correctly classified points take no steps."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from glassnet.core import rng
from glassnet.core.arrays import Array
from glassnet.core.data.dataset import Dataset
from glassnet.core.data.neuron_datasets import LinearlySeparable
from glassnet.core.data.split import Split
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.runs.clock import Clock
from glassnet.core.runs.spec import Seed, Spec
from glassnet.core.runs.stack import Stack
from glassnet.core.runs.state import State

from .separability import Separability, compute_separability

MAX_POINT_COUNT, MAX_INPUT_COUNT = 5000, 1000
MAX_SEPARABILITY_INPUT_COUNT = 8  # with more inputs, the exact arithmetic is too slow


def classify_points(w: Array, x: Array) -> Array:
    """Returns whether each row of `x` is predicted as class 1.

    Each row begins with a 1, so `w[0]` is the bias.
    """
    return x @ w >= 0


def update_weights(w: Array, x: Array, y: int) -> Array:
    """Applies the perceptron rule to a misclassified point: returns `w + x` for class 1, and `w - x` for
    class 0.
    """
    return w + x if y == 1 else w - x


class PerceptronSpec(Spec):
    """One neuron that updates its weights at each misclassified point."""

    label = _("Perceptron")
    formula = r"\hat y = [w \cdot x \geq 0]", r"w \leftarrow w + (y - \hat y) \, x"
    default_visualizations = "separation", "correction"
    stepwise = True

    kind: Literal["perceptron"] = "perceptron"
    data: Dataset = Field(default_factory=LinearlySeparable)
    seed: Seed = 0

    def find_next_misclassified(self, w: Array, start_index: int) -> int | None:
        """Returns the index of the first misclassified training point, searching cyclically from
        `start_index`, or None.
        """
        x, y = self.training_set
        misclassified_indices = np.flatnonzero(classify_points(w, x) != y)
        return (
            int(
                misclassified_indices[
                    np.searchsorted(misclassified_indices, start_index) % len(misclassified_indices)
                ]
            )
            if len(misclassified_indices)
            else None
        )

    def update(self, w: Array, start_index: int) -> tuple[Array, int]:
        """Returns the new weights, and the index at which the next search starts."""
        x, y = self.training_set
        i = self.find_next_misclassified(w, start_index)
        return (w, start_index) if i is None else (update_weights(w, x[i], y[i]), i + 1)

    def compute_metrics(self, w: Array) -> dict[str, float]:
        metrics: dict[str, float] = {}
        for part, (x, y) in {**self.held_out_sets, "train": self.training_set}.items():
            if len(y):
                error_count = int((classify_points(w, x) != y).sum())
                metrics |= {
                    f"{part}_loss": error_count / len(y),
                    f"{part}_accuracy": 1 - error_count / len(y),
                }
        metrics["missed"] = error_count
        if self.separability:
            metrics["margin"] = self.separability.margin
            if self.separability.is_separable:
                metrics["bound"] = self.separability.mistake_bound
        return metrics

    @cached_property
    def split(self) -> Split:
        return Split(self.data, self.seed, np.float64)

    @cached_property
    def training_set(self) -> tuple[Array, Array]:
        """The training inputs and labels, in the order in which the points are visited."""
        permutation = rng.create_generator(self.seed, "order").permutation(self.split.train)
        return self._encode_with_bias(self.split.x[permutation]), self.split.y[permutation]

    @cached_property
    def held_out_sets(self) -> dict[str, tuple[Array, Array]]:
        indices_by_set = {"test": self.split.test, "validation": self.split.validation}
        return {
            name: (self._encode_with_bias(self.split.x[rows]), self.split.y[rows])
            for name, rows in indices_by_set.items()
        }

    @cached_property
    def separability(self) -> Separability | None:
        return (
            compute_separability(*self.training_set)
            if self.data.input_shape[0] <= MAX_SEPARABILITY_INPUT_COUNT
            else None
        )

    def _encode_with_bias(self, rows: Array) -> Array:
        return np.column_stack([np.ones(len(rows)), self.split.encode(rows)])

    def create_initial_arrays(self) -> Mapping[str, Array]:
        return {"w": np.zeros(1 + self.data.input_shape[0]), "start": np.array(0), "updates": np.array(0)}

    @classmethod
    def create_stack(cls, specs: Sequence[Self], states: Sequence[State]) -> Stack:
        return PerceptronStack(specs[0], states)

    def get_named_arrays(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        return {"w": arrays["w"]}

    def predict(self, state: State, x: Any) -> Array:
        rows = self.data.read_examples(x)
        return classify_points(state.arrays["w"], self._encode_with_bias(rows)).astype(float)[:, None]

    @property
    def may_finish(self) -> bool:
        return True

    def is_finished(self, state: State) -> bool:
        return state.metrics["missed"] == 0 or super().is_finished(state)

    @property
    def metric_names(self) -> Sequence[str]:
        return *super().metric_names, "missed", "updates", "margin", "bound"

    @property
    def restart_key(self) -> object:
        return self.data, self.seed

    @property
    def estimated_bytes(self) -> int:
        return 10_000 + 50 * self.data.info.count * self.data.input_shape[0]

    @property
    def estimated_cost_us(self) -> float:
        return 50 + self.estimated_bytes / 25_000

    @model_validator(mode="after")
    def _validate_data(self) -> Self:
        count, shape, classes, _targets = self.data.info
        if not count:
            raise InputError("data.points", _("The drawing is empty. Draw some points first."))
        if classes != 2 or len(shape) != 1:
            error_message = _(
                "A perceptron is a binary classifier. Use rows of numbers in two classes. The data has"
                " {classes} classes and examples of shape {shape}."
            )
            raise InputError("data", error_message, classes=classes or 0, shape=list(shape))
        if count > MAX_POINT_COUNT or shape[0] > MAX_INPUT_COUNT:
            error_message = _(
                "The data has {count} points with {input_count} inputs each. Use at most {points} points,"
                " with at most {inputs} inputs each."
            )
            raise InputError(
                "data",
                error_message,
                points=MAX_POINT_COUNT,
                inputs=MAX_INPUT_COUNT,
                count=count,
                input_count=shape[0],
            )
        return self


class PerceptronStack(Stack):
    """A stack with exactly one member, since each perceptron misclassifies different points."""

    def __init__(self, spec: PerceptronSpec, states: Sequence[State]) -> None:
        super().__init__(states)
        self.spec, arrays = spec, states[0].arrays
        self.w, self.start_index, self.update_count = (
            arrays["w"],
            int(arrays["start"]),
            int(arrays["updates"]),
        )

    def run_steps(self, clocks: Sequence[Clock], steps: int) -> None:
        for _step in range(steps):
            self.w, self.start_index = self.spec.update(self.w, self.start_index)
        self.update_count += steps

    def get_arrays(self) -> Mapping[str, Array]:
        return {
            "w": self.w[None],
            "start": np.array([self.start_index]),
            "updates": np.array([self.update_count]),
        }

    def compute_metrics(self) -> Mapping[str, Array]:
        metrics = self.spec.compute_metrics(self.w) | {"updates": self.update_count}
        return {name: np.array([score]) for name, score in metrics.items()}
