"""Regrades submissions in the background after a goal or `hidden_test` changes.

A submission is outdated while its `revision` differs from its assignment's. Both are stored, so regrading
resumes after a restart. A new goal is evaluated on the stored metrics. Only a hidden test set that was turned
on later needs a replay.
"""

import asyncio
import logging
import sqlite3
from collections.abc import Coroutine
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import partial
from itertools import batched
from typing import Any

from pydantic import ValidationError

from glassnet.core.errors import InputError

from ..errors import ConflictError, NotFoundError
from ..grading.submission_result import (
    apply_goal,
    compute_fingerprint,
    measure_hidden_test,
    parse_stored_timeline,
    read_constraint_results,
)
from ..identity import TEACHER_USER, Principal
from ..runs.job_costs import estimate_build_seconds, estimate_grading_seconds
from ..runs.session import RunSession
from ..runs.timeline import Timeline
from ..storage.database import Database, DiskFullError
from ..workers.document_parser import estimate_parse_seconds, run_parser
from ..workers.scheduler import Account, Scheduler
from .assignment_models import Assignment
from .assignments import AssignmentRepository
from .uploads import UploadRepository

BATCH_SIZE = 25  # submissions per transaction, so that requests are served in between
RETRY_DELAY_SECONDS = 30
REPLAY_CHECKPOINT_BYTES = 2**20
# Replays get the worker time of one more user.
REGRADING_USER = Principal("regrading", "tool")

logger = logging.getLogger("uvicorn.error")


class Regrader:
    def __init__(
        self,
        database: Database,
        assignments: AssignmentRepository,
        uploads: UploadRepository,
        scheduler: Scheduler,
    ) -> None:
        self._database, self._assignments, self._scheduler = database, assignments, scheduler
        self._find_table = partial(uploads.get_accessible_table, TEACHER_USER)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._replay_lock = asyncio.Lock()

    async def resume(self) -> None:
        """Continue interrupted regrading, and fingerprint the submissions of earlier database formats."""
        rows = await self._database.read(
            """SELECT id FROM assignments WHERE json_valid(document) AND EXISTS (
                SELECT 1 FROM submissions
                WHERE assignment = assignments.id AND revision != json_extract(document, '$.revision')
            )"""
        )
        for row in rows:
            self.schedule(row["id"])
        self._start_task("fingerprints", self._add_missing_fingerprints())

    def schedule(self, assignment_id: str) -> None:
        """Regrade the assignment's outdated submissions. This supersedes any regrading of it in progress."""
        self._start_task(assignment_id, self._regrade_with_retries(assignment_id))

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def count_outdated(self, assignment_id: str, revision: int) -> int:
        return len(await self._list_outdated_ids(assignment_id, revision))

    def _start_task(self, key: str, coroutine: Coroutine[Any, Any, None]) -> None:
        def clean_up(task: asyncio.Task[None]) -> None:
            if self._tasks.get(key) is task:
                del self._tasks[key]
            if not task.cancelled() and task.exception():
                logger.error("Regrading failed. It resumes at the next start.", exc_info=task.exception())

        if key in self._tasks:
            self._tasks[key].cancel()
        self._tasks[key] = asyncio.create_task(coroutine)
        self._tasks[key].add_done_callback(clean_up)

    async def _list_outdated_ids(self, assignment_id: str, revision: int) -> list[str]:
        sql = "SELECT id FROM submissions WHERE assignment = ? AND revision != ?"
        return [row["id"] for row in await self._database.read(sql, assignment_id, revision)]

    async def _regrade_with_retries(self, assignment_id: str) -> None:
        while True:
            try:
                with suppress(NotFoundError):  # the assignment was deleted
                    await self._regrade(assignment_id)
                return
            except BrokenExecutor, DiskFullError:
                await asyncio.sleep(RETRY_DELAY_SECONDS)

    async def _regrade(self, assignment_id: str) -> None:
        assignment = await self._assignments.find(assignment_id, TEACHER_USER, self._find_table)
        outdated_ids = await self._list_outdated_ids(assignment.id, assignment.revision)
        for ids in batched(outdated_ids, BATCH_SIZE, strict=False):
            rows = await self._database.read(
                f"""SELECT id, verdicts, has_goal, hidden_metrics FROM submissions
                WHERE id IN ({", ".join("?" * len(ids))})""",
                *ids,
            )
            updates = []
            for row in rows:
                results = read_constraint_results(row["verdicts"], row["has_goal"])
                needs_replay = assignment.hidden_test and results["en"].passed and not row["hidden_metrics"]
                if needs_replay:
                    row["hidden_metrics"] = await self._measure_by_replay(assignment, row["id"])
                hidden_metrics = row["hidden_metrics"] if assignment.hidden_test else None
                verdict = apply_goal(results, assignment.goal, hidden_metrics)
                updates.append(row | dict(verdict) | {"revision": assignment.revision})
                if needs_replay:  # store each slow result at once
                    await self._store(updates)
                    updates = []
            await self._store(updates)

    async def _store(self, updates: list[dict[str, Any]]) -> None:
        sql = """UPDATE submissions SET passed = :passed, score = :score, verdicts = :verdicts,
            has_goal = :has_goal, hidden_metrics = :hidden_metrics, revision = :revision WHERE id = :id"""
        await self._database.run_transaction(lambda connection: connection.executemany(sql, updates).rowcount)

    async def _measure_by_replay(self, assignment: Assignment, submission_id: str) -> str | None:
        """Return the hidden metrics. If the timeline cannot be replayed, return None, so that the submission
        keeps its score on the visible test set.
        """
        async with self._replay_lock:
            rows = await self._database.read("SELECT timeline FROM submissions WHERE id = ?", submission_id)
            if not (rows and assignment.hidden_set):
                return None
            account = self._scheduler.get_account(REGRADING_USER)
            session = RunSession(
                self._scheduler, account, lambda: REPLAY_CHECKPOINT_BYTES, lambda _size: None
            )
            try:
                timeline, step = await self._parse_timeline(rows[0]["timeline"], account)
                await session.start(timeline, full_resolution=False, end_step=step)
                # `should_render` makes the jobs non-urgent. No visualization is requested.
                while await session.replay_next(step, should_render=True):
                    pass
                return await session.query_state(
                    partial(measure_hidden_test, assignment.task, assignment.hidden_set),
                    estimate_grading_seconds(session.spec, timeline),
                )
            except (ConflictError, InputError, ValidationError) as error:
                logger.warning("Submission %s cannot be replayed for regrading: %s", submission_id, error)
                return None

    async def _parse_timeline(self, text: bytes, account: Account) -> tuple[Timeline, int]:
        """Return the timeline and its last step."""
        scheduler, find_table = self._scheduler, self._find_table
        stored = await run_parser(
            scheduler, account, partial(parse_stored_timeline, text), find_table, estimate_parse_seconds(text)
        )
        timeline = await run_parser(
            scheduler,
            account,
            partial(Timeline.from_serialized, stored),
            find_table,
            estimate_build_seconds(stored),
        )
        return timeline, stored.step

    async def _add_missing_fingerprints(self) -> None:
        def add_fingerprints(ids: tuple[str, ...], connection: sqlite3.Connection) -> None:
            for id in ids:
                for (timeline,) in connection.execute("SELECT timeline FROM submissions WHERE id = ?", [id]):
                    sql = "UPDATE submissions SET fingerprint = ? WHERE id = ?"
                    connection.execute(sql, [compute_fingerprint(timeline), id])

        rows = await self._database.read(
            """SELECT id FROM submissions WHERE fingerprint IS NULL AND assignment IN (
                SELECT id FROM assignments
                WHERE json_valid(document) AND json_extract(document, '$.lesson') IS NULL
            )"""
        )
        with suppress(DiskFullError):  # the next start retries
            for ids in batched((row["id"] for row in rows), BATCH_SIZE, strict=False):
                await self._database.run_transaction(partial(add_fingerprints, ids))
