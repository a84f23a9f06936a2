"""The base class of layers that contain other layers.

It is a separate module to avoid a circular import with `Layout`.
"""

from collections.abc import Callable, Sequence
from typing import Self

from pydantic import model_validator

from ..arrays import Shape
from ..errors import InputError
from ..i18n import _
from .layer import Layer

MAX_NESTING_DEPTH = 4


# Adds a container's path (its name and its layers) to the layout, and returns the path's output shape.
AddPathFunction = Callable[[str, Sequence[Layer]], Shape]


class Container(Layer):
    group, takes_context = "block", True

    @property
    def child_layers(self) -> Sequence[Layer]:
        raise NotImplementedError

    def register_paths(self, shape: Shape, add_path: AddPathFunction) -> Shape:
        """Calls `add_path` for each path, in the order of `forward`'s arguments, and returns the output
        shape.
        """
        raise NotImplementedError

    @property
    def depth(self) -> int:
        return 1 + max(
            (child.depth for child in self.child_layers if isinstance(child, Container)), default=0
        )

    @model_validator(mode="after")
    def _validate_depth(self) -> Self:
        if self.depth > MAX_NESTING_DEPTH:
            error_message = _("Blocks can be nested at most {max} deep. These are nested {depth} deep.")
            raise InputError("type", error_message, max=MAX_NESTING_DEPTH, depth=self.depth)
        return self
