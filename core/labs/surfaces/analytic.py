"""Test functions for optimizers, each of which shows a different difficulty."""

from math import cos, radians, sin, sqrt, tau
from typing import Annotated, Literal

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.definition import define_setting
from glassnet.core.i18n import _

from .base import Gradient2d, Surface, SurfaceMetadata, build_learning_rates

ConditionNumber = Annotated[
    float,
    define_setting(
        _("Condition number"),
        _("The ratio of the bowl's largest curvature to its smallest: how stretched it is."),
        (1, 100),
        log=True,
        ge=1,
        le=10_000,
    ),
]
Rotation = Annotated[
    float,
    define_setting(
        _("Rotation"), _("The angle of the bowl's long axis, in degrees."), (-90, 90), ge=-360, le=360
    ),
]


class Bowl(Surface):
    """The steep direction limits the learning rate, and the shallow one then takes many steps."""

    label, group = _("Quadratic bowl"), "shape"
    formula = (
        r"u = x \cos \alpha + y \sin \alpha, \quad v = y \cos \alpha - x \sin \alpha",
        r"L = \frac{1}{2} (u^2 / k + v^2)",
    )
    name: Literal["bowl"] = "bowl"
    stretch: ConditionNumber = 10.0
    rotation: Rotation = 0.0
    metadata = SurfaceMetadata(
        extent=(-5, 5, -5, 5),
        start=(-4, 3),
        minima=[(0, 0)],
        goal=1e-3,
        rates=build_learning_rates(sgd=0.1, momentum=0.1, adagrad=0.5, rmsprop=0.05, adam=0.1),
    )

    def compute_loss(self, x: Array, y: Array) -> Array:
        u, v = rotate_point(x, y, -self.rotation)
        return (u**2 / self.stretch + v**2) / 2

    def compute_gradient(self, x: Array, y: Array) -> Gradient2d:
        u, v = rotate_point(x, y, -self.rotation)
        return rotate_point(u / self.stretch, v, self.rotation)


def rotate_point(x: Array, y: Array, degrees: float) -> tuple[Array, Array]:
    c, s = cos(radians(degrees)), sin(radians(degrees))
    return c * x - s * y, s * x + c * y


class Saddle(Surface):
    """The gradient is zero in the middle, but it is not a minimum: one direction leads up, and the other down
    to two minima.
    """

    label, group, formula = _("Saddle point"), "shape", (r"L = x^2 + \frac{1}{4} (y^2 - 2)^2",)
    name: Literal["saddle"] = "saddle"
    metadata = SurfaceMetadata(
        extent=(-2.5, 2.5, -2.5, 2.5),
        start=(-2, 0.001),
        minima=[(0, sqrt(2)), (0, -sqrt(2))],
        goal=1e-3,
        rates=build_learning_rates(sgd=0.02, momentum=0.02, adagrad=0.2, rmsprop=0.02, adam=0.05),
    )

    def compute_loss(self, x: Array, y: Array) -> Array:
        return x**2 + (y**2 - 2) ** 2 / 4

    def compute_gradient(self, x: Array, y: Array) -> Gradient2d:
        return 2 * x, y * (y**2 - 2)


class Plateau(Surface):
    """A single minimum in a wide plateau, where the gradient is too small for plain gradient descent to get
    far.
    """

    label, group, formula = _("Plateau"), "shape", (r"L = 1 - e^{-(x^2 + y^2) / 2}",)
    name: Literal["plateau"] = "plateau"
    metadata = SurfaceMetadata(
        extent=(-4, 4, -4, 4),
        start=(-3, 2),
        minima=[(0, 0)],
        goal=1e-3,
        rates=build_learning_rates(sgd=0.2, momentum=0.2, adagrad=0.2, rmsprop=0.02, adam=0.05),
    )

    def compute_loss(self, x: Array, y: Array) -> Array:
        return 1 - np.exp(-(x**2 + y**2) / 2)

    def compute_gradient(self, x: Array, y: Array) -> Gradient2d:
        gaussian = np.exp(-(x**2 + y**2) / 2)
        return x * gaussian, y * gaussian


class Rosenbrock(Surface):
    """A curved valley that is easy to find and slow to follow."""

    label, group, formula = _("Rosenbrock"), "classic", (r"L = (1 - x)^2 + 100 (y - x^2)^2",)
    name: Literal["rosenbrock"] = "rosenbrock"
    metadata = SurfaceMetadata(
        extent=(-2, 2, -1, 3),
        start=(-1.2, 1),
        minima=[(1, 1)],
        goal=0.01,
        rates=build_learning_rates(sgd=0.001, momentum=0.0005, adagrad=1, rmsprop=0.002, adam=0.1),
    )

    def compute_loss(self, x: Array, y: Array) -> Array:
        return (1 - x) ** 2 + 100 * (y - x**2) ** 2

    def compute_gradient(self, x: Array, y: Array) -> Gradient2d:
        return -2 * (1 - x) - 400 * x * (y - x**2), 200 * (y - x**2)


class Beale(Surface):
    """Flat valleys between very steep corners. Only one of them leads to the minimum."""

    label, group = _("Beale"), "classic"
    formula = (r"L = (1.5 - x + x y)^2 + (2.25 - x + x y^2)^2", r"+ \, (2.625 - x + x y^3)^2")
    name: Literal["beale"] = "beale"
    metadata = SurfaceMetadata(
        extent=(-2, 4, -3, 3),
        start=(1, -1.8),
        minima=[(3, 0.5)],
        goal=5e-3,
        rates=build_learning_rates(sgd=0.003, momentum=0.0005, adagrad=1, rmsprop=0.01, adam=0.1),
    )

    def compute_residuals(self, x: Array, y: Array) -> tuple[Array, Array, Array]:
        return 1.5 - x + x * y, 2.25 - x + x * y**2, 2.625 - x + x * y**3

    def compute_loss(self, x: Array, y: Array) -> Array:
        a, b, c = self.compute_residuals(x, y)
        return a**2 + b**2 + c**2

    def compute_gradient(self, x: Array, y: Array) -> Gradient2d:
        a, b, c = self.compute_residuals(x, y)
        dx = 2 * (a * (y - 1) + b * (y**2 - 1) + c * (y**3 - 1))
        dy = 2 * x * (a + 2 * b * y + 3 * c * y**2)
        return dx, dy


class Himmelblau(Surface):
    """Four minima, all equally good. The start and the optimizer decide which is found."""

    label, group, formula = _("Himmelblau"), "classic", (r"L = (x^2 + y - 11)^2 + (x + y^2 - 7)^2",)
    name: Literal["himmelblau"] = "himmelblau"
    metadata = SurfaceMetadata(
        extent=(-5, 5, -5, 5),
        start=(-0.5, -0.5),
        minima=[(3, 2), (-2.805118, 3.131313), (-3.779310, -3.283186), (3.584428, -1.848127)],
        goal=0.05,
        rates=build_learning_rates(sgd=0.001, momentum=0.001, adagrad=0.2, rmsprop=0.02, adam=0.1),
    )

    def compute_loss(self, x: Array, y: Array) -> Array:
        return (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2

    def compute_gradient(self, x: Array, y: Array) -> Gradient2d:
        a, b = x**2 + y - 11, x + y**2 - 7
        return 4 * x * a + 2 * b, 2 * a + 4 * y * b


class Rastrigin(Surface):
    """A bowl with many local minima. Gradient descent settles in a nearby one, and seldom finds the global
    minimum.
    """

    label, group = _("Rastrigin"), "classic"
    formula = (r"L = 20 + x^2 + y^2 - 10 \cos 2 \pi x - 10 \cos 2 \pi y",)
    name: Literal["rastrigin"] = "rastrigin"
    metadata = SurfaceMetadata(
        extent=(-3.5, 3.5, -3.5, 3.5),
        start=(-2.45, 1.4),
        minima=[(0, 0)],
        goal=0.1,
        rates=build_learning_rates(sgd=0.002, momentum=0.002, adagrad=0.1, rmsprop=0.005, adam=0.05),
    )

    def compute_loss(self, x: Array, y: Array) -> Array:
        return 20 + x**2 + y**2 - 10 * np.cos(tau * x) - 10 * np.cos(tau * y)

    def compute_gradient(self, x: Array, y: Array) -> Gradient2d:
        return 2 * x + 10 * tau * np.sin(tau * x), 2 * y + 10 * tau * np.sin(tau * y)
