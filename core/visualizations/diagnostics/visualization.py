"""The diagnostics visualization: one finding, with gradient magnitudes and activation histograms
per layer.
"""

from typing import Literal

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.runs.network_spec import NetworkSpec

from ..base import NetworkVisualization, RenderContext, VisualizationData
from ..encoding import round_significant
from .checks import LEVELS_AND_TITLES, diagnose
from .measurements import TrainingMeasurements

BIN_COUNT = 24


class Diagnostics(NetworkVisualization):
    """The diagnosed training problem, if any, and a suggested fix."""

    period = 1.0
    type: Literal["health"] = "health"

    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        measurements = TrainingMeasurements(render_context)
        finding, activations = diagnose(measurements), measurements.get_hidden_activations()
        ranges = [compute_histogram_range(h) for h in activations]
        histograms = [compute_histogram(h, *limits) for h, limits in zip(activations, ranges, strict=True)]
        (level, title), fix = LEVELS_AND_TITLES[finding.code], finding.fix
        info = {
            "code": finding.code,
            "level": level,
            "title": title,
            "message": finding.message,
            "values": {**finding.values, **(fix.values if fix else {})},
            "fix": fix and {"label": fix.label, "changes": fix.changes, "restart": True},
            "gradients": [round_significant(magnitude) for magnitude in measurements.gradient_magnitudes],
            "ranges": ranges,
        }
        return VisualizationData(
            {"histograms": np.array(histograms, np.float32).reshape(-1, BIN_COUNT)}, info
        )


def compute_histogram_range(h: Array) -> list[float]:
    """Returns the histogram's limits. They include zero, so that nearly equal values fall into one bin."""
    low, high = round_significant(min(0, h.min())), round_significant(max(0, h.max()))
    return [low, high] if low < high else [-1, 1]


def compute_histogram(h: Array, low: float, high: float) -> Array:
    bins = ((h.ravel().astype(float) - low) / (high - low) * BIN_COUNT).astype(int).clip(0, BIN_COUNT - 1)
    return np.bincount(bins, minlength=BIN_COUNT) / h.size
