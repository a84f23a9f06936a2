"""The fully connected layer and the flatten layer."""

from math import prod
from typing import Annotated, Literal

from ..arrays import Array, Shape, dot, get_ones_column
from ..definition import define_setting
from ..i18n import _
from .layer import Layer, Parameter

Units = Annotated[
    int, define_setting(_("Units"), _("How many outputs the layer has."), (1, 16), ge=1, le=1024)
]


class Dense(Layer):
    """Every output is a weighted sum of the inputs, plus a bias.

    `dot` is the matrix product. With a column of ones, it sums over the batch.
    """

    label, group, formula = _("Dense"), "dense", ("a = W h + b",)
    needs_member_axis = False
    pytorch = "nn.Linear({shape[0]}, {units})"
    type: Literal["dense"] = "dense"
    units: Units = 8

    def forward(self, x: Array, W: Array, b: Array) -> Array:
        a = dot(W, x)
        a += b
        return a

    def backward(self, dy: Array, x: Array, y: Array, W: Array, b: Array) -> Array:
        return dot(W.mT, dy)

    def compute_gradients(self, dy: Array, x: Array, y: Array, dW: Array, db: Array) -> None:
        dot(dy, x.mT, out=dW)
        dot(dy, get_ones_column(dy.shape[-1]), out=db)

    def compute_output_shape(self, shape: Shape) -> Shape:
        return (self.units,)

    def describe_parameters(self, shape: Shape) -> dict[str, Parameter]:
        return {"weight": Parameter("weight", (self.units, *shape)), "bias": Parameter("bias", (self.units,))}

    def count_multiply_adds(self, shape: Shape) -> int:
        return self.units * shape[0]


class Flatten(Layer):
    """Reshapes all the values of an example into one vector."""

    label, group = _("Flatten"), "shape"
    pytorch = "nn.Flatten()"
    type: Literal["flatten"] = "flatten"

    def forward(self, x: Array) -> Array:
        return x.reshape(len(x), -1, x.shape[-1])

    def backward(self, dy: Array, x: Array, y: Array) -> Array:
        return dy.reshape(x.shape)

    def compute_output_shape(self, shape: Shape) -> Shape:
        return (prod(shape),)
