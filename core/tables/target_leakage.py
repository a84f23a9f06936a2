"""Detects target leakage: an input that is a copy of the target with other labels or units."""

import numpy as np

from ..arrays import Array

MAX_ROW_COUNT = 5000
MIN_ROW_COUNT = 12
MAX_UNEXPLAINED_FRACTION = 0.02


def find_leaking_columns(x: Array, y: Array, level_counts: list[int], is_classification: bool) -> list[int]:
    """The indices of the columns of `x` that predict `y` almost perfectly by themselves.

    Sorted by such a column, adjacent rows have nearly the same target. `level_counts` has a 0 for each
    numeric column.
    """
    # Shuffled, so that ties are in random order.
    rows = np.random.default_rng(0).permutation(len(x))[:MAX_ROW_COUNT]
    if len(rows) < MIN_ROW_COUNT or x.shape[1] < 2:
        return []
    x, (targets, codes, counts) = x[rows], np.unique(y[rows], return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[codes.ravel()]

    def measure_roughness(ordered: Array) -> float:
        differences = np.diff(ordered)
        return float(np.count_nonzero(differences) if is_classification else differences @ differences)

    shuffled_roughness, min_roughness = measure_roughness(ranks), measure_roughness(np.sort(ranks))
    leaking_indices = []
    for index, level_count in enumerate(level_counts):
        # A category's levels have no order, so the target may jump between any two of them.
        unavoidable_roughness = max(min_roughness, level_count - 1) if is_classification else min_roughness
        excess = measure_roughness(ranks[np.argsort(x[:, index], kind="stable")]) - unavoidable_roughness
        if (
            shuffled_roughness > 4 * unavoidable_roughness
            and excess <= MAX_UNEXPLAINED_FRACTION * shuffled_roughness
        ):
            leaking_indices.append(index)
    return leaking_indices if len(targets) > 1 else []
