"""Lesson functions that compare an autoencoder with PCA."""

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.labs.autoencoders.spec import AutoencoderSpec
from glassnet.core.labs.autoencoders.visualizations.base import EncodedSample
from glassnet.core.visualizations.base import RenderContext

from ..run_context import RunContext
from . import register_lesson_function


@register_lesson_function
def axis_angles(run: RunContext) -> Array:
    """Return the angle in degrees from each decoder direction to the nearest principal component."""
    if not isinstance(run.spec, AutoencoderSpec):
        raise TypeError("axis_angles() takes an autoencoder")
    directions = EncodedSample(RenderContext(run.spec, run.state)).compute_decoder_directions(
        run.spec.layout.latent_size
    )
    cosines = run.spec.autoencoder_inputs.pca.components.T @ directions / np.linalg.norm(directions, axis=0)
    return np.asarray(np.degrees(np.arccos(np.abs(cosines).max(axis=0).clip(max=1))))
