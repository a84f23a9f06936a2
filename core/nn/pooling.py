"""Pooling layers, which reduce each window of a feature map to one value."""

from itertools import product
from math import prod
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..arrays import Array, Shape
from ..definition import define_setting
from ..errors import InputError
from ..i18n import _
from .layer import Context, Layer
from .sliding_window import Size, SlidingWindowLayer, Stride, pad_images, require_image_shape

CeilMode = Annotated[
    bool,
    define_setting(
        _("Ceil mode"),
        _("Round the output size up: keep a last window that extends past the edge of the image."),
    ),
]


class Pool(SlidingWindowLayer):
    group = "pooling"
    size: Size = 2
    stride: Stride = Field(default_factory=lambda fields: fields["size"])
    ceil_mode: CeilMode = False

    def extract_windows(self, x: Array, fill: float) -> Array:
        """For each pixel of the window, in row-major order, its values at all output positions."""
        image = pad_images(x, self.padding, self.padding + self.ceil_padding, fill)
        return np.array([image[:, :, rows, columns] for rows, columns in self.list_window_slices(x)])

    def scatter_gradients(self, window_gradients: Array, x: Array) -> Array:
        """The adjoint of `extract_windows`: adds each gradient to the input pixel that it belongs to."""
        dx = pad_images(
            np.zeros(x.shape, window_gradients.dtype), self.padding, self.padding + self.ceil_padding
        )
        for (rows, columns), gradient in zip(self.list_window_slices(x), window_gradients, strict=True):
            has_overlap = self.stride < self.size
            dx[:, :, rows, columns] = dx[:, :, rows, columns] + gradient if has_overlap else gradient
        p, (height, width) = self.padding, x.shape[2:4]
        return np.ascontiguousarray(dx[:, :, p : p + height, p : p + width])

    def list_window_slices(self, x: Array) -> list[tuple[slice, slice]]:
        rows, columns = (
            [
                self.get_input_slice(offset, self.compute_output_size(input_size))
                for offset in range(self.size)
            ]
            for input_size in x.shape[2:4]
        )
        return list(product(rows, columns))

    @property
    def ceil_padding(self) -> int:
        return self.stride - 1 if self.ceil_mode else 0

    def compute_output_size(self, input_size: int) -> int:
        count = super().compute_output_size(input_size + self.ceil_padding)
        starts_outside = (count - 1) * self.stride >= input_size + self.padding
        return count - starts_outside

    def compute_output_shape(self, shape: Shape) -> Shape:
        if self.padding > self.size // 2:
            error_message = _("Padding must be at most {max}, half the kernel size. Received {received}.")
            raise InputError("padding", error_message, max=self.size // 2, received=self.padding)
        return super().compute_output_shape(shape)

    def count_scratch_values(self, shape: Shape) -> int:
        padded_size = shape[0] * prod(
            input_size + 2 * self.padding + self.ceil_padding for input_size in shape[1:]
        )
        return max(padded_size, prod(self.compute_output_shape(shape)) * self.size**2)


class MaxPool(Pool):
    """Keeps the largest value in each window, which gives some invariance to small translations."""

    label, formula = _("Max pool"), (r"y_{c,i,j} = \max_{u,v} x_{c,\, si + u,\, sj + v}",)
    takes_context = True
    pytorch = "nn.MaxPool2d({size}, stride={stride}, padding={padding}, ceil_mode={ceil_mode})"
    type: Literal["max_pool"] = "max_pool"

    def forward(self, x: Array, context: Context) -> tuple[Array, tuple[Array, Array]]:
        patches = self.extract_windows(x, fill=-np.inf)
        y = patches.max(axis=0)
        return y, (patches, y)

    def backward(self, dy: Array, x: Array, cache: tuple[Array, Array]) -> Array:
        """The maximum gets all the gradient. In a tie, the first maximum does."""
        patches, y = cache
        is_max, is_unassigned = patches == y, np.ones(y.shape, bool)
        for is_selected in is_max:
            is_selected &= is_unassigned
            is_unassigned ^= is_selected
        return self.scatter_gradients(dy * is_max, x)


class AvgPool(Pool):
    """Keeps the mean of the values under each window."""

    label = _("Average pool")
    formula = (r"y_{c,i,j} = \frac{1}{k^2} \sum_{u,v} x_{c,\, si + u,\, sj + v}",)
    pytorch = "nn.AvgPool2d({size}, stride={stride}, padding={padding}, ceil_mode={ceil_mode})"
    type: Literal["avg_pool"] = "avg_pool"

    def forward(self, x: Array) -> Array:
        first, *others = self.extract_windows(x, fill=0)
        return sum(others, first) / self.compute_window_areas(x)

    def backward(self, dy: Array, x: Array, y: Array) -> Array:
        return self.scatter_gradients(
            np.broadcast_to(dy / self.compute_window_areas(x), (self.size**2, *dy.shape)), x
        )

    def compute_window_areas(self, x: Array) -> Array | int:
        """As in PyTorch, the divisor includes `padding` but not `ceil_padding`."""
        if not self.ceil_mode:
            return self.size**2
        heights, widths = (
            np.minimum(
                self.size,
                input_size + 2 * self.padding - self.stride * np.arange(self.compute_output_size(input_size)),
            )
            for input_size in x.shape[2:4]
        )
        return np.outer(heights, widths).astype(x.dtype)[..., None]


class GlobalAvgPool(Layer):
    """Keeps only the mean of each feature map: how much of a feature there is, wherever it is."""

    label, group = _("Global average pool"), "pooling"
    formula = (r"y_c = \frac{1}{HW} \sum_{i,j} x_{c,i,j}",)
    pytorch = "Apply(lambda x: x.mean((2, 3)))"
    type: Literal["global_avg_pool"] = "global_avg_pool"

    def forward(self, x: Array) -> Array:
        y: Array = x.mean(axis=(2, 3))
        return y

    def backward(self, dy: Array, x: Array, y: Array) -> Array:
        return np.broadcast_to(dy[:, :, None, None] / prod(x.shape[2:4]), x.shape).copy()

    def compute_output_shape(self, shape: Shape) -> Shape:
        return require_image_shape(shape)[:1]
