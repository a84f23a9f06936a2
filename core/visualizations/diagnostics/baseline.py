"""Baseline scores, which distinguish underfitting from noise in the data."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from glassnet.core import rng
from glassnet.core.arrays import Array
from glassnet.core.data.sequences import FirstBit
from glassnet.core.data.split import as_batch
from glassnet.core.data.synthetic import COORDINATE_LIMIT, SyntheticClassification, SyntheticDataset
from glassnet.core.runs.network_spec import NetworkSpec

from ..encoding import to_finite_float32

NEIGHBOR_COUNT = 3
# with fewer examples a network can memorize them, so the baseline is a perfect fit
MIN_NEIGHBOR_SAMPLE_SIZE = 30
GENERATED_SAMPLE_SIZE = 250  # dense enough to resolve the spiral and the checkerboard
HISTOGRAM_SAMPLE_SIZE = 20_000
HISTOGRAM_BIN_COUNT = 32  # along each axis


class Baseline(NamedTuple):
    """Scores that are known to be achievable on the data. The defaults are those of a perfect fit."""

    relative_error: float = 0  # mean squared error, divided by the variance of the targets
    accuracy: float = 1
    is_undersampled: bool = False  # the training set is too small for its pattern or its noise


def estimate_baseline(spec: NetworkSpec, x: Array, y: Array) -> Baseline:
    """Estimates the achievable scores with k nearest neighbors.

    `x` and `y` are a batch of training examples.
    """
    count = y.shape[-1]
    if isinstance(spec.data, FirstBit):  # noise-free, but the distracting bits dominate every distance
        return Baseline()
    if not isinstance(spec.data, SyntheticDataset) or count >= GENERATED_SAMPLE_SIZE:
        return evaluate_nearest_neighbors(spec, x, y) if count >= MIN_NEIGHBOR_SAMPLE_SIZE else Baseline()
    # In a sparse sample, a fine pattern is indistinguishable from noise.
    dense_baseline = evaluate_nearest_neighbors(spec, *generate_sample(spec))
    sparse_error = evaluate_nearest_neighbors(spec, x, y).relative_error if count > NEIGHBOR_COUNT else 1
    return dense_baseline._replace(
        is_undersampled=1 - sparse_error < max(0.4, 0.65 * (1 - dense_baseline.relative_error))
    )


def evaluate_nearest_neighbors(spec: NetworkSpec, x: Array, y: Array) -> Baseline:
    """Leave-one-out scores of k nearest neighbors on the batch `x`, `y`."""
    targets = y[0].astype(float)
    predictions = targets[:, find_nearest_neighbors(x)].mean(axis=-1)
    relative_error = ((predictions - targets) ** 2).mean() / (targets.var(axis=-1).mean() or 1)
    is_correct = decode_class_indices(predictions, spec) == decode_class_indices(targets, spec)
    return Baseline(min(1, float(relative_error)), float(is_correct.mean()))


def generate_sample(spec: NetworkSpec) -> tuple[Array, Array]:
    """A batch of new examples from the distribution of `spec.data`, encoded like the training examples."""
    data = spec.data.model_copy(update={"size": GENERATED_SAMPLE_SIZE})
    x, y = data.load_examples(rng.create_generator(spec.seed, "baseline"))
    return as_batch(spec.split.encode(x)), as_batch(spec.output_head.encode_targets(y))


def find_nearest_neighbors(x: Array) -> Array:
    """For each example of the batch `x`, the indices of its nearest other examples, as `(n, k)`."""
    rows = to_finite_float32(x).reshape(-1, x.shape[-1]).T.astype(float)
    rows -= rows.mean(axis=0)
    distances = (rows**2).sum(axis=1) - 2 * rows @ rows.T  # squared, minus a constant in each row
    np.fill_diagonal(distances, np.inf)
    return distances.argpartition(NEIGHBOR_COUNT, axis=1)[:, :NEIGHBOR_COUNT]


def decode_class_indices(outputs: Array, spec: NetworkSpec) -> Array:
    """The class index for each column of `outputs`, which is `(outputs, n)` on the scale of the targets."""
    if len(outputs) > 1:
        return outputs.argmax(axis=0)
    return (outputs[0] > (spec.output_head.negative_target + 1) / 2).astype(np.intp)


@lru_cache(maxsize=128)
def estimate_bayes_accuracy(dataset_type: type[SyntheticClassification], noise: float) -> float:
    """Estimates the best achievable accuracy at `noise`, as the held-out accuracy of a histogram
    classifier.
    """
    x, y = dataset_type(size=HISTOGRAM_SAMPLE_SIZE, noise=noise).load_examples(
        rng.create_generator(0, "baseline")
    )
    edges = np.linspace(-COORDINATE_LIMIT, COORDINATE_LIMIT, HISTOGRAM_BIN_COUNT + 1)[1:-1]
    bins = np.digitize(x, edges) @ [HISTOGRAM_BIN_COUNT, 1]
    train, test = slice(HISTOGRAM_SAMPLE_SIZE // 2), slice(HISTOGRAM_SAMPLE_SIZE // 2, None)
    counts = np.zeros((HISTOGRAM_BIN_COUNT**2, dataset_type.classes))
    np.add.at(counts, (bins[train], y[train]), 1)
    return float((counts.argmax(axis=1)[bins[test]] == y[test]).mean())
