"""Grayscale thumbnails of image examples, and the largest class count and image size that support them."""

from ..arrays import Array
from ..data.split import Split
from .encoding import quantize_fractions

MAX_CLASS_COUNT = 20
MAX_IMAGE_SIZE = 64


def estimate_pixel_range(split: Split) -> tuple[float, float]:
    """The minimum and maximum pixel value in the data's units, estimated from 50 training images."""
    sample = split.x[split.train_sample[:50]]
    low, high = float(sample.min()), float(sample.max())
    return low, high if high > low else low + 1


def to_grayscale(split: Split, images: Array) -> Array:
    """Converts `(n, channels, height, width)` to uint8 `(n, height, width)`."""
    low, high = estimate_pixel_range(split)
    return quantize_fractions((images.mean(axis=1) - low) / (high - low))
