"""Hopfield networks: associative memory and the traveling salesman problem."""

from itertools import permutations

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.labs.hopfield.capacity import CapacityConfig, measure_capacity
from glassnet.core.labs.tsp import solver
from glassnet.core.labs.tsp.spec import (
    DT,
    U0,
    compute_energy_terms,
    compute_outputs,
    decode_tour,
    step_dynamics,
)


@pytest.mark.parametrize("learning_rule", ["hebb", "projection"])
@pytest.mark.parametrize("seed", range(5))
def test_recall_never_increases_energy_and_ends_at_fixed_point(learning_rule, seed):
    run = Run(
        {"kind": "hopfield", "rule": learning_rule, "random": 4 * seed, "flip_share": 0.4, "seed": seed}
    ).train(5000)
    W, s = run.weights["W"], run.weights["s"]
    assert run.state.status == "finished"
    assert np.diff(run.history["energy"]).max() <= 1e-9
    assert run.metrics["energy"] == pytest.approx(-s @ W @ s / 2)
    assert (s * (W @ s) > -1e-9).all()


def test_corrupted_pattern_is_recalled():
    run = Run({"kind": "hopfield"})
    assert run.metrics["wrong"] == 25
    assert run.train(1000).metrics["wrong"] == 0


def test_recall_fails_above_capacity():
    low_load_recall, high_load_recall = (
        measure_capacity(CapacityConfig(units=400, per_unit=load)).recalled for load in (0.1, 0.25)
    )
    assert low_load_recall > 0.95
    assert high_load_recall < 0.1


def test_tsp_update_follows_negative_energy_gradient():
    run = Run({"kind": "tour"}).train(50)
    u, energy_parameters, epsilon = run.weights["u"], (run.spec.d, 0.5, 0.4), 1e-6

    def compute_energy(V):
        return sum(compute_energy_terms(U0 * np.arctanh(2 * V - 1), *energy_parameters).values())

    perturbations = epsilon * np.eye(u.size).reshape(-1, *u.shape)
    gradient = (
        compute_energy(compute_outputs(u) + perturbations)
        - compute_energy(compute_outputs(u) - perturbations)
    ) / (2 * epsilon)
    np.testing.assert_allclose((step_dynamics(u, *energy_parameters) - u).ravel() / DT, -gradient, atol=1e-6)


@pytest.mark.parametrize("city_count", [3, 5, 8])
def test_shortest_tour_matches_brute_force(city_count):
    cities = tuple(map(tuple, np.random.default_rng(city_count).uniform(0, 100, (city_count, 2))))
    d = solver.compute_distances(cities)
    shortest_length = min(
        solver.compute_tour_length(d, np.array([0, *rest])) for rest in permutations(range(1, city_count))
    )
    assert solver.compute_tour_length(d, solver.find_shortest_tour(cities)) == pytest.approx(shortest_length)


def test_tour_length_is_reported_only_for_valid_tour():
    valid_run, invalid_run = (Run({"kind": "tour", "distance_weight": D}).train(3000) for D in (0.5, 1.5))
    assert sorted(decode_tour(valid_run.state)) == list(range(8))
    assert 1 <= valid_run.metrics["ratio"] < 1.1
    assert (invalid_run.state.status, invalid_run.metrics["valid"]) == ("finished", 0)
    assert "length" not in invalid_run.metrics
