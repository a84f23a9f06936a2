"""The pool of worker processes. Workers hold only caches, so any of them can be killed at any time.

This module is imported before the rest of the server, so that the workers start while the server loads.
"""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from multiprocessing import forkserver, get_start_method
from typing import Any, Protocol

from .chunked_pickle import dump_chunks
from .worker_process import WARMUP_MODULE, WorkerDiedError, WorkerProcess

MAX_JOB_ATTEMPTS = 4  # if this many workers die during one job, the job is probably the cause
MAX_DEFAULT_WORKER_COUNT = 8  # one web process cannot keep many more busy, and each uses memory


class WorkerPool(Protocol):
    """Executes jobs for the server: a local `ProcessPool` or a remote `DaskPool`."""

    @property
    def count(self) -> int: ...

    @property
    def are_ready(self) -> bool: ...

    async def run[T](self, function: Callable[..., T], *arguments: Any) -> T: ...

    def close(self) -> None: ...


class ProcessPool:
    def __init__(self, count: int | None = None) -> None:
        # The networks' matrices are too small to benefit from BLAS threads, and the workers already run in
        # parallel.
        os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
        self.count = count or min(_count_usable_cores(), MAX_DEFAULT_WORKER_COUNT)
        self._workers = [WorkerProcess() for _ in range(self.count)]
        # LIFO, because the most recently used worker has the spec and its data cached.
        self._idle_workers = asyncio.LifoQueue[WorkerProcess]()
        self._readiness_tasks: list[asyncio.Task[int]] = []
        uses_forkserver = get_start_method() == "forkserver"
        if uses_forkserver:  # the fork server imports the core once for all workers
            forkserver.set_forkserver_preload(["__main__", WARMUP_MODULE])
            forkserver.ensure_running()
        for worker in self._workers:
            if not uses_forkserver:  # each worker imports the core itself, so start them early
                worker.start()
            self._idle_workers.put_nowait(worker)

    @property
    def are_ready(self) -> bool:
        self._readiness_tasks = self._readiness_tasks or [
            asyncio.create_task(self.run(os.getpid)) for _ in self._workers
        ]
        return all(task.done() for task in self._readiness_tasks)

    async def run[T](self, function: Callable[..., T], *arguments: Any) -> T:
        request = dump_chunks((function, arguments))
        for _attempt in range(MAX_JOB_ATTEMPTS):
            worker = await self._idle_workers.get()
            try:
                with suppress(WorkerDiedError):
                    result: T = await worker.call(request)
                    return result
            finally:
                self._idle_workers.put_nowait(worker)
        raise BrokenExecutor

    def close(self) -> None:
        for worker in self._workers:
            worker.terminate()


def _count_usable_cores() -> int:
    """Return the number of usable CPU cores. Unlike `os.cpu_count`, this respects a container's CPU limit."""
    from loky import cpu_count

    return int(cpu_count())
