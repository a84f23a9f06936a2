"""Container layers. Each path through one is a `Chain`, with the same forward and backward pass as
a network.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ..arrays import Array, Shape
from ..errors import InputError
from ..i18n import _
from .container_base import AddPathFunction, Container
from .convolution import Conv
from .dense import Dense
from .layer import Context, Layer
from .network import Chain, Trace

LayerSequence = Annotated[tuple[Layer, ...], Field(max_length=50)]


class Residual(Container):
    """Adds its input to the output of its layers. This skip connection gives the gradient a short path back.

    The shortcut is empty, unless the layers change the shape. Then it is a projection.
    """

    label, formula = _("Residual block"), ("y = x + F(x)",)
    needs_member_axis = False
    pytorch = "Residual"
    type: Literal["residual"] = "residual"
    layers: LayerSequence = ()
    shortcut: LayerSequence = ()

    def forward(
        self, x: Array, context: Context, layers: Chain, shortcut: Chain
    ) -> tuple[Array, tuple[Trace, Trace]]:
        main_trace, shortcut_trace = layers.forward(x, context), shortcut.forward(x, context)
        return shortcut_trace.values[-1] + main_trace.values[-1], (main_trace, shortcut_trace)

    def backward(
        self, dy: Array, x: Array, traces: tuple[Trace, Trace], layers: Chain, shortcut: Chain
    ) -> Array:
        main_trace, shortcut_trace = traces
        return (
            shortcut.backward(shortcut_trace, dy, to_input=True)[-1]
            + layers.backward(main_trace, dy, to_input=True)[-1]
        )

    @property
    def child_layers(self) -> Sequence[Layer]:
        return *self.layers, *self.shortcut

    def register_paths(self, shape: Shape, add_path: AddPathFunction) -> Shape:
        main_shape = add_path("layers", self.layers)
        shortcut_shape = add_path("shortcut", self.shortcut or build_projection(shape, main_shape))
        if shortcut_shape != main_shape:
            error_message = _(
                "The block's layers output shape {long} and its shortcut {short}, so they cannot be added."
                " Pad the layers to keep the image size, or add a shortcut with a matching shape."
            )
            raise InputError("shortcut", error_message, long=list(main_shape), short=list(shortcut_shape))
        return main_shape


class Branches(Container):
    """Sends its input through parallel branches, and concatenates their outputs along the channels."""

    label, formula = _("Branches"), (r"y = [F_1(x), F_2(x), \dots]",)
    pytorch = "Branches"
    type: Literal["branches"] = "branches"
    branches: Annotated[tuple[LayerSequence, ...], Field(min_length=1, max_length=8)] = ((), ())

    def forward(self, x: Array, context: Context, *branches: Chain) -> tuple[Array, list[Trace]]:
        traces = [branch.forward(x, context) for branch in branches]
        return np.concatenate([trace.values[-1] for trace in traces], axis=1), traces

    def backward(self, dy: Array, x: Array, traces: list[Trace], *branches: Chain) -> Array:
        """Each branch gets its own channels of dy. All branches read x, so their gradients are summed."""
        channel_offsets = list(accumulate(trace.values[-1].shape[1] for trace in traces))
        dx = np.zeros(x.shape, dy.dtype)
        for branch, trace, branch_dy in zip(
            branches, traces, np.split(dy, channel_offsets[:-1], axis=1), strict=True
        ):
            dx += branch.backward(trace, np.ascontiguousarray(branch_dy), to_input=True)[-1]
        return dx

    @property
    def child_layers(self) -> Sequence[Layer]:
        return [layer for branch in self.branches for layer in branch]

    def register_paths(self, shape: Shape, add_path: AddPathFunction) -> Shape:
        branch_shapes = [add_path(f"branches.{index}", branch) for index, branch in enumerate(self.branches)]
        if len({branch_shape[1:] for branch_shape in branch_shapes}) > 1:
            error_message = _(
                "The branches output shapes {shapes}, but only their channels may differ. Use padding and"
                " strides that give them the same height and width."
            )
            raise InputError(
                "branches", error_message, shapes=[list(branch_shape) for branch_shape in branch_shapes]
            )
        return sum(branch_shape[0] for branch_shape in branch_shapes), *branch_shapes[0][1:]


def build_projection(shape: Shape, target_shape: Shape) -> Sequence[Layer]:
    """The simplest layer that maps `shape` to `target_shape`. Empty if none is needed or none exists."""
    if shape == target_shape:
        return ()
    if len(target_shape) == 1:
        # Skips the validation of `units`, because the total network size is limited instead.
        return (Dense.model_construct(units=target_shape[0]),)
    strides = range(1, max(shape[1:]) + 1)
    candidates = (Conv.model_construct(filters=target_shape[0], size=1, stride=stride) for stride in strides)
    return next(
        (
            (conv,)
            for conv in candidates
            if len(shape) == 3 and conv.compute_output_shape(shape) == target_shape
        ),
        (),
    )


def count_layers(layers: Iterable[Layer]) -> int:
    """Returns the number of layers, including containers and the layers inside them."""
    return sum(
        1 + count_layers(layer.child_layers) if isinstance(layer, Container) else 1 for layer in layers
    )
