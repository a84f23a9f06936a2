"""Visualizations of a Hopfield network: stored patterns, weights and recall state."""

from typing import Literal

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.runs.spec import Spec
from glassnet.core.visualizations.base import RenderContext, Visualization, VisualizationData
from glassnet.core.visualizations.encoding import quantize_signed

from .network import compute_energy, compute_overlaps, is_fixed_point, is_unstable
from .patterns import PATTERN_LABELS, PRESET_PATTERNS
from .recall_result import classify_fixed_point
from .spec import HopfieldSpec


def _to_bits(signs: Array) -> Array:
    return (signs > 0).astype(np.uint8)


class HopfieldVisualization(Visualization):
    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, HopfieldSpec)


class StoredPatterns(HopfieldVisualization):
    """The stored patterns, the initial state and the preset patterns."""

    is_static = True
    type: Literal["memories"] = "memories"

    def draw(self, render_context: RenderContext[HopfieldSpec]) -> VisualizationData:
        spec, X, W = render_context.spec, render_context.spec.X, render_context.spec.W
        info = {
            "names": [*spec.memories, *[None] * spec.random],
            "wanted": spec.wanted,
            "stable": is_fixed_point(W, X).tolist(),
            "energies": [compute_energy(W, x) for x in X],
            "shapes": {
                name: {"label": PATTERN_LABELS[name], "digits": digits}
                for name, digits in PRESET_PATTERNS.items()
            },
        }
        return VisualizationData(
            {"": _to_bits(X), "start": _to_bits(spec.create_initial_arrays()["s"])}, info
        )


class HopfieldWeights(HopfieldVisualization):
    """The weight matrix, scaled by its maximum absolute value."""

    is_static = True
    type: Literal["couplings"] = "couplings"

    def draw(self, render_context: RenderContext[HopfieldSpec]) -> VisualizationData:
        W = render_context.spec.W
        return VisualizationData(
            {"": quantize_signed(W.ravel()).reshape(W.shape)}, {"peak": float(np.abs(W).max())}
        )


class RecallState(HopfieldVisualization):
    """The unit states, the unstable units, and either the next update or the result of the recall."""

    type: Literal["recollection"] = "recollection"

    def draw(self, render_context: RenderContext[HopfieldSpec]) -> VisualizationData:
        spec, s, step = render_context.spec, render_context.state.arrays["s"], render_context.state.clock.step
        a, i = spec.W @ s, spec.get_unit_index(step)
        unstable_mask = is_unstable(s, a)
        energy_decrease = compute_energy(spec.W, s) - compute_energy(
            spec.W, spec.apply_updates(s, range(step, step + 1))
        )
        next_update = {
            "unit": i,
            "sum": round(float(a[i]), 9),
            "flips": bool(unstable_mask[i]),
            "fall": energy_decrease,
        }
        recall_result = (
            None if unstable_mask.any() else classify_fixed_point(spec.X, s, spec.wanted)._asdict()
        )
        arrays = {
            "": _to_bits(s),
            "restless": unstable_mask.astype(np.uint8),
            "overlaps": compute_overlaps(spec.X, s),
        }
        return VisualizationData(
            arrays, {"next": None if recall_result else next_update, "outcome": recall_result}
        )
