"""The spec of a supervised network run."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ..arrays import Array
from ..data.classification_2d import Spiral
from ..data.dataset import Dataset
from ..data.split import Split, as_batch, get_split
from ..definition import Model
from ..errors import InputError
from ..i18n import _
from ..nn.activations import ELU
from ..nn.dense import Dense
from ..nn.layer import Layer
from ..nn.layout import Layout, get_layout
from ..nn.losses import LossName, OutputName
from ..nn.network import Network
from ..nn.output_head import OutputHead
from .batches import EncodedExamples, get_examples, get_shared_examples
from .state import State
from .trainable_spec import LossSetting, OutputSetting, TrainableSpec


class UnitIndex(Model):
    """A hidden unit. `layer` is a 0-based index over the dense layers."""

    layer: Annotated[int, Field(ge=0)]
    unit: Annotated[int, Field(ge=0)]


def get_default_output(fields: dict[str, Any]) -> OutputName:
    classes = fields["data"].info.classes
    return "softmax" if classes > 2 else "sigmoid" if classes else "linear"


def get_default_loss(fields: dict[str, Any]) -> LossName:
    has_probabilities = fields["data"].info.classes and fields["output"] in ("sigmoid", "softmax")
    return "cross_entropy" if has_probabilities else "squared"


class NetworkSpec(TrainableSpec):
    """A network that learns from examples."""

    label = _("Network")
    default_visualizations = (
        "points",
        "inputs",
        "boundary",
        "units",
        "weights",
        "landscape",
        "position",
        "health",
    )

    kind: Literal["network"] = "network"
    data: Dataset = Field(default_factory=Spiral)
    layers: tuple[Layer, ...] = Field(default_factory=lambda: (Dense(), ELU()) * 3, max_length=200)
    output: OutputSetting = Field(default_factory=get_default_output)
    loss: LossSetting = Field(default_factory=get_default_loss)
    silenced: tuple[UnitIndex, ...] = Field((), max_length=10_000)

    @cached_property
    def output_head(self) -> OutputHead:
        return OutputHead(self.data.info.classes, self.data.info.targets, self.output, self.loss)

    @cached_property
    def layout(self) -> Layout:
        return get_layout((*self.layers, Dense(units=self.output_head.output_count)), self.data.input_shape)

    @cached_property
    def split(self) -> Split:
        return self.examples.split if self.data.is_shared else get_split(self.data, self.seed, self.dtype)

    @cached_property
    def examples(self) -> EncodedExamples:
        if self.data.is_shared:
            return get_shared_examples(self.data, self.seed, self.dtype, self.output, self.loss)
        return get_examples(self.split, self.output, self.output_head)

    @cached_property
    def ablation_mask(self) -> Array:
        """A mask over `theta` that is False for the outgoing weights of silenced units."""
        mask = np.ones(self.layout.sizes["theta"], bool)
        dense_masks = self.layout.get_dense_parameters(mask)
        for ablated_unit in self.silenced:
            W, _b = dense_masks[ablated_unit.layer + 1]
            W[:, ablated_unit.unit] = False
        return mask

    def build_network(self, state: State) -> Network:
        """Builds the network with the weights of `state`, as a stack with one member."""
        theta = state.arrays["theta"] * self.ablation_mask if self.silenced else state.arrays["theta"]
        return Network(self.layout, theta[None], state.arrays["statistics"][None])

    def get_continuation_state(self, state: State) -> State:
        """Return the weights, optimizer state and clock from which an exported script resumes training."""
        return state

    @np.errstate(all="ignore")
    def predict(self, state: State, x: Any) -> Array:
        a = self.build_network(state).compute_outputs(as_batch(self.split.encode(self._read_examples(x))))
        return self.split.decode(self.output_head.loss.output.forward(a)[0].T)

    @np.errstate(all="ignore")
    def compute_exact_metrics(self, state: State) -> Mapping[str, float]:
        if not self.is_sampled:
            return state.metrics
        network = self.build_network(state)
        a = np.concatenate(
            [
                network.compute_outputs(as_batch(self.examples.get_inputs(rows)))
                for rows in self._index_chunks
            ],
            -1,
        )
        metrics = self.output_head.compute_metrics(a, as_batch(self.examples.y), self.data.part_counts)
        return {name: score.item() for name, score in metrics.items()}

    @property
    def loss_scale(self) -> str:
        data, output_head = self.data, self.output_head
        if output_head.classes:  # the squared error depends on how the classes are encoded
            return (
                f"{self.loss} {output_head.output_count} {output_head.negative_target}"
                if self.loss == "squared"
                else self.loss
            )
        return f"{self.loss} {data.target_names} {data.standardize and data.scales_targets}"

    @property
    def restart_key(self) -> object:
        shapes = self.data.input_shape, self.data.info.classes, self.output_head.output_count
        return self.layers, shapes, self.init, self.weights, self.seed, self.dtype

    @cached_property
    def stack_key(self) -> Hashable:
        # Equal layouts are one object (see `get_layout`), which is fast to hash and to compare.
        data_shape = *self.data.part_counts.items(), self.data.info.classes
        return (
            self.layout,
            data_shape,
            self.output,
            self.loss,
            self.optimizer.stack_key,
            self.shuffle,
            self.dtype,
        )

    @model_validator(mode="after")
    def _validate_silenced_units(self) -> Self:
        widths = self.layout.hidden_widths
        if any(
            ablated_unit.layer >= len(widths) or ablated_unit.unit >= widths[ablated_unit.layer]
            for ablated_unit in self.silenced
        ):
            raise InputError(
                "silenced",
                _("Expected units of the hidden layers, whose widths are {widths}."),
                widths=widths,
            )
        return self
