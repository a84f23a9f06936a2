"""Rasterizes drawn strokes with MNIST's preprocessing."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..arrays import Array

Stroke = Sequence[tuple[float, float]]  # x increases rightward and y downward, in any unit

MNIST_BOX_FRACTION = 20 / 28  # the side of MNIST's bounding box, as a fraction of the image's side
MNIST_STROKE_FRACTION = 2.5 / 28
MIN_STROKE_WIDTH = 1.4  # pixels
MAX_UNPADDED_SIZE = 8  # images up to this size, such as the 8×8 digits, have no margin


def rasterize_strokes(strokes: Sequence[Stroke], height: int, width: int) -> Array:
    """Returns intensities in [0, 1], scaled to fit MNIST's bounding box and centered on the center
    of mass.
    """
    segments = np.array([pair for stroke in strokes for pair in pairwise([*stroke[:1], *stroke])], float)
    if not segments.size:
        return np.zeros((height, width))
    side_length = min(height, width)
    box_size, stroke_width = (
        side_length * (MNIST_BOX_FRACTION if side_length > MAX_UNPADDED_SIZE else 1),
        max(MIN_STROKE_WIDTH, side_length * MNIST_STROKE_FRACTION),
    )
    low, high = segments.min(axis=(0, 1)), segments.max(axis=(0, 1))
    segments = (segments - (low + high) / 2) * (box_size - stroke_width) / max((high - low).max(), 1e-9)

    y, x = np.indices((height, width))
    pixels = np.stack([x - (width - 1) / 2, y - (height - 1) / 2], axis=-1)
    coverage = compute_coverage(pixels, segments, stroke_width)
    center_of_mass = np.average(pixels, axis=(0, 1), weights=coverage + 1e-12)
    return compute_coverage(pixels, segments - center_of_mass, stroke_width)


def compute_coverage(pixels: Array, segments: Array, stroke_width: float) -> Array:
    """Returns the fraction of each pixel that a stroke covers, estimated from the distance to the nearest
    segment.
    """
    min_distance = np.full(pixels.shape[:-1], np.inf)
    for start, end in segments:
        direction, offset = end - start, pixels - start
        fraction = np.clip(offset @ direction / (direction @ direction or 1), 0, 1)
        min_distance = np.minimum(
            min_distance, np.linalg.norm(offset - fraction[..., None] * direction, axis=-1)
        )
    return np.clip(stroke_width / 2 + 0.5 - min_distance, 0, 1)
