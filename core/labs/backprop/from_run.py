"""Builds a backpropagation config from one example of a run and the run's current weights."""

from typing import Any

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.nn.regularizers import Dropout
from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State
from glassnet.core.visualizations.compute_budget import sample_indices
from glassnet.core.visualizations.dataset import MAX_POINT_COUNT

from .config import MAX_LEARNING_RATE, MAX_UNIT_COUNT, check_layers


def build_config_from_run(example: int, spec: Spec, state: State) -> dict[str, Any]:
    """Returns the fields of a `BackpropConfig`.

    `example` is an index into the examples of the `points` visualization.
    """
    if not isinstance(spec, NetworkSpec) or len(spec.data.input_shape) > 1:
        raise InputError("id", _("Expected a network run whose examples are vectors."))
    if max(*spec.data.input_shape, spec.output_head.output_count) > MAX_UNIT_COUNT:
        error_message = _(
            "The data has {inputs} inputs and {outputs} outputs. Choose data with at most {max}"
            " inputs and outputs."
        )
        raise InputError(
            "data",
            error_message,
            max=MAX_UNIT_COUNT,
            inputs=spec.data.input_shape[0],
            outputs=spec.output_head.output_count,
        )
    # Dropout is the identity at test time.
    layers = tuple(layer for layer in spec.layers if not isinstance(layer, Dropout))
    check_layers(layers)
    example_indices = np.arange(spec.data.info.count)[sample_indices(spec.data.info.count, MAX_POINT_COUNT)]
    if example >= len(example_indices):
        error_message = _("Expected an example index from 0 to {last}. Received {received}.")
        raise InputError("example", error_message, last=len(example_indices) - 1, received=example)

    # the weights of ablated units are masked
    row, theta = example_indices[[example]], spec.build_network(state).theta[0]
    nodes = [node for node in spec.layout.places if not isinstance(node.layer, Dropout)]
    return {
        "x": to_compact_list(spec.split.encode(spec.split.x[row])[0]),
        "y": to_compact_list(
            spec.output_head.encode_targets(spec.split.encode_targets(spec.split.y[row]))[0]
        ),
        "layers": [layer.model_dump() for layer in layers],
        "output": spec.output,
        "loss": spec.loss,
        "weights": {
            f"{layer_index}.{parameter_name}": to_compact_list(slot.read({"theta": theta}))
            for layer_index, node in enumerate(nodes)
            for parameter_name, slot in zip(("weight", "bias"), node.slots, strict=False)
        },
        "learning_rate": min(spec.optimizer.learning_rate, MAX_LEARNING_RATE),
    }


def to_compact_list(array: Array) -> Any:
    """Converts `array` to nested lists with only the digits that its dtype needs, which keeps the
    URL short.
    """
    return (array if array.dtype.kind == "f" else array.astype(float)).astype(str).astype(float).tolist()
