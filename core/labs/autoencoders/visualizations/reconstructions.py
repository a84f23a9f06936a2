"""An autoencoder's inputs and reconstructions."""

from typing import Literal

import numpy as np
from pydantic import Field

from glassnet.core.data.corruption import InputCorruption
from glassnet.core.runs.spec import Spec
from glassnet.core.visualizations.base import VisualizationData
from glassnet.core.visualizations.encoding import round_significant, to_finite_float32

from ..spec import AutoencoderSpec
from .base import (
    AutoencoderRenderContext,
    AutoencoderVisualization,
    EncodedSample,
    create_grid_points,
    encode_for_transfer,
    get_plane_info,
    has_point_data,
)

DEFAULT_IMAGE_COUNT, DEFAULT_POINT_COUNT = 10, 200
ARROW_GRID_SIZE = 17  # arrows along each axis
CURVE_POINT_COUNT = 200


class Reconstructions(AutoencoderVisualization):
    """Examples from `EncodedSample`, with their corrupted versions and reconstructions.

    `trial` selects the run's corruption (`own`), a fixed corruption for all runs (`exam`), or uniform noise
    as the input (`noise`).
    """

    type: Literal["reconstructions"] = "reconstructions"
    trial: Literal["own", "exam", "noise"] = "own"
    count: int | None = Field(None, ge=1, le=400)

    def draw(self, render_context: AutoencoderRenderContext) -> VisualizationData:
        spec, sample, inputs = (
            render_context.spec,
            render_context.compute_once(EncodedSample),
            render_context.spec.autoencoder_inputs,
        )
        count = self.count or (DEFAULT_POINT_COUNT if has_point_data(spec) else DEFAULT_IMAGE_COUNT)
        indices = sample.interleave_classes(count)
        clean, labels = sample.x[..., indices], sample.labels[indices]
        match self.trial:
            case "own":
                corrupted = InputCorruption(spec.corruption, spec.noise).apply(clean, [spec.seed], [-1])
            case "exam":
                corrupted = inputs.corrupted_inputs[..., indices]
            case "noise":
                corrupted = clean = inputs.noise_inputs[..., :count]
                labels = np.zeros(clean.shape[-1], int)
        a = sample.network.compute_outputs(corrupted)
        examples_by_name = {
            "": spec.as_examples(a),
            "input": inputs.restore_examples(clean),
            "damaged": inputs.restore_examples(corrupted),
        }
        info = {
            "damaged": corrupted is not clean,
            "labels": labels.tolist(),
            "error": round_significant(spec.output_head.loss.compute_loss(a, clean).mean(), 4),
        }
        return VisualizationData(
            {name: encode_for_transfer(spec, rows) for name, rows in examples_by_name.items()},
            info | get_plane_info(spec),
        )


class ReconstructionField(AutoencoderVisualization):
    """The reconstruction of each point of a 2-D grid and, for a 1-D latent code, the decoder's curve."""

    type: Literal["flow"] = "flow"

    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, AutoencoderSpec) and has_point_data(spec)

    def draw(self, render_context: AutoencoderRenderContext) -> VisualizationData:
        sample, info = render_context.compute_once(EncodedSample), get_plane_info(render_context.spec)
        grid_points = create_grid_points(info["plane"], ARROW_GRID_SIZE)
        arrays = {"": sample.reconstruct(render_context.spec.as_inputs(grid_points)), "from": grid_points}
        if len(sample.h) == 1:
            arrays["curve"] = sample.decode(
                np.linspace([sample.h.min()], sample.h.max(), CURVE_POINT_COUNT).T
            )
        return VisualizationData({name: to_finite_float32(points) for name, points in arrays.items()}, info)
