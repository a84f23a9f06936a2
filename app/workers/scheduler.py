"""Fair scheduler for worker jobs.

Time is shared per user, urgent jobs go first, and jobs with the same key are batched. Small jobs share a
worker call whatever their keys. `worker_slots` keeps long jobs from delaying short ones.
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Container, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import inf
from time import perf_counter
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from glassnet.core.tables.registry import table_resolver
from glassnet.core.tables.table import Table

from ..decaying_sum import DecayingSum
from ..identity import Principal
from .load import LoadMonitor
from .spec_cache import (
    MAX_INLINE_SPEC_BYTES,
    CacheMissError,
    SerializedSpec,
    cache_tables,
    get_cached_table,
    load_cached_spec,
)
from .worker_slots import MAX_SHORT_JOB_SECONDS, JobClass, RunningBatch, WorkerSlots

if TYPE_CHECKING:  # the browser's runtime has no multiprocessing
    from .process_pool import WorkerPool

# Takes one (spec, item) per job and returns one result per job.
BatchFunction = Callable[[Sequence[Any]], list[Any]]

MIN_CHARGE_SECONDS = 0.002  # shorter jobs are charged this much
SMALL_JOB_SMOOTHING = 0.02  # the weight of each small job in the moving average of their durations
MAX_SHARED_CALL_SECONDS = 0.012  # the predicted duration of a worker call for jobs with different keys
URGENT_CREDIT_SECONDS = 0.25  # subtracted from an account's used time when ranking an urgent job
OVERRUN_POLL_SECONDS = 0.02  # how often running jobs are reclassified while others are queued
MAX_SHARES_PER_GROUP = 30  # a quota group gets at most the worker time of this many users


class JobWithdrawnError(Exception):
    """The job was removed from the queue before it started."""


@dataclass(eq=False)
class Account:
    """One user's accumulated worker time."""

    quota_group: str
    used_seconds: float = 0
    is_heavy: bool = False  # the user's last job took longer than a short job should


@dataclass(eq=False)
class Job:
    batch_function: BatchFunction
    serialized_spec: SerializedSpec | None
    item: Any
    account: Account
    urgent: bool = True  # a caller is blocked on this job
    key: Hashable = None  # jobs with equal keys are batched into one worker call
    max_batch_size: int = 1
    estimated_seconds: float = 0
    predicted_seconds: float = inf  # the likely duration; a small job may share a call with any other
    result: asyncio.Future[Any] = field(default_factory=asyncio.Future)
    job_class: JobClass = field(init=False)

    def __post_init__(self) -> None:
        self.job_class = JobClass.from_seconds(self.estimated_seconds)


class Scheduler:
    def __init__(
        self,
        workers: WorkerPool,
        fetch_table: Callable[[str], Awaitable[Table]],
        spare_workers: WorkerPool | None = None,
    ) -> None:
        """`fetch_table` loads an upload by id, for a worker that has not cached it.

        `spare_workers` run a job only while all of `workers` are occupied by jobs of a longer class.
        """
        self.workers, self._fetch_table, self._spare_workers = workers, fetch_table, spare_workers
        self.load = LoadMonitor()
        self._queued_jobs: list[Job] = []
        self._running_tasks: dict[asyncio.Task[None], RunningBatch] = {}
        self._overrun_timer: asyncio.TimerHandle | None = None
        self._virtual_time = 0.0  # lower bound on `used_seconds`, so idle users accumulate no credit
        self._mean_small_job_seconds = MIN_CHARGE_SECONDS
        self._is_dispatch_scheduled = False
        self._recent_work_seconds = DecayingSum(time_constant_seconds=3)
        self._accounts: WeakValueDictionary[str, Account] = WeakValueDictionary()
        self._served_accounts: set[Account] = set()  # since the group sizes were last counted
        self._group_sizes: Counter[str] = Counter()
        self._last_count_time = perf_counter()

    def get_account(self, user: Principal) -> Account:
        """An account exists as long as one of the user's runs or jobs references it."""
        return self._accounts.setdefault(user.id, Account(user.quota_group))

    @property
    def utilization(self) -> float:
        return min(
            1,
            self._recent_work_seconds.total
            / self._recent_work_seconds.time_constant_seconds
            / self.workers.count,
        )

    @property
    def runs_per_worker(self) -> float:
        return max(1, self.load.playing_count / self.workers.count)

    def submit(self, job: Job) -> asyncio.Future[Any]:
        job.account.used_seconds = max(job.account.used_seconds, self._virtual_time)
        self._queued_jobs.append(job)
        # Defer the dispatch to the next event loop iteration, so that jobs from the same tick share a batch.
        if not self._is_dispatch_scheduled:
            self._is_dispatch_scheduled = True
            asyncio.get_running_loop().call_soon(self._dispatch)
        return job.result

    def withdraw(self, job: Job) -> bool:
        """Fail `job` with `JobWithdrawnError` if it is still queued, and return whether it was."""
        if job.result.done() or job not in self._queued_jobs:
            return False
        job.result.set_exception(JobWithdrawnError())
        return True

    async def call[T](
        self, user_account: Account, function: Callable[[], T], estimated_seconds: float = 0
    ) -> T:
        """Call `function` in a worker."""
        job = Job(_call_functions, None, function, user_account, estimated_seconds=estimated_seconds)
        result: T = await self.submit(job)
        return result

    def _dispatch(self) -> None:
        self._is_dispatch_scheduled = False
        spare_count = self._spare_workers.count if self._spare_workers else 0
        while self._queued_jobs:
            now = perf_counter()
            slots = WorkerSlots([*self._running_tasks.values()], now, self.workers.count, spare_count)
            # When overloaded, dispatch one extra batch, so that a worker that finishes need not wait for the
            # scheduler.
            uses_spare_by_class = slots.find_available(should_prefetch=self.load.is_overloaded)
            jobs = uses_spare_by_class and self._pop_next_batch(uses_spare_by_class, slots.blocked_accounts)
            if not jobs:
                break
            job_class, account = jobs[0].job_class, jobs[0].account
            uses_spare = uses_spare_by_class[job_class]
            pool = self._spare_workers if self._spare_workers and uses_spare else self.workers
            task = asyncio.create_task(self._run_batch(jobs, pool))
            self._running_tasks[task] = RunningBatch(job_class, now, account, uses_spare)
            task.add_done_callback(self._on_task_done)
        if self._queued_jobs and spare_count and not self._overrun_timer:
            self._overrun_timer = asyncio.get_running_loop().call_later(
                OVERRUN_POLL_SECONDS, self._on_overrun_timer
            )

    def _on_overrun_timer(self) -> None:
        self._overrun_timer = None
        self._dispatch()

    def _on_task_done(self, task: asyncio.Task[None]) -> None:
        del self._running_tasks[task]
        self._dispatch()

    def _pop_next_batch(
        self, job_classes: Container[JobClass], blocked_accounts: Container[Hashable]
    ) -> list[Job]:
        self._queued_jobs = [job for job in self._queued_jobs if not job.result.done()]
        eligible_jobs = [
            job
            for job in self._queued_jobs
            if job.job_class in job_classes and job.account not in blocked_accounts
        ]
        if not eligible_jobs:
            return []
        self._virtual_time = max(self._virtual_time, min(job.account.used_seconds for job in eligible_jobs))
        eligible_jobs.sort(key=lambda job: job.account.used_seconds - URGENT_CREDIT_SECONDS * job.urgent)
        jobs = _select_batch(eligible_jobs)
        selected_jobs = set(jobs)
        self._queued_jobs = [job for job in self._queued_jobs if job not in selected_jobs]
        return jobs

    async def _run_batch(self, jobs: list[Job], pool: WorkerPool) -> None:
        start_time = perf_counter()
        try:
            results = await self._send_to_worker(jobs, pool)
        except Exception as error:
            # Otherwise a user whose requests keep failing would always rank first.
            self._charge_jobs(jobs, perf_counter() - start_time)
            for job in (job for job in jobs if not job.result.done()):
                if len(jobs) == 1:
                    job.result.set_exception(error)
                else:  # any one job may be the cause, so each is retried by itself
                    job.key, job.max_batch_size, job.predicted_seconds = object(), 1, inf
                    self._queued_jobs.append(job)
            return
        self._charge_jobs(jobs, perf_counter() - start_time)
        for job, result in zip(jobs, results, strict=True):
            if not job.result.done():
                job.result.set_result(result)

    def _charge_jobs(self, jobs: list[Job], total_seconds: float) -> None:
        seconds_per_job = total_seconds / len(jobs)
        self._recent_work_seconds.add(total_seconds)
        for job in jobs:
            charge_seconds = self._compute_charge(job, seconds_per_job)
            job.account.used_seconds += charge_seconds * self._get_cost_multiplier(job.account)
            job.account.is_heavy = seconds_per_job > MAX_SHORT_JOB_SECONDS

    def _compute_charge(self, job: Job, seconds: float) -> float:
        """Return the worker time to charge for `job`, which took `seconds`.

        Small jobs are all charged their moving average, so small networks get equal frame rates, and together
        no more than their share of the time.
        """
        if job.predicted_seconds <= MAX_SHARED_CALL_SECONDS and seconds <= MAX_SHORT_JOB_SECONDS:
            self._mean_small_job_seconds += SMALL_JOB_SMOOTHING * (seconds - self._mean_small_job_seconds)
            seconds = self._mean_small_job_seconds
        return max(seconds, MIN_CHARGE_SECONDS)

    def _get_cost_multiplier(self, user_account: Account) -> float:
        """Record `user_account` as served, and return the factor applied to its worker time.

        The factor exceeds 1 if its quota group has more than `MAX_SHARES_PER_GROUP` active users.
        """
        self._served_accounts.add(user_account)
        if perf_counter() > self._last_count_time + 1:
            active_accounts = self._served_accounts | {job.account for job in self._queued_jobs}
            self._group_sizes = Counter(active_account.quota_group for active_account in active_accounts)
            self._served_accounts, self._last_count_time = set(), perf_counter()
        return max(1, self._group_sizes[user_account.quota_group] / MAX_SHARES_PER_GROUP)

    async def _send_to_worker(self, jobs: list[Job], pool: WorkerPool) -> list[Any]:
        items = [(job.serialized_spec and job.serialized_spec.digest, job.item) for job in jobs]
        all_specs = dict(job.serialized_spec for job in jobs if job.serialized_spec)
        attached_specs = {
            digest: text for digest, text in all_specs.items() if len(text) <= MAX_INLINE_SPEC_BYTES
        }
        tables: dict[str, Table] = {}
        while True:
            try:
                return await pool.run(_execute_batch, jobs[0].batch_function, items, attached_specs, tables)
            except CacheMissError as cache_miss:
                attached_specs = all_specs
                tables |= {id: await self._fetch_table(id) for id in cache_miss.args}


def _select_batch(ranked_jobs: list[Job]) -> list[Job]:
    """Return the jobs for one worker call: the first job's stack, and the following stacks while they fit.

    A round trip to a worker costs about as much as a small job, and a stack needs jobs with equal keys.
    """
    first_job, selected_jobs, total_seconds = ranked_jobs[0], list[Job](), 0.0
    candidates = [
        job
        for job in ranked_jobs
        if job.batch_function is first_job.batch_function and job.job_class <= first_job.job_class
    ]
    for job in candidates:
        if job in selected_jobs:
            continue
        stack = [job]
        if job.max_batch_size > 1:
            matching_jobs = (other for other in candidates if other.key == job.key and other is not job)
            stack += [other for other in matching_jobs if other not in selected_jobs][
                : job.max_batch_size - 1
            ]
        total_seconds += sum(member.predicted_seconds for member in stack)
        would_delay_urgent_job = first_job.urgent and not job.urgent
        if selected_jobs and (total_seconds > MAX_SHARED_CALL_SECONDS or would_delay_urgent_job):
            break
        selected_jobs += stack
    return selected_jobs


def _execute_batch(
    batch_function: BatchFunction,
    items: Sequence[tuple[bytes | None, Any]],
    attached_specs: Mapping[bytes, bytes],
    tables: Mapping[str, Table],
) -> list[Any]:
    cache_tables(tables)
    token = table_resolver.set(partial(get_cached_table, tables))
    try:
        return batch_function(
            [(digest and load_cached_spec(digest, attached_specs), item) for digest, item in items]
        )
    finally:
        table_resolver.reset(token)


def _call_functions(items: Sequence[tuple[None, Callable[[], Any]]]) -> list[Any]:
    return [function() for _, function in items]
