"""The base class of specs that are trained on examples by gradient descent."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import prod
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.outliers import find_outliers
from ..data.split import METRIC_SAMPLE_SIZE, Split
from ..definition import Model, define_setting
from ..errors import InputError
from ..i18n import _
from ..nn.containers import count_layers
from ..nn.initializers import Glorot, Initializer
from ..nn.layer import Layer
from ..nn.layout import Layout
from ..nn.losses import LossName, OutputName
from ..nn.output_head import OutputHead
from ..optimizers import Adam, Optimizer
from ..raw_json import NumberArray
from ..schedules import Constant, Schedule
from .clock import EpochPlan
from .early_stopping import should_stop_early, track_best_state
from .spec import Seed, Spec
from .state import State

MAX_LAYER_COUNT = 600  # including those inside containers
MAX_PARAMETER_COUNT = 4_000_000
MAX_VALUE_COUNT = 100_000_000  # in one batch's forward pass, and in the dataset
MAX_STEP_COST_US = 2_000_000
MAX_EVALUATION_COST_US = 10_000_000  # for one pass over all examples, which exact metrics need
EVALUATION_CHUNK_SIZE = 2**19  # input values that are encoded at once in that pass

BatchSize = Annotated[
    int,
    define_setting(
        _("Batch size"),
        _("The number of examples in each gradient step."),
        (1, 5000),
        log=True,
        ge=1,
        le=10**9,
    ),
]
Shuffle = Annotated[bool, define_setting(_("Shuffle"), _("Take the examples in a new order in each epoch."))]
Precision = Annotated[
    Literal["float32", "float64"],
    define_setting(_("Precision"), _("Floating-point precision: about 7 or 16 significant digits.")),
]
OutputSetting = Annotated[
    OutputName,
    define_setting(
        _("Output"), _("The output activation, which turns the last layer's weighted sums into a prediction.")
    ),
]
LossSetting = Annotated[
    LossName, define_setting(_("Loss"), _("The loss function: how a prediction's error is measured."))
]
L1 = Annotated[
    float,
    define_setting(
        _("L1 penalty"),
        _("Pushes small weights to zero, which makes the network sparse."),
        (1e-5, 1),
        log=True,
        ge=0,
        le=1e6,
    ),
]
L2 = Annotated[
    float, define_setting(_("L2 penalty"), _("Keeps all weights small."), (1e-5, 1), log=True, ge=0, le=1e6)
]


class Penalty(Model):
    l1: L1 = 0.0
    l2: L2 = 0.0


class TrainableSpec(Spec):
    """A subclass provides the defaults of the first five fields, and implements `output_head`, `layout`
    and `split`.
    """

    kind: str
    data: Dataset
    layers: tuple[Layer, ...]
    output: OutputName
    loss: LossName
    optimizer: Optimizer = Field(default_factory=Adam)
    schedule: Schedule = Field(default_factory=Constant)
    init: Initializer = Field(default_factory=Glorot)
    penalty: Penalty = Field(default_factory=Penalty)
    batch_size: BatchSize = 25
    shuffle: Shuffle = True
    seed: Seed = 0
    dtype: Precision = "float32"
    weights: dict[str, NumberArray] | None = None

    @cached_property
    def output_head(self) -> OutputHead:
        raise NotImplementedError

    @cached_property
    def layout(self) -> Layout:
        raise NotImplementedError

    @cached_property
    def split(self) -> Split:
        raise NotImplementedError

    def create_initial_arrays(self) -> Mapping[str, Array]:
        arrays = self.layout.initialize_arrays(self.init, self.seed, self.dtype)
        for name, values in (self.weights or {}).items():
            self.layout.slots[name].read(arrays)[...] = values.to_array()
        return arrays

    def get_named_arrays(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        return {name: slot.read(arrays) for name, slot in self.layout.slots.items()}

    def with_weight(self, state: State, name: str, index: Sequence[int], value: float) -> State:
        check_variance(name, value, "value")
        return super().with_weight(state, name, index, value)

    def resume(self, state: State) -> State:
        """Recomputes the metrics, the status and the best state.

        A run with no examples is finished and has no metrics.
        """
        if not self.data.info.count:
            return state._replace(status="finished", metrics={})
        # An edit may change the loss or the validation set, so the best state is evaluated again.
        best = state.best if self.target and self.target.patience and not self.target.suspended else None
        resumed = super().resume(state)._replace(best=best and self.with_exact_metrics(super().resume(best)))
        has_stopped = resumed.status == "going" and should_stop_early(self, resumed)
        return resumed._replace(status="finished") if has_stopped else resumed

    def resolve_status(self, previous_state: State, observed_state: State) -> State:
        return track_best_state(self, previous_state, super().resolve_status(previous_state, observed_state))

    @property
    def can_stop_early(self) -> bool:
        return self.data.validation_count > 0

    def list_input_warnings(self, x: Any) -> list[InputError]:
        if self.data.group != "table":
            return []
        return list(find_outliers(self.split, self._read_examples(x)).values())

    def leaks_test_examples(self, trained: Self) -> bool:
        # For equal seeds and `partition_key`, a smaller held-out set is a subset of a larger one.
        new_data, old_data = self.data, trained.data
        has_larger_held_out_set = (
            new_data.test_count > old_data.test_count or new_data.validation_count > old_data.validation_count
        )
        return has_larger_held_out_set or (
            new_data.train_count < new_data.info.count and new_data.partition_key != old_data.partition_key
        )

    @cached_property
    def is_sampled(self) -> bool:
        return max(self.data.part_counts.values()) > METRIC_SAMPLE_SIZE

    @cached_property
    def epoch_plan(self) -> EpochPlan:
        size = max(1, self.data.train_count)  # a hand-drawn dataset may be empty
        return EpochPlan(size, min(self.batch_size, size))

    @cached_property
    def max_stack_size(self) -> int:
        member_cost_us = self.layout.estimate_cost_us(5 * self.epoch_plan.batch_size + METRIC_SAMPLE_SIZE) / 2
        return max(1, min(64, int(10_000 / member_cost_us), 10**8 // self.estimated_bytes))

    @property
    def estimated_cost_us(self) -> float:
        return self.layout.estimate_cost_us(self.epoch_plan.batch_size + METRIC_SAMPLE_SIZE)

    @property
    def estimated_step_us(self) -> float:
        return self.layout.estimate_cost_us(self.epoch_plan.batch_size)

    @property
    def estimated_evaluation_us(self) -> float:
        return self.layout.estimate_cost_us(self.data.info.count)

    @cached_property
    def estimated_bytes(self) -> int:
        weight_bytes = 50 * self.layout.sizes["theta"] if self.weights else self.layout.sizes["theta"]
        if self.data.is_shared:  # only the metric samples are encoded
            sample_bytes = (
                3 * METRIC_SAMPLE_SIZE * prod(self.data.input_shape) * np.dtype(self.dtype).itemsize
            )
            table_bytes = 16 * self.data.info.count * self.data.info.shape[0]  # negligible for images
            return 500_000 + sample_bytes + table_bytes + weight_bytes
        return 30_000 + 50 * self._data_value_count + weight_bytes

    @property
    def metadata(self) -> dict[str, Any]:
        sizes = {"parameters": self.layout.sizes["theta"], "training_examples": self.data.train_count}
        return sizes | {"loss_scale": self.loss_scale}

    @property
    def loss_scale(self) -> str:
        """A key for the scale of the loss.

        The losses of two runs are comparable only if their keys are equal.
        """
        raise NotImplementedError

    @property
    def _data_value_count(self) -> int:
        return self.data.info.count * (prod(self.data.input_shape) + self.output_head.output_count)

    @property
    def _index_chunks(self) -> list[Array]:
        """The indices of all examples, in chunks that are small enough to encode at once."""
        count = self.data.info.count
        return np.array_split(
            np.arange(count), min(count, 1 + self._data_value_count // EVALUATION_CHUNK_SIZE)
        )

    def _read_examples(self, x: Any) -> Array:
        rows = self.data.read_examples(x)
        if len(rows) * self.output_head.output_count > MAX_PARAMETER_COUNT:
            raise InputError(
                "x",
                _("Send at most {max} examples per request."),
                max=MAX_PARAMETER_COUNT // self.output_head.output_count,
            )
        return rows

    @model_validator(mode="after")
    def _validate_consistency(self) -> Self:
        self._check_size()
        for name, values in (self.weights or {}).items():
            self._check_weight(name, values)
        if self.target and self.target.metric not in (None, *self._defined_metrics):
            raise InputError(
                "target.metric",
                _("This metric is not defined for this data. Choose another, or remove the stop condition."),
            )
        return self

    @property
    def _defined_metrics(self) -> Sequence[str]:
        return self.output_head.list_metric_names(self.data.part_counts)

    def _check_size(self) -> None:
        if count_layers(self.layers) > MAX_LAYER_COUNT:
            raise InputError(
                "layers", _("Use at most {max} layers, including those inside blocks."), max=MAX_LAYER_COUNT
            )
        parameter_count, batch_size = self.layout.sizes["theta"], self.epoch_plan.batch_size
        if parameter_count > MAX_PARAMETER_COUNT:
            error_message = _(
                "The network has {count} parameters; the limit is {max}. Use fewer units or remove a layer."
            )
            raise InputError("layers", error_message, count=parameter_count, max=MAX_PARAMETER_COUNT)
        if (
            batch_size * self.layout.value_count > MAX_VALUE_COUNT
            or self.layout.estimate_cost_us(batch_size) > MAX_STEP_COST_US
        ):
            raise InputError(
                "batch_size",
                _(
                    "One training step would exceed the compute limit. Use a smaller batch size or smaller"
                    " layers."
                ),
            )
        if self.estimated_evaluation_us > MAX_EVALUATION_COST_US:
            raise InputError(
                "data", _("Evaluation would exceed the compute limit. Use fewer examples or smaller layers.")
            )
        if self._data_value_count > MAX_VALUE_COUNT:
            raise InputError(
                "data",
                _("Inputs and targets may have at most {max} values in total. Use fewer examples."),
                max=MAX_VALUE_COUNT,
            )

    def _check_weight(self, name: str, values: NumberArray) -> None:
        field, slots = f"weights.{name}", self.layout.slots
        if name not in slots:
            raise InputError(field, _("Choose one of {names}."), names=", ".join(slots))
        if values.shape != slots[name].parameter.shape:
            raise InputError(
                field, _("Expected an array of shape {shape}."), shape=list(slots[name].parameter.shape)
            )
        check_variance(name, values.minimum, field)


def check_variance(name: str, value: float, field: str) -> None:
    if name.endswith("running_var") and value < 0:
        raise InputError(field, _("A variance cannot be negative."))
