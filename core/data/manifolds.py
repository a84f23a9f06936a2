"""1-D manifolds in the plane, whose single parameter an autoencoder can recover."""

from typing import Literal

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from ..i18n import _
from .classification_2d import to_unit_complex
from .synthetic import Noise, SyntheticClassification


class CurveManifold(SyntheticClassification):
    """Points along a curve. Each quarter of the curve is a class, so that a plot of the latent space shows
    whether their order is preserved.
    """

    group, classes = "strands", 4
    noise: Noise = 0.1

    def evaluate_curve(self, t: Array) -> Array:
        """Returns the curve's points as complex numbers, for `t` in [−1, 1]."""
        raise NotImplementedError

    def sample_points(self, y: Array, random: Generator) -> Array:
        return self.evaluate_curve((y + random.random(len(y))) / 2 - 1)


class LineManifold(CurveManifold):
    """Points along a straight line. One linear unit can follow it."""

    label = _("Line")
    name: Literal["slant"] = "slant"

    def evaluate_curve(self, t: Array) -> Array:
        return (4.5 + 2.5j) * t


class SCurveManifold(CurveManifold):
    """Points along an S. No straight line comes near them all."""

    label = _("S-curve")
    name: Literal["bend"] = "bend"

    def evaluate_curve(self, t: Array) -> Array:
        return 4.8 * t + 2.8j * np.sin(np.pi * t)


class RingManifold(CurveManifold):
    """Points around a circle. A 1-D latent space has to cut it somewhere."""

    label = _("Ring")
    name: Literal["hoop"] = "hoop"

    def evaluate_curve(self, t: Array) -> Array:
        return 4 * to_unit_complex(t / 2)


class SpiralManifold(CurveManifold):
    """Points along one spiral arm. Its turns lie side by side, and are easily confused."""

    label, jitter = _("Spiral arm"), 1.5
    name: Literal["coil"] = "coil"

    def evaluate_curve(self, t: Array) -> Array:
        return (3.2 + 1.9 * t) * to_unit_complex(0.65 * t)
