"""Visualizations of the traveling salesman network: its current tour and the optimal one."""

from typing import Literal

import numpy as np

from glassnet.core.runs.spec import Spec
from glassnet.core.visualizations.base import RenderContext, Visualization, VisualizationData

from .spec import TourSpec, compute_outputs, decode_tour, sum_adjacent_positions


class TourVisualization(Visualization):
    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, TourSpec)


class TourState(TourVisualization):
    """The outputs by city and position, the strength of each edge, and the active units per row and
    column.
    """

    type: Literal["itinerary"] = "itinerary"

    def draw(self, render_context: RenderContext[TourSpec]) -> VisualizationData:
        u, order = render_context.state.arrays["u"], decode_tour(render_context.state)
        V, is_active = compute_outputs(u), u > 0
        info = {
            "cities": render_context.spec.cities,
            "order": None if order is None else order.tolist(),
            "stops_of_city": is_active.sum(axis=1).tolist(),
            "cities_at_stop": is_active.sum(axis=0).tolist(),
        }
        return VisualizationData(
            {"": V.astype(np.float32), "legs": (V @ sum_adjacent_positions(V).T).astype(np.float32)}, info
        )


class OptimalTour(TourVisualization):
    """The optimal tour, if there are few enough cities to solve the problem exactly."""

    is_static = True
    type: Literal["shortest"] = "shortest"

    def draw(self, render_context: RenderContext[TourSpec]) -> VisualizationData:
        spec = render_context.spec
        order = None if spec.optimal_order is None else spec.optimal_order.tolist()
        return VisualizationData(info={"cities": spec.cities, "order": order, "length": spec.optimal_length})
