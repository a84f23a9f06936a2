"""The Python API for training a spec in the current process."""

import warnings
from typing import Any

import numpy as np

from .arrays import Array
from .runs.advance import Progress, advance
from .runs.spec import read_spec


class Run:
    """Trains a spec without a server. The results are bit-identical to the server's.

    >>> run = Run({"kind": "network", "data": {"name": "circle"}}).train(epochs=20)
    >>> run.metrics["test_accuracy"]
    1.0
    """

    def __init__(self, spec: Any) -> None:
        self.spec = read_spec(spec)
        self.state = self.spec.start()
        self._history_rows = [self.spec.build_history_row(self.state)]

    def train(self, epochs: int = 0, *, steps: int = 0) -> Run:
        """Trains for `epochs` plus `steps` more, or until the run diverges or finishes: see
        `state.status`.
        """
        target_step = self.state.clock.step + epochs * self.spec.epoch_plan.steps_per_epoch + steps
        progress = Progress(self.spec, self.state, target_step)
        try:
            advance([progress])
        finally:  # keeps the progress if a notebook cell is interrupted
            self.state = progress.state
            self._history_rows += progress.rows
        return self

    def predict(self, x: Any) -> Array:
        """Returns one row of outputs per example.

        Warns if an input is far outside the range of its table column.
        """
        for warning in self.spec.list_input_warnings(x):
            warnings.warn(str(warning), stacklevel=2)
        return self.spec.predict(self.state, x)

    @property
    def metrics(self) -> dict[str, float]:
        return dict(self.spec.compute_exact_metrics(self.state))

    @property
    def best_epoch(self) -> int | None:
        """With early stopping, the epoch with the lowest validation loss so far. Otherwise None."""
        return self.state.best.clock.epoch if self.state.best else None

    @property
    def weights(self) -> dict[str, Array]:
        """Copies of the parameters, with the names and shapes of a PyTorch `Sequential`."""
        return {name: array.copy() for name, array in self.spec.get_weights(self.state).items()}

    @property
    def history(self) -> dict[str, Array]:
        """Columns by name: `step`, `epoch` and each metric that is defined."""
        columns = zip(["step", "epoch", *self.spec.metric_names], np.array(self._history_rows).T, strict=True)
        return {name: values for name, values in columns if not np.isnan(values).all()}
