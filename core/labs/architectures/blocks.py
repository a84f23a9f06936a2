"""Building blocks of the classic architectures.

Field limits keep a layer small enough to train. These architectures exceed the limits and are never trained
here, so their layers are built with `model_construct`, which skips validation.
"""

from glassnet.core.nn.activations import ReLU
from glassnet.core.nn.containers import Branches, Residual
from glassnet.core.nn.convolution import Conv
from glassnet.core.nn.dense import Dense
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.pooling import MaxPool
from glassnet.core.nn.regularizers import BatchNorm


def build_dense(units: int) -> Layer:
    return Dense.model_construct(units=units)


def build_conv(
    filters: int, size: int, stride: int = 1, padding: int | None = None, bias: bool = True
) -> Layer:
    """Builds a convolutional layer.

    `padding` defaults to `size // 2`, so that only the stride reduces the output size.
    """
    padding = size // 2 if padding is None else padding
    return Conv.model_construct(filters=filters, size=size, stride=stride, padding=padding, bias=bias)


def build_max_pool(size: int, stride: int = 2, padding: int = 0) -> Layer:
    return MaxPool(size=size, stride=stride, padding=padding)


def build_conv_batch_norm(filters: int, size: int, stride: int = 1) -> tuple[Layer, Layer]:
    """Builds a convolution and a batch norm layer.

    The convolution has no bias, because batch norm would cancel it.
    """
    return build_conv(filters, size, stride, bias=False), BatchNorm()


def build_inception_block(
    filters_1x1: int, filters_3x3: tuple[int, int], filters_5x5: tuple[int, int], pool_filters: int
) -> Layer:
    """Builds an Inception block of four parallel branches.

    `filters_3x3` and `filters_5x5` each give the channels of the 1×1 reduction, then those of the branch's
    output.
    """
    branches = (
        (build_conv(filters_1x1, 1), ReLU()),
        (build_conv(filters_3x3[0], 1), ReLU(), build_conv(filters_3x3[1], 3), ReLU()),
        (build_conv(filters_5x5[0], 1), ReLU(), build_conv(filters_5x5[1], 5), ReLU()),
        (build_max_pool(3, stride=1, padding=1), build_conv(pool_filters, 1), ReLU()),
    )
    return Branches.model_construct(branches=branches)


def build_basic_block(width: int, stride: int = 1) -> Layer:
    layers = (*build_conv_batch_norm(width, 3, stride), ReLU(), *build_conv_batch_norm(width, 3))
    return Residual.model_construct(
        layers=layers, shortcut=build_conv_batch_norm(width, 1, stride) if stride > 1 else ()
    )


def build_bottleneck_block(width: int, stride: int = 1, has_projection: bool = False) -> Layer:
    """Builds a residual block with `4 * width` output channels, whose expensive 3×3 convolution has only
    `width`.
    """
    layers = (
        *build_conv_batch_norm(width, 1),
        ReLU(),
        *build_conv_batch_norm(width, 3, stride),
        ReLU(),
        *build_conv_batch_norm(4 * width, 1),
    )
    return Residual.model_construct(
        layers=layers, shortcut=build_conv_batch_norm(4 * width, 1, stride) if has_projection else ()
    )
