"""The metric history that the learning curves plot."""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from math import isfinite

import numpy as np

from glassnet.core.arrays import Array


class MetricHistory:
    """One run's metric rows. It exposes only the columns that are finite in every row, so clients never
    receive NaN.
    """

    def __init__(self, metric_names: Sequence[str]) -> None:
        self._column_names = ["step", "epoch", *metric_names]
        self._values = array("d")
        self._steps = array("q")
        self._visible_indices = list(range(len(self._column_names)))

    @classmethod
    def from_rows(cls, metric_names: Sequence[str], rows: Array) -> MetricHistory:
        """The inverse of `get_all_columns`."""
        history = cls(metric_names)
        history._values.frombytes(rows.tobytes())
        history._steps.frombytes(rows[:, 0].astype(np.int64).tobytes())
        history._select_columns()
        return history

    def __len__(self) -> int:
        return len(self._steps)

    @property
    def size_bytes(self) -> int:
        return 8 * len(self._values)

    @property
    def columns(self) -> list[str]:
        return [self._column_names[i] for i in self._visible_indices]

    def add(self, rows: list[list[float]]) -> None:
        """Append `rows`, skipping steps that are already recorded, as happens during a replay."""
        for row in rows:
            if not self._steps or row[0] > self._steps[-1]:
                self._steps.append(int(row[0]))
                self._values.extend(row)
                self._visible_indices = [i for i in self._visible_indices if isfinite(row[i])]

    def replace_first_row(self, row: list[float]) -> None:
        """Replace the row of step 0 after an edit at that step.

        The edit may add a value for a metric that was NaN.
        """
        self._values[: len(row)] = array("d", row)
        self._select_columns()

    def drop_after(self, step: int) -> None:
        retained_count = bisect_right(self._steps, step)
        del self._steps[retained_count:], self._values[retained_count * len(self._column_names) :]
        self._select_columns()

    def _select_columns(self) -> None:
        self._visible_indices = np.flatnonzero(np.isfinite(self._to_array(0)).all(axis=0)).tolist()

    def get_rows_from(self, start_index: int) -> Array:
        return self._to_array(start_index).take(self._visible_indices, axis=1)

    def get_all_columns(self) -> Array:
        """Return every row, including the columns that are not finite."""
        return self._to_array(0)

    def _to_array(self, start_index: int) -> Array:
        return np.array(self._values[start_index * len(self._column_names) :]).reshape(
            -1, len(self._column_names)
        )
