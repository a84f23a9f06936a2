"""Convolution, as one matrix product for each row of the output."""

from math import prod
from typing import Annotated, Literal

import numpy as np

from ..arrays import Array, Shape
from ..definition import define_setting
from ..i18n import _
from .layer import Context, Parameter
from .regularizers import group_by_unit, sum_last_axis
from .sliding_window import Size, SlidingWindowLayer, Stride, pad_images

Filters = Annotated[
    int, define_setting(_("Filters"), _("How many feature maps the layer makes."), (1, 32), ge=1, le=1024)
]
HasBias = Annotated[bool, define_setting(_("Bias"), _("Add one learned bias to each feature map."))]


class Conv(SlidingWindowLayer):
    """Slides small filters over the image. Each output is a weighted sum of the pixels under the window.

    With the pixels under each window laid out as a column, a patch, this is a dense layer: W @ patches + b.
    """

    label, group = _("Convolution"), "convolution"
    formula = (r"a_{f,i,j} = b_f + \sum_{c,u,v} W_{f,c,u,v} \, x_{c,\, si + u,\, sj + v}",)
    takes_context = True
    pytorch = "nn.Conv2d({shape[0]}, {filters}, {size}, stride={stride}, padding={padding}, bias={bias})"
    type: Literal["conv"] = "conv"
    filters: Filters = 8
    size: Size = 3
    stride: Stride = 1
    bias: HasBias = True

    def forward(self, x: Array, context: Context, W: Array, b: Array | None = None) -> tuple[Array, Array]:
        members, _channels, height, width, n = x.shape
        patches = stack_sliding_rows(self.unfold(x), self.size, self.stride)
        kernels = W.swapaxes(2, 3).reshape(members, 1, self.filters, -1)  # in the order of a patch
        y = np.empty(
            (members, self.filters, self.compute_output_size(height), self.compute_output_size(width), n),
            np.result_type(x, W),
        )
        np.matmul(kernels, patches, out=to_row_matrices(y))
        if b is not None:
            y += b[..., None, None]
        return y, patches

    def compute_gradients(
        self, dy: Array, x: Array, patches: Array, dW: Array, db: Array | None = None
    ) -> None:
        """A weight is shared by all positions, so its gradient is a sum over them."""
        kernels = (patches @ to_row_matrices(dy).mT).sum(axis=1).mT
        dW[...] = kernels.reshape(len(dW), self.filters, self.size, -1, self.size).swapaxes(2, 3)
        if db is not None:
            db[...] = sum_last_axis(group_by_unit(dy))

    def backward(self, dy: Array, x: Array, patches: Array, W: Array, b: Array | None = None) -> Array:
        """Transposed convolution: each row of dx sums the rows of dy whose windows covered it, using flipped
        kernels.
        """
        members, channels, height, width, n = x.shape
        k, p, (rows, columns) = self.size, self.padding, dy.shape[2:4]
        dilated_dy = np.zeros((members, height + 2 * p + k - 1, self.filters, columns * n), dy.dtype)
        dilated_dy[:, self.get_input_slice(k - 1, rows)] = to_row_matrices(dy)
        flipped_kernels = (
            W[:, :, :, ::-1].transpose(0, 2, 4, 3, 1).copy().reshape(members, 1, channels * k, -1)
        )
        unfolded = flipped_kernels @ stack_sliding_rows(dilated_dy, k, 1)[:, p : p + height]
        return self.fold(unfolded.reshape(members, height, channels, k, columns, n), width)

    def unfold(self, x: Array) -> Array:
        """im2col along the width: copies each image row once for each kernel column.

        Unfolding the height too would copy `size` times as much. `stack_sliding_rows` does that without a
        copy.
        """
        members, channels, _height, width, n = x.shape
        rows, columns = (
            pad_images(x, self.padding, self.padding).swapaxes(1, 2),
            self.compute_output_size(width),
        )
        unfolded = np.empty((*rows.shape[:3], self.size, columns, n), x.dtype)
        for v in range(self.size):
            unfolded[:, :, :, v] = rows[:, :, :, self.get_input_slice(v, columns)]
        return unfolded.reshape(members, -1, channels * self.size, columns * n)

    def fold(self, unfolded: Array, width: int) -> Array:
        """col2im: sums the gradients of all the copies that `unfold` made of each pixel."""
        members, height, channels, _size, columns, n = unfolded.shape
        rows = np.zeros((members, height, channels, width + 2 * self.padding, n), unfolded.dtype)
        for v in range(self.size):
            rows[:, :, :, self.get_input_slice(v, columns)] += unfolded[:, :, :, v]
        return np.ascontiguousarray(rows[:, :, :, self.padding : self.padding + width].swapaxes(1, 2))

    def compute_output_shape(self, shape: Shape) -> Shape:
        return self.filters, *super().compute_output_shape(shape)[1:]

    def describe_parameters(self, shape: Shape) -> dict[str, Parameter]:
        weight = {"weight": Parameter("weight", (self.filters, shape[0], self.size, self.size))}
        return weight | {"bias": Parameter("bias", (self.filters,))} if self.bias else weight

    def count_multiply_adds(self, shape: Shape) -> int:
        return prod(self.compute_output_shape(shape)) * shape[0] * self.size**2

    def count_scratch_values(self, shape: Shape) -> int:
        channels, height, width = shape
        rows, columns = height + 2 * self.padding, width + 2 * self.padding
        return channels * rows * max(self.size * self.compute_output_size(width), columns)


def to_row_matrices(maps: Array) -> Array:
    """A view with shape `(members, height, channels, width · batch)`."""
    return maps.reshape(*maps.shape[:3], -1).swapaxes(1, 2)


def stack_sliding_rows(rows: Array, size: int, stride: int) -> Array:
    """Views each window of `size` consecutive matrices as one tall matrix. The windows overlap in memory."""
    members, count, height, width = rows.shape
    shape = members, (count - size) // stride + 1, size * height, width
    element_strides = count * height * width, stride * height * width, width, 1
    return np.ndarray(shape, rows.dtype, rows, strides=[step * rows.itemsize for step in element_strides])
