"""The Hopfield-Tank network for the traveling salesman problem.

V[x, i] = 1 means that city x has position i in the tour.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from glassnet.core import rng
from glassnet.core.arrays import Array
from glassnet.core.definition import define_setting
from glassnet.core.i18n import _
from glassnet.core.runs.clock import Clock
from glassnet.core.runs.spec import Coordinate, Seed, Spec
from glassnet.core.runs.stack import Stack
from glassnet.core.runs.state import State

from . import solver

MAX_CITY_COUNT = 30
DEFAULT_CITIES = (10, 35), (70, 90), (45, 55), (90, 20), (15, 80), (60, 35), (35, 10), (88, 62)

U0, DT = 0.05, 0.01  # the width of the activation function, and the integration step
# The network has converged when no output changes by this much in a step. Without a valid tour the tolerance
# is tighter, because the dynamics also slow down between two competing tours.
VALID_TOUR_TOLERANCE, INVALID_TOUR_TOLERANCE = 1e-4, 1e-5


def compute_outputs(u: Array) -> Array:
    return (1 + np.tanh(u / U0)) / 2


def compute_constraint_errors(V: Array) -> tuple[Array, Array]:
    """The row sums and the column sums of `V`, minus 1. Both are 0 for a valid tour."""
    return V.sum(axis=-1, keepdims=True) - 1, V.sum(axis=-2, keepdims=True) - 1


def sum_adjacent_positions(V: Array) -> Array:
    """For each city and position, the sum of its outputs at the previous and the next position."""
    return np.roll(V, 1, axis=-1) + np.roll(V, -1, axis=-1)


def step_dynamics(u: Array, d: Array, D: Array, K: Array) -> Array:
    """One Euler step of gradient descent on the energy."""
    V = compute_outputs(u)
    row, column = compute_constraint_errors(V)
    du = -u - row - column  # constraints: one position per city, and one city per position
    du += K * (V - 0.5)  # self-excitation pushes each output toward 0 or 1
    du -= D * (d @ sum_adjacent_positions(V))  # penalizes the distance between consecutive cities
    return u + DT * du


def compute_energy_terms(u: Array, d: Array, D: Array, K: Array) -> dict[str, Array]:
    """The three terms of the energy.

    The gradient of their sum with respect to V is −`du` of `step_dynamics`.
    """
    V = compute_outputs(u)
    row, column = compute_constraint_errors(V)
    decay_energy = u * V - U0 / 2 * np.logaddexp(0, 2 * u / U0)  # the integral of u over V
    terms = {
        "rules": (row**2 + column.mT**2) / 2,
        "doubt": K / 2 * V * (1 - V) + decay_energy,
        "travel": D / 2 * V * (d @ sum_adjacent_positions(V)),
    }
    return {name: part.sum(axis=(-2, -1)) for name, part in terms.items()}


def is_valid_tour(is_active: Array) -> Array:
    """Whether exactly one unit is active in each row and each column. Invalid tours are never repaired."""
    return np.all((is_active.sum(axis=-1) == 1) & (is_active.sum(axis=-2) == 1), axis=-1)


class TourSpec(Spec):
    """A unit for each city at each position, with weights that give short tours low energy."""

    label = _("Travelling salesman")
    formula = (
        r"V_{xi} = \tfrac12 (1 + \tanh(u_{xi} / 0.05))",
        r"\dot u = -u - \partial E / \partial V",
    )
    default_visualizations = "itinerary", "shortest"
    stepwise = True

    kind: Literal["tour"] = "tour"
    cities: tuple[tuple[Coordinate, Coordinate], ...] = Field(
        DEFAULT_CITIES, min_length=3, max_length=MAX_CITY_COUNT, validate_default=True
    )
    distance_weight: Annotated[
        float,
        define_setting(
            _("Distance weight"),
            _(
                "D, the weight of tour length in the energy. Too low accepts any tour, and too high leaves"
                " out cities."
            ),
            slider=(0, 1.5),
            ge=0,
            le=1.5,
        ),
    ] = 0.5
    self_excitation: Annotated[
        float,
        define_setting(
            _("Self-excitation"),
            _("K pushes each unit toward 0 or 1. If it is too low, the outputs stay in between."),
            slider=(0, 1),
            ge=0,
            le=1,
        ),
    ] = 0.4
    seed: Seed = 0

    @cached_property
    def distances(self) -> Array:
        return solver.compute_distances(self.cities)

    @cached_property
    def d(self) -> Array:
        """The distances divided by the largest one, so that their unit does not matter.

        With fewer than eight cities they are scaled down further: every edge is then long, and would outweigh
        the constraints.
        """
        max_distance = float(self.distances.max()) or 1
        return self.distances / max_distance * min(1, len(self.cities) / 8)

    @cached_property
    def optimal_order(self) -> Array | None:
        return (
            solver.find_shortest_tour(self.cities)
            if len(self.cities) <= solver.MAX_EXACT_CITY_COUNT
            else None
        )

    @cached_property
    def optimal_length(self) -> float | None:
        return (
            None
            if self.optimal_order is None
            else solver.compute_tour_length(self.distances, self.optimal_order)
        )

    def compute_length_metrics(self, order: Array | None) -> dict[str, float]:
        """The length metrics that are defined for `order`."""
        metrics = {} if self.optimal_length is None else {"best_length": self.optimal_length}
        if order is not None:
            metrics["length"] = solver.compute_tour_length(self.distances, order)
            # Rounded, so that every rotation of the optimal tour has a ratio of exactly 1.
            if self.optimal_length is not None:
                metrics["ratio"] = (
                    round(metrics["length"] / self.optimal_length, 12) if self.optimal_length else 1
                )
        return metrics

    def create_initial_arrays(self) -> Mapping[str, Array]:
        """Every output starts at 1/n, plus a little noise that breaks the symmetry."""
        n = len(self.cities)
        noise = rng.create_generator(self.seed, "start").uniform(-0.1, 0.1, (n, n))
        return {"u": U0 * (np.arctanh(2 / n - 1) + noise)}

    @classmethod
    def create_stack(cls, specs: Sequence[Self], states: Sequence[State]) -> Stack:
        return TspStack(specs, states)

    @property
    def may_finish(self) -> bool:
        return True

    def is_finished(self, state: State) -> bool:
        return bool(state.metrics["settled"]) or super().is_finished(state)

    @property
    def metric_names(self) -> Sequence[str]:
        return "energy", "rules", "doubt", "travel", "settled", "valid", "length", "best_length", "ratio"

    @property
    def metadata(self) -> dict[str, Any]:
        return {"most_cities": MAX_CITY_COUNT, "most_solved": solver.MAX_EXACT_CITY_COUNT}

    @property
    def restart_key(self) -> object:
        return self.cities, self.distance_weight, self.self_excitation, self.seed

    @property
    def stack_key(self) -> Hashable:
        return len(self.cities)

    @property
    def estimated_cost_us(self) -> float:
        return 150


class TspStack(Stack):
    """A stack of Hopfield-Tank networks. Its members must have the same number of cities."""

    def __init__(self, specs: Sequence[TourSpec], states: Sequence[State]) -> None:
        super().__init__(states)
        self.specs, self.u = specs, self.gather_array("u")
        self.coefficients = (
            np.array([spec.d for spec in specs]),
            np.array([[[spec.distance_weight]] for spec in specs]),
            np.array([[[spec.self_excitation]] for spec in specs]),
        )

    def run_steps(self, clocks: Sequence[Clock], steps: int) -> None:
        for _step in range(steps):
            self.u = step_dynamics(self.u, *self.coefficients)

    def get_arrays(self) -> Mapping[str, Array]:
        return {"u": self.u}

    def compute_metrics(self) -> Mapping[str, Array]:
        energy_terms = compute_energy_terms(self.u, *self.coefficients)
        max_output_change = np.abs(
            compute_outputs(step_dynamics(self.u, *self.coefficients)) - compute_outputs(self.u)
        ).max(axis=(1, 2))
        is_valid = is_valid_tour(self.u > 0)
        return energy_terms | {
            "energy": np.sum(list(energy_terms.values()), axis=0),
            "settled": max_output_change < np.where(is_valid, VALID_TOUR_TOLERANCE, INVALID_TOUR_TOLERANCE),
            "valid": is_valid,
        }

    def snapshot_states(self, clocks: Sequence[Clock], members: Sequence[int]) -> list[State]:
        """Adds the length metrics. Only a member with a valid tour has a `length`."""
        return [
            state._replace(
                metrics={**state.metrics, **self.specs[i].compute_length_metrics(decode_tour(state))}
            )
            for i, state in zip(members, super().snapshot_states(clocks, members), strict=True)
        ]


def decode_tour(state: State) -> Array | None:
    """The city at each position, or None if the outputs are not a valid tour."""
    return state.arrays["u"].argmax(axis=0) if state.metrics["valid"] else None
