"""The registry of active runs: ownership, read access, memory quotas and eviction."""

import asyncio
import logging
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from secrets import token_urlsafe
from time import monotonic
from typing import Any

from glassnet.core.i18n import _

from ..errors import UnavailableError
from ..identity import Principal
from ..workers.scheduler import Scheduler
from .browser_link import BrowserLink
from .controller import RunController, TrainingPausedError
from .engine_support import EngineChoice
from .quotas import Quota, RunQuotaError, list_quotas
from .read_only_subscriber import ReadOnlySubscriber
from .session import RunSession
from .timeline import Timeline

TOTAL_CHECKPOINT_BYTES = 64 * 2**20  # shared by all runs
UNCHECKED_GROWTH_BYTES = 2**18  # an edit may grow a run by this much without a quota check
STALE_RUN_SECONDS = 60  # a run unused for this long can be evicted for its owner's next run


@dataclass(eq=False)
class RunEntry:
    run: RunController
    owner: Principal
    is_restorable: bool  # a page holds the timeline and can recreate the run
    size_bytes: int = 0  # as of the last eviction pass; 0 until the run has started
    is_in_browser: bool = False  # the run trains in its owner's browser, so this copy is out of date
    browser_link: BrowserLink | None = None  # set while that browser is connected

    @property
    def is_in_use(self) -> bool:
        return bool(
            self.run.listeners or self.browser_link or self.run.active_request_count or not self.size_bytes
        )

    def is_evictable_for(self, user: Principal) -> bool:
        is_stale = monotonic() > self.run.last_used_time + STALE_RUN_SECONDS
        is_same_owner = self.owner.id == user.id
        is_evictable = (
            (self.is_restorable or is_stale) if is_same_owner else (self.is_restorable and is_stale)
        )
        return is_evictable and not self.is_in_use


class RunRegistry:
    def __init__(self, scheduler: Scheduler, idle_seconds: float) -> None:
        self.scheduler, self._idle_seconds = scheduler, idle_seconds
        self._entries: dict[str, RunEntry] = {}
        self._presented_runs: dict[str, RunController] = {}  # by the id of the room that may watch it
        self._paused_rooms: set[str] = set()
        self._engine_policies: dict[str | None, EngineChoice] = {}  # by room id
        self._pause_tasks: set[asyncio.Future[Any]] = set()  # the event loop holds tasks only weakly

    @property
    def entries(self) -> list[RunEntry]:
        return list(self._entries.values())

    def get(self, id: str, user: Principal) -> RunController | None:
        """Return the run, or None if it does not exist or `user` may not watch it."""
        if (entry := self._entries.get(id)) is None:
            return None
        run = entry.run
        if (
            self.is_owner(user, run)
            or (user.is_staff and user.can_access_room(entry.owner.quota_group))
            or self._presented_runs.get(user.quota_group) is run
        ):
            run.last_used_time = monotonic()
            return run
        return None

    def is_owner(self, user: Principal, run: RunController) -> bool:
        return run.id in self._entries and self._entries[run.id].owner.id == user.id

    def list_owned_runs(self, user: Principal) -> list[RunController]:
        return [
            entry.run for entry in self._entries.values() if entry.owner.id == user.id and entry.size_bytes
        ]

    def set_presented_run(self, room_id: str, run: RunController | None) -> None:
        """Let the room's students watch `run`, replacing the previously presented run."""
        previous_run = self._presented_runs.pop(room_id, None)
        if run:
            self._presented_runs[room_id] = run
        if previous_run and previous_run is not run:
            for listener in previous_run.listeners:
                if isinstance(listener, ReadOnlySubscriber) and listener.user.room == room_id:
                    listener.close_socket()

    def set_room_paused(self, room_id: str, paused: bool) -> None:
        """Pause or resume a room. While `paused` is true, its students' runs cannot train, by WebSocket or by
        REST.
        """
        if paused == (room_id in self._paused_rooms):
            return
        if paused:
            self._paused_rooms.add(room_id)
        else:
            self._paused_rooms.discard(room_id)
        entries = [
            entry for entry in self.entries if entry.owner.room == room_id and not entry.owner.is_staff
        ]
        for entry in entries:
            if entry.browser_link:
                entry.browser_link.set_paused(paused)
        if paused:
            pause_task = asyncio.gather(
                *(entry.run.pause_training() for entry in entries), return_exceptions=True
            )
            self._pause_tasks.add(pause_task)
            pause_task.add_done_callback(self._pause_tasks.discard)

    def set_engine_policy(self, room_id: str, policy: EngineChoice) -> None:
        if policy == self._engine_policies.get(room_id, "auto"):
            return
        self._engine_policies[room_id] = policy
        for entry in self.entries:
            if entry.owner.room == room_id:
                entry.run.engine_policy = policy
                if entry.browser_link and policy != "browser":  # only the server's frames report the policy
                    entry.browser_link.recall()

    def get_browser_link(self, run: RunController) -> BrowserLink | None:
        return entry.browser_link if (entry := self._entries.get(run.id)) else None

    def is_in_browser(self, run: RunController) -> bool:
        return run.id in self._entries and self._entries[run.id].is_in_browser

    def mark_on_server(self, run: RunController) -> None:
        if entry := self._entries.get(run.id):
            entry.is_in_browser = False

    async def synchronize_run(self, run: RunController) -> None:
        """Update the server's copy of a run that trains in a browser, or raise `UnavailableError`."""
        link = self.get_browser_link(run)
        if not (link and await link.synchronize_run()) and self.is_in_browser(run):
            raise UnavailableError(
                _("The run is training in a browser that is not responding. Open its tab, then try again.")
            )

    def link_browser(self, run: RunController) -> BrowserLink:
        """Record that `run` trains in its owner's browser, replacing any earlier link."""
        self.unlink_browser(run)
        entry = self._entries[run.id]
        entry.is_in_browser = True
        link = entry.browser_link = BrowserLink(run, self._is_paused(entry.owner))
        if run.engine_policy == "server" or any(
            isinstance(item, ReadOnlySubscriber) for item in run.listeners
        ):
            link.recall()
        return link

    def unlink_browser(self, run: RunController, only_link: BrowserLink | None = None) -> None:
        """Close the run's link, unless `only_link` is given and has already been replaced."""
        if (link := self.get_browser_link(run)) and only_link in (None, link):
            self._entries[run.id].browser_link, run.last_used_time = None, monotonic()
            link.close()

    def mark_restorable(self, run: RunController) -> None:
        self._entries[run.id].is_restorable = True

    async def create(
        self,
        timeline: Timeline,
        step: int,
        owner: Principal,
        is_restorable: bool = False,
        diverged: bool = False,
    ) -> RunController:
        run_id, account = token_urlsafe(16), self.scheduler.get_account(owner)
        session = RunSession(
            self.scheduler, account, self._get_checkpoint_limit, partial(self._reserve_memory, run_id)
        )
        run = RunController(run_id, session, partial(self._check_may_train, owner))
        run.engine_policy = self._engine_policies.get(owner.room, "auto")
        # Register before starting, so that concurrent requests cannot exceed the run quota together.
        entry = self._entries[run_id] = RunEntry(run, owner, is_restorable)
        try:
            self._evict_for(entry)
            await run.open(timeline, step, diverged)
        except BaseException:
            self.release(run)
            raise
        return run

    def release(self, run: RunController) -> None:
        self.unlink_browser(run)
        self._entries.pop(run.id, None)
        self._presented_runs = {
            room_id: presented_run
            for room_id, presented_run in self._presented_runs.items()
            if presented_run is not run
        }
        run.close()

    def release_user_runs(self, user: Principal) -> None:
        for entry in self.entries:
            if entry.owner.id == user.id:
                self.release(entry.run)

    async def run_eviction_loop(self) -> None:
        """Evict idle runs periodically. When cancelled at server shutdown, release all runs."""
        try:
            while True:
                await asyncio.sleep(min(5, self._idle_seconds / 2))
                try:
                    self.evict_idle_runs()
                except Exception:
                    logging.getLogger("uvicorn.error").exception("Evicting idle runs failed.")
        finally:
            for entry in self.entries:
                self.release(entry.run)

    def evict_idle_runs(self) -> None:
        """Release idle runs, and the least recently used runs of any user whose edits exceeded their memory
        quota.
        """
        bytes_by_owner: dict[str, int] = defaultdict(int)
        for entry in sorted(
            self.entries, key=lambda candidate: (not candidate.is_in_use, -candidate.run.last_used_time)
        ):
            try:
                if entry.size_bytes:
                    bytes_by_owner[entry.owner.id] += self._evict_or_measure(
                        entry, bytes_by_owner[entry.owner.id]
                    )
            except Exception:  # one broken run must not stop the eviction of the others
                logging.getLogger("uvicorn.error").exception("Checking a run for eviction failed.")

    def _evict_or_measure(self, entry: RunEntry, newer_runs_bytes: int) -> int:
        """Release the run if it is idle or over its owner's memory quota. Return its size, or 0 if released.

        `newer_runs_bytes` is the total size of the owner's runs that are retained ahead of this one.
        """
        run = entry.run
        run.trim_checkpoints()
        entry.size_bytes = run.size_bytes
        is_idle = not entry.is_in_use and monotonic() > run.last_used_time + self._idle_seconds
        if is_idle or (
            newer_runs_bytes and newer_runs_bytes + entry.size_bytes > list_quotas(entry.owner)[0].max_bytes
        ):
            self.release(run)
            return 0
        return entry.size_bytes

    def _is_paused(self, owner: Principal) -> bool:
        return owner.room in self._paused_rooms and not owner.is_staff

    def _check_may_train(self, owner: Principal) -> None:
        if self._is_paused(owner):
            raise TrainingPausedError

    def _reserve_memory(self, id: str, size_bytes: int) -> None:
        if entry := self._entries.get(id):
            previous_bytes, entry.size_bytes = entry.size_bytes, size_bytes
            try:
                if size_bytes > previous_bytes + UNCHECKED_GROWTH_BYTES:
                    self._evict_for(entry)
            except RunQuotaError:
                entry.size_bytes = previous_bytes
                raise

    def _evict_for(self, requester: RunEntry) -> None:
        for quota in list_quotas(requester.owner):
            for entry in self._select_evictions(quota, requester):
                self.release(entry.run)

    def _select_evictions(self, quota: Quota, requester: RunEntry) -> list[RunEntry]:
        """Select evictable runs, least recently used first, until `quota` is satisfied."""
        covered_entries = [entry for entry in self._entries.values() if quota.applies_to(entry.owner)]
        candidates = [
            entry
            for entry in covered_entries
            if entry is not requester and entry.is_evictable_for(requester.owner)
        ]
        candidates.sort(key=lambda entry: -entry.run.last_used_time)
        size_bytes, evictions = sum(entry.size_bytes for entry in covered_entries), list[RunEntry]()
        while len(covered_entries) - len(evictions) > quota.max_runs or size_bytes > quota.max_bytes:
            if not candidates:
                raise RunQuotaError("", quota.error_message)
            evictions.append(candidates.pop())
            size_bytes -= evictions[-1].size_bytes
        return evictions

    def _get_checkpoint_limit(self) -> int:
        return max(TOTAL_CHECKPOINT_BYTES // max(2, len(self._entries)), 2**18)
