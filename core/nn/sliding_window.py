"""The base class of convolution and pooling: a square window that slides over an image.

Images have shape `(members, channels, height, width, batch)`.
"""

from typing import Annotated

import numpy as np

from ..arrays import Array, Shape
from ..definition import define_setting
from ..errors import InputError
from ..i18n import _
from .layer import Layer, ReceptiveField

Size = Annotated[
    int,
    define_setting(
        _("Kernel size"), _("The width and height of the sliding window, in pixels."), (1, 7), ge=1, le=64
    ),
]
Stride = Annotated[
    int, define_setting(_("Stride"), _("How many pixels the window moves at a time."), (1, 4), ge=1, le=64)
]
Padding = Annotated[
    int, define_setting(_("Padding"), _("How many pixels are added along each edge."), (0, 3), ge=0, le=64)
]


class SlidingWindowLayer(Layer):
    overhead_us = 50
    size: Size
    stride: Stride
    padding: Padding = 0

    def compute_output_size(self, input_size: int) -> int:
        """The number of window positions along an axis of `input_size` pixels."""
        return (input_size + 2 * self.padding - self.size) // self.stride + 1

    def get_input_slice(self, offset: int, output_size: int) -> slice:
        """The rows or columns of the padded image that the window's row or column `offset` reads."""
        return slice(offset, offset + (output_size - 1) * self.stride + 1, self.stride)

    def compute_output_shape(self, shape: Shape) -> Shape:
        channels, height, width = require_image_shape(shape)
        if min(self.compute_output_size(height), self.compute_output_size(width)) < 1:
            error_message = _(
                "A {size}×{size} kernel does not fit this layer's {height}×{width} input. Reduce the kernel"
                " size, add padding, or downsample less before it."
            )
            raise InputError("size", error_message, size=self.size, height=height, width=width)
        return channels, self.compute_output_size(height), self.compute_output_size(width)

    def compute_receptive_field(self, input_field: ReceptiveField) -> ReceptiveField:
        size, jump, start = input_field
        return ReceptiveField(size + (self.size - 1) * jump, jump * self.stride, start - self.padding * jump)


def require_image_shape(shape: Shape) -> Shape:
    if len(shape) != 3:
        error_message = _(
            "This layer needs an image, but its input has shape {shape}. Use it on images, before any"
            " dense, flatten or global pooling layer."
        )
        raise InputError("type", error_message, shape=list(shape))
    return shape


def pad_images(x: Array, before: int, after: int, fill: float = 0) -> Array:
    if not before + after:
        return x
    members, channels, height, width, n = x.shape
    padded_images = np.full(
        (members, channels, before + height + after, before + width + after, n), fill, x.dtype
    )
    padded_images[:, :, before : before + height, before : before + width] = x
    return padded_images
