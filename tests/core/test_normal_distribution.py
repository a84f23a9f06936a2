import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import ndtr, ndtri

from glassnet.core.nn.activations import GELU
from glassnet.core.normal_distribution import compute_normal_cdf, compute_normal_quantile


def test_cdf_agrees_with_scipy():
    x = np.random.default_rng(0).uniform(-12, 12, (4, 50_000))
    assert_allclose(compute_normal_cdf(x), ndtr(x), rtol=0, atol=1e-15)


def test_float32_cdf_is_identical_to_scipy():
    x = np.random.default_rng(0).normal(0, 1.5, 100_000).astype(np.float32)
    assert_array_equal(compute_normal_cdf(x), ndtr(x), strict=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_gelu_handles_extreme_inputs(dtype):
    a = np.array([-1e30, -11, 0, 11, 1e30, np.inf, np.nan], dtype)
    assert_array_equal(GELU().forward(a), np.array([0, 0, 0, 11, 1e30, np.inf, np.nan], dtype))


def test_quantile_agrees_with_scipy():
    tails = np.logspace(-16, -1, 5000)
    p = np.stack([np.random.default_rng(0).random(5000), tails, 1 - tails])
    assert_allclose(compute_normal_quantile(p), ndtri(p), rtol=1e-14)
