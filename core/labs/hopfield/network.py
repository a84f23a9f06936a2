"""The Hopfield network. Each unit is +1 or -1, and each row of X is a stored pattern."""

from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.definition import define_setting
from glassnet.core.i18n import _


def compute_hebbian_weights(X: Array) -> Array:
    """Hebb's rule: each weight is proportional to the correlation of its two units over the patterns."""
    W = X.T @ X / X.shape[1]
    np.fill_diagonal(W, 0)
    return W


def compute_projection_weights(X: Array) -> Array:
    """The projection (pseudo-inverse) rule: Hebb's rule, corrected for correlations between the patterns."""
    W = X.T @ np.linalg.pinv(X @ X.T, rtol=1e-10, hermitian=True) @ X
    np.fill_diagonal(W, 0)
    return W


LEARNING_RULES: dict[str, Callable[[Array], Array]] = {
    "hebb": compute_hebbian_weights,
    "projection": compute_projection_weights,
}
LearningRule = Annotated[
    Literal["hebb", "projection"],
    define_setting(
        _("Learning rule"),
        _("The Hebbian rule confuses correlated patterns. The projection (pseudoinverse) rule does not."),
    ),
]
ZERO_TOLERANCE = 1e-9  # a weighted sum of smaller magnitude is treated as zero


def compute_energy(W: Array, s: Array) -> float:
    return float(-s @ W @ s / 2)


def is_unstable(s: Array, a: Array) -> Array:
    """Whether each unit state in `s` has the opposite sign to its weighted sum in `a`.

    A unit with a zero sum is stable.
    """
    return s * a < -ZERO_TOLERANCE


def update_unit(W: Array, s: Array, i: int) -> None:
    """Sets unit `i` to the sign of its weighted sum, in place."""
    a = W[i] @ s
    s[i] = np.where(is_unstable(s[i], a), -s[i], s[i])


def compute_overlaps(X: Array, s: Array) -> Array:
    """Returns the overlap of `s` with each pattern: 1 if identical, -1 if inverted, and about 0 if
    unrelated.
    """
    return X @ s / len(s)


def is_fixed_point(W: Array, X: Array) -> Array:
    """Whether each pattern is a stable state of the network."""
    return ~np.any(is_unstable(X, X @ W), axis=1)


def generate_random_patterns(random: np.random.Generator, count: int, units: int) -> Array:
    return random.choice([-1.0, 1.0], (count, units))


def flip_units(random: np.random.Generator, x: Array, fraction: float) -> Array:
    """Returns a copy of `x` with a random `fraction` of its units flipped."""
    return np.where(random.permutation(len(x)) < round(fraction * len(x)), -x, x)
