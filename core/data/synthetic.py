"""Base classes of the synthetic datasets."""

from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from ..definition import define_setting
from ..i18n import _
from .dataset import Dataset, DatasetInfo
from .input_features import InputName

COORDINATE_LIMIT = 6.0  # bound on the absolute value of every coordinate

Size = Annotated[
    int,
    define_setting(_("Points"), _("The total number of examples."), (20, 5000), log=True, ge=2, le=100_000),
]
Noise = Annotated[
    float,
    define_setting(_("Noise"), _("How much random noise is added to each example."), (0, 0.5), ge=0, le=100),
]


class SyntheticDataset(Dataset):
    size: Size = 500
    noise: Noise = 0.0
    inputs: tuple[InputName, ...] | None = ("x1", "x2")

    def compute_extent(self, x: Array) -> Array:
        return np.tile([-COORDINATE_LIMIT, COORDINATE_LIMIT], (x.shape[1], 1))


class SyntheticClassification(SyntheticDataset):
    """2-D points in balanced classes. Noise displaces a point and keeps its label."""

    group = "classes"
    classes: ClassVar[int] = 2
    jitter: ClassVar[float] = 2.5  # displacement per unit of `noise`; lower for fine patterns

    def sample_points(self, y: Array, random: Generator) -> Array:
        """Samples one point for each label in `y`, as the complex number x₁ + i·x₂."""
        raise NotImplementedError

    @property
    def info(self) -> DatasetInfo:
        return DatasetInfo(self.size, (2,), classes=self.classes)

    def load_examples(self, random: Generator) -> tuple[Array, Array]:
        y = np.arange(self.size) % self.classes
        z = self.sample_points(y, random) + self.jitter * self.noise * sample_complex_normal(
            random, self.size
        )
        permutation = random.permutation(self.size)
        return np.stack([z.real, z.imag], axis=1).clip(-COORDINATE_LIMIT, COORDINATE_LIMIT)[permutation], y[
            permutation
        ]


class SyntheticRegression(SyntheticDataset):
    """Values of a function, roughly in [−1, 1]. Noise is added to the targets only."""

    dimension_count: ClassVar[int]

    def evaluate(self, x: Array) -> Array:
        """Returns the noise-free target for each point of `x`, which has shape `(dimension_count, n)`."""
        raise NotImplementedError

    @property
    def info(self) -> DatasetInfo:
        return DatasetInfo(self.size, (self.dimension_count,), targets=1)

    def load_examples(self, random: Generator) -> tuple[Array, Array]:
        x = random.uniform(-COORDINATE_LIMIT, COORDINATE_LIMIT, (self.size, self.dimension_count))
        y = self.evaluate(x.T) + self.noise * random.normal(size=self.size)
        return x, y[:, None]


def sample_complex_normal(random: Generator, n: int) -> Array:
    """Samples `n` points from an isotropic Gaussian in the complex plane."""
    return random.normal(size=n) + 1j * random.normal(size=n)
