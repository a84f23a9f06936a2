"""Writes and reads a run's checkpoint file in a worker, at the expense of the run's owner."""

from functools import partial

from ..workers.worker_slots import MAX_SHORT_JOB_SECONDS
from .checkpoint_file import SavedRun, decode_checkpoint_file, encode_checkpoint_file
from .controller import RunController

FILE_BYTES_PER_SECOND = 20e6


async def export_checkpoint_file(run: RunController, max_state_bytes: int) -> bytes:
    session, saved_run = run.session, await run.save(max_state_bytes)
    size_bytes = saved_run.size_bytes + saved_run.timeline.memory_bytes
    return await session.scheduler.call(
        session.account, partial(encode_checkpoint_file, saved_run), size_bytes / FILE_BYTES_PER_SECOND
    )


async def read_checkpoint_file(run: RunController, data: bytes) -> SavedRun:
    # Never a short job, because a small file can hold a timeline that is slow to validate.
    seconds = 2 * MAX_SHORT_JOB_SECONDS + len(data) / FILE_BYTES_PER_SECOND
    return await run.session.scheduler.call(
        run.session.account, partial(decode_checkpoint_file, data), seconds
    )
