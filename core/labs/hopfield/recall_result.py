"""Classifies the fixed point that a recall converged to."""

from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from glassnet.core.arrays import Array

from .capacity import MIN_RECALL_OVERLAP
from .network import compute_overlaps

MIXTURE_CANDIDATE_COUNT = 6  # the nearest stored patterns that are searched for a mixture


class RecallResult(NamedTuple):
    code: Literal["memory", "inverted", "near", "mixture", "spurious"]
    memories: list[int]  # the index of the nearest pattern, or the three indices of a mixture
    distance: int  # Hamming distance to the nearest pattern, or to its inverse if that is nearer


def classify_fixed_point(X: Array, s: Array, target_index: int) -> RecallResult:
    overlaps = compute_overlaps(X, s)
    # On a tie, a pattern ranks before an inverse, and then the target pattern before the others.
    ranked_indices = sorted(range(len(X)), key=lambda k: (-abs(overlaps[k]), -overlaps[k], k != target_index))
    nearest_index = ranked_indices[0]
    distance = round(len(s) * (1 - abs(overlaps[nearest_index])) / 2)
    if distance == 0:
        return RecallResult("memory" if overlaps[nearest_index] > 0 else "inverted", [nearest_index], 0)
    for triple in map(list, combinations(ranked_indices[:MIXTURE_CANDIDATE_COUNT], 3)):
        if np.array_equal(s, np.sign(np.sign(overlaps[triple]) @ X[triple])):
            return RecallResult("mixture", triple, distance)
    return RecallResult(
        "near" if overlaps[nearest_index] >= MIN_RECALL_OVERLAP else "spurious", [nearest_index], distance
    )
