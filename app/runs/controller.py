"""Executes the commands of one run: play, pause, train, edit and seek.

A command that spans many time slices runs as an asyncio task. A controller has one such task at a time, and
the next command of that kind cancels it.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Collection, Coroutine, Sequence
from contextlib import asynccontextmanager
from enum import Enum, auto
from math import inf
from time import monotonic
from typing import Any, Protocol

from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.raw_json import JsonChunks
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State
from glassnet.core.tables.registry import TableFinder
from glassnet.core.visualizations.base import Visualization

from ..workers.document_parser import estimate_parse_seconds, run_parser
from .checkpoint_file import SavedRun
from .engine_support import EngineChoice
from .frame_clock import count_due_steps, wait_for_tick
from .frame_encoder import FrameEncoder
from .job_costs import estimate_grading_seconds
from .metric_history import MetricHistory
from .session import SLICE_SECONDS, RunSession
from .summary import RunSummary, summarize_run
from .timeline import MAX_STEP_COUNT, SerializedTimeline, Timeline, WeightEdit
from .worker_tasks import SerializedVisualization

DEFAULT_FPS = 21  # The 20 fps target, plus a margin for late frames.
ACTIVITY_TIMEOUT_SECONDS = 10  # how long a client counts as watching after its last message

CancelCheck = Callable[[], bool]
INTERNAL_ERROR_MESSAGE = _(
    "Internal server error; the details are in the server's log. The run is unchanged. Try again, or revert"
    " the last setting."
)


class TrainingPausedError(InputError):
    """The teacher has paused the room of the run's owner, or the room is following the teacher."""

    def __init__(self) -> None:
        super().__init__("", _("Your teacher has paused the class. Train again once they resume it."))


class RunMode(Enum):
    """What the controller's background task is doing."""

    IDLE = auto()
    PLAYING = auto()  # Training until paused. Edits do not stop it.
    TRAINING = auto()  # Training for a fixed number of steps.
    REPLAYING = auto()  # Recomputing steps that the timeline already holds.


class RunListener(Protocol):
    visualizations: Sequence[Visualization]
    offscreen_types: Collection[str]

    def notify(self) -> None: ...
    def close_socket(self) -> None: ...

    def report_error(self, error: InputError) -> None: ...


def to_input_error(error: BaseException) -> InputError:
    return error if isinstance(error, InputError) else InputError("", INTERNAL_ERROR_MESSAGE)


class RunController:
    summary: RunSummary  # sent to listeners; updated only when the visualizations match it

    def __init__(
        self, id: str, session: RunSession, check_may_train: Callable[[], None] = lambda: None
    ) -> None:
        """`check_may_train` raises an `InputError` while training is forbidden.

        Replays are always allowed.
        """
        self.id, self.session, self.check_may_train = id, session, check_may_train
        self.listeners: list[RunListener] = []
        self.revision = 0
        self.engine_policy: EngineChoice = "auto"  # that of the owner's room
        self.last_used_time = monotonic()
        self.active_request_count = 0  # REST requests in progress on this run
        self.has_started = False  # `summary` is unset until this is true
        self._is_closed = False
        self._mode = RunMode.IDLE
        self._progress: float | None = None
        self._task: asyncio.Task[None] | None = None
        self._lock = asyncio.Lock()  # serializes operations on the session
        self._train_lock = asyncio.Lock()
        self._last_activity_time = -inf
        self._activity_event = asyncio.Event()
        self._next_frame_time = 0.0

    async def open(self, timeline: Timeline, step: int, diverged: bool = False) -> None:
        """Start the run, and begin replaying `timeline` up to `step` in the background."""
        await self.session.start(timeline, full_resolution=True, end_step=step)
        self.revision = len(timeline.edits)
        self.session.diverged_step = step if diverged else None
        if step or timeline.edits or diverged:
            self._progress = 0
            self._start_task(self._replay_to_step(step), is_background=True)
        self._publish()
        self.has_started = True

    async def restore(self, saved_run: SavedRun) -> None:
        """Replace the run with `saved_run`, paused."""
        self._cancel_task()
        async with self._lock_with_priority():
            await self.session.restore(saved_run)
            self.revision, self.has_started = saved_run.revision, True
        await self._finalize_pause()

    async def fast_forward(self, saved_run: SavedRun) -> None:
        """Replay the timeline to its end from the state of `saved_run`, instead of from the start."""
        end_step = self.session.end_step
        await self.restore(saved_run.with_timeline(self.timeline, end_step, self.session.diverged_step))
        self._progress = 0
        self._start_task(self._replay_to_step(end_step), is_background=True)
        self._publish()

    async def hand_over_to_browser(self) -> None:
        """Pause this copy of a run that now trains in a browser, and exclude it from grading."""
        self._cancel_task()
        async with self._lock_with_priority():
            self.session.timeline = self.timeline.mark_browser_trained()
            self._publish()

    async def save(self, max_state_bytes: int) -> SavedRun:
        async with self._lock_with_priority():
            return self.session.save(self.revision, max_state_bytes)

    def describe_engine_conditions(self) -> dict[str, object]:
        """Return what a page needs to choose the run's engine. Fields at their default are omitted."""
        scheduler = self.session.scheduler
        conditions = {
            "engine_policy": self.engine_policy != "auto" and self.engine_policy,
            "server_busy": self.is_playing and scheduler.load.playing_count > scheduler.workers.count,
            "watched": len(self.listeners) > 1,
        }
        return {name: value for name, value in conditions.items() if value}

    def close(self) -> None:
        self._is_closed = True
        self._cancel_task()
        for listener in self.listeners:
            listener.close_socket()

    def play(self, speed: float | None, fps: int = DEFAULT_FPS) -> None:
        self.check_may_train()
        self._cancel_task()
        self._mode = RunMode.PLAYING if self.session.snapshot.status == "going" else RunMode.TRAINING
        self._start_task(self._play(speed, fps), is_background=True)
        if self.is_playing:
            self._publish()

    async def pause(self) -> None:
        self._cancel_task()
        await self._finalize_pause()

    async def pause_training(self) -> None:
        """Pause if the run is playing or training.

        A replay continues, because stopping it would lose work.
        """
        if self._mode in (RunMode.PLAYING, RunMode.TRAINING):
            await self.pause()

    async def suspend_target(self) -> None:
        self.check_may_train()
        if self.is_finished:
            async with self._lock_for_edit():
                await self.session.suspend_target()

    async def train(self, epochs: int, steps: int, should_cancel: CancelCheck) -> None:
        async with self._train_lock:
            self.check_may_train()
            await self._run_command(
                self._train(lambda: epochs * self.session.spec.epoch_plan.steps_per_epoch + steps),
                should_cancel,
            )

    async def step(self, single_batch: bool, should_cancel: CancelCheck) -> None:
        session = self.session
        self.check_may_train()
        await self._run_command(
            self._train(
                lambda: (
                    1
                    if single_batch
                    else session.spec.epoch_plan.count_remaining_steps(session.snapshot.clock)
                )
            ),
            should_cancel,
        )

    async def seek(self, epoch: float, should_cancel: CancelCheck) -> None:
        timeline, end_step = self.session.timeline, self.session.end_step
        if epoch > timeline.get_epoch_at(end_step) + 1e-6:
            raise InputError(
                "epoch",
                _("Expected an epoch up to {last}. To go further, train first."),
                last=round(timeline.get_epoch_at(end_step), 3),
            )
        await self._run_command(
            self._replay_to_step(min(timeline.get_step_at(epoch), end_step)), should_cancel
        )

    async def seek_or_train(
        self, epoch: float, should_cancel: CancelCheck, past_target: bool = False
    ) -> None:
        """Replay the timeline towards `epoch`, then train for any remaining steps."""
        session = self.session

        def count_remaining_steps() -> int:
            return session.spec.epoch_plan.count_steps_until(session.snapshot.clock, epoch)

        async def replay_then_train() -> None:
            await self._replay_to_step(session.timeline.get_step_at(epoch))
            await self._train(count_remaining_steps)
            if past_target and count_remaining_steps():
                async with self._lock:
                    await session.suspend_target()
                await self._train(count_remaining_steps)

        await self._run_command(replay_then_train(), should_cancel)

    async def reset(self) -> None:
        self._cancel_task()
        async with self._lock_with_priority():
            await self.session.start(Timeline.from_spec(self.session.spec), full_resolution=True)
        self._publish()

    async def edit(self, spec: Spec, restart: bool = False) -> None:
        async with self._lock_for_edit():
            await self.session.edit(spec, restart, full_resolution=not self.is_playing)

    async def set_weight(self, weight: WeightEdit) -> None:
        async with self._lock_for_edit():
            await self.session.set_weight(weight, full_resolution=not self.is_playing)

    async def compute_exact_summary(self) -> RunSummary:
        async with self._lock_with_priority():
            if not self.session.snapshot.exact:
                await self.session.render(full_resolution=True)
            return self._summarize()

    async def render_requested(self) -> None:
        """Render the visualizations that the listeners currently request."""
        self.record_activity()
        async with self._lock_with_priority():
            self.update_requested_visualizations()
            await self.session.render(full_resolution=not self._is_advancing)

    def update_requested_visualizations(self) -> None:
        self.last_used_time = monotonic()
        requests = [
            (visualization, visualization.type in listener.offscreen_types)
            for listener in self.listeners
            for visualization in listener.visualizations
        ]
        visualizations = dict.fromkeys(visualization for visualization, __ in requests)
        onscreen = {visualization for visualization, is_offscreen in requests if not is_offscreen}
        self.session.request_visualizations([*visualizations], visualizations.keys() - onscreen)

    def record_activity(self) -> None:
        """Record that a client is watching."""
        self._last_activity_time = monotonic()
        self._activity_event.set()

    async def wait_for_task(self, should_cancel: CancelCheck) -> None:
        """Wait for the current task. A task that finishes within one slice is never cancelled."""
        task = self._task
        while task and not task.done():
            await asyncio.wait([task], timeout=0.02)
            if task is self._task and self._progress is not None and should_cancel():
                await self.pause()
        if task and not task.cancelled():
            task.result()

    async def query[T](
        self, function: Callable[[Spec, State], T], estimated_seconds: float | None = None
    ) -> T:
        """Call `function` in a worker, with the current spec and state."""
        return await self.session.query_state(function, estimated_seconds)

    async def grade[T](self, function: Callable[[Spec, State], T]) -> T:
        """Like `query`, for a function that evaluates all examples and reads the whole timeline."""
        return await self.query(function, estimate_grading_seconds(self.spec, self.timeline))

    async def parse[T](
        self, parser: Callable[[TableFinder], T], text: str, find_table: TableFinder | None
    ) -> T:
        """Call `parser`, which reads `text`, in a worker if that is slow. The run's owner is charged."""
        session = self.session
        return await run_parser(
            session.scheduler, session.account, parser, find_table, estimate_parse_seconds(text)
        )

    def serialize_timeline(self) -> SerializedTimeline:
        return self.session.serialize_timeline()

    def get_visualization(self, request: Visualization) -> SerializedVisualization | None:
        """Return the cached result for `request`, without computing one."""
        return self.session.visualization_cache.get_serialized(request)

    def create_frame_encoder(self) -> FrameEncoder:
        return FrameEncoder(self.session)

    def trim_checkpoints(self) -> None:
        """Drop checkpoints until they fit the run's current memory allowance."""
        self.session.checkpoints.enforce_byte_limit()

    @property
    def mode(self) -> RunMode:
        return self._mode

    @property
    def spec(self) -> Spec:
        return self.session.spec

    @property
    def spec_json(self) -> JsonChunks:
        return JsonChunks([self.session.serialized_spec.text])

    @property
    def timeline(self) -> Timeline:
        """The full timeline, including the edits after the current step, which a backward seek keeps."""
        return self.session.timeline

    @property
    def applied_timeline(self) -> Timeline:
        """The timeline up to the current segment: only the edits that led to the current state."""
        return self.session.timeline.truncate_after(self.session.segment_index)

    @property
    def history(self) -> MetricHistory:
        return self.session.history

    @property
    def current_step(self) -> int:
        return self.session.step

    @property
    def size_bytes(self) -> int:
        return self.session.size_bytes

    @property
    def is_finished(self) -> bool:
        return self.session.snapshot.status == "finished"

    @property
    def is_playing(self) -> bool:
        """Whether the run is training until paused. It is false during a replay or a `train` call."""
        return self._mode is RunMode.PLAYING

    @property
    def _is_advancing(self) -> bool:
        return self.is_playing or self._progress is not None

    @property
    def _is_watched(self) -> bool:
        return bool(self.listeners) and monotonic() < self._last_activity_time + ACTIVITY_TIMEOUT_SECONDS

    async def _play(self, speed: float | None, fps: int) -> None:
        session, tick = self.session, await wait_for_tick(fps, -inf)
        load = session.scheduler.load
        load.playing_count += 1
        try:
            while session.snapshot.status == "going":
                while not (session.spec.has_active_target or self._is_watched):
                    self._activity_event.clear()
                    await self._activity_event.wait()
                if speed is None:
                    await self._train_slice(MAX_STEP_COUNT, fps)
                    continue
                previous_tick, tick = tick, await wait_for_tick(fps, tick)
                if not session.account.is_heavy:
                    load.record_tick(fps, previous_tick, tick)
                async with self._lock:
                    epoch_plan, clock = session.spec.epoch_plan, session.snapshot.clock
                    if due_step_count := count_due_steps(
                        epoch_plan, clock, speed, fps, previous_tick, tick, load.is_overloaded
                    ):
                        session.truncate_timeline()
                        if await session.advance(due_step_count, self._is_watched, paced=True):
                            self._publish_if_running()
        finally:
            load.playing_count -= 1

    async def _train(self, get_step_count: Callable[[], int]) -> None:
        session, self._mode = self.session, RunMode.TRAINING
        async with self._lock:
            start_step, step_count = session.step, get_step_count()
        if step_count:
            self.check_may_train()
        while session.step < start_step + step_count and session.snapshot.status == "going":
            await self._train_slice(
                start_step + step_count - session.step, DEFAULT_FPS, should_render=self._progress is not None
            )
            self._progress = (session.step - start_step) / step_count

    async def _train_slice(self, steps: int, fps: int, should_render: bool = True) -> None:
        """Train one slice at full speed, and publish it if a frame is due."""
        async with self._lock:
            should_publish = should_render and self._is_frame_due(fps)
            self.session.truncate_timeline()
            await self.session.advance(steps, should_publish and self._is_watched, urgent=not should_render)
            if should_publish:
                self._publish_if_running()

    async def _replay_to_step(self, step: int) -> None:
        session, self._mode = self.session, RunMode.REPLAYING
        async with self._lock:
            step = min(step, session.end_step)  # an earlier edit may have truncated the timeline
            await session.rewind(step)
        # A short replay reports no progress.
        start_step, progress_start_time = session.step, monotonic() + 0.2
        while True:
            async with self._lock:
                if monotonic() > progress_start_time:
                    self._progress = (session.step - start_step) / max(1, step - start_step)
                # A long replay yields to urgent jobs, such as the first frames of other runs.
                is_urgent = self._progress is None
                should_publish = not is_urgent and self._is_frame_due(DEFAULT_FPS)
                if not await session.replay_next(step, should_publish and self._is_watched, is_urgent):
                    await session.confirm_divergence()
                    return
                if should_publish:
                    self._publish_if_running()

    def _is_frame_due(self, fps: int) -> bool:
        """Return whether a slice that starts now ends closer to the next frame time than the following slice
        would.
        """
        now = monotonic()
        if now + SLICE_SECONDS / 2 < self._next_frame_time:
            return False
        self._next_frame_time = max(now, self._next_frame_time + 1 / fps)
        return True

    async def _run_command(self, coroutine: Coroutine[Any, Any, None], should_cancel: CancelCheck) -> None:
        self._cancel_task()
        self._start_task(coroutine)
        await self.wait_for_task(should_cancel)

    def _start_task(self, coroutine: Coroutine[Any, Any, None], is_background: bool = False) -> None:
        """Run `coroutine` as the controller's task.

        With `is_background`, no caller awaits the task, so its errors are reported to the listeners.
        """

        async def run_then_pause() -> None:
            try:
                await coroutine
            except Exception:
                self._mode, self._progress = RunMode.IDLE, None
                self._publish()
                raise
            self._mode, self._progress = RunMode.IDLE, None
            await self._finalize_pause()

        def clean_up(task: asyncio.Task[None]) -> None:
            coroutine.close()  # the task may have been cancelled before the coroutine started
            error = None if task.cancelled() else task.exception()
            if error and not isinstance(error, InputError):
                logging.getLogger("uvicorn.error").error("A run task failed.", exc_info=error)
            if error and is_background:
                for listener in self.listeners:
                    listener.report_error(to_input_error(error))

        self._task = asyncio.create_task(run_then_pause())
        self._task.add_done_callback(clean_up)
        if self._is_closed:  # the run was closed while this command was waiting
            self._cancel_task()

    def _cancel_task(self) -> None:
        if self._task:
            self._task.cancel()
        self._task, self._mode, self._progress = None, RunMode.IDLE, None

    async def _finalize_pause(self) -> None:
        async with self._lock_with_priority():
            await self.session.apply_pending_edits()
            await self.session.render(full_resolution=not self._is_advancing)
            self._publish()

    @asynccontextmanager
    async def _lock_with_priority(self) -> AsyncIterator[None]:
        self.session.prioritize_job()
        async with self._lock:
            yield

    @asynccontextmanager
    async def _lock_for_edit(self) -> AsyncIterator[None]:
        """Hold the lock during an edit.

        Playing continues, but an earlier replay or `train` call is cancelled.
        """
        previous_task = self._task
        async with self._lock_with_priority():
            yield
            if self._task is previous_task and not self.is_playing:
                self._cancel_task()
            self._activity_event.set()  # Wake `_play`, since the edit may have added a stop condition.
            self.revision += 1
            self._publish()

    def _summarize(self) -> RunSummary:
        return summarize_run(self.session, self.revision, self._is_advancing, self._progress)

    def _publish_if_running(self) -> None:
        """Publish unless the run has stopped.

        `_finalize_pause` publishes a stopped run after its full-resolution render.
        """
        if self.session.snapshot.status == "going":
            self._publish()

    def _publish(self) -> None:
        self.summary = self._summarize()
        for listener in self.listeners:
            listener.notify()
