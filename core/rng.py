"""Stateless random numbers, derived from a seed, a purpose string and a step or epoch counter.

No generator state persists between steps, so a run is bit-identical however it is divided into slices.
"""

from collections.abc import Iterable
from hashlib import blake2b
from zlib import crc32

import numpy as np

from .arrays import Array, to_column

SPLITMIX_INCREMENT = 0x9E3779B97F4A7C15


def create_generator(seed: int, purpose: str) -> np.random.Generator:
    """Returns a generator for values that are drawn once, such as data and initial weights."""
    return np.random.default_rng([seed, crc32(purpose.encode())])


def draw_uniform(seeds: Iterable[int], purpose: str, counters: Iterable[int], count: int) -> Array:
    """Returns `(members, count)` numbers in [0, 1), for values that are drawn at every epoch or step.

    Seeding a generator per member would take longer than a small network's training step. SplitMix64 needs no
    seeding: its n-th output is a hash of n, so one vectorized pass serves the whole stack.
    """
    initial_states = (
        _hash_text(f"{seed} {purpose} {counter}") for seed, counter in zip(seeds, counters, strict=True)
    )
    z = to_column(initial_states, np.uint64) + np.arange(count, dtype=np.uint64) * SPLITMIX_INCREMENT
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
    z = (z ^ z >> 27) * 0x94D049BB133111EB
    return (z >> 11) * 2.0**-53  # SplitMix's final xorshift is omitted: it affects only low-order bits


def _hash_text(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())
