"""Tracks how often playing runs miss their frame deadline."""


class LoadMonitor:
    """Tracks the load from playing runs. Under overload, training speed is reduced before the frame rate."""

    def __init__(self) -> None:
        self.playing_count = 0
        self.late_fraction = 0.0  # moving average of the fraction of slices that missed their tick

    @property
    def is_overloaded(self) -> bool:
        return self.late_fraction > 0.15

    def record_tick(self, fps: int, start_time: float, end_time: float) -> None:
        self.late_fraction += ((end_time - start_time > 1.5 / fps) - self.late_fraction) / max(
            100, 2 * self.playing_count
        )
