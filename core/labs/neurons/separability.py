"""Decides linear separability and computes the maximum margin, in exact arithmetic.

Prepend a 1 to each point and negate the points of class 0. Separating weights must have a positive dot
product with every such z. The maximum-margin weights are the point of the convex hull of z that is nearest to
the origin, and its norm is the margin. If the hull contains the origin, the classes are not separable.
"""

from fractions import Fraction
from math import lcm, sqrt
from typing import NamedTuple

import numpy as np

from glassnet.core.arrays import Array


class Separability(NamedTuple):
    margin_squared: Fraction
    radius_squared: Fraction
    coefficients: dict[int, Fraction]  # the minimum-norm point as a convex combination, by point index

    @property
    def is_separable(self) -> bool:
        return self.margin_squared > 0

    @property
    def margin(self) -> float:
        return sqrt(self.margin_squared)

    @property
    def mistake_bound(self) -> float:
        """(R/γ)²: the maximum number of perceptron updates, starting from zero weights."""
        return float(min(self.radius_squared / self.margin_squared, Fraction(10**300)))


def compute_separability(x: Array, y: Array) -> Separability:
    """Computes the margin and radius of the points `x`, which include the leading column of ones.

    Coordinates are converted through their decimal strings, so 0.1 is exactly 1/10.
    """
    exact_x = np.array([Fraction(str(value)) for value in x.ravel().tolist()]).reshape(x.shape)
    z, scale = scale_to_integers(exact_x * np.where(y == 1, 1, -1).astype(object)[:, None])
    coefficients = find_min_norm_point(z)
    nearest_point = np.array(list(coefficients.values())) @ z[list(coefficients)]
    return Separability(
        nearest_point @ nearest_point / scale**2, Fraction((z * z).sum(axis=1).max(), scale**2), coefficients
    )


def find_min_norm_point(z: Array) -> dict[int, Fraction]:
    """Returns the minimum-norm point of the convex hull of `z`, as convex coefficients by row index.

    Uses Wolfe's algorithm, which adds the point with the smallest projection to the active set until none
    reduces the norm.
    """
    active_indices, coefficients = [0], np.array([Fraction(1)])
    while True:
        nearest_point, scale = scale_to_integers(coefficients @ z[active_indices])
        projections = z @ nearest_point
        entering_index = int(projections.argmin())
        if projections[entering_index] * scale >= nearest_point @ nearest_point:
            return dict(zip(active_indices, coefficients.tolist(), strict=True))
        active_indices, coefficients = (
            [*active_indices, entering_index],
            np.array([*coefficients, Fraction(0)]),
        )
        while ((affine_coefficients := find_affine_min_norm_point(z[active_indices])) <= 0).any():
            # The affine minimum is outside the convex hull. Move to the hull's boundary, and drop the points
            # whose coefficient is 0.
            step_size = min(
                current / (current - target)
                for current, target in zip(coefficients, affine_coefficients, strict=True)
                if target <= 0
            )
            coefficients = coefficients + step_size * (affine_coefficients - coefficients)
            active_indices, coefficients = (
                np.compress(coefficients > 0, active_indices).tolist(),
                coefficients[coefficients > 0],
            )
        coefficients = affine_coefficients


def find_affine_min_norm_point(z: Array) -> Array:
    """Returns the coefficients, of any sign and summing to 1, of the minimum-norm point in the affine hull of
    `z`.
    """
    augmented_matrix = np.column_stack([z @ z.T + 1, np.ones(len(z), object)]) * Fraction(1)
    for i in range(len(z)):  # Gauss-Jordan. The matrix is positive definite, so no pivot is 0.
        pivot_row = augmented_matrix[i] / augmented_matrix[i, i]
        augmented_matrix = augmented_matrix - np.outer(augmented_matrix[:, i], pivot_row)
        augmented_matrix[i] = pivot_row
    return augmented_matrix[:, -1] / augmented_matrix[:, -1].sum()


def scale_to_integers(fractions: Array) -> tuple[Array, int]:
    """Returns `fractions` multiplied by their least common denominator, and that denominator.

    Arithmetic on Python integers is much faster than on fractions.
    """
    scale = lcm(*(fraction.denominator for fraction in fractions.flat))
    return np.array([int(fraction * scale) for fraction in fractions.flat], object).reshape(
        fractions.shape
    ), scale
