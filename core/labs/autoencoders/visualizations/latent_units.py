"""The latent units: the inputs that activate each one, and how often it is active."""

from typing import Literal

import numpy as np
from pydantic import Field

from glassnet.core.arrays import Array
from glassnet.core.nn.activations import Sigmoid, Tanh
from glassnet.core.runs.spec import Spec
from glassnet.core.visualizations.base import Visualization, VisualizationData
from glassnet.core.visualizations.encoding import (
    quantize_fractions,
    quantize_signed,
    round_significant,
    to_finite_float32,
)

from ..spec import AutoencoderSpec
from .base import (
    AutoencoderRenderContext,
    AutoencoderVisualization,
    EncodedSample,
    as_signed_images,
    create_grid_points,
    get_plane_info,
    has_point_data,
)

GRID_SIZE = 32
BIN_COUNT = 20
RASTER_ROW_COUNT = 40


class UnitResponses(AutoencoderVisualization):
    """The input pattern that activates each unit of the latent layer or of the first layer."""

    period = 0.1
    type: Literal["responses"] = "responses"
    layer: Literal["code", "first"] = "code"
    most: int = Field(64, ge=1, le=256)

    def draw(self, render_context: AutoencoderRenderContext) -> VisualizationData:
        spec, sample = render_context.spec, render_context.compute_once(EncodedSample)
        stage = spec.layout.stages[-1 if self.layer == "code" else 0]
        unit_count = spec.layout.places[stage[-1]].shape_out[0]
        displayed_count = min(unit_count, self.most)
        info = {"units": unit_count, "shown": displayed_count} | get_plane_info(spec)
        if has_point_data(spec):
            x = spec.as_inputs(create_grid_points(get_plane_info(spec)["plane"], GRID_SIZE))
            h = sample.network.slice_layers(slice(stage.stop)).forward(x).values[-1][0, :displayed_count]
            neutral_activation = 0.5 if isinstance(spec.layers[stage[-1]], Sigmoid) else 0
            return VisualizationData(
                {"": quantize_signed(h - neutral_activation).reshape(displayed_count, GRID_SIZE, GRID_SIZE)},
                info,
            )
        arrays = {
            "": as_signed_images(spec, compute_input_gradients(sample, stage.start + 1, displayed_count))
        }
        if self.layer == "code":
            arrays["draws"] = as_signed_images(spec, sample.compute_decoder_directions(displayed_count))
        return VisualizationData(arrays, info)


class LatentActivations(Visualization):
    """Activation statistics of each latent unit on the examples in `EncodedSample`."""

    period = 0.1
    type: Literal["firing"] = "firing"

    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, AutoencoderSpec)

    def draw(self, render_context: AutoencoderRenderContext) -> VisualizationData:
        spec, sample = render_context.spec, render_context.compute_once(EncodedSample)
        h = sample.h.astype(float)
        match spec.latent_layer:
            case Sigmoid():
                low, high, threshold = 0.0, 1.0, 0.5
            case Tanh():
                low, high, threshold = -1.0, 1.0, 0.0
            case _:
                low, high, threshold = min(0, h.min()), max(1e-6, h.max()), 0.0
        active_fraction, normalized = (h > threshold).mean(axis=1), (h - low) / (high - low)
        rows = sorted(sample.interleave_classes(RASTER_ROW_COUNT), key=lambda row: sample.labels[row])
        arrays = {
            "": to_finite_float32(h.mean(axis=1)),
            "share": to_finite_float32(active_fraction),
            "histogram": to_finite_float32(np.histogram(normalized, BIN_COUNT, (0, 1))[0] / h.size),
            "raster": quantize_fractions(normalized[:, rows].T),
        }
        info = {
            "units": len(h),
            "mean": round_significant(h.mean()),
            "share": round_significant(active_fraction.mean()),
            "silent": int((active_fraction == 0).sum()),
            "range": [round_significant(low), round_significant(high)],
            "threshold": threshold,
            "target": spec.sparsity_target if spec.sparsity else None,
            "labels": sample.labels[rows].tolist(),
        }
        return VisualizationData(arrays, info)


def compute_input_gradients(sample: EncodedSample, stop: int, count: int) -> Array:
    """Returns the gradient of each unit's pre-activation with respect to the input, at the mean input, with
    shape `(inputs, count)`.

    For the first layer, each column is a row of W.
    """
    subnetwork = sample.network.slice_layers(slice(stop))
    trace = subnetwork.forward(sample.x.mean(axis=-1, keepdims=True).repeat(count, axis=-1))
    one_hot_deltas = np.eye(*trace.values[-1].shape[1:], dtype=sample.x.dtype)[None]
    return subnetwork.backward(trace, one_hot_deltas, to_input=True)[-1][0]
