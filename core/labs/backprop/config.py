"""The backpropagation lab's configuration: a small network, one example and a selected weight."""

from functools import cached_property
from math import isclose
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from glassnet.core.arrays import Array
from glassnet.core.data.inline import Inline
from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.nn.activations import is_elementwise_activation
from glassnet.core.nn.dense import Dense
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.losses import LossName, OutputName
from glassnet.core.nn.output_head import OutputHead
from glassnet.core.raw_json import NumberArray
from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.runs.spec import Seed

from .presets import PRESETS, PresetName

MAZUR_PRESET = PRESETS["mazur"]
MAX_UNIT_COUNT = 10
MAX_HIDDEN_LAYER_COUNT = 8
MAX_LEARNING_RATE = 1000
MAX_ABSOLUTE_VALUE = 10_000  # so that no value or gradient can overflow, even in the deepest network

Row = Annotated[
    list[Annotated[float, Field(ge=-MAX_ABSOLUTE_VALUE, le=MAX_ABSOLUTE_VALUE)]],
    Field(min_length=1, max_length=MAX_UNIT_COUNT),
]


class WeightIndex(Model):
    """An entry of a layer's W, or of its b if `column` is null.

    `layer` is 1-based, as in the textbook notation.
    """

    layer: Annotated[int, Field(ge=1)] = 1
    row: Annotated[int, Field(ge=0)] = 0
    column: Annotated[int, Field(ge=0)] | None = 0


class WalkthroughState(Model):
    """The page's position in the walkthrough. It does not affect the computed values."""

    by: Literal["unit", "layer"] = "unit"
    step: Annotated[int, Field(ge=0)] | None = None
    practice: bool = False


class BackpropConfig(WalkthroughState, title="BackpropSetup"):
    """A network, one example and a selected weight. Omitted fields take their values from `preset`."""

    preset: PresetName = "mazur"
    x: Row = Field(default_factory=list)
    y: Row = Field(default_factory=list)
    layers: tuple[Layer, ...] = ()
    output: OutputName = "sigmoid"
    loss: LossName = "squared"
    weights: dict[str, NumberArray] = Field(default_factory=dict)
    seed: Seed = 0
    learning_rate: Annotated[float, Field(ge=0, le=MAX_LEARNING_RATE)] = 0.5
    update_biases: bool = True
    weight: WeightIndex = Field(default_factory=WeightIndex)

    @cached_property
    def spec(self) -> NetworkSpec:
        """A network spec with this single example.

        It provides the layout, initialization and validation of the weights.
        """
        data = Inline(task="regression", x=[self.x], y=[self.y])
        return NetworkSpec(
            data=data, layers=self.layers, weights=self.weights, seed=self.seed, dtype="float64"
        )

    @cached_property
    def output_head(self) -> OutputHead:
        return OutputHead(len(self.y) if self.output == "softmax" else 0, len(self.y), self.output, self.loss)

    def get_selected_entry(self, flat_array: Array) -> float:
        """Returns the selected weight's entry in `flat_array`, which has the layout of `theta`."""
        row, column = self.weight.row, self.weight.column
        W, b = self.spec.layout.get_dense_parameters(flat_array)[self.weight.layer - 1]
        return float(b[row] if column is None else W[row, column])

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, raw_input: Any) -> Any:
        if not isinstance(raw_input, dict):
            return raw_input
        preset = next(
            (preset_fields for name, preset_fields in PRESETS.items() if name == raw_input.get("preset")),
            MAZUR_PRESET,
        )
        # Mazur's article does not update the biases, so `update_biases` defaults to False for its preset,
        # unless `layers` is overridden.
        is_mazur_network = preset is MAZUR_PRESET and "layers" not in raw_input
        return preset | {"update_biases": not is_mazur_network} | raw_input

    @model_validator(mode="after")
    def _validate_network(self) -> Self:
        check_layers(self.layers)
        if self.output_head.classes and self.loss == "cross_entropy" and not isclose(sum(self.y), 1):
            error_message = _(
                "With softmax and cross-entropy, the targets must sum to 1. They sum to {total}."
            )
            raise InputError("y", error_message, total=f"{sum(self.y):.12g}")
        theta = self.spec.create_initial_arrays()["theta"]
        if np.abs(theta).max() > MAX_ABSOLUTE_VALUE:
            error_message = _(
                "One weight has the magnitude {largest}. Weights must be between −{max} and {max}. If"
                " an update caused this, lower the learning rate."
            )
            raise InputError(
                "weights", error_message, max=MAX_ABSOLUTE_VALUE, largest=f"{np.abs(theta).max():g}"
            )
        try:
            self.get_selected_entry(theta)
        except IndexError:
            raise InputError(
                "weight", _("Choose a layer, a row and a column that this network has.")
            ) from None
        return self


def check_layers(layers: tuple[Layer, ...]) -> None:
    for previous_layer, layer in zip((None, *layers), layers, strict=False):
        if not (
            isinstance(layer, Dense)
            or (is_elementwise_activation(layer) and isinstance(previous_layer, Dense))
        ):
            error_message = _(
                "Use only dense layers, each with at most one activation, and no maxout or batch norm."
            )
            raise InputError("layers", error_message)
    widths = [layer.units for layer in layers if isinstance(layer, Dense)]
    if len(widths) > MAX_HIDDEN_LAYER_COUNT or max(widths, default=0) > MAX_UNIT_COUNT:
        error_message = _(
            "The hidden layers have {widths} units. The worked example supports at most {layers}"
            " hidden layers of at most {units} units. Use a smaller network."
        )
        raise InputError(
            "layers", error_message, layers=MAX_HIDDEN_LAYER_COUNT, units=MAX_UNIT_COUNT, widths=widths
        )
