from itertools import product

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.errors import InputError
from glassnet.core.labs.neurons.boolean import (
    TruthTable,
    analyze_truth_table,
    build_lookup_network,
    enumerate_perceptrons,
    find_conflict,
)
from glassnet.core.labs.neurons.mcculloch_pitts import (
    McCullochPitts,
    analyze_neuron,
    list_computable_functions,
)
from glassnet.core.labs.neurons.tower_visualization import Towers
from glassnet.core.labs.neurons.truth_tables import list_input_rows
from glassnet.core.labs.neurons.universal_approximation import build_tower_construction
from glassnet.core.runs.spec import read_spec
from glassnet.core.visualizations.base import RenderContext


def enumerate_truth_tables(input_count):
    return product([0, 1], repeat=2**input_count)


def build_curve_spec(tower_count, **data):
    layers = [{"type": "dense", "units": 2 * tower_count}, {"type": "sigmoid"}]
    return read_spec({"kind": "network", "data": {"name": "drawn", **data}, "layers": layers})


@pytest.mark.parametrize(
    ("inhibitory", "threshold", "name", "table"),
    [
        ([False, False], 2, "AND", (0, 0, 0, 1)),
        ([False, False], 1, "OR", (0, 1, 1, 1)),
        ([True], 0, "NOT", (1, 0)),
        ([True, True], 0, "NOR", (1, 0, 0, 0)),
        ([False, True], 1, None, (0, 0, 1, 0)),
    ],
)
def test_mcculloch_pitts_unit_computes_logic_gates(inhibitory, threshold, name, table):
    analysis = analyze_neuron(McCullochPitts(inhibitory=inhibitory, threshold=threshold))
    assert (analysis.name, analysis.table) == (name, table)


@pytest.mark.parametrize("input_count", [1, 2, 3])
def test_every_mcculloch_pitts_unit_is_enumerated_and_has_separating_plane(input_count):
    computable_tables = {
        boolean_function.outputs for boolean_function in list_computable_functions(input_count)
    }
    for inhibitory, threshold in product(product([False, True], repeat=input_count), range(5)):
        unit = McCullochPitts(inhibitory=inhibitory, threshold=threshold)
        w, b = unit.hyperplane
        assert np.sign(list_input_rows(input_count) @ w + b).tolist() == [2 * y - 1 for y in unit.table]
        assert unit.table in computable_tables
    assert (0, 1, 1, 0) not in computable_tables


@pytest.mark.parametrize(("input_count", "expected_count"), [(1, 4), (2, 14), (3, 104), (4, 1882)])
def test_every_truth_table_has_weights_or_proof_of_inseparability(input_count, expected_count):
    x, separable_count = list_input_rows(input_count), 0
    for table in enumerate_truth_tables(input_count):
        if conflict := find_conflict(table):
            assert [table[row] for row in (*conflict.on, *conflict.off)] == [1, 1, 0, 0]
            (a, b), (c, d) = conflict.on, conflict.off
            assert (x[a] + x[b] == x[c] + x[d]).all()
        else:
            w, b = enumerate_perceptrons(input_count)[table]
            assert tuple(x @ w + b >= 0) == table
            separable_count += 1
    assert separable_count == len(enumerate_perceptrons(input_count)) == expected_count


def test_perceptron_weights_are_smallest_integers():
    analysis = analyze_truth_table(TruthTable(table=[0, 0, 0, 0, 0, 1, 1, 1]))  # x₁ and (x₂ or x₃)
    assert (analysis.weights, analysis.bias) == ([2, 1, 1], -3)


@pytest.mark.parametrize("input_count", [1, 2, 3, pytest.param(4, marks=pytest.mark.slow)])
def test_one_hot_hidden_layer_computes_every_truth_table(input_count):
    for table in enumerate_truth_tables(input_count):
        network = build_lookup_network(table)
        h = list_input_rows(input_count) @ np.array(network.W1).T + network.b1 >= 0
        assert (h == np.eye(2**input_count)).all()
        assert tuple(h @ network.W2 + network.b2 >= 0) == tuple(network.outputs) == table


@pytest.mark.parametrize("standardize", [False, True])
def test_constructed_network_matches_curve_at_tower_midpoints(standardize):
    constructed_spec = build_tower_construction(
        build_curve_spec(6, heights=[-1, 1], standardize=standardize)
    ).spec
    midpoints = np.array([[-5], [-3], [-1], [1], [3], [5]])
    assert constructed_spec.layers == build_curve_spec(6).layers
    assert Run(constructed_spec.model_dump()).predict(midpoints) == pytest.approx(midpoints / 6, abs=1e-4)
    assert Run(constructed_spec).predict([[-6], [6]]).ravel() == pytest.approx([-5 / 6, 5 / 6], abs=1e-4)


def test_doubling_tower_count_divides_loss_by_about_four():
    losses = np.array(
        [build_tower_construction(build_curve_spec(tower_count)).loss for tower_count in (8, 16, 32, 64)]
    )
    assert losses[1:] / losses[:-1] == pytest.approx(0.25, abs=0.06)


def test_visualized_towers_sum_to_constructed_output():
    spec = build_curve_spec(5)
    arrays, info = Towers().draw(RenderContext(spec, spec.start()))
    assert arrays["parts"].sum(axis=0) == pytest.approx(arrays["built"], abs=1e-5)
    assert info["loss"] == dict(info["losses"])[5] == build_tower_construction(spec).loss


def test_tower_construction_rejects_unsupported_network():
    spec = read_spec({"kind": "network"})
    assert not Towers().supports_spec(spec)
    with pytest.raises(InputError, match="even number of units"):
        build_tower_construction(spec)
