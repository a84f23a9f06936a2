"""Selects and encodes the mini-batches for each step."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache, cached

from .. import rng
from ..arrays import Array
from ..data.dataset import Dataset
from ..data.split import METRIC_SAMPLE_SIZE, Split, as_batch
from ..nn.losses import LossName, OutputName
from ..nn.output_head import OutputHead
from .clock import Clock, EpochPlan

SHARED_CACHE_BYTES = 256 * 2**20


class EncodedInputs:
    """Network inputs with one example per row, ordered as training, test and validation set."""

    def __init__(self, split: Split) -> None:
        self.split, self.example_order = split, np.concatenate([split.train, split.test, split.validation])
        self._x = None if split.dataset.is_shared else split.encode(split.x[self.example_order])
        self.train_rows = np.searchsorted(split.train, split.train_sample)
        self.test_rows = np.searchsorted(split.test, split.test_sample) + len(split.train)
        self.validation_rows = np.searchsorted(split.validation, split.validation_sample)
        self.validation_rows += len(split.train) + len(split.test)

    def get_inputs(self, rows: Array) -> Array:
        """Returns the encoded inputs at `rows`.

        A shared dataset is encoded on demand, because its scaling depends on the seed.
        """
        if self._x is None:
            return self.split.encode(self.split.x.take(self.example_order[rows], axis=0))
        return self._x.take(rows, axis=0)


class EncodedExamples(EncodedInputs):
    """Inputs with their targets."""

    def __init__(self, split: Split, output_head: OutputHead) -> None:
        super().__init__(split)
        self.y = output_head.encode_targets(split.encode_targets(split.y[self.example_order])).astype(
            split.dtype
        )
        self.train_sample = self.get_batch(self.train_rows)
        self.sample = self.get_batch(np.concatenate([self.train_rows, self.test_rows, self.validation_rows]))
        self.sample_counts = {
            part: min(n, METRIC_SAMPLE_SIZE) for part, n in split.dataset.part_counts.items()
        }

    def get_batch(self, rows: Array) -> tuple[Array, Array]:
        return as_batch(self.get_inputs(rows)), as_batch(self.y[rows])


_examples: WeakValueDictionary[tuple[Split, OutputName], EncodedExamples] = WeakValueDictionary()


def get_examples(split: Split, output: OutputName, output_head: OutputHead) -> EncodedExamples:
    """Returns the encoded examples of `split`, reusing them for as long as another spec references them.

    The targets' encoding depends only on the dataset and on `output`, the activation of `output_head`.
    """
    if (examples := _examples.get((split, output))) is None:
        examples = _examples[split, output] = EncodedExamples(split, output_head)
    return examples


def estimate_cache_bytes(inputs: EncodedInputs) -> int:
    """Returns the size of `inputs` for the cache's limit: a fixed overhead, plus the examples if they are a
    copy.

    Images are views of one shared array, whereas a table's selected rows are copied.
    """
    x = inputs.split.x
    return SHARED_CACHE_BYTES // 16 + x.nbytes * x.flags.owndata


@cached(LRUCache(SHARED_CACHE_BYTES, estimate_cache_bytes))
def get_shared_examples(
    data: Dataset, seed: int, dtype: str, output: OutputName, loss: LossName
) -> EncodedExamples:
    """Returns the encoded examples.

    They are cached, so that edited specs and other users' runs can reuse them.
    """
    return EncodedExamples(
        Split(data, seed, dtype), OutputHead(data.info.classes, data.info.targets, output, loss)
    )


class ShuffleConfig(Protocol):
    """The spec fields that determine the order of the examples."""

    @property
    def seed(self) -> int: ...
    @property
    def shuffle(self) -> bool: ...


def get_next_example_indices(
    specs: Sequence[ShuffleConfig], epoch_plan: EpochPlan, clocks: Sequence[Clock], steps: int
) -> Array:
    """The indices of the examples for the next `steps` steps, with shape `(members, n)`."""
    if specs[0].shuffle:
        seeds, epochs = tuple(spec.seed for spec in specs), tuple(clock.epoch for clock in clocks)
        permutations = generate_permutations(seeds, epochs, epoch_plan.example_count)
    else:
        permutations = np.broadcast_to(
            np.arange(epoch_plan.example_count), (len(specs), epoch_plan.example_count)
        )
    start = epoch_plan.get_position(clocks[0])
    return permutations[:, start : start + steps * epoch_plan.batch_size]


@lru_cache(maxsize=8)  # consecutive time slices within one epoch reuse its permutations
def generate_permutations(seeds: tuple[int, ...], epochs: tuple[int, ...], size: int) -> Array:
    # Members with equal seeds and epochs share one permutation.
    if len(seeds) > 1 and len(set(seeds)) == len(set(epochs)) == 1:
        return np.broadcast_to(generate_permutations(seeds[:1], epochs[:1], size), (len(seeds), size))
    return rng.draw_uniform(seeds, "order", epochs, size).argsort(axis=1)


def split_batches(rows: Array, batch_size: int, member_index: slice | int) -> list[Array]:
    """Splits `(members, n, *features)` into batches.

    They are contiguous, because BLAS rounds strided arrays differently.
    """
    member_count, n, *features = rows.shape
    full_batch_count, remainder = divmod(n, batch_size)
    full_rows = rows[:, : n - remainder].reshape(member_count, full_batch_count, batch_size, *features)
    full_batches = list(
        np.ascontiguousarray(full_rows.transpose(1, 0, *range(3, full_rows.ndim), 2)[:, member_index])
    )
    return (
        full_batches + split_batches(rows[:, n - remainder :], remainder, member_index)
        if remainder
        else full_batches
    )
