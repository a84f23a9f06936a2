"""The worker pool, tested without a server."""

import asyncio
import multiprocessing
import os
import signal
from concurrent.futures import BrokenExecutor
from random import Random

import pytest

from glassnet.app.workers.process_pool import ProcessPool
from tests.helpers.server import TIMEOUT_SECONDS

pytestmark = pytest.mark.slow


def run_with_pool(scenario):
    async def main():
        pool = ProcessPool(2)
        try:
            return await asyncio.wait_for(scenario(pool), 2 * TIMEOUT_SECONDS)
        finally:
            pool.close()

    return asyncio.run(main())


def test_job_is_retried_when_worker_is_killed_while_sending_result():
    async def run_scenario(pool):
        rng, size = Random(0), 30_000_000  # so that sending the result takes most of the time
        for _ in range(10):
            worker_pids = await asyncio.gather(pool.run(os.getpid), pool.run(os.getpid))
            results = asyncio.gather(pool.run(bytes, size), pool.run(bytes, size))
            await asyncio.sleep(rng.uniform(0.01, 0.06))
            os.kill(worker_pids[0], signal.SIGKILL)
            assert [len(result) for result in await results] == [size, size]
            assert worker_pids[1] in await asyncio.gather(pool.run(os.getpid), pool.run(os.getpid))

    run_with_pool(run_scenario)


def test_job_that_kills_workers_is_abandoned_and_job_errors_propagate():
    async def run_scenario(pool):
        with pytest.raises(BrokenExecutor):
            await pool.run(os._exit, 1)
        with pytest.raises(ValueError, match="invalid literal"):
            await pool.run(int, "x")
        assert await pool.run(abs, -3) == 3

    run_with_pool(run_scenario)


def test_workers_start_with_spawn_method():
    original_method = multiprocessing.get_start_method()
    multiprocessing.set_start_method("spawn", force=True)
    try:
        assert run_with_pool(lambda pool: pool.run(os.getppid)) == os.getpid()
    finally:
        multiprocessing.set_start_method(original_method, force=True)
