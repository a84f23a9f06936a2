"""The standard normal distribution function Φ and its inverse, neither of which NumPy provides."""

from functools import cache
from math import erfc, sqrt, tau

import numpy as np

from .arrays import Array

# 0-D arrays, because NumPy takes longer to convert a Python scalar than to use it.
CDF_POINTS_PER_UNIT = np.array(2048.0)
# Φ(−10) is below 1e-23, so Φ is treated as constant outside ±10.
MIN_CDF_POINT, MAX_CDF_POINT = np.array(-10 * 2048.0), np.array(10 * 2048.0)

# The rational functions of Wichura's algorithm AS 241 (1988): numerator and denominator, highest power first.
# fmt: off
CENTRAL_QUANTILE = np.array([
    (2509.0809287301227, 33430.57558358813, 67265.7709270087, 45921.95393154987,
     13731.69376550946, 1971.5909503065513, 133.14166789178438, 3.3871328727963665),
    (5226.495278852854, 28729.085735721943, 39307.89580009271, 21213.794301586597,
     5394.196021424751, 687.1870074920579, 42.31333070160091, 1.0),
])
NEAR_TAIL_QUANTILE = np.array([
    (0.0007745450142783414, 0.022723844989269184, 0.2417807251774506, 1.2704582524523684,
     3.6478483247632045, 5.769497221460691, 4.630337846156546, 1.4234371107496835),
    (1.0507500716444169e-09, 0.0005475938084995345, 0.015198666563616457, 0.14810397642748008,
     0.6897673349851, 1.6763848301838038, 2.053191626637759, 1.0),
])
FAR_TAIL_QUANTILE = np.array([
    (2.0103343992922881e-07, 2.7115555687434876e-05, 0.0012426609473880784, 0.026532189526576124,
     0.29656057182850487, 1.7848265399172913, 5.463784911164114, 6.657904643501103),
    (2.0442631033899397e-15, 1.421511758316446e-07, 1.8463183175100548e-05, 0.0007868691311456133,
     0.014875361290850615, 0.1369298809227358, 0.599832206555888, 1.0),
])
# fmt: on


def compute_normal_cdf(x: Array) -> Array:
    """Returns Φ(x) to within 1e-15, in the dtype of `x`. The result for NaN is 0.

    It evaluates the cubic Taylor polynomial about the nearest point of a table. That takes about a dozen
    array operations, where a rational approximation would take sixty.
    """
    position = np.fmin(np.fmax(x.astype(np.float64) * CDF_POINTS_PER_UNIT, MIN_CDF_POINT), MAX_CDF_POINT)
    nearest = np.rint(position)
    c = _get_taylor_coefficients().take(nearest.astype(np.intp), axis=1)
    d = position - nearest
    return (((c[3] * d + c[2]) * d + c[1]) * d + c[0]).astype(x.dtype, copy=False)


@cache
def _get_taylor_coefficients() -> Array:
    """Returns a `(4, points)` table. Negative points come last, so that a negative index selects them."""
    h = 1 / CDF_POINTS_PER_UNIT
    x = h * np.concatenate([np.arange(int(MAX_CDF_POINT) + 1), np.arange(int(MIN_CDF_POINT), 0)])
    cdf = np.array([erfc(value) for value in (-x / sqrt(2)).tolist()]) / 2
    density = np.exp(-x * x / 2) / sqrt(tau)
    table = np.stack([cdf, h * density, h**2 / 2 * -x * density, h**3 / 6 * (x * x - 1) * density])
    table[:, int(MIN_CDF_POINT)] = 0  # so that x·Φ(x) vanishes however negative x is
    return table


def compute_normal_quantile(p: Array) -> Array:
    """Returns Φ⁻¹(p), for float64 probabilities `p` strictly between 0 and 1."""
    q = p.ravel() - 0.5
    x = q * _evaluate_rational(CENTRAL_QUANTILE, 0.180625 - q * q)
    tail = np.flatnonzero(np.abs(q) > 0.425)
    tail_p = p.take(tail)
    r = np.sqrt(-np.log(np.minimum(tail_p, 1 - tail_p)))
    magnitude = _evaluate_rational(NEAR_TAIL_QUANTILE, r - 1.6)
    if (is_far := r > 5).any():
        magnitude[is_far] = _evaluate_rational(FAR_TAIL_QUANTILE, r[is_far] - 5)
    x[tail] = np.copysign(magnitude, q[tail])
    return x.reshape(p.shape)


def _evaluate_rational(polynomials: Array, r: Array) -> Array:
    """Applies Horner's rule to the numerator and the denominator at once."""
    values = polynomials[:, :1] * r
    for coefficients in polynomials.T[1:-1, :, None]:
        values += coefficients
        values *= r
    return (values[0] + polynomials[0, -1]) / (values[1] + polynomials[1, -1])
