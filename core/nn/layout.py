"""The shape after each layer of a network, and the location of each parameter. It allocates no parameters.

All learned parameters are in one flat array, `theta`, so that an optimizer updates them in a few operations.
Running statistics are in a second array, `statistics`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import DTypeLike

from .. import rng
from ..arrays import Array, Shape
from ..errors import InputError
from .container_base import Container
from .dense import Dense, Flatten
from .initializers import Initializer
from .layer import Layer, Parameter, ReceptiveField


@dataclass(frozen=True)
class Slot:
    """The location of one parameter in a flat array."""

    parameter: Parameter
    store: str
    span: slice

    def read(self, arrays: Mapping[str, Array]) -> Array:
        """A view with the parameter's shape, preceded by any leading axes of the flat array."""
        flat_array = arrays[self.store]
        return flat_array[..., self.span].reshape(*flat_array.shape[:-1], *self.parameter.shape)

    def get_operand(self, arrays: Mapping[str, Array]) -> Array:
        """The view that a layer computes with.

        A vector becomes a column, so that it broadcasts over the batch.
        """
        view = self.read(arrays)
        return view[..., None] if len(self.parameter.shape) == 1 else view


@dataclass(frozen=True)
class LayerNode:
    """A layer with its shapes and slots.

    `name` is its module path in a PyTorch `Sequential`, such as "2.layers.0".
    """

    name: str
    layer: Layer
    shape_in: Shape
    shape_out: Shape
    slots: list[Slot]
    sight: ReceptiveField | None  # the receptive field; None if a unit depends on the whole input
    paths: dict[str, list[LayerNode]]  # the child nodes of a container


def walk_nodes(nodes: Iterable[LayerNode]) -> Iterator[LayerNode]:
    """Yields each node and then its descendants, depth first."""
    for node in nodes:
        yield node
        for path in node.paths.values():
            yield from walk_nodes(path)


class Layout:
    def __init__(self, layers: Sequence[Layer], shape: Shape) -> None:
        self.sizes = {"theta": 0, "statistics": 0}
        self.slots: dict[str, Slot] = {}
        self.places = self._build_nodes(
            "layers", "", layers, shape, ReceptiveField() if len(shape) == 3 else None
        )

        all_nodes = list(walk_nodes(self.places))
        self.dense_indices = [
            index for index, node in enumerate(self.places) if isinstance(node.layer, Dense)
        ]
        self.needs_member_axis = any(node.layer.needs_member_axis for node in all_nodes)
        self.overhead_us = sum(node.layer.estimate_overhead_us(node.shape_in) for node in all_nodes)
        # `value_count` and `multiply_adds` are counted per example.
        self.value_count = prod(shape) + sum(
            prod(node.shape_out) + node.layer.count_scratch_values(node.shape_in) for node in all_nodes
        )
        self.multiply_adds = sum(node.layer.count_multiply_adds(node.shape_in) for node in all_nodes)

    def _build_nodes(
        self,
        field: str,
        prefix: str,
        layers: Sequence[Layer],
        shape: Shape,
        receptive_field: ReceptiveField | None,
    ) -> list[LayerNode]:
        nodes = []
        for index, layer in enumerate(layers):
            if isinstance(layer, Dense) and len(shape) > 1:
                nodes.append(self._build_node("", Flatten(), shape, receptive_field))
                shape = nodes[-1].shape_out
            try:
                nodes.append(self._build_node(f"{prefix}{index}", layer, shape, receptive_field))
            except InputError as shape_error:
                raise InputError(
                    f"{field}.{index}.{shape_error.field}", shape_error.template, **shape_error.values
                ) from None
            shape, receptive_field = nodes[-1].shape_out, nodes[-1].sight
        return nodes

    def _build_node(
        self, name: str, layer: Layer, shape: Shape, receptive_field: ReceptiveField | None
    ) -> LayerNode:
        paths: dict[str, list[LayerNode]] = {}

        def add_path(field: str, layers: Sequence[Layer]) -> Shape:
            paths[field] = self._build_nodes(field, f"{name}.{field}.", layers, shape, receptive_field)
            return paths[field][-1].shape_out if layers else shape

        shape_out = (
            layer.register_paths(shape, add_path)
            if isinstance(layer, Container)
            else layer.compute_output_shape(shape)
        )
        slots = [
            self._allocate_slot(f"{name}.{parameter_name}", parameter)
            for parameter_name, parameter in layer.describe_parameters(shape).items()
        ]
        path_receptive_fields = [path[-1].sight for path in paths.values() if path]
        widest_receptive_field = (
            max([layer.compute_receptive_field(receptive_field), *filter(None, path_receptive_fields)])
            if receptive_field and len(shape_out) == 3
            else None
        )
        return LayerNode(name, layer, shape, shape_out, slots, widest_receptive_field, paths)

    def _allocate_slot(self, name: str, parameter: Parameter) -> Slot:
        store = "statistics" if parameter.role == "statistic" else "theta"
        offset = self.sizes[store]
        self.sizes[store] += prod(parameter.shape)
        self.slots[name] = Slot(parameter, store, slice(offset, self.sizes[store]))
        return self.slots[name]

    @property
    def hidden_widths(self) -> list[int]:
        """The input size of each dense layer after the first."""
        return [self.places[k].shape_in[0] for k in self.dense_indices[1:]]

    def get_dense_parameters(self, theta: Array) -> list[list[Array]]:
        """W and b of each dense layer, as views of any array with the layout of `theta`."""
        return [[slot.read({"theta": theta}) for slot in self.places[k].slots] for k in self.dense_indices]

    def estimate_cost_us(self, example_count: int, member_count: int = 1) -> float:
        """A rough estimate of one step's duration in microseconds: interpreter overhead plus arithmetic."""
        operation_count = (
            example_count * (self.multiply_adds + 40 * self.value_count) + 25 * self.sizes["theta"]
        )
        return self.overhead_us + member_count * operation_count / 20_000

    def initialize_arrays(self, init: Initializer, seed: int, dtype: DTypeLike) -> dict[str, Array]:
        arrays = {store: np.empty(size, dtype) for store, size in self.sizes.items()}
        generator = rng.create_generator(seed, "weights")
        for slot in self.slots.values():
            match slot.parameter.role:
                case "weight":
                    slot.read(arrays)[...] = init.sample_weights(generator, slot.parameter.shape)
                case "bias":
                    slot.read(arrays)[...] = init.bias + slot.parameter.initial_value
                case _:
                    slot.read(arrays)[...] = slot.parameter.initial_value
        return arrays

    @cached_property
    def penalty_mask(self) -> Array:
        """True for the entries of `theta` that L1 and L2 regularization apply to."""
        mask = np.zeros(self.sizes["theta"], bool)
        for slot in self.slots.values():
            if slot.parameter.role == "weight":
                mask[slot.span] = True
        return mask


_layouts: WeakValueDictionary[tuple[tuple[Layer, ...], Shape], Layout] = WeakValueDictionary()


def get_layout(layers: tuple[Layer, ...], shape: Shape) -> Layout:
    """Returns the layout of `layers`. Equal arguments give the same object while it is referenced."""
    if (layout := _layouts.get((layers, shape))) is None:
        layout = _layouts[layers, shape] = Layout(layers, shape)
    return layout
