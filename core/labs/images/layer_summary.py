"""Shapes, parameter counts and receptive fields for the layer editor, up to the first shape error."""

from collections.abc import Sequence
from math import prod
from typing import Any

from glassnet.core.data.dataset import Dataset
from glassnet.core.errors import InputError
from glassnet.core.nn.dense import Dense
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.layout import LayerNode, Layout, walk_nodes


def summarize_layers(data: Dataset, layers: Sequence[Layer]) -> dict[str, Any]:
    """Returns a summary of each layer, keyed by its path in the spec, such as "2.layers.0".

    The output layer is last.
    """
    class_count = data.info.classes
    output_layer = Dense(units=1 if class_count == 2 else class_count or data.info.targets)
    shape_error = None
    try:
        layout = Layout([*layers, output_layer], data.input_shape)
    except InputError as error:
        _layers, *path, _setting = error.field.split(".")
        shape_error = {"path": ".".join(path), "message": error.template, "values": error.values}
        layout = Layout(layers[: int(path[0])], data.input_shape)
    summaries = {node.name: summarize_node(node) for node in walk_nodes(layout.places) if node.name}
    return {"input": data.input_shape, "layers": summaries, "misfit": shape_error}


def summarize_node(node: LayerNode) -> dict[str, Any]:
    trainable_slots = (
        slot for descendant in walk_nodes([node]) for slot in descendant.slots if slot.store == "theta"
    )
    return {
        "shape": node.shape_out,
        "parameters": sum(prod(slot.parameter.shape) for slot in trainable_slots),
        "field": node.sight and node.sight.size,
    }
