"""An autoencoder's inputs, which are also its targets."""

from functools import cached_property
from math import prod

import numpy as np
from cachetools import LRUCache, cached

from glassnet.core import rng
from glassnet.core.arrays import Array
from glassnet.core.data.corruption import InputCorruption
from glassnet.core.data.dataset import Dataset
from glassnet.core.data.split import Split, as_batch
from glassnet.core.pca import PCA
from glassnet.core.runs.batches import SHARED_CACHE_BYTES, EncodedInputs, estimate_cache_bytes

# The corruption level for evaluation: the fraction of an image's pixels that are zeroed or, for points, the
# noise as a fraction of the data's standard deviation.
EVALUATION_CORRUPTION = 0.25
NOISE_INPUT_COUNT = 100
NOISE_INPUT_PURPOSE = "strangers"  # hashed into the seed, so a change would alter saved runs


class AutoencoderInputs(EncodedInputs):
    """An autoencoder's encoded inputs, with each example flattened to one row.

    `train`, `test` and `validation` are samples of shape `(1, inputs, n)`. `held_out` is `test`, or `train`
    if the test set is empty.
    """

    def __init__(self, split: Split, seed: int) -> None:
        super().__init__(split)
        self.seed, self.input_size = seed, prod(split.dataset.input_shape)
        self.train, self.test = (
            as_batch(self.get_inputs(self.train_rows)),
            as_batch(self.get_inputs(self.test_rows)),
        )
        self.validation = as_batch(self.get_inputs(self.validation_rows))
        self.held_out = self.test if len(split.test) else self.train

    def get_inputs(self, rows: Array) -> Array:
        return super().get_inputs(rows).reshape(len(rows), self.input_size)

    def restore_examples(self, batch: Array) -> Array:
        """Converts `batch` back to examples in the data's shape and units."""
        rows = batch[0].T.reshape(-1, *self.split.dataset.info.shape)
        return rows * self.split.deviation + self.split.mean

    @cached_property
    def corrupted_inputs(self) -> Array:
        """`held_out`, corrupted at the level `EVALUATION_CORRUPTION`, which is the same for every run so that
        runs can be compared.
        """
        data_std = float(np.sqrt(self.train.var(axis=-1).mean()))
        corruption = (
            InputCorruption(noise=EVALUATION_CORRUPTION * data_std)
            if self.input_size <= 2
            else InputCorruption(corruption=EVALUATION_CORRUPTION)
        )
        return corruption.apply(self.held_out, [self.seed], [-1])

    @cached_property
    def noise_inputs(self) -> Array:
        """Uniform noise over the range of the training inputs."""
        random = rng.create_generator(self.seed, NOISE_INPUT_PURPOSE)
        shape = (1, self.input_size, NOISE_INPUT_COUNT)
        return random.uniform(self.train.min(), self.train.max(), shape).astype(self.train.dtype)

    @cached_property
    def pca(self) -> PCA:
        return PCA(self.get_inputs(np.arange(len(self.split.train))).T)


@cached(LRUCache(SHARED_CACHE_BYTES, estimate_cache_bytes))
def get_shared_inputs(data: Dataset, seed: int, dtype: str) -> AutoencoderInputs:
    """Returns cached inputs, which are reused after a layer edit and by other students' runs."""
    return AutoencoderInputs(Split(data, seed, dtype), seed)
