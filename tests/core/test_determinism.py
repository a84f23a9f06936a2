"""Results are bit-identical regardless of how a run is sliced and which runs share its stack."""

import pickle
from itertools import product
from random import Random

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.nn.layer import Layer
from glassnet.core.optimizers import Optimizer
from glassnet.core.runs.advance import Progress, advance, group_stackable_runs
from glassnet.core.runs.spec import read_spec
from glassnet.core.schedules import Schedule
from tests.core import spec_generators
from tests.core.spec_generators import sample_network_spec, snapshot_state

STEPS = 30
DTYPES = ["float32", "float64"]
NETWORK_OPTIONS = [{"with_layer": name} for name in Layer.get_variants()]
NETWORK_OPTIONS += [{"with_optimizer": name} for name in Optimizer.get_variants()]


def train_unstacked(spec, state, steps, **options):
    run = Progress(spec, state, state.clock.step + steps)
    advance([run], **options)
    return run


def sample_stackable_run(spec, rng):
    """Return a spec and state that differ from `spec` in every field that may vary within a stack, at a
    random epoch.
    """
    dataset_info, later_dense_indices = spec.data.info, spec.layout.dense_indices[1:]
    other_spec = spec.with_changes(
        {
            "data": spec_generators.sample_inline_data(
                rng, dataset_info.count, dataset_info.shape, dataset_info.classes
            ),
            "seed": rng.randrange(1000),
            "optimizer": spec_generators.sample_optimizer(rng, spec.optimizer.type),
            "schedule": spec_generators.sample_variant(Schedule, rng),
            "penalty": {"l1": rng.choice([0, 0.02]), "l2": rng.choice([0, 0.2])},
            "silenced": [{"layer": 0, "unit": 0}] if later_dense_indices and rng.random() < 0.5 else [],
        }
    )
    return other_spec, Run(other_spec).train(epochs=rng.randrange(3)).state


def assert_stacking_is_bit_exact(members, steps):
    runs = [
        Progress(spec, state, state.clock.step + n) for (spec, state), n in zip(members, steps, strict=True)
    ]
    [run_batch] = group_stackable_runs(runs)
    run_batch.advance()
    for (spec, state), n, run in zip(members, steps, runs, strict=True):
        expected = train_unstacked(spec, state, n)
        assert snapshot_state(run.state) == snapshot_state(expected.state)
        np.testing.assert_array_equal(run.rows, expected.rows)
    return runs


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("network_options", NETWORK_OPTIONS, ids=str)
def test_slicing_is_bit_exact(network_options, dtype):
    spec, rng = sample_network_spec(0, **network_options, dtype=dtype), Random(0)
    state, rows = spec.start(), []
    while remaining_steps := STEPS - state.clock.step:
        unpickled_state = pickle.loads(pickle.dumps(state))
        slice_progress = train_unstacked(
            read_spec(spec.model_dump()), unpickled_state, rng.randint(1, min(remaining_steps, 9))
        )
        state, rows = slice_progress.state, rows + slice_progress.rows
        assert state.status == "going"

    uninterrupted_run = train_unstacked(spec, spec.start(), STEPS)
    assert snapshot_state(state) == snapshot_state(uninterrupted_run.state)
    np.testing.assert_array_equal(rows, uninterrupted_run.rows)
    assert {array.dtype.name for array in state.arrays.values()} == {dtype}


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("network_options", NETWORK_OPTIONS, ids=str)
def test_stacking_with_different_runs_is_bit_exact(network_options, dtype):
    spec, rng = sample_network_spec(1, **network_options, dtype=dtype), Random(0)
    members = [(spec, spec.start()), *(sample_stackable_run(spec, rng) for _ in range(4))]
    assert_stacking_is_bit_exact(members, [STEPS, STEPS, 1, 11, STEPS + 3])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("batch_size", [1, 2, 16, 33])
def test_stacking_is_bit_exact_for_each_matrix_shape(batch_size, dtype):
    """BLAS uses different routines for row, column and scalar operands, and an unstacked network has its own
    code path, so each operand shape is tested.
    """
    for input_count, first_width, second_width in product([1, 2, 40], [1, 3, 17, 70], [1, 8, 70]):
        layers = [{"units": first_width}, {"type": "tanh"}, {"units": second_width}]
        data = spec_generators.sample_inline_data(
            Random(0), 44, (input_count,), class_count=2 + second_width % 3
        )
        spec = read_spec(
            {"kind": "network", "data": data, "layers": layers, "batch_size": batch_size, "dtype": dtype}
        )
        assert_stacking_is_bit_exact([(spec, spec.start())] * 3, [3] * 3)


@pytest.mark.parametrize("layer", Layer.get_variants())
def test_nan_member_diverges_without_affecting_other_members(layer):
    spec = sample_network_spec(2, with_layer=layer, dtype="float32")
    finite_state = spec.start()
    nan_state = finite_state._replace(
        arrays={**finite_state.arrays, "theta": finite_state.arrays["theta"] * np.nan}
    )
    runs = assert_stacking_is_bit_exact(
        [(spec, nan_state), (spec, finite_state), (spec, nan_state)], [STEPS] * 3
    )
    assert [run.state.status for run in runs] == ["diverged", "going", "diverged"]


def test_deadline_shortens_slice_without_changing_results():
    spec = read_spec({"kind": "network"})
    partial_state = train_unstacked(spec, spec.start(), STEPS, is_out_of_time=lambda: True).state
    assert 0 < partial_state.clock.step < STEPS
    assert snapshot_state(
        train_unstacked(spec, partial_state, STEPS - partial_state.clock.step).state
    ) == snapshot_state(Run(spec).train(steps=STEPS).state)


def test_training_does_not_mutate_earlier_states():
    run = Run(sample_network_spec(0, with_layer="batch_norm", with_optimizer="adam")).train(steps=3)
    earlier_state, snapshot_before = run.state, snapshot_state(run.state)
    run.train(steps=3)
    assert snapshot_state(earlier_state) == snapshot_before != snapshot_state(run.state)


@pytest.mark.parametrize(
    "changes",
    [
        {"layers": [{"units": 3}]},
        {"optimizer": {"type": "sgd"}},
        {"optimizer": {"eps_in_root": True}},
        {"data": {"size": 400}},
        {"data": {"size": 1000, "test_share": 0.75}},
        {"data": {"inputs": ["x1"]}},
        {"loss": "squared"},
        {"output": "softmax"},
        {"batch_size": 7},
        {"shuffle": False},
        {"dtype": "float64"},
    ],
    ids=str,
)
def test_unstackable_runs_advanced_together_match_separate_runs(changes):
    specs = [read_spec({"kind": "network"} | fields) for fields in ({}, changes)]
    runs = [Progress(spec, spec.start(), 12) for spec in specs]
    advance(runs)
    assert [snapshot_state(run.state) for run in runs] == [
        snapshot_state(Run(spec).train(steps=12).state) for spec in specs
    ]
