"""Universal approximation with sigmoid towers: a network whose weights are constructed instead of trained."""

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.data.regression import Regression1d
from glassnet.core.data.synthetic import COORDINATE_LIMIT
from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.nn.activations import Sigmoid
from glassnet.core.nn.dense import Dense
from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.runs.spec import Spec

MAX_TOWER_COUNT = 64
STEEPNESS = 30  # the increase in a sigmoid's pre-activation over the width of one tower


def compute_tower_weights(edges: Array, heights: Array) -> tuple[Array, Array, Array]:
    """Returns W1, b1 and W2 for towers with the given `edges` and `heights`.

    A tower function is a sigmoid step at its left edge minus a sigmoid step at its right edge.
    """
    width = edges[1] - edges[0]
    left, right = edges[:-1].copy(), edges[1:].copy()
    left[0] -= width  # widens the outer towers, or the output would drop to half the height at both ends
    right[-1] += width
    step_positions = np.column_stack([left, right]).ravel()
    W1 = np.full(len(step_positions), STEEPNESS / width)
    b1 = -W1 * step_positions
    W2 = np.column_stack([heights, -heights]).ravel()
    return W1, b1, W2


def compute_tower_edges(tower_count: int) -> Array:
    return np.linspace(-COORDINATE_LIMIT, COORDINATE_LIMIT, tower_count + 1)


def count_towers(spec: Spec) -> int:
    """Returns the number of towers that the hidden units can form, or 0 if `spec` has another
    architecture.
    """
    match spec:
        case NetworkSpec(
            data=Regression1d(inputs=("x1",) | None), layers=(Dense(units=units), Sigmoid()), output="linear"
        ) if units % 2 == 0 and units <= 2 * MAX_TOWER_COUNT:
            return units // 2
    return 0


def build_tower_spec(spec: NetworkSpec, tower_count: int) -> NetworkSpec:
    """Builds a spec with the data of `spec` and the constructed weights of `tower_count` towers."""
    assert isinstance(spec.data, Regression1d)
    edges = compute_tower_edges(tower_count)
    midpoints = (edges[:-1] + edges[1:]) / 2
    W1, b1, W2 = compute_tower_weights(edges, spec.data.evaluate(midpoints[None]))
    mean, deviation = np.ravel(spec.split.mean), np.ravel(spec.split.deviation)
    weights = {
        "0.weight": (W1 * deviation)[:, None].tolist(),  # compensates for any standardization of x
        "0.bias": (b1 + W1 * mean).tolist(),
        "2.weight": [W2.tolist()],
        "2.bias": [0.0],
    }
    layers = Dense(units=2 * tower_count), Sigmoid()
    return NetworkSpec(data=spec.data, seed=spec.seed, layers=layers, weights=weights)


def compute_initial_loss(tower_spec: NetworkSpec) -> float:
    return tower_spec.compute_exact_metrics(tower_spec.start())["train_loss"]


class TowerConstruction(Model):
    towers: int
    loss: float
    spec: NetworkSpec


def build_tower_construction(spec: NetworkSpec) -> TowerConstruction:
    if not (tower_count := count_towers(spec)):
        error_message = _(
            "Expected 1-D regression data with the input x1, a linear output, and one dense sigmoid layer"
            " with an even number of units, up to {max}."
        )
        raise InputError("layers", error_message, max=2 * MAX_TOWER_COUNT)
    tower_spec = build_tower_spec(spec, tower_count)
    return TowerConstruction(towers=tower_count, loss=compute_initial_loss(tower_spec), spec=tower_spec)
