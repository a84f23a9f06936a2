"""Step and epoch counters."""

from math import floor
from typing import NamedTuple


class Clock(NamedTuple):
    step: int = 0
    epoch: int = 0
    position: int = 0  # examples used so far in this epoch


class EpochPlan(NamedTuple):
    """An epoch covers `example_count` examples, `batch_size` per step. The last batch may be smaller."""

    example_count: int = 1
    batch_size: int = 1

    @property
    def steps_per_epoch(self) -> int:
        return self.count_remaining_steps(Clock())

    def get_position(self, clock: Clock) -> int:
        """Returns `clock.position`, clamped to the last example, because an edit can shrink the dataset."""
        return min(clock.position, self.example_count - 1)

    def count_remaining_steps(self, clock: Clock) -> int:
        return -((self.get_position(clock) - self.example_count) // self.batch_size)

    def get_fractional_epoch(self, clock: Clock) -> float:
        """The epoch plus the completed fraction of the current one."""
        return clock.epoch + self.get_position(clock) / self.example_count

    def advance_clock(self, clock: Clock, steps: int) -> Clock:
        excess_steps = steps - self.count_remaining_steps(clock)
        if excess_steps < 0:
            next_position = self.get_position(clock) + steps * self.batch_size if steps else clock.position
            return Clock(clock.step + steps, clock.epoch, next_position)
        epochs, batches = divmod(excess_steps, self.steps_per_epoch)
        return Clock(clock.step + steps, clock.epoch + 1 + epochs, batches * self.batch_size)

    def count_steps_until(self, clock: Clock, fractional_epoch: float) -> int:
        """The maximum number of steps that does not pass `fractional_epoch`."""
        epoch, target_position = floor(fractional_epoch), round(fractional_epoch % 1 * self.example_count)
        if target_position == self.example_count:
            epoch, target_position = epoch + 1, 0
        if epoch <= clock.epoch:
            return (
                max(0, target_position - self.get_position(clock)) // self.batch_size
                if epoch == clock.epoch
                else 0
            )
        full_epoch_steps = (epoch - clock.epoch - 1) * self.steps_per_epoch
        return self.count_remaining_steps(clock) + full_epoch_steps + target_position // self.batch_size


def is_log_spaced_index(n: int, density: int) -> bool:
    """Returns True for every `n` up to 2 × `density`, and then for `density` evenly spaced values per
    doubling of `n`.

    Data that is stored only at these indices grows logarithmically with a run's length. Halving `density`
    selects a subset of them, and a `density` of 0 selects only `n` = 0.
    """
    if not density:
        return n == 0
    return n % (1 << max(0, (n // density).bit_length() - 1)) == 0
