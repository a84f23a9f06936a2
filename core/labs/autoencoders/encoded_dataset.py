"""A dataset transformed by frozen layers."""

import numpy as np
from numpy.random import Generator

from glassnet.core.arrays import Array
from glassnet.core.data.dataset import Dataset, DatasetInfo
from glassnet.core.data.split import Split, as_batch
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.layout import Layout
from glassnet.core.nn.network import Network


class EncodedDataset(Dataset):
    """The outputs of `layers` for each example of `source`. Only pretraining creates this dataset; a spec
    cannot select it.

    `is_shared` is true, so the outputs are cached for each set of weights instead of being computed at every
    step.
    """

    source: Dataset
    seed: int
    dtype: str
    layers: tuple[Layer, ...]
    theta: bytes  # bytes are hashable, so they can be part of a cache key

    @property
    def info(self) -> DatasetInfo:
        return self.source.info._replace(shape=self._layout.places[-1].shape_out)

    @property
    def is_shared(self) -> bool:
        return True

    def load_examples(self, random: Generator) -> tuple[Array, Array]:
        split, theta = Split(self.source, self.seed, self.dtype), np.frombuffer(self.theta, self.dtype)
        frozen_network = Network(self._layout, theta[None], np.empty((1, 0)))
        return frozen_network.compute_outputs(as_batch(split.encode(split.x)))[0].T.copy(), split.y

    @property
    def _layout(self) -> Layout:
        return Layout(self.layers, self.source.input_shape)
