"""A network's output head: its output count, target encoding, loss and metrics."""

from collections.abc import Iterable, Mapping
from itertools import accumulate

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..i18n import _
from .losses import LOSSES, OUTPUT_ACTIVATIONS, LossName, OutputName


class OutputHead:
    """The output activation, loss and target encoding of a network.

    Binary classification has one output, or two with softmax. With a tanh output, its targets are −1 and +1.
    """

    def __init__(self, classes: int, target_count: int, output: OutputName, loss: LossName) -> None:
        if loss == "cross_entropy" and output not in ("sigmoid", "softmax"):
            raise InputError(
                "loss", _("Cross-entropy needs a sigmoid or softmax output. Or choose the squared loss.")
            )
        if loss == "cross_entropy" and output == "softmax" and not classes:
            raise InputError(
                "loss",
                _("Cross-entropy after a softmax needs a classification task. Choose the squared loss."),
            )
        self.classes = classes
        self.output_count = 1 if classes == 2 and output != "softmax" else classes or target_count
        self.loss = LOSSES[loss](OUTPUT_ACTIVATIONS[output]())
        self.negative_target = -1 if output == "tanh" else 0  # the target for class 0 of a single output
        # The decision threshold on a single output's pre-activation.
        self.threshold = 0.5 if output == "linear" else 0

    def encode_targets(self, y: Array) -> Array:
        """Converts class indices or regression values to targets of shape `(n, outputs)`."""
        if not self.classes:
            return y
        if self.output_count == 1:
            return np.where(y == 1, 1, self.negative_target)[:, None]
        return y[:, None] == np.arange(self.classes)

    def is_correct(self, a: Array, y: Array) -> Array:
        if self.output_count == 1:
            return (a[:, 0] > self.threshold) == (y[:, 0] == 1)
        return a.argmax(axis=1) == y.argmax(axis=1)

    def list_metric_names(self, parts: Iterable[str]) -> list[str]:
        metric_kinds = ["loss", "accuracy"] if self.classes else ["loss"]
        return [f"{part}_{metric_kind}" for metric_kind in metric_kinds for part in parts]

    def compute_metrics(self, a: Array, y: Array, part_counts: Mapping[str, int]) -> dict[str, Array]:
        """Each metric for each member. The examples are concatenated in the order of `part_counts`."""
        counts = list(part_counts.values())
        offsets = [0, *accumulate(counts[:-1])]
        example_scores = (
            [self.loss.compute_loss(a, y), self.is_correct(a, y)]
            if self.classes
            else [self.loss.compute_loss(a, y)]
        )
        # Shape (metric kinds, members, parts).
        means = np.add.reduceat(np.array(example_scores, float), offsets, axis=-1) / counts
        return dict(zip(self.list_metric_names(part_counts), means.mT.reshape(-1, len(a)), strict=True))
