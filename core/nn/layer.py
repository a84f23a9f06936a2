"""The base class of all layers.

Values have shape `(members, *features, batch)`: a stack of networks, with one column per example. Layers are
stateless. Their parameters and the forward pass's cache are passed as arguments.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, ClassVar, Literal, NamedTuple

from .. import rng
from ..arrays import Array, Shape
from ..definition import Definition


@dataclass(frozen=True)
class Parameter:
    """An array that a layer needs, with PyTorch's shape.

    A "weight" is randomly initialized and regularized. A "bias" starts at the initializer's bias plus
    `initial_value`. An "affine" is a learned scale or shift that starts at `initial_value`. A "statistic" is
    not learned: the forward pass updates it.
    """

    role: Literal["weight", "bias", "affine", "statistic"]
    shape: Shape
    initial_value: float | Array = 0


class ReceptiveField(NamedTuple):
    """Along each axis, unit i of a feature map depends on `size` input pixels, beginning at `start + i ·
    jump`.
    """

    size: int = 1
    jump: int = 1
    start: int = 0


@dataclass(slots=True)
class Context:
    """The mode and the random state of a forward pass."""

    training: bool = False
    seeds: Sequence[int] = ()  # one seed per member; if empty, the pass is deterministic
    steps: Sequence[int] = ()  # each member's step when the context was created
    step_offset: int = 0  # steps taken since then
    draw_count: int = 0

    def advance_step(self) -> None:
        self.step_offset, self.draw_count = self.step_offset + 1, 0

    def draw_uniform(self, shape: Shape) -> Array:
        """Returns new random numbers for each member on every call. Repeating a step reproduces them."""
        self.draw_count += 1
        current_steps = (step + self.step_offset for step in self.steps)
        return rng.draw_uniform(
            self.seeds, f"draw {self.draw_count}", current_steps, prod(shape[1:])
        ).reshape(shape)


class Layer(Definition):
    """A layer implements these methods, where `arrays` are its parameters in order:

        forward(x, *arrays) -> y
        backward(dy, x, y, *arrays) -> dx
        compute_gradients(dy, x, y, *gradients), which fills one gradient per learned array

    A layer that sets `takes_context` also returns a cache, which the other two methods receive instead of y:

        forward(x, context, *arrays) -> y, cache
    """

    default_variant = "dense"
    menu_order = (
        *("sigmoid", "tanh", "relu", "leaky_relu", "elu", "gelu", "sin", "maxout"),
        *("dropout", "batch_norm", "conv", "max_pool", "avg_pool", "dense", "flatten"),
        *("residual", "branches", "global_avg_pool", "rnn", "lstm"),
    )
    takes_context: ClassVar[bool] = False
    needs_member_axis: ClassVar[bool] = True  # False if it also works on plain `(features, batch)` matrices
    overhead_us: ClassVar[int] = 4  # approximate interpreter time per step
    pytorch: ClassVar[str] = ""  # its source in an exported script, formatted with its fields and `shape`

    def compute_output_shape(self, shape: Shape) -> Shape:
        """The shape of one example after this layer. Raises `InputError` if `shape` is incompatible."""
        return shape

    def describe_parameters(self, shape: Shape) -> dict[str, Parameter]:
        return {}

    def count_multiply_adds(self, shape: Shape) -> int:
        return 0

    def count_scratch_values(self, shape: Shape) -> int:
        """The number of temporary values per example, excluding the input and the output."""
        return 0

    def estimate_overhead_us(self, shape: Shape) -> int:
        """Returns the interpreter time per step, in microseconds. Override it if that depends on `shape`."""
        return self.overhead_us

    def compute_receptive_field(self, input_field: ReceptiveField) -> ReceptiveField:
        return input_field

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    def backward(self, *args: Any, **kwargs: Any) -> Array:
        raise NotImplementedError

    def compute_gradients(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError
