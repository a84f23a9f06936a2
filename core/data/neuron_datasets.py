"""Datasets for the neurons lab: linearly separable points, and a hand-drawn curve."""

from math import cos
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from ..arrays import Array
from ..definition import define_setting
from ..i18n import _
from .classification_2d import to_unit_complex
from .dataset import Standardize, TestFraction
from .regression import Regression1d
from .synthetic import COORDINATE_LIMIT, Size, SyntheticClassification

ClassGap = Annotated[
    float,
    define_setting(
        _("Class gap"),
        _("How wide the empty band between the classes is."),
        (0.02, 2),
        log=True,
        ge=0.02,
        le=2,
    ),
]
Height = Annotated[float, Field(ge=-100, le=100)]

DEFAULT_HEIGHTS = tuple(
    round(0.6 * cos(0.85 * x + 2.4) + 0.4 * cos(1.7 * x - 1), 2) for x in np.linspace(-6, 6, 49)
)


class LinearlySeparable(SyntheticClassification):
    """Two classes on either side of a line, with a gap between them."""

    label, group = _("Linearly separable"), "neurons"
    name: Literal["sides"] = "sides"
    gap: ClassGap = 0.3
    size: Size = 30
    test_share: TestFraction = 0.0
    standardize: Standardize = False

    def sample_points(self, y: Array, random: Generator) -> Array:
        distance = random.uniform(self.gap / 2, 2.2, len(y))
        distance[:6] = self.gap / 2  # six points lie on the edges of the gap, so that `gap` limits the margin
        normal_offset = np.where(y == 1, distance, -distance) + 0.5
        tangent_offset = random.uniform(-1, 1, len(y)) * np.sqrt(2.9**2 - normal_offset**2)
        # Coordinates are rounded to two decimals, so that students can compute the updates by hand.
        return np.round((normal_offset + 1j * tangent_offset) * to_unit_complex(random.random(1)), 2)


class InterpolatedCurve(Regression1d):
    """A curve of your own, through evenly spaced heights."""

    label, group = _("Drawn curve"), "neurons"
    name: Literal["drawn"] = "drawn"
    heights: tuple[Height, ...] = Field(default=DEFAULT_HEIGHTS, min_length=2, max_length=200)

    def evaluate(self, x: Array) -> Array:
        return np.interp(
            x[0], np.linspace(-COORDINATE_LIMIT, COORDINATE_LIMIT, len(self.heights)), self.heights
        )
