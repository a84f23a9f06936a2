"""Synthetic 1-D and 2-D regression datasets."""

from typing import Literal

import numpy as np

from ..arrays import Array
from ..i18n import _
from .input_features import InputName
from .synthetic import SyntheticRegression


class Regression2d(SyntheticRegression):
    group, dimension_count = "field", 2


class Plane(Regression2d):
    """A linear function. A network with no hidden layer fits it exactly."""

    label = _("Plane")
    name: Literal["plane"] = "plane"

    def evaluate(self, x: Array) -> Array:
        return (x[0] + x[1]) / 12


class Hills(Regression2d):
    """Three peaks and three valleys."""

    label = _("Hills")
    name: Literal["hills"] = "hills"

    def evaluate(self, x: Array) -> Array:
        return -np.cos(np.pi * x[0] / 4) * np.sin(np.pi * x[1] / 6)


class Regression1d(SyntheticRegression):
    group, dimension_count = "curve", 1
    inputs: tuple[InputName, ...] | None = ("x1",)


class Sine(Regression1d):
    """A smooth wave."""

    label = _("Sine wave")
    name: Literal["sine"] = "sine"

    def evaluate(self, x: Array) -> Array:
        return np.sin(x[0])


class Parabola(Regression1d):
    """A quadratic function."""

    label = _("Parabola")
    name: Literal["parabola"] = "parabola"

    def evaluate(self, x: Array) -> Array:
        return x[0] ** 2 / 18 - 1


class Stairs(Regression1d):
    """A step function, which a smooth network can only approximate."""

    label = _("Stairs")
    name: Literal["stairs"] = "stairs"

    def evaluate(self, x: Array) -> Array:
        return (np.floor(x[0] / 3) + 0.5) / 1.5


class Chirp(Regression1d):
    """A wave of rising frequency. A network learns the low frequencies first."""

    label = _("Chirp")
    name: Literal["chirp"] = "chirp"

    def evaluate(self, x: Array) -> Array:
        return np.sin((x[0] + 6) ** 2 / 7)
