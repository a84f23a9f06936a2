"""An exponentially decaying sum."""

from math import exp
from time import monotonic


class DecayingSum:
    """Approximates the sum of the amounts added in the last `time_constant_seconds`."""

    def __init__(self, time_constant_seconds: float) -> None:
        self.time_constant_seconds = time_constant_seconds
        self._total, self._update_time = 0.0, monotonic()

    @property
    def total(self) -> float:
        return self._total * exp((self._update_time - monotonic()) / self.time_constant_seconds)

    def add(self, amount: float) -> None:
        self._total, self._update_time = self.total + amount, monotonic()
