"""Input corruption for denoising autoencoders."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from .. import rng
from ..arrays import Array
from ..normal_distribution import compute_normal_quantile


class InputCorruption(NamedTuple):
    """Adds Gaussian noise with standard deviation `noise` to each input, then zeroes the input with
    probability `corruption`.
    """

    corruption: float | Array = 0.0
    noise: float | Array = 0.0

    def apply(self, x: Array, seeds: Sequence[int], steps: Sequence[int]) -> Array:
        """Corrupts the batch `x`. The result is deterministic for each seed and step."""
        value_count = prod(x.shape[-2:])
        if np.any(self.noise):
            quantiles = rng.draw_uniform(seeds, "noise", steps, value_count).reshape(x.shape)
            x = x + self.noise * compute_normal_quantile(quantiles.clip(1e-16)).astype(x.dtype)
        if np.any(self.corruption):
            x = x * (
                rng.draw_uniform(seeds, "corruption", steps, value_count).reshape(x.shape) >= self.corruption
            )
        return x
