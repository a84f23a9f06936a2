"""Compares an autoencoder with PCA, using as many components as its narrowest layer has units."""

from typing import Literal

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.nn.losses import Squared
from glassnet.core.pca import compute_orthonormal_basis, compute_principal_angles
from glassnet.core.runs.spec import Spec
from glassnet.core.visualizations.base import Visualization, VisualizationData
from glassnet.core.visualizations.encoding import round_significant, to_finite_float32

from ..spec import AutoencoderSpec
from .base import (
    AutoencoderRenderContext,
    AutoencoderVisualization,
    EncodedSample,
    as_signed_images,
    has_point_data,
)

MAX_INPUT_COUNT = 1024  # the eigendecomposition takes cubic time
MAX_DISPLAYED_COMPONENT_COUNT = 8


class PcaBaseline(Visualization):
    """PCA's reconstruction loss on the sample that the history's metrics use."""

    is_static = True
    type: Literal["floor"] = "floor"

    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, AutoencoderSpec) and spec.output_head.output_count <= MAX_INPUT_COUNT

    def draw(self, render_context: AutoencoderRenderContext) -> VisualizationData:
        spec, inputs, component_count = (
            render_context.spec,
            render_context.spec.autoencoder_inputs,
            min(render_context.spec.layout.widths),
        )
        if spec.loss != "squared":
            return VisualizationData()
        info = {
            "count": component_count,
            "train_loss": round_significant(
                inputs.pca.compute_reconstruction_error(inputs.train[0], component_count), 6
            ),
            "test_loss": round_significant(
                inputs.pca.compute_reconstruction_error(inputs.test[0], component_count), 6
            )
            if inputs.test.size
            else None,
            "linear": spec.is_linear,
        }
        return VisualizationData({}, info)


class PrincipalComponents(AutoencoderVisualization):
    """The principal components, the decoder's directions, and the principal angles between their
    subspaces.
    """

    period = 0.2
    type: Literal["pca"] = "pca"

    def supports_spec(self, spec: Spec) -> bool:
        return super().supports_spec(spec) and PcaBaseline().supports_spec(spec)

    def draw(self, render_context: AutoencoderRenderContext) -> VisualizationData:
        spec, sample, component_count = (
            render_context.spec,
            render_context.compute_once(EncodedSample),
            min(render_context.spec.layout.widths),
        )
        pca, x = spec.autoencoder_inputs.pca, spec.autoencoder_inputs.train
        U, directions = (
            pca.components[:, :component_count],
            sample.compute_decoder_directions(spec.layout.latent_size).astype(float),
        )
        decoder_basis = compute_orthonormal_basis(directions)[:, :component_count]
        reconstruction_error = (
            Squared(spec.output_head.loss.output).compute_loss(sample.network.compute_outputs(x), x).mean()
        )
        info = {
            "count": component_count,
            "pca_error": round_significant(pca.compute_reconstruction_error(x[0], component_count), 6),
            "error": round_significant(reconstruction_error, 6),
            "angles": compute_principal_angles(U, decoder_basis).round(2).tolist()
            if component_count < len(U)
            else [],
        }
        U, directions = (
            U[:, :MAX_DISPLAYED_COMPONENT_COUNT],
            directions[:, : min(component_count, MAX_DISPLAYED_COMPONENT_COUNT)],
        )
        if has_point_data(spec):
            return VisualizationData(compute_arrow_tips(spec, U, directions), info)
        columns = {"": U, "directions": directions, "mixed": decoder_basis @ (decoder_basis.T @ U)}
        return VisualizationData(
            {name: as_signed_images(spec, vectors) for name, vectors in columns.items()}, info
        )


def compute_arrow_tips(spec: AutoencoderSpec, U: Array, directions: Array) -> dict[str, Array]:
    """Returns the end points of the arrows for the principal components `U` and the decoder's `directions`.

    A component's arrow is 1.5 standard deviations long. A direction's arrow is 0.8 times as long as the first
    component's.
    """
    pca = spec.autoencoder_inputs.pca
    lengths = 1.5 * np.sqrt(pca.variances[: U.shape[1]])
    unit_directions = directions / np.linalg.norm(directions, axis=0).clip(1e-30)
    offsets = {"": U * lengths, "directions": unit_directions * 0.8 * lengths[0], "mean": np.zeros((2, 1))}
    return {
        name: to_finite_float32(spec.autoencoder_inputs.restore_examples((pca.mean + offset)[None]))
        for name, offset in offsets.items()
    }
