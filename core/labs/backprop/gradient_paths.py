"""The chain rule as a sum over paths: one product of factors for each path from a weight to the loss."""

from dataclasses import dataclass
from heapq import nlargest
from math import prod
from typing import Any

import numpy as np

from .config import WeightIndex
from .passes import LayerTrace

MAX_PATH_COUNT = 12


@dataclass(frozen=True)
class GradientPath:
    units: tuple[int, ...]  # one index per layer, from the weight's unit to the output
    factors: tuple[float, ...]  # starting with ∂a/∂w

    @property
    def magnitude(self) -> float:
        return abs(prod(self.factors))

    def to_dict(self) -> dict[str, Any]:
        """Lists the factors from the loss back to the weight, the order in which the chain rule is
        written.
        """
        running_products = np.cumprod(self.factors[::-1])
        return {
            "units": self.units,
            "factors": self.factors[::-1],
            "running": running_products,
            "product": running_products[-1],
        }


def expand_chain_rule(layers: list[LayerTrace], weight: WeightIndex) -> dict[str, Any]:
    """Returns the paths from `weight` to the loss with the largest absolute products, and the sum over all
    paths.

    There can be 10⁸ paths. The largest paths out of a unit extend the largest paths into it, so only
    `MAX_PATH_COUNT` paths and the sum are kept for each unit.
    """
    first_layer, *later_layers = downstream_layers = layers[weight.layer - 1 :]
    first_factor = 1.0 if weight.column is None else first_layer.x[weight.column]
    paths = [GradientPath((weight.row,), (first_factor,))]
    path_sums = first_factor * np.eye(len(first_layer.a))[weight.row]

    for previous_layer, layer in zip(downstream_layers, later_layers, strict=False):
        paths = [
            path
            for unit in range(len(layer.a))
            for path in select_largest_paths(extend_to_unit(unit, paths, previous_layer, layer))
        ]
        path_sums = (layer.W * previous_layer.slope) @ path_sums

    output_layer = layers[-1]
    top_paths = [
        path.to_dict()
        for path in select_largest_paths([extend_to_loss(path, output_layer) for path in paths])
    ]
    path_count, total = prod(len(layer.a) for layer in later_layers), output_layer.delta @ path_sums
    remainder = total - sum(path["product"] for path in top_paths) if path_count > len(top_paths) else 0.0
    return {"count": path_count, "paths": top_paths, "rest": remainder, "sum": total}


def extend_to_unit(
    unit: int, paths: list[GradientPath], previous_layer: LayerTrace, layer: LayerTrace
) -> list[GradientPath]:
    """Extends each path through its last unit's activation and the weight that leads to `unit`."""
    assert previous_layer.slope is not None
    path_ends = ((path, path.units[-1]) for path in paths)
    return [
        GradientPath((*path.units, unit), (*path.factors, previous_layer.slope[j], layer.W[unit, j]))
        for path, j in path_ends
    ]


def extend_to_loss(path: GradientPath, output: LayerTrace) -> GradientPath:
    i = path.units[-1]
    if output.slope is None or output.dh is None:
        return GradientPath(path.units, (*path.factors, output.delta[i]))
    return GradientPath(path.units, (*path.factors, output.slope[i], output.dh[i]))


def select_largest_paths(paths: list[GradientPath]) -> list[GradientPath]:
    return nlargest(MAX_PATH_COUNT, paths, key=lambda path: path.magnitude)
