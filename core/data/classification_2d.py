"""2-D classification datasets. Points are complex numbers, so that a rotation is a multiplication."""

from math import pi, tau
from typing import Literal

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from ..i18n import _
from .synthetic import SyntheticClassification, sample_complex_normal


def to_unit_complex(turns: Array) -> Array:
    return np.exp(1j * tau * turns)


class Circle(SyntheticClassification):
    """One class inside the other. They are not linearly separable."""

    label = _("Circle")
    name: Literal["circle"] = "circle"

    def sample_points(self, y: Array, random: Generator) -> Array:
        radius = np.where(y == 1, random.uniform(0, 2.5, len(y)), random.uniform(3.5, 5, len(y)))
        return radius * to_unit_complex(random.random(len(y)))


class Xor(SyntheticClassification):
    """Opposite corners share a class: the smallest problem that needs a hidden layer."""

    label = _("XOR")
    name: Literal["xor"] = "xor"

    def sample_points(self, y: Array, random: Generator) -> Array:
        x1, x2 = random.uniform(0.3, 5.3, (2, len(y)))
        return random.choice([-1, 1], len(y)) * (x1 + 1j * np.where(y == 1, x2, -x2))


class Gauss(SyntheticClassification):
    """Two clusters that are linearly separable."""

    label = _("Two clusters")
    name: Literal["gauss"] = "gauss"

    def sample_points(self, y: Array, random: Generator) -> Array:
        return np.where(y == 1, 2 + 2j, -2 - 2j) + 0.7 * sample_complex_normal(random, len(y))


class Spiral(SyntheticClassification):
    """Two arms wound around each other. It needs a deeper network and longer training."""

    label, jitter = _("Spiral"), 1.0
    name: Literal["spiral"] = "spiral"

    def sample_points(self, y: Array, random: Generator) -> Array:
        arc_position = (np.arange(len(y)) - y) / len(y)
        return -5j * arc_position * to_unit_complex(y / 2 - 1.75 * arc_position)


class Moons(SyntheticClassification):
    """Two interleaving crescents."""

    label = _("Moons")
    name: Literal["moons"] = "moons"

    def sample_points(self, y: Array, random: Generator) -> Array:
        crescent = random.normal(3.2, 0.2, len(y)) * np.exp(1j * random.uniform(0, pi, len(y)))
        return np.where(y == 1, -1, 1) * (crescent - 1.6 - 0.8j)


class Checkerboard(SyntheticClassification):
    """Sixteen squares in alternating classes. It takes many units."""

    label, jitter = _("Checkerboard"), 1.0
    name: Literal["checkerboard"] = "checkerboard"

    def sample_points(self, y: Array, random: Generator) -> Array:
        row = random.integers(4, size=len(y))
        column = 2 * random.integers(2, size=len(y)) + (row + y) % 2
        x1, x2 = random.uniform(0.07, 0.93, (2, len(y)))
        return 2.75 * (column + x1 - 2 + 1j * (row + x2 - 2))


class Blobs(SyntheticClassification):
    """Four clusters, one for each class. The output is a softmax."""

    label, classes = _("Four clusters"), 4
    name: Literal["blobs"] = "blobs"

    def sample_points(self, y: Array, random: Generator) -> Array:
        return 3.5 * to_unit_complex(y / 4 + 0.08) + 0.75 * sample_complex_normal(random, len(y))


class Rings(SyntheticClassification):
    """Three classes, one inside the other."""

    label, classes = _("Three rings"), 3
    name: Literal["rings"] = "rings"

    def sample_points(self, y: Array, random: Generator) -> Array:
        return (2.1 * y + random.uniform(0.1, 1.2, len(y))) * to_unit_complex(random.random(len(y)))
