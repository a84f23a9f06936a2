"""Shared frame clock. Runs that wake on the same tick can be batched into one worker task."""

import asyncio
from math import floor
from time import monotonic

from glassnet.core.runs.clock import Clock, EpochPlan

MAX_CATCH_UP_SECONDS = 0.25  # Lag beyond this duration is skipped.
OVERLOAD_SPEED_FRACTION = 0.7  # fraction of a tick's training that is done while the server is overloaded

_tick_events: dict[float, asyncio.Event] = {}


async def wait_for_tick(fps: int, previous_tick: float) -> float:
    """Wait for the tick after `previous_tick` and return its time.

    If it has passed, return the latest tick at once.
    """
    tick = floor(monotonic() * fps) / fps
    if tick > previous_tick:
        return tick
    tick = (round(previous_tick * fps) + 1) / fps
    if tick not in _tick_events:
        _tick_events[tick] = asyncio.Event()
        asyncio.get_running_loop().call_later(tick - monotonic(), lambda: _tick_events.pop(tick).set())
    await _tick_events[tick].wait()
    return tick


def count_due_steps(
    epoch_plan: EpochPlan,
    clock: Clock,
    speed: float,
    fps: int,
    start_time: float,
    end_time: float,
    is_overloaded: bool,
) -> int:
    """Return the number of steps to train for the interval from `start_time` to `end_time`.

    `speed` is in epochs per second. At one or more epochs per frame, the steps end on an epoch boundary.
    """
    start_time = max(start_time, end_time - max(MAX_CATCH_UP_SECONDS, 1 / fps))
    if speed >= fps:
        epoch_count = (
            max(1, round(OVERLOAD_SPEED_FRACTION * speed / fps))
            if is_overloaded
            else floor(end_time * speed) - floor(start_time * speed)
        )
        return epoch_plan.count_steps_until(clock, clock.epoch + epoch_count)
    steps_per_second = speed * epoch_plan.steps_per_epoch
    return floor(end_time * steps_per_second) - floor(start_time * steps_per_second)
