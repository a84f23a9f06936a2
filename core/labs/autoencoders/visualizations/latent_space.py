"""The latent space in 2-D: the position of each example, and the decoder's output at any position."""

from typing import Literal

import numpy as np
from pydantic import Field

from glassnet.core import rng
from glassnet.core.arrays import Array
from glassnet.core.pca import PCA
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
    has_image_data,
    has_point_data,
)

PLOT_MARGIN_FRACTION = 0.06
INTERPOLATION_STEP_COUNT = 9
LATENT_GRID_SIZE = 10


class LatentProjection:
    """A 2-D projection of the latent space. More than two units are projected onto their first two principal
    components.

    With a single unit, the x coordinate is its activation, and the y coordinate is the class index plus
    jitter.
    """

    def __init__(self, render_context: AutoencoderRenderContext) -> None:
        sample = render_context.compute_once(EncodedSample)
        h, self.unit_count = sample.h.astype(float), len(sample.h)
        self.origin, self.axes, self.explained_variance = (
            np.zeros((self.unit_count, 1)),
            np.eye(self.unit_count, 2),
            1.0,
        )
        if self.unit_count > 2:
            pca = PCA(h)
            self.origin, self.axes = pca.mean, pca.components[:, :2]
            self.explained_variance = (
                pca.variances[:2].sum() / pca.variances.sum() if pca.variances.any() else 1.0
            )
        self.positions = (h - self.origin).T @ self.axes  # (examples, 2)
        if self.unit_count == 1:
            self.positions[:, 1] = sample.labels + rng.create_generator(0, "rows").uniform(
                -0.3, 0.3, h.shape[1]
            )
        low, high = self.positions.min(axis=0), self.positions.max(axis=0)
        margin = np.maximum(PLOT_MARGIN_FRACTION * (high - low), 1e-4 * np.maximum(1, np.abs(high)))
        self.extent: list[float] = (
            to_finite_float32(np.column_stack([low - margin, high + margin])).ravel().tolist()
        )

    def to_latent_codes(self, positions: Array) -> Array:
        """Converts `(n, 2)` positions to latent codes, one per column."""
        return self.origin + self.axes @ positions.T


class LatentSpace(AutoencoderVisualization):
    """The 2-D latent position of each example in `EncodedSample`."""

    period = 0.05
    type: Literal["code"] = "code"

    def draw(self, render_context: AutoencoderRenderContext) -> VisualizationData:
        sample, projection = (
            render_context.compute_once(EncodedSample),
            render_context.compute_once(LatentProjection),
        )
        arrays = {"": to_finite_float32(projection.positions)}
        if has_point_data(render_context.spec):
            arrays["x"] = to_finite_float32(render_context.spec.split.x[sample.example_indices])
        info = {
            "extent": projection.extent,
            "units": projection.unit_count,
            "share": round_significant(projection.explained_variance),
            "labels": sample.labels.tolist(),
            "names": sample.class_names,
            "examples": sample.example_indices.tolist(),
        }
        return VisualizationData(arrays, info | get_plane_info(render_context.spec))


class DecodedPoint(AutoencoderVisualization):
    """The decoder's output at the position `x`, `y`, each in [0, 1], and the example nearest to it."""

    period = 0.05
    type: Literal["decoded"] = "decoded"
    x: float = Field(0.5, ge=0, le=1)
    y: float = Field(0.5, ge=0, le=1)

    def draw(self, render_context: AutoencoderRenderContext) -> VisualizationData:
        spec, sample, projection = (
            render_context.spec,
            render_context.compute_once(EncodedSample),
            render_context.compute_once(LatentProjection),
        )
        low, high = np.reshape(projection.extent, (2, 2)).T
        position = low + (self.x, self.y) * (high - low)
        nearest_index = np.linalg.norm(
            ((projection.positions - position) / (high - low))[:, : projection.unit_count], axis=1
        ).argmin()
        arrays = {
            "": encode_for_transfer(spec, sample.decode(projection.to_latent_codes(position[None]))),
            "nearest": encode_for_transfer(spec, spec.split.x[sample.example_indices[[nearest_index]]]),
        }
        return VisualizationData(
            arrays,
            {"place": to_finite_float32(position).tolist(), "label": int(sample.labels[nearest_index])},
        )


class LatentInterpolation(AutoencoderVisualization):
    """Linear interpolation between the examples `first` and `second`, in latent space and in input space.

    An index that is omitted or not in `EncodedSample` is replaced by the first example of a class.
    """

    period = 0.05
    type: Literal["blend"] = "blend"
    first: int | None = Field(None, ge=0, le=10**9)
    second: int | None = Field(None, ge=0, le=10**9)

    def draw(self, render_context: AutoencoderRenderContext) -> VisualizationData:
        spec, sample, projection = (
            render_context.spec,
            render_context.compute_once(EncodedSample),
            render_context.compute_once(LatentProjection),
        )
        index_by_example: dict[int | None, int] = {
            example: index for index, example in enumerate(sample.example_indices.tolist())
        }
        default_indices = sample.interleave_classes(2)
        endpoint_indices = [
            index_by_example.get(self.first, default_indices[0]),
            index_by_example.get(self.second, default_indices[-1]),
        ]
        example_indices, (h_first, h_second) = (
            sample.example_indices[endpoint_indices],
            sample.h.T[endpoint_indices],
        )
        arrays = {
            "": encode_for_transfer(
                spec, sample.decode(np.linspace(h_first, h_second, INTERPOLATION_STEP_COUNT).T)
            ),
            "plain": encode_for_transfer(
                spec,
                np.linspace(
                    spec.split.x[example_indices[0]],
                    spec.split.x[example_indices[1]],
                    INTERPOLATION_STEP_COUNT,
                ),
            ),
            "ends": to_finite_float32(projection.positions[endpoint_indices]),
        }
        return VisualizationData(
            arrays, {"labels": sample.labels[endpoint_indices].tolist(), "examples": example_indices.tolist()}
        )


class LatentGrid(AutoencoderVisualization):
    """The decoded image for each cell of a grid over the latent space."""

    period = 0.1
    type: Literal["atlas"] = "atlas"

    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, AutoencoderSpec) and has_image_data(spec)

    def draw(self, render_context: AutoencoderRenderContext) -> VisualizationData:
        sample, projection = (
            render_context.compute_once(EncodedSample),
            render_context.compute_once(LatentProjection),
        )
        bounds = np.reshape(projection.extent, (2, 2))
        # the coordinates of the outermost cells' centers
        centers = bounds + np.diff(bounds) / LATENT_GRID_SIZE * (0.5, -0.5)
        images = sample.decode(
            projection.to_latent_codes(create_grid_points(centers.ravel().tolist(), LATENT_GRID_SIZE))
        )
        return VisualizationData(
            {"": encode_for_transfer(render_context.spec, images)}, {"extent": projection.extent}
        )
