"""The base class and shared helpers of the autoencoder visualizations."""

from typing import Any

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.runs.spec import Spec
from glassnet.core.visualizations.base import RenderContext, Visualization
from glassnet.core.visualizations.encoding import quantize_signed, to_finite_float32
from glassnet.core.visualizations.grayscale import MAX_CLASS_COUNT, MAX_IMAGE_SIZE, to_grayscale

from ..spec import AutoencoderSpec

AutoencoderRenderContext = RenderContext[AutoencoderSpec]


class AutoencoderVisualization(Visualization):
    """Supports autoencoders of small images or 2-D points."""

    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, AutoencoderSpec) and (has_point_data(spec) or has_image_data(spec))


class EncodedSample:
    """The test sample and its latent codes, computed once per render context.

    If the test set is empty, the training sample is used.
    """

    def __init__(self, render_context: AutoencoderRenderContext) -> None:
        spec = self.spec = render_context.spec
        self.network, split = spec.build_network(render_context.state), spec.split
        self.example_indices = split.test_sample if len(split.test) else split.train_sample
        self.x = spec.autoencoder_inputs.held_out
        self.h = to_finite_float32(self.network.encode(self.x)[0])  # (units, examples)
        class_count = spec.data.info.classes if spec.data.info.classes <= MAX_CLASS_COUNT else 0
        self.labels = (
            split.y[self.example_indices] if class_count else np.zeros(len(self.example_indices), int)
        )
        self.class_names = spec.data.class_labels[:class_count]

    def interleave_classes(self, count: int) -> Array:
        """Returns `count` indices into the sample: the first example of each class, then the second of each,
        and so on.
        """
        rank = np.tril(self.labels[:, None] == self.labels).sum(axis=1)
        return np.lexsort((self.labels, rank))[:count]

    def reconstruct(self, x: Array) -> Array:
        """Encodes and decodes the batch `x`. Returns examples in the data's shape and units."""
        return self.spec.as_examples(self.network.compute_outputs(x))

    def decode(self, h: Array) -> Array:
        """Decodes the columns of `h` to examples in the data's shape and units."""
        return self.spec.as_examples(self.network.decode(h[None].astype(self.spec.dtype)))

    def compute_decoder_directions(self, unit_count: int) -> Array:
        """Returns the change in the output as each latent unit varies by ±1 standard deviation around the
        mean, with shape `(inputs, unit_count)`.
        """
        mean, offsets = (
            self.h.mean(axis=1, keepdims=True),
            np.diag(self.h.std(axis=1, dtype=float))[:, :unit_count],
        )
        apply_output_activation = self.spec.output_head.loss.output.forward
        high, low = (
            apply_output_activation(self.network.decode((mean + sign * offsets)[None]))[0] for sign in (1, -1)
        )
        return to_finite_float32(high - low)


def has_point_data(spec: AutoencoderSpec) -> bool:
    return spec.data.info.shape == (2,)


def has_image_data(spec: AutoencoderSpec) -> bool:
    shape = spec.data.info.shape
    return len(shape) == 3 and max(shape[1:]) <= MAX_IMAGE_SIZE


def encode_for_transfer(spec: AutoencoderSpec, examples: Array) -> Array:
    """Encodes `examples` for the client: points as float32, and images as uint8."""
    return to_finite_float32(examples) if has_point_data(spec) else to_grayscale(spec.split, examples)


def as_signed_images(spec: AutoencoderSpec, columns: Array) -> Array:
    """Converts `columns` of shape `(inputs, n)` to quantized signed images of shape `(n, height, width)`,
    averaged over the channels.
    """
    channels, height, width = spec.data.info.shape
    pixels = columns.T.reshape(-1, channels, height * width).mean(axis=1)
    return quantize_signed(pixels).reshape(-1, height, width)


def get_plane_info(spec: AutoencoderSpec) -> dict[str, Any]:
    """Returns `{"plane": extent}` for a visualization's info if the data is 2-D, and an empty dict
    otherwise.
    """
    return {"plane": spec.split.extent.ravel().tolist()} if has_point_data(spec) else {}


def create_grid_points(extent: list[float], grid_size: int) -> Array:
    """Returns `(grid_size², 2)` points that span `extent`, top row first."""
    left, right, bottom, top = extent
    x1, x2 = np.meshgrid(np.linspace(left, right, grid_size), np.linspace(top, bottom, grid_size))
    return np.column_stack([x1.ravel(), x2.ravel()])
