"""Visualizations of a 2-D perceptron: linear separability, and the next update."""

from math import ceil, sqrt
from typing import Literal

import numpy as np

from glassnet.core.runs.spec import Spec
from glassnet.core.visualizations.base import RenderContext, Visualization, VisualizationData

from .perceptron_spec import PerceptronSpec, classify_points


class PerceptronVisualization(Visualization):
    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, PerceptronSpec) and spec.data.input_shape == (2,)


class SeparabilityVisualization(PerceptronVisualization):
    """The training points, and the support points that determine whether they are linearly separable."""

    is_static = True
    type: Literal["separation"] = "separation"

    def draw(self, render_context: RenderContext[PerceptronSpec]) -> VisualizationData:
        (x, y), separability = render_context.spec.training_set, render_context.spec.separability
        assert separability
        points = x[:, 1:]
        # If the classes are not separable, each class's coefficients sum to ½, and this sum is a point in the
        # convex hulls of both classes.
        hull_intersection = sum(
            float(coefficient) * points[[i]] for i, coefficient in separability.coefficients.items()
        )
        info = {
            "reach": max(2, ceil(np.abs(points).max())),
            "separable": separability.is_separable,
            "radius": sqrt(separability.radius_squared),
            "witnesses": list(separability.coefficients),
            "meeting": None if separability.is_separable else np.ravel(hull_intersection).tolist(),
        }
        return VisualizationData({"x": points, "y": y.astype(np.uint8)}, info)


class PerceptronUpdate(PerceptronVisualization):
    """The weights, the misclassified points and the next update."""

    type: Literal["correction"] = "correction"

    def draw(self, render_context: RenderContext[PerceptronSpec]) -> VisualizationData:
        spec, w, start_index = (
            render_context.spec,
            render_context.state.arrays["w"],
            int(render_context.state.arrays["start"]),
        )
        x, y = spec.training_set
        next_update = None
        if (i := spec.find_next_misclassified(w, start_index)) is not None:
            updated_w, _ = spec.update(w, start_index)
            next_update = {
                "point": i,
                "x": x[i].tolist(),
                "sign": 1 if y[i] else -1,
                "sum": float(x[i] @ w),
                "w": updated_w.tolist(),
                "sum_after": float(x[i] @ updated_w),
            }
        return VisualizationData(
            {"wrong": (classify_points(w, x) != y).astype(np.uint8)}, {"w": w.tolist(), "next": next_update}
        )
