"""Decides whether a job may start, and in which pool, so that a short job never waits for a long one.

A worker cannot be preempted, so jobs are classified by their estimated duration before they start. A running
job that exceeds its estimate is reclassified by its elapsed time.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import IntEnum

MAX_SHORT_JOB_SECONDS = 0.06
MAX_MEDIUM_JOB_SECONDS = 1.0
OVERRUN_SECONDS = 0.12  # a job that was estimated to be short counts as medium after this time
SPARE_WORKER_COUNT = 2  # one for a short job and one for a medium job


class JobClass(IntEnum):
    SHORT = 0
    MEDIUM = 1
    LONG = 2

    @classmethod
    def from_seconds(cls, seconds: float) -> JobClass:
        return cls((seconds > MAX_SHORT_JOB_SECONDS) + (seconds > MAX_MEDIUM_JOB_SECONDS))


@dataclass(frozen=True)
class RunningBatch:
    estimated_class: JobClass
    start_time: float
    account: Hashable
    uses_spare: bool

    def classify(self, now: float) -> JobClass:
        elapsed_seconds = now - self.start_time
        if elapsed_seconds <= OVERRUN_SECONDS:
            return self.estimated_class
        return max(self.estimated_class, JobClass.from_seconds(elapsed_seconds))


class WorkerSlots:
    """The occupancy of the main pool and the spare pool at the time `now`."""

    def __init__(
        self, batches: Sequence[RunningBatch], now: float, worker_count: int, spare_count: int
    ) -> None:
        self._worker_count, self._spare_count = worker_count, spare_count
        self._main_classes = [batch.classify(now) for batch in batches if not batch.uses_spare]
        self._spare_classes = [batch.classify(now) for batch in batches if batch.uses_spare]
        overrun_counts = Counter(
            batch.account
            for batch in batches
            if batch.estimated_class is JobClass.SHORT < batch.classify(now)
        )
        # The estimates for these accounts' jobs are unreliable, so they get no further worker for now.
        self.blocked_accounts = {account for account, count in overrun_counts.items() if count > 1}

    def find_available(self, should_prefetch: bool) -> dict[JobClass, bool]:
        """Map each class of job that may start now to whether it must use a spare worker.

        With `should_prefetch`, one extra batch may queue at the main pool behind a short batch.
        """
        main_classes, all_classes = self._main_classes, self._main_classes + self._spare_classes
        heavy_count = len(all_classes) - all_classes.count(JobClass.SHORT)
        is_below_heavy_limit = heavy_count < max(1, self._worker_count - 1)
        has_free_spare = len(self._spare_classes) < self._spare_count
        allowed_classes = [JobClass.SHORT]
        if is_below_heavy_limit or (has_free_spare and JobClass.MEDIUM not in all_classes):
            allowed_classes.append(JobClass.MEDIUM)
        if is_below_heavy_limit:
            allowed_classes.append(JobClass.LONG)

        can_prefetch = should_prefetch and JobClass.SHORT in main_classes
        if len(main_classes) < self._worker_count + can_prefetch:
            return dict.fromkeys(allowed_classes, False)
        return {
            job_class: True
            for job_class in allowed_classes
            if has_free_spare and job_class < min(main_classes) and job_class not in self._spare_classes
        }
