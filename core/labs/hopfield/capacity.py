"""Measures how many random patterns a Hopfield network can store."""

from functools import lru_cache
from math import ceil
from typing import Annotated

import numpy as np
from pydantic import Field

from glassnet.core.arrays import Array
from glassnet.core.definition import Model
from glassnet.core.rng import create_generator
from glassnet.core.runs.spec import Seed

from .network import (
    LEARNING_RULES,
    LearningRule,
    flip_units,
    generate_random_patterns,
    is_unstable,
    update_unit,
)

MIN_TRIAL_COUNT = 100
MIN_RECALL_OVERLAP = 0.9  # this overlap means that at most 5% of the units are wrong


class CapacityConfig(Model):
    units: Annotated[int, Field(ge=20, le=500)] = 100
    per_unit: Annotated[float, Field(gt=0, le=0.5, description="The number of patterns per unit.")] = 0.14
    flip_share: Annotated[
        float, Field(ge=0, le=0.5, description="The fraction of units flipped in the cue.")
    ] = 0
    rule: LearningRule = "hebb"
    seed: Seed = 0


class CapacityResult(Model):
    patterns: int
    trials: int
    recalled: float = Field(
        description=f"The fraction of trials that end with an overlap of {MIN_RECALL_OVERLAP} or more."
    )
    overlap: float = Field(description="The mean final overlap.")


def run_to_fixed_points(W: Array, initial_states: Array, random: np.random.Generator) -> Array:
    """Returns the fixed point that each row of `initial_states` converges to.

    All states are updated together, as the columns of `s`.
    """
    s = initial_states.T.copy()
    while is_unstable(s, W @ s).any():
        for i in random.permutation(len(s)):
            update_unit(W, s, int(i))
    return s.T


@lru_cache(maxsize=1024)  # cached, because the students of a class send identical requests
def measure_capacity(config: CapacityConfig) -> CapacityResult:
    """Runs recall from stored patterns, each with the fraction `flip_share` of its units flipped.

    If there are fewer than `MIN_TRIAL_COUNT` patterns, several networks are tested.
    """
    random, pattern_count = (
        create_generator(config.seed, "capacity"),
        max(1, round(config.per_unit * config.units)),
    )
    network_count = ceil(MIN_TRIAL_COUNT / pattern_count)
    final_overlaps: list[float] = []
    for _network in range(network_count):
        X = generate_random_patterns(random, pattern_count, config.units)
        tested_patterns = X[: ceil(MIN_TRIAL_COUNT / network_count)]
        initial_states = np.array([flip_units(random, x, config.flip_share) for x in tested_patterns])
        final_overlaps.extend(
            np.mean(
                tested_patterns * run_to_fixed_points(LEARNING_RULES[config.rule](X), initial_states, random),
                axis=1,
            )
        )
    recall_rate = np.mean(np.array(final_overlaps) >= MIN_RECALL_OVERLAP)
    return CapacityResult(
        patterns=pattern_count,
        trials=len(final_overlaps),
        recalled=float(recall_rate),
        overlap=float(np.mean(final_overlaps)),
    )
