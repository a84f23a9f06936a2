"""Hand-drawn datasets. Their scale is fixed, so adding a stroke never moves the existing points."""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from ..arrays import Array
from ..definition import define_setting
from ..errors import InputError
from ..i18n import _
from .dataset import Dataset, DatasetInfo, Standardize, TestFraction, ValidationFraction
from .input_features import InputName
from .synthetic import COORDINATE_LIMIT

MAX_POINT_COUNT = 2000
MAX_CLASS_COUNT = 6
MAX_ABSOLUTE_HEIGHT = 1.2

Coordinate = Annotated[float, Field(ge=-COORDINATE_LIMIT, le=COORDINATE_LIMIT)]
Height = Annotated[float, Field(ge=-MAX_ABSOLUTE_HEIGHT, le=MAX_ABSOLUTE_HEIGHT)]
ClassIndex = Annotated[int, Field(ge=0)]
ClassCount = Annotated[
    int,
    define_setting(
        _("Classes"),
        _("The number of classes to draw. Changing it restarts the run."),
        (2, MAX_CLASS_COUNT),
        ge=2,
        le=MAX_CLASS_COUNT,
    ),
]


def generate_arc(
    x: float, y: float, radius: float, degrees: range, label: int
) -> list[tuple[float, float, int]]:
    z = complex(x, y) + radius * np.exp(1j * np.radians(degrees))
    return [(point.real, point.imag, label) for point in z.round(1).tolist()]


EYE_POINTS = generate_arc(-1.7, 1.6, 0.4, range(0, 360, 60), 2) + generate_arc(
    1.7, 1.6, 0.4, range(0, 360, 60), 2
)
DEFAULT_FACE_POINTS = (
    *generate_arc(0, 0, 4.8, range(0, 360, 12), 0),
    *generate_arc(0, 0.4, 2.8, range(210, 331, 8), 1),
    *EYE_POINTS,
)
DEFAULT_WAVE_POINTS = tuple((x / 4, round(0.8 * float(np.sin(x / 4)), 2)) for x in range(-22, 1))


class HandDrawnDataset(Dataset):
    group = "drawing"
    test_share: TestFraction = 0.0
    validation_share: ValidationFraction = 0.0
    standardize: Standardize = False

    @property
    def partition_key(self) -> object:
        return [point[:-1] for point in dict(self)["points"]]

    def compute_extent(self, x: Array) -> Array:
        return np.tile([-COORDINATE_LIMIT, COORDINATE_LIMIT], (x.shape[1], 1))


class DrawnPoints(HandDrawnDataset):
    """Draw points of several classes on the plot, while the network learns them."""

    label = _("Draw points")
    name: Literal["drawn_points"] = "drawn_points"
    points: tuple[tuple[Coordinate, Coordinate, ClassIndex], ...] = Field(
        DEFAULT_FACE_POINTS,
        max_length=MAX_POINT_COUNT,
        description="Each point is [x₁, x₂, zero-based class].",
    )
    classes: ClassCount = 3
    inputs: tuple[InputName, ...] | None = ("x1", "x2")

    @property
    def info(self) -> DatasetInfo:
        return DatasetInfo(len(self.points), (2,), classes=self.classes)

    def load_examples(self, random: Generator) -> tuple[Array, Array]:
        points = np.array(self.points).reshape(-1, 3)
        return points[:, :2], points[:, 2].astype(np.intp)

    @model_validator(mode="after")
    def _validate_class_count(self) -> Self:
        if (max_label := max((label for _x1, _x2, label in self.points), default=0)) >= self.classes:
            raise InputError(
                "classes", _("Some points are of class {last}. Erase them first."), last=max_label
            )
        return self


class DrawnCurve(HandDrawnDataset):
    """Draw a curve on the plot, while the network fits it."""

    label, value_range = _("Draw a curve"), (-1.0, 1.0)
    name: Literal["drawn_curve"] = "drawn_curve"
    points: tuple[tuple[Coordinate, Height], ...] = Field(
        DEFAULT_WAVE_POINTS, max_length=MAX_POINT_COUNT, description="Each point is [x₁, y]."
    )
    inputs: tuple[InputName, ...] | None = ("x1",)

    @property
    def info(self) -> DatasetInfo:
        return DatasetInfo(len(self.points), (1,), targets=1)

    def load_examples(self, random: Generator) -> tuple[Array, Array]:
        points = np.array(self.points).reshape(-1, 2)
        return points[:, :1], points[:, 1:]
