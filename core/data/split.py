"""Loads a dataset, splits it into training, validation and test sets, and scales it."""

from functools import cached_property
from hashlib import blake2b
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import DTypeLike

from .. import rng
from ..arrays import Array
from ..raw_json import dump_json
from .dataset import Dataset

METRIC_SAMPLE_SIZE = 500  # examples per set, for the metrics during training

# An input is nearly constant if at least this fraction of the training rows have the same value.
NEAR_CONSTANT_FRACTION = 0.9
Scaling = tuple[Array | float, Array | float]
UNSCALED: Scaling = 0.0, 1.0


class Split:
    """A dataset's examples, partitioned into training, validation and test sets.

    `x` and `y` are unscaled, with one example per row. `train`, `validation` and `test` are row indices. All
    fitted statistics (medians, ranges, means and standard deviations) come from `train` alone.
    """

    def __init__(self, dataset: Dataset, seed: int, dtype: DTypeLike) -> None:
        self.dataset, self.dtype = dataset, dtype
        self.x, self.y = dataset.load_examples(rng.create_generator(seed, "data"))

        # The test set comes last, so that it does not depend on `validation_share`.
        permutation = rng.create_generator(seed, "split").permutation(len(self.x))
        parts = np.split(permutation, [dataset.train_count, dataset.train_count + dataset.validation_count])
        self.train, self.validation, self.test = map(np.sort, parts)
        self.train_sample, self.validation_sample, self.test_sample = (
            np.sort(p[:METRIC_SAMPLE_SIZE]) for p in parts
        )

        self.mean, self.deviation = self.y_mean, self.y_deviation = UNSCALED
        self.bounds: tuple[Array, Array] | None = None
        if dataset.standardize and len(self.train):
            self._fit_scaling(self._compute_features(self.x[self.train]))
        if dataset.standardize and dataset.scales_targets and dataset.info.targets:
            self.y_mean, self.y_deviation = compute_scaling(self.y[self.train])

    def _fit_scaling(self, features: Array) -> None:
        """Sets `mean`, `deviation` and `bounds` from the training set's `features`.

        Standardizing a nearly constant input would make its rare values huge. If the dataset's
        `clips_near_constant` is true, such an input is instead clipped to its range in the training set, and
        divided by that range.
        """
        self.mean, self.deviation = compute_scaling(features)
        if not self.dataset.clips_near_constant:
            return
        sample_medians = np.median(features[:: max(1, len(features) // METRIC_SAMPLE_SIZE)], axis=0)
        is_near_constant = (features == sample_medians).mean(axis=0) >= NEAR_CONSTANT_FRACTION
        if is_near_constant.any():
            low, high = features.min(axis=0), features.max(axis=0)
            self.bounds = np.where(is_near_constant, low, -np.inf), np.where(is_near_constant, high, np.inf)
            self.deviation = np.where(is_near_constant & (high > low), high - low, self.deviation)

    @cached_property
    def medians(self) -> Array:
        """The median of each column in the training set, or 0 if the column has no values there."""
        observed_columns = (column[~np.isnan(column)] for column in self.x[self.train].T)
        return np.array([np.median(values) if len(values) else 0.0 for values in observed_columns])

    @cached_property
    def feature_medians(self) -> Array:
        return self.dataset.compute_features(self.medians[None])

    def impute(self, x: Array) -> Array:
        """Replaces each missing value in `x` with its column's median."""
        is_missing = np.isnan(x)
        return np.where(is_missing, self.medians, x) if is_missing.any() else x

    def _compute_features(self, x: Array) -> Array:
        features = self.dataset.compute_features(x)
        if self.dataset.group == "table" and (is_missing := np.isnan(features)).any():
            return np.where(is_missing, self.feature_medians, features)
        return features

    def encode(self, x: Array) -> Array:
        """Converts examples to scaled network inputs, one example per row."""
        features = self._compute_features(x)
        if self.bounds:
            features = features.clip(*self.bounds)
        return ((features - self.mean) / self.deviation).astype(self.dtype)

    def encode_targets(self, y: Array) -> Array:
        return y if self.dataset.info.classes else (y - self.y_mean) / self.y_deviation

    def decode(self, outputs: Array) -> Array:
        """Converts network outputs to the target's original units."""
        return outputs * self.y_deviation + self.y_mean

    @property
    def held_out(self) -> Array:
        """The indices of the test set, or of the training set if the test set is empty."""
        return self.test if len(self.test) else self.train

    @cached_property
    def extent(self) -> Array:
        return self.dataset.compute_extent(self.impute(self.x))


_splits: WeakValueDictionary[tuple[bytes, int, str], Split] = WeakValueDictionary()


def get_split(dataset: Dataset, seed: int, dtype: str) -> Split:
    """Returns the split of `dataset`, reusing an equal one for as long as another spec references it.

    Most edits leave the data unchanged, and the runs of a sweep usually have the same data.
    """
    key = blake2b(dump_json(dataset)).digest(), seed, dtype
    if (split := _splits.get(key)) is None:
        split = _splits[key] = Split(dataset, seed, dtype)
    return split


def compute_scaling(x: Array) -> Scaling:
    """Returns the mean and standard deviation of each column or channel of `x`."""
    axes = (0, *range(2, x.ndim))
    deviation = x.std(axes, keepdims=True)
    # A constant column's computed standard deviation may be nonzero from rounding error, so its range is
    # checked too.
    is_varying = (np.ptp(x, axes, keepdims=True) > 0) & (deviation > 0)
    return x.mean(axes, keepdims=True), np.where(is_varying, deviation, 1)


def as_batch(rows: Array) -> Array:
    """Converts `(n, *features)` to `(1, *features, n)`, a batch for one network."""
    return np.ascontiguousarray(rows.transpose(*range(1, rows.ndim), 0))[None]
