"""A worker pool on a Dask cluster. Dask retries the jobs of a lost worker."""

import asyncio
import pickle
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from threading import Event, Lock, Thread
from typing import Any

from distributed import Client, KilledWorker
from distributed.client import ClosedClientError

MAX_WORKER_COUNT = 256
CONNECTION_ERRORS = KilledWorker, CancelledError, ClosedClientError, OSError

_job_lock = Lock()  # a worker's caches are not thread-safe, and Dask may give it several threads


class DaskPool:
    def __init__(self, address: str) -> None:
        self._address, self._connected_count = address, 0
        self._client = self._connect()
        self._executor = ThreadPoolExecutor(MAX_WORKER_COUNT)
        self._closed = Event()
        Thread(target=self._poll_worker_count, daemon=True).start()

    @property
    def count(self) -> int:
        """The number of connected workers, clamped between 1 and `MAX_WORKER_COUNT`.

        With no workers, one job is still submitted and waits at the Dask scheduler until a worker connects.
        """
        return min(max(1, self._connected_count), MAX_WORKER_COUNT)

    @property
    def are_ready(self) -> bool:
        return self._connected_count > 0

    async def run[T](self, function: Callable[..., T], *arguments: Any) -> T:
        # Pickled, because Dask would otherwise search the arguments for its own task objects.
        job = pickle.dumps((function, arguments))
        result: T = pickle.loads(await asyncio.wrap_future(self._executor.submit(self._submit_and_wait, job)))
        return result

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def _connect(self) -> Any:
        return Client(self._address, set_as_default=False)

    def _submit_and_wait(self, job: bytes) -> Any:
        try:
            return self._client.submit(_execute_job, job, pure=False).result()
        except CONNECTION_ERRORS as error:
            raise BrokenExecutor from error

    def _poll_worker_count(self) -> None:
        """Track the number of workers, and reconnect if the scheduler connection closes."""
        while not self._closed.wait(0.5):
            try:
                if self._client.status == "closed":
                    self._client = self._connect()
                self._connected_count = (
                    len(self._client.nthreads()) if self._client.status == "running" else 0
                )
            # Dask raises RuntimeError or AttributeError if the client disconnects during the call.
            except (*CONNECTION_ERRORS, RuntimeError, AttributeError):
                self._connected_count = 0


def _execute_job(job: bytes) -> bytes:
    with _job_lock:
        function, arguments = pickle.loads(job)
        return pickle.dumps(function(*arguments))
