"""The first layer's filters, and every layer's feature maps for one image."""

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from glassnet.core.arrays import Array
from glassnet.core.data.split import Split, as_batch
from glassnet.core.data.stroke_rasterizer import Stroke, rasterize_strokes
from glassnet.core.nn.dense import Flatten
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.regularizers import Dropout
from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.visualizations.base import RenderContext, VisualizationData
from glassnet.core.visualizations.decision_boundary import compute_probabilities
from glassnet.core.visualizations.encoding import quantize_signed, round_significant
from glassnet.core.visualizations.grayscale import estimate_pixel_range, to_grayscale

from .base import ImageVisualization

MAX_FILTER_COUNT = 32
MAX_DISPLAYED_UNIT_COUNT = 256  # the limit for a layer whose output is a vector
MAX_FEATURE_MAP_BYTES = 400_000  # for all layers together

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
StrokePoints = Annotated[tuple[tuple[Coordinate, Coordinate], ...], Field(max_length=200)]

# Cached, because every frame during training rasterizes the same strokes.
_rasterize_cached = lru_cache(maxsize=16)(rasterize_strokes)


class Filters(ImageVisualization):
    """The first layer's weights as images.

    For a dense layer, each unit's weights are reshaped to the shape of the input image.
    """

    period = 0.15
    type: Literal["filters"] = "filters"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        layout = render_context.spec.layout
        name, slot = next(
            candidate for candidate in layout.slots.items() if candidate[1].parameter.role == "weight"
        )
        W = slot.read(render_context.state.arrays)
        if W.ndim == 2:
            shapes = (node.shape_in for node in layout.places if len(node.shape_in) == 3)
            shape = next(
                (candidate for candidate in shapes if prod(candidate) == W.shape[1]), (1, 1, W.shape[1])
            )
            W = W.reshape(len(W), *shape)
        kernels = W.reshape(-1, *W.shape[2:])
        displayed_kernels = kernels[:MAX_FILTER_COUNT]
        quantized = quantize_signed(displayed_kernels.reshape(len(displayed_kernels), -1)).reshape(
            displayed_kernels.shape
        )
        return VisualizationData({"": quantized}, {"name": name, "count": len(kernels)})


class FeatureMaps(ImageVisualization):
    """The feature maps of one image: `strokes` if given, otherwise the dataset's `example`."""

    period = 0.15
    type: Literal["features"] = "features"
    example: Annotated[int, Field(ge=0)] | None = None  # None selects the first example of `Split.held_out`
    strokes: Annotated[tuple[StrokePoints, ...], Field(max_length=12)] = ()

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        spec, split = render_context.spec, render_context.spec.split
        example = split.held_out[0] if self.example is None else self.example % len(split.x)
        image = rasterize_example(split, self.strokes) if self.strokes else split.x[example]
        values = spec.build_network(render_context.state).forward(as_batch(split.encode(image[None]))).values

        nodes = spec.layout.places[:-1]  # the output layer is displayed as probabilities
        arrays, layer_descriptions = {"": to_grayscale(split, image[None])}, []
        for node, h in zip(nodes, values[1:], strict=False):
            if isinstance(node.layer, Flatten | Dropout):  # these layers change no values at test time
                continue
            arrays[node.name] = encode_feature_maps(h[0, ..., 0], MAX_FEATURE_MAP_BYTES // len(nodes))
            description = {"name": node.name, "type": getattr(node.layer, Layer.tag), "shape": node.shape_out}
            layer_descriptions.append(description | {"sight": node.sight and node.sight._asdict()})
        info = {
            "example": None if self.strokes else int(example),
            "label": None if self.strokes else int(split.y[example]),
            "beliefs": [
                round_significant(probability)
                for probability in compute_probabilities(spec.output_head, values[-1])[:, 0]
            ],
            "layers": layer_descriptions,
        }
        return VisualizationData(arrays, info)


def rasterize_example(split: Split, strokes: Sequence[Stroke]) -> Array:
    """Rasterizes `strokes` with the shape and pixel range of the dataset."""
    (low, high), shape = estimate_pixel_range(split), split.x.shape[1:]
    return np.broadcast_to(low + (high - low) * _rasterize_cached(strokes, *shape[1:]), shape)


def encode_feature_maps(h: Array, max_bytes: int) -> Array:
    """Quantizes `h` to shape `(maps, height, width)`, dropping the maps that exceed `max_bytes`.

    All maps share one scale, so that their activations can be compared.
    """
    maps = h if h.ndim == 3 else h.reshape(-1, 1, 1)[:MAX_DISPLAYED_UNIT_COUNT]
    maps = maps[: max(1, max_bytes // maps[0].size)]
    return quantize_signed(maps.ravel()).reshape(maps.shape)
