"""Visualizes the sigmoid tower construction for a network's data."""

from typing import Literal

import numpy as np

from glassnet.core.data.regression import Regression1d
from glassnet.core.data.split import as_batch
from glassnet.core.data.synthetic import COORDINATE_LIMIT
from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.runs.spec import Spec
from glassnet.core.visualizations.base import NetworkVisualization, RenderContext, VisualizationData
from glassnet.core.visualizations.encoding import to_finite_float32

from .universal_approximation import build_tower_spec, compute_initial_loss, compute_tower_edges, count_towers

SAMPLE_COUNT = 481
TOWER_COUNTS = 1, 2, 4, 8, 16, 32, 64


class Towers(NetworkVisualization):
    """The outputs of the constructed network and its hidden units, and its loss for each tower count."""

    is_static = True
    type: Literal["towers"] = "towers"

    def supports_spec(self, spec: Spec) -> bool:
        has_towers = isinstance(spec, NetworkSpec) and count_towers(spec) > 0
        return has_towers and super().supports_spec(spec) and not spec.is_sampled

    # `exp` overflows far from a steep sigmoid's step, where the output is exactly 0.
    @np.errstate(over="ignore")
    def draw(self, render_context: RenderContext[NetworkSpec]) -> VisualizationData:
        spec, tower_count = render_context.spec, count_towers(render_context.spec)
        assert isinstance(spec.data, Regression1d)
        tower_spec, x = (
            build_tower_spec(spec, tower_count),
            np.linspace(-COORDINATE_LIMIT, COORDINATE_LIMIT, SAMPLE_COUNT),
        )
        state = tower_spec.start()
        *_, [h], [[approximation]] = (
            tower_spec.build_network(state).forward(as_batch(tower_spec.split.encode(x[:, None]))).values
        )
        weights = {name: array.ravel() for name, array in tower_spec.get_weights(state).items()}
        tower_outputs = (weights["2.weight"][:, None] * h).reshape(tower_count, 2, -1).sum(axis=1)
        arrays = {
            "target": spec.data.evaluate(x[None]),
            "built": approximation,
            "units": h,
            "parts": tower_outputs,
        }
        losses = {
            count: compute_initial_loss(build_tower_spec(spec, count))
            for count in sorted({*TOWER_COUNTS, tower_count})
        }
        info = {
            "loss": losses[tower_count],
            "losses": list(losses.items()),
            "edges": compute_tower_edges(tower_count).tolist(),
            "weights": {name: array.tolist() for name, array in weights.items()},
        }
        return VisualizationData({name: to_finite_float32(array) for name, array in arrays.items()}, info)
