"""A single convolution or pooling operation: its output, its output size, and the terms of any
output value.
"""

from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, NonNegativeInt, field_validator, model_validator

from glassnet.core.arrays import Array, read_numbers
from glassnet.core.data.photos import PHOTOS, PhotoName
from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.nn.convolution import Conv
from glassnet.core.nn.layer import Context, Layer
from glassnet.core.nn.pooling import AvgPool, MaxPool
from glassnet.core.raw_json import RawJsonList

MAX_INPUT_SIZE = 256
MAX_KERNEL_SIZE = 15
MAX_POOL_SIZE = 8  # pooling copies its input once for each cell of the window
MAX_CHANNEL_COUNT = 8
MAX_VALUE_COUNT = 100_000


class PhotoInput(Model):
    """A bundled photo as the input, with integer values from 0 to 255."""

    photo: PhotoName
    side: Annotated[int, Field(ge=8, le=128)] = 96
    colour: bool = False


class WindowConfig(Model):
    """A convolution or pooling operation and its input."""

    input: Any = Field(
        description="A row, rows, [channels][height][width], or {photo, side, colour}.",
        examples=[[1, 2, 4, 8]],
    )
    kernel: RawJsonList | None = Field(
        None, description="The same rank as the input, or one more for several filters.", examples=[[-1, 1]]
    )
    operation: Literal["conv", "max_pool", "avg_pool"] = "conv"
    size: int = Field(2, ge=1, le=MAX_POOL_SIZE, description="The kernel size, for pooling.")
    stride: int | None = Field(None, ge=1, le=16, description="By default 1, or `size` for pooling.")
    padding: int = Field(0, ge=0, le=16)

    @field_validator("input")
    @classmethod
    def _parse_photo_input(cls, raw_input: Any) -> Any:
        """Parses a dict as a `PhotoInput`.

        A union type would report the validation errors of both alternatives.
        """
        return PhotoInput.model_validate(raw_input) if isinstance(raw_input, dict) else raw_input

    @model_validator(mode="after")
    def _validate_input_size(self) -> Self:
        if not isinstance(self.input, PhotoInput):
            _read_input(self.input)
        return self


class OutputCellRequest(WindowConfig):
    """A request for the terms of the output value at index `at`."""

    at: tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt] = Field(
        description="The output index: channel, row, column."
    )


class AxisGeometry(NamedTuple):
    """The terms of the output size formula along one axis."""

    input: int
    window: int
    padding: int
    stride: int

    @property
    def max_offset(self) -> int:
        """The distance that the window can move within the padded input."""
        return self.input - self.window + 2 * self.padding

    @property
    def output(self) -> int:
        return self.max_offset // self.stride + 1

    def get_window_slice(self, index: int) -> slice:
        """Returns the slice of the padded input that the window covers at output position `index`."""
        return slice(index * self.stride, index * self.stride + self.window)

    def to_dict(self) -> dict[str, int]:
        return self._asdict() | {
            "room": self.max_offset,
            "output": self.output,
            "unread": self.max_offset % self.stride,
        }


class WindowOperation:
    """The operation that a `WindowConfig` describes. `x` has shape `(channels, height, width)`, and `W` has
    shape `(filters, channels, height, width)`.

    A 1-D input is an image of height 1, which is padded only horizontally.
    """

    def __init__(self, config: WindowConfig) -> None:
        self.operation = config.operation
        input_array = _read_input(config.input)
        self.x = np.array(input_array, ndmin=3)
        self.is_1d = input_array.ndim == 1
        self.W: Array | None = None
        if config.operation == "conv":
            kernel = _read_kernel(config.kernel, input_array)
            self.W = np.array(kernel, ndmin=4)
            self.channels, _inputs, height, width = self.W.shape
            self.output_rank = 3 if kernel.ndim == 4 else min(input_array.ndim, 2)
        else:
            self.channels, height, width, self.output_rank = (
                len(self.x),
                config.size,
                config.size,
                input_array.ndim,
            )
            if config.padding > config.size // 2:
                error_message = _(
                    "Pooling allows padding of at most half the kernel size. Use {max} or less."
                )
                raise InputError("padding", error_message, max=config.size // 2)
        stride = config.stride or (config.size if self.W is None else 1)
        self.vertical = (
            AxisGeometry(1, 1, 0, stride)
            if self.is_1d
            else AxisGeometry(len(self.x[0]), height, config.padding, stride)
        )
        self.horizontal = AxisGeometry(self.x.shape[2], width, config.padding, stride)
        self.shape = (self.channels, self.vertical.output, self.horizontal.output)
        if min(self.vertical.max_offset, self.horizontal.max_offset) < 0:
            axes = [self.horizontal] if self.is_1d else [self.vertical, self.horizontal]
            error_message = _(
                "The kernel is larger than the padded input: {kernel} against {padded}. Reduce its size,"
                " or add padding."
            )
            raise InputError(
                "size" if self.W is None else "kernel",
                error_message,
                kernel=[axis.window for axis in axes],
                padded=[axis.input + 2 * axis.padding for axis in axes],
            )
        if np.prod(self.shape) > MAX_VALUE_COUNT:
            error_message = _(
                "The output would have {count} values; the limit is {max}. Increase the stride."
            )
            raise InputError("stride", error_message, max=MAX_VALUE_COUNT, count=np.prod(self.shape))

    def pad_input(self) -> Array:
        pad_widths = [(0, 0), (self.vertical.padding,) * 2, (self.horizontal.padding,) * 2]
        return np.pad(self.x, pad_widths, constant_values=-np.inf if self.operation == "max_pool" else 0)

    def apply(self, x: Array) -> Array:
        """Applies the operation to the padded input `x`, using the same layer classes as networks.

        Those need a square window, so other shapes are extended without changing the result: a kernel is
        padded with zeros, and a 1-D pooling input is repeated.
        """
        window_size, stride = max(self.vertical.window, self.horizontal.window), self.horizontal.stride
        if self.W is None:
            pool_class = MaxPool if self.operation == "max_pool" else AvgPool
            x = x.repeat(window_size, axis=1) if self.is_1d else x
            return _forward(pool_class(size=window_size, stride=stride), x)
        square_padding = [
            (0, 0),
            (0, window_size - self.vertical.window),
            (0, window_size - self.horizontal.window),
        ]
        conv = Conv(filters=self.channels, size=window_size, stride=stride, bias=False)
        return _forward(conv, np.pad(x, square_padding), np.pad(self.W, [(0, 0), *square_padding]))


def convolve(config: WindowConfig) -> dict[str, Any]:
    operation = WindowOperation(config)
    y, W = operation.apply(operation.pad_input()), operation.W
    axes = [operation.horizontal] if operation.is_1d else [operation.vertical, operation.horizontal]
    return {
        "output": y.reshape(y.shape[-operation.output_rank :]).tolist(),
        "input": operation.x.tolist(),
        "axes": [axis.to_dict() for axis in axes],
        "parameters": 0 if W is None else W.size,
        "multiply_adds": 0 if W is None else W[0].size * y.size,
        "photo": PHOTOS[config.input.photo] if isinstance(config.input, PhotoInput) else None,
    }


def compute_output_terms(request: OutputCellRequest) -> dict[str, Any]:
    operation = WindowOperation(request)
    if any(index >= count for index, count in zip(request.at, operation.shape, strict=True)):
        error_message = _("Expected a zero-based index within the output shape {shape}. Received {received}.")
        raise InputError("at", error_message, shape=list(operation.shape), received=list(request.at))
    channel, row, column = request.at
    patch = operation.pad_input()[
        :, operation.vertical.get_window_slice(row), operation.horizontal.get_window_slice(column)
    ]
    terms = {"at": request.at, "result": operation.apply(patch)[channel].item()}
    if operation.W is None:
        values = patch[[channel]].astype(object)
        values[values == -np.inf] = None  # JSON has no infinity
        return terms | {"values": values.tolist(), "weights": None, "products": None}
    weights = operation.W[channel]
    return terms | {
        "values": patch.tolist(),
        "weights": weights.tolist(),
        "products": (patch * weights).tolist(),
    }


def _forward(layer: Layer, x: Array, *weights: Array) -> Array:
    """Applies `layer` to one example, adding and removing the member and batch axes."""
    x, arrays = x[None, ..., None], [W[None] for W in weights]
    y: Array = layer.forward(x, Context(), *arrays)[0] if layer.takes_context else layer.forward(x, *arrays)
    return y[0, ..., 0]


def _read_input(raw_input: Any) -> Array:
    if isinstance(raw_input, PhotoInput):
        pixels = np.round(255 * PHOTOS[raw_input.photo].load_pixels(raw_input.side, raw_input.colour))
        return pixels if raw_input.colour else pixels[0]
    x = read_numbers(raw_input, "input")
    if x.ndim not in (1, 2, 3) or not x.size:
        error_message = _(
            "Expected a row of numbers, a list of rows, or a list of channels. Received shape {received}."
        )
        raise InputError("input", error_message, received=list(x.shape))
    if (
        max(x.shape[-2:]) > MAX_INPUT_SIZE
        or max(x.shape[:-2], default=1) > MAX_CHANNEL_COUNT
        or x.size > MAX_VALUE_COUNT
    ):
        error_message = _(
            "The limit is {side} values per side, {channels} channels and {max} values in total."
            " Received shape {received}."
        )
        raise InputError(
            "input",
            error_message,
            side=MAX_INPUT_SIZE,
            channels=MAX_CHANNEL_COUNT,
            max=MAX_VALUE_COUNT,
            received=list(x.shape),
        )
    return x


def _read_kernel(raw_input: RawJsonList | None, x: Array) -> Array:
    W = read_numbers(raw_input.load() if raw_input else [], "kernel")
    if not W.size or W.ndim not in ([1] if x.ndim == 1 else [2, 3, 4]):
        error_message = _(
            "The kernel must have the same number of dimensions as the input. The kernel has shape"
            " {kernel}, and the input has shape {input}."
        )
        raise InputError("kernel", error_message, kernel=list(W.shape), input=list(x.shape))
    filter_count, channel_count, *kernel_sizes = np.array(W, ndmin=4).shape
    if channel_count != (expected_channel_count := len(np.array(x, ndmin=3))):
        error_message = _(
            "Each filter must have as many channels as the input: {count}. Received {received}."
        )
        raise InputError("kernel", error_message, count=expected_channel_count, received=channel_count)
    if max(kernel_sizes) > MAX_KERNEL_SIZE or filter_count > MAX_CHANNEL_COUNT:
        error_message = _(
            "The limit is {side} values per side, and {filters} filters. Received shape {received}."
        )
        raise InputError(
            "kernel", error_message, side=MAX_KERNEL_SIZE, filters=MAX_CHANNEL_COUNT, received=list(W.shape)
        )
    return W
