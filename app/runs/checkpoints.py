"""Saved states, used for fast seeking and for plotting the optimizer's trajectory."""

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

from glassnet.core.runs.advance import TRAJECTORY_DENSITY
from glassnet.core.runs.clock import Clock, is_log_spaced_index


class Checkpoint(NamedTuple):
    """A pickled state after training, before any edits at its step."""

    clock: Clock
    history_index: int  # its epoch or step, whichever the history is indexed by
    blob: bytes


class CheckpointStore:
    """Stores one run's checkpoints, densely for early steps and sparsely for later ones.

    Exceeding the byte limit halves the density.
    """

    MAX_TRAJECTORY_BYTES = 8 * 2**20

    def __init__(self, get_byte_limit: Callable[[], int]) -> None:
        self.density = 128
        self.size_bytes = 0
        self._get_byte_limit = get_byte_limit
        self._checkpoints: list[Checkpoint] = []

    def add(self, new_checkpoints: list[Checkpoint]) -> None:
        for checkpoint in new_checkpoints:
            if not self._checkpoints or checkpoint.clock.step > self._checkpoints[-1].clock.step:
                self._checkpoints.append(checkpoint)
                self.size_bytes += len(checkpoint.blob)
        self.enforce_byte_limit()

    def enforce_byte_limit(self) -> None:
        while self.density and self.size_bytes > self._get_byte_limit():
            self.density //= 2
            self._replace_all(_subsample_checkpoints(self._checkpoints, self.density))

    def drop_after(self, step: int) -> None:
        self._replace_all(self._list_up_to(step))

    def get_latest(self, step: int) -> Checkpoint:
        return self._list_up_to(step)[-1]

    def get_trajectory(self, step: int) -> list[bytes]:
        """Return a subsample of the pickled states up to `step`."""
        trajectory = self.subsample(step, TRAJECTORY_DENSITY, 128, self.MAX_TRAJECTORY_BYTES)
        return [checkpoint.blob for checkpoint in trajectory]

    def subsample(self, step: int, density: int, max_count: int, max_bytes: int) -> list[Checkpoint]:
        """Return the checkpoints up to `step` at `density`, which is halved until they fit both limits."""
        checkpoints = _subsample_checkpoints(self._list_up_to(step), density)
        while density and (
            len(checkpoints) > max_count
            or sum(len(checkpoint.blob) for checkpoint in checkpoints) > max_bytes
        ):
            density //= 2
            checkpoints = _subsample_checkpoints(checkpoints, density)
        return checkpoints

    def _list_up_to(self, step: int) -> list[Checkpoint]:
        return self._checkpoints[
            : bisect_right(self._checkpoints, step, key=lambda checkpoint: checkpoint.clock.step)
        ]

    def _replace_all(self, checkpoints: list[Checkpoint]) -> None:
        self._checkpoints, self.size_bytes = (
            checkpoints,
            sum(len(checkpoint.blob) for checkpoint in checkpoints),
        )


def _subsample_checkpoints(checkpoints: list[Checkpoint], density: int) -> list[Checkpoint]:
    return [
        checkpoint for checkpoint in checkpoints if is_log_spaced_index(checkpoint.history_index, density)
    ]
