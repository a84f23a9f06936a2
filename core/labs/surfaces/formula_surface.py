"""A loss surface defined by a user's formula."""

from typing import Annotated, Literal

from pydantic import field_validator

from glassnet.core.arrays import Array
from glassnet.core.definition import define_setting
from glassnet.core.i18n import _

from .base import Gradient2d, Surface, SurfaceMetadata
from .estimation import estimate_metadata
from .operations import backward, forward
from .parser import MAX_FORMULA_LENGTH, parse_formula

FormulaText = Annotated[
    str,
    define_setting(
        _("Formula"), _("The loss in terms of x and y, such as x^2 + 3sin(y)."), max_length=MAX_FORMULA_LENGTH
    ),
]
PlotLimit = Annotated[
    float,
    define_setting(
        _("Plot range"), _("How far from the origin the plot extends."), (1, 20), log=True, ge=0.01, le=1000
    ),
]


class Formula(Surface):
    """Enter any loss in x and y. Its gradient is computed exactly, by the chain rule."""

    label, group = _("Custom formula"), "typed"
    name: Literal["formula"] = "formula"
    text: FormulaText = "x^2/4 + (y - sin(x))^2"
    reach: PlotLimit = 5.0

    def compute_loss(self, x: Array, y: Array) -> Array:
        return forward(parse_formula(self.text), x, y).value

    def compute_gradient(self, x: Array, y: Array) -> Gradient2d:
        return backward(forward(parse_formula(self.text), x, y))

    @property
    def metadata(self) -> SurfaceMetadata:  # type: ignore[override]
        return estimate_metadata(self, self.reach)

    @field_validator("text")
    @classmethod
    def _validate_formula(cls, text: str) -> str:
        parse_formula(text)
        return text
