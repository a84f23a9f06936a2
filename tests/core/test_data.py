import numpy as np
import pytest

from glassnet.core import Run, rng
from glassnet.core.data.input_features import INPUT_FEATURES
from glassnet.core.data.synthetic import SyntheticClassification, SyntheticDataset
from glassnet.core.runs.clock import Clock
from glassnet.core.runs.network_trainer import generate_batches
from glassnet.core.runs.spec import read_spec


def build_split(seed=0, **data):
    return read_spec({"kind": "network", "data": data, "seed": seed, "dtype": "float64"}).split


def build_inline_split(x, **data):
    return build_split(name="inline", x=x, y=[0] * len(x), **data)


@pytest.mark.parametrize("name", SyntheticDataset.get_variants())
def test_generated_dataset_has_requested_size_and_stays_within_bounds(name):
    for size, noise in (2, 0), (501, 0), (501, 100):
        data_split = build_split(name=name, size=size, noise=noise)
        assert data_split.x.shape == (size, *data_split.dataset.info.shape)
        assert np.abs(data_split.x).max() <= 6
        assert sorted([*data_split.train, *data_split.test]) == list(range(size))


@pytest.mark.parametrize("name", SyntheticDataset.get_variants())
def test_generated_dataset_depends_on_seed_and_noise_but_not_split(name):
    def generate_examples(**changes):
        data_split = build_split(name=name, **changes)
        return data_split.x.tolist(), data_split.y.tolist()

    assert generate_examples() == generate_examples(test_share=0.1)
    assert generate_examples(seed=1) != generate_examples() != generate_examples(noise=0.2)


@pytest.mark.parametrize("name", SyntheticClassification.get_variants())
def test_classes_are_balanced(name):
    data_split = build_split(name=name, size=503)
    counts = np.bincount(data_split.y)
    assert len(counts) == data_split.dataset.info.classes
    assert np.ptp(counts) <= 1


@pytest.mark.parametrize("name", SyntheticDataset.get_variants())
def test_default_network_learns_each_generated_dataset(name):
    run = Run({"kind": "network", "data": {"name": name, "size": 800, "test_share": 0.5}})
    target = {"metric": "test_accuracy", "at_least": 0.9}
    if name not in SyntheticClassification.get_variants():
        target = {"metric": "test_loss", "at_most": 0.05 * run.spec.split.y.var() / 2}
    assert Run(run.spec.with_changes({"target": target})).train(epochs=800).state.status == "finished"


def test_input_features_match_their_formulas():
    features = build_split(inputs=list(INPUT_FEATURES), standardize=False).encode(np.array([[2.0, 3.0]]))
    assert features.tolist() == [pytest.approx([2, 3, 4, 9, 6, np.sin(2), np.sin(3)])]


def test_standardization_uses_only_training_set():
    data_split = build_split(inputs=list(INPUT_FEATURES))
    train, test = (
        data_split.encode(data_split.x[data_split.train]),
        data_split.encode(data_split.x[data_split.test]),
    )
    assert train.mean(axis=0) == pytest.approx(0)
    assert train.std(axis=0) == pytest.approx(1)
    assert np.abs(test.mean(axis=0)).min() > 1e-4


def test_standardization_maps_constant_column_to_zero():
    data_split = build_inline_split([[0.1, i] for i in range(7)], standardize=True)
    assert data_split.encode(np.array([[0.1, 3], [1.1, 5]])).tolist() == [
        pytest.approx([0, 0]),
        pytest.approx([1, 1]),
    ]


def test_images_are_standardized_per_channel():
    images = np.random.default_rng(0).normal(size=(6, 2, 3, 3)) * [[[1]], [[50]]]
    scaled = build_inline_split(images.tolist(), standardize=True).encode(images)
    assert scaled.std(axis=(0, 2, 3)) == pytest.approx(1)
    assert scaled.std(axis=0) != pytest.approx(1)


def test_inline_data_is_not_standardized_by_default():
    assert build_inline_split([[10, 20, 30]]).encode(np.array([[1, 2, 3]])).tolist() == [[1, 2, 3]]


def collect_batches(epoch, **fields):
    data = {"name": "inline", "task": "regression", "x": [[i] for i in range(11)], "y": list(range(11))}
    spec = read_spec({"kind": "network", "data": data, "batch_size": 4} | fields)
    epoch_batches = list(generate_batches([spec], [Clock(epoch=epoch)], 3, slice(None)))
    assert all(np.array_equal(x, y) for x, y in epoch_batches)
    return [x.ravel().tolist() for x, _ in epoch_batches]


def test_unshuffled_batches_keep_order_and_last_batch_is_partial():
    assert collect_batches(5, shuffle=False) == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10]]


def test_each_epoch_and_seed_has_distinct_permutation():
    permutations = [
        tuple(np.concatenate(collect_batches(epoch, seed=seed))) for epoch in range(3) for seed in range(3)
    ]
    assert all(sorted(permutation) == list(range(11)) for permutation in permutations)
    assert len(set(permutations)) == len(permutations)


def test_random_numbers_are_uniform_and_uncorrelated_across_steps_and_indices():
    samples = rng.draw_uniform([0] * 100, "test", range(100), 1000)
    assert np.histogram(samples, 10, (0, 1))[0] == pytest.approx(10_000, rel=0.04)
    for first, second in (samples[1:], samples[:-1]), (samples[:, 1:], samples[:, :-1]):
        assert abs(np.corrcoef(first.ravel(), second.ravel())[0, 1]) < 0.015
