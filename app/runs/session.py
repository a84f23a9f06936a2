"""One run's current state, timeline and visualizations, and the operations that change them.

Each operation is one worker job. It mutates nothing until the result arrives, so it can fail or be cancelled
at any time.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from math import nan
from typing import Any

from glassnet.core.runs.advance import get_stacking_key
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State
from glassnet.core.visualizations.base import Visualization

from ..workers.document_parser import estimate_parse_seconds, run_parser
from ..workers.scheduler import Account, Job, JobWithdrawnError, Scheduler
from ..workers.spec_cache import SerializedSpec
from .checkpoint_file import MAX_EARLIER_STATE_COUNT, SavedRun
from .checkpoints import Checkpoint, CheckpointStore
from .data_leakage import remove_test_metrics
from .job_costs import estimate_query_seconds, estimate_slice_seconds, predict_slice_seconds
from .member_scoring import list_separately_scored_runs, score_member
from .metric_history import MetricHistory
from .timeline import SerializedTimeline, Timeline, WeightEdit, needs_restart, parse_spec
from .visualization_cache import VisualizationCache, filter_supported_visualizations
from .worker_tasks import SliceRequest, SliceResult, Snapshot, run_queries, run_slices

SLICE_SECONDS = 0.02
# Each slice ends with an evaluation, so a run that is slow to evaluate gets longer slices, up to this limit.
MAX_SLICE_SECONDS = 0.25
SLICE_SECONDS_PER_MEMBER = 0.0005  # amortizes stacking a comparison, if no client needs frequent frames
TRANSFER_BYTES_PER_SECOND = 100e6  # a large state gets a longer slice, to amortize its transfer


class RunSession:
    snapshot: Snapshot
    timeline: Timeline
    history: MetricHistory
    checkpoints: CheckpointStore
    spec: Spec
    serialized_spec: SerializedSpec

    def __init__(
        self,
        scheduler: Scheduler,
        account: Account,
        get_checkpoint_limit: Callable[[], int],
        reserve_memory: Callable[[int], None],
    ) -> None:
        """`get_checkpoint_limit` returns the byte limit for checkpoints.

        `reserve_memory` is called with the run's size in bytes before each start, restart or edit, and may
        raise.
        """
        self.scheduler, self.account, self._get_checkpoint_limit, self._reserve_memory = (
            scheduler,
            account,
            get_checkpoint_limit,
            reserve_memory,
        )
        self.visualization_cache = VisualizationCache()
        self.requested_visualizations: Sequence[Visualization] = ()
        self.segment_index = 0  # the timeline segment that contains the current step
        self.end_step = 0  # the last step on the timeline
        self.diverged_step: int | None = None  # the timeline's last step, if the update after it diverged
        self.min_paced_slice_seconds = 0.0  # raised in an engine that no other user shares
        self.generation = 0
        self.history_revision = 0  # incremented when history rows are dropped or replaced
        self._pending_job: Job | None = None
        self._may_withdraw_job = False  # the pending job is a slice that the play loop can do without
        self._was_slice_withdrawn = False

    @property
    def step(self) -> int:
        return self.snapshot.clock.step

    @property
    def size_bytes(self) -> int:
        """The approximate memory use of the run."""
        return (
            len(self.snapshot.blob)
            + self.checkpoints.size_bytes
            + self.history.size_bytes
            + len(self.visualization_cache.render_cache or b"")
            + self.timeline.memory_bytes
        )

    @property
    def has_test_leak(self) -> bool:
        return self.timeline.segments[self.segment_index].has_test_leak

    def serialize_timeline(self) -> SerializedTimeline:
        return self.timeline.serialize(self.step, self.snapshot.status == "diverged")

    def request_visualizations(
        self, visualizations: Sequence[Visualization], offscreen: Collection[Visualization] = ()
    ) -> None:
        """Those of `visualizations` that are `offscreen` are not refreshed while the run advances."""
        self.visualization_cache.offscreen = offscreen
        self.requested_visualizations = visualizations
        self.visualization_cache.set_requested(visualizations, self.spec)

    def prioritize_job(self) -> None:
        """Finish the pending job as soon as possible, because a command is blocked on the lock.

        Under overload, a queued slice of a playing run is withdrawn, so that the command waits for one worker
        call instead of two. The next slice is never withdrawn, so a run trains while a slider is dragged.
        """
        if job := self._pending_job:
            job.urgent = True
            if self._may_withdraw_job and self.scheduler.load.is_overloaded:
                self.scheduler.withdraw(job)

    async def query_state[T](self, query: Callable[[Spec, State], T], estimated_seconds: float | None) -> T:
        """Without `estimated_seconds`, assume that `query` exports the weights or the data."""
        spec, blob = self.spec, self.snapshot.blob
        if estimated_seconds is None:
            estimated_seconds = estimate_query_seconds(spec, len(blob))
        estimated_seconds += len(blob) / TRANSFER_BYTES_PER_SECOND
        result: T = await self.scheduler.submit(
            Job(
                run_queries,
                self.serialized_spec,
                (blob, query),
                self.account,
                estimated_seconds=estimated_seconds,
            )
        )
        return result

    async def start(self, timeline: Timeline, full_resolution: bool, end_step: int = 0) -> None:
        spec = timeline.initial_spec
        outdated, reusable = self._partition_visualizations(self.requested_visualizations, spec)
        request = SliceRequest(
            None,
            full_resolution=full_resolution,
            visualizations=outdated,
            is_degraded=self.scheduler.load.is_overloaded,
            generation=self.generation + 1,
        )
        serialized_spec = SerializedSpec.from_json(timeline.segments[0].spec_json)
        result = await self._submit_slice(serialized_spec, request, spec)
        # The state counts twice, because it is also stored as a checkpoint.
        self._reserve_memory(2 * len(result.snapshot.blob) + timeline.memory_bytes)
        self.history, self.checkpoints = (
            MetricHistory(spec.metric_names),
            CheckpointStore(self._get_checkpoint_limit),
        )
        self.end_step, self.history_revision = (
            max(end_step, timeline.segments[-1].clock.step),
            self.history_revision + 1,
        )
        self.diverged_step = None
        self._set_segment(timeline, 0, spec, serialized_spec, reusable)
        self._apply_result(request, result)

    def save(self, revision: int, max_state_bytes: int) -> SavedRun:
        """Return the run with as many earlier states as fit in `max_state_bytes`."""
        store = self.checkpoints
        return SavedRun(
            self.timeline,
            self.segment_index,
            self.spec,
            self.end_step,
            self.diverged_step,
            revision,
            self.history.get_all_columns(),
            Checkpoint(self.snapshot.clock, 0, self.snapshot.blob),
            store.subsample(self.end_step, store.density, MAX_EARLIER_STATE_COUNT, max_state_bytes),
        )

    async def restore(self, saved_run: SavedRun) -> None:
        timeline, spec = saved_run.timeline, saved_run.spec
        request, serialized_spec = SliceRequest(saved_run.current.blob), SerializedSpec.from_spec(spec)
        result = await self._submit_slice(serialized_spec, request, spec)
        self._reserve_memory(saved_run.size_bytes + timeline.memory_bytes)
        self.history = MetricHistory.from_rows(spec.metric_names, saved_run.history)
        self.history_revision += 1
        self.checkpoints = CheckpointStore(self._get_checkpoint_limit)
        self.checkpoints.add(list(saved_run.earlier))
        self.end_step, self.diverged_step = saved_run.end_step, saved_run.diverged_step
        self._set_segment(timeline, saved_run.segment_index, spec, serialized_spec)
        self._apply_result(request, result)

    async def edit(self, spec: Spec, restart: bool, full_resolution: bool) -> None:
        if not (restart or needs_restart(self.spec, spec) or self.step == self.segment_index == 0):
            trained_spec = await self._load_spec(self.timeline.find_segment_before(self.step))
            has_test_leak = self.timeline.leaks_test_examples(self.step, spec, trained_spec)
            if self.has_test_leak or not has_test_leak:
                await self._change_spec(spec, has_test_leak, full_resolution)
                return
        await self.start(Timeline.from_spec(spec), full_resolution)

    async def suspend_target(self) -> None:
        """Suspend the stop condition (`target`), so that a finished run can continue.

        If `target.epoch` has not been reached, suspend only the metric condition.
        """
        if (
            self.snapshot.status == "finished"
            and (target := self.spec.target)
            and self.spec.has_active_target
        ):
            is_epoch_ahead = self.snapshot.clock.epoch < (target.epoch or 0)
            spec = self.spec.with_target_suspended("goal" if is_epoch_ahead else True)
            await self._change_spec(spec, self.has_test_leak, full_resolution=False)

    async def set_weight(self, weight: WeightEdit, full_resolution: bool) -> None:
        await self._apply_edit(
            self.timeline.truncate_after(self.segment_index).with_weight(self.step, weight),
            self.spec,
            weight,
            full_resolution,
        )

    async def advance(
        self,
        steps: int,
        should_render: bool,
        urgent: bool = False,
        paced: bool = False,
        ignores_finish: bool = False,
    ) -> bool:
        """Train for one time slice of at most `steps` steps. Return False if the slice was withdrawn.

        A `paced` slice belongs to a run that plays at a set speed. Only such a slice can be withdrawn.
        """
        evaluation_seconds = self.spec.estimated_cost_us / 2e6  # a deliberate overestimate
        slice_seconds = min(
            max(SLICE_SECONDS, evaluation_seconds if should_render else 4 * evaluation_seconds),
            MAX_SLICE_SECONDS,
        )
        slice_seconds = max(slice_seconds, self.min_paced_slice_seconds * paced)
        slice_seconds += len(self.snapshot.blob) / TRANSFER_BYTES_PER_SECOND
        if not self.requested_visualizations:
            slice_seconds += len(self.snapshot.members) * SLICE_SECONDS_PER_MEMBER
        request = SliceRequest(
            self.snapshot.blob,
            steps=steps,
            time_budget_seconds=slice_seconds,
            checkpoint_density=self.checkpoints.density,
        )
        request.ignores_finish = ignores_finish
        self._attach_visualizations(
            request,
            self.generation,
            self.visualization_cache.list_due(self.generation) if should_render else (),
        )
        batch_key = paced, get_stacking_key(self.spec, self.snapshot.clock)
        self._may_withdraw_job = paced and not self._was_slice_withdrawn
        try:
            result = await self._submit_slice(
                self.serialized_spec,
                request,
                urgent=urgent,
                key=batch_key,
                max_batch_size=self.spec.max_stack_size,
            )
        except JobWithdrawnError:
            self._was_slice_withdrawn = True
            return False
        finally:
            self._may_withdraw_job = False
        self._was_slice_withdrawn = False
        self._apply_result(request, result)
        return True

    async def render(self, full_resolution: bool) -> None:
        """Render the outdated visualizations. With `full_resolution`, also compute exact metrics."""
        visualizations = (
            self.visualization_cache.list_stale(self.generation, self.snapshot)
            if full_resolution
            else self.visualization_cache.list_due(self.generation)
        )
        if visualizations or (full_resolution and not self.snapshot.exact):
            request = self._attach_visualizations(
                SliceRequest(self.snapshot.blob, full_resolution=full_resolution),
                self.generation,
                visualizations,
            )
            if full_resolution and self.snapshot.exact and None not in self.snapshot.metrics.values():
                request.exact_metrics = self.snapshot.metrics
                # A member's metric is None if it is not finite.
                request.exact_member_metrics = [
                    {name: nan if value is None else value for name, value in metrics.items()}
                    for _status, _clock, metrics in self.snapshot.members
                ]
            self._apply_result(request, await self._submit_slice(self.serialized_spec, request))

    async def rewind(self, step: int) -> None:
        """Restore the last checkpoint at or before `step`, unless the current step is closer."""
        checkpoint = self.checkpoints.get_latest(step)
        if not checkpoint.clock.step <= self.step <= step:
            index = self.timeline.find_segment_before(checkpoint.clock.step)
            await self._move_to_segment(
                self.timeline, index, await self._load_spec(index), SliceRequest(checkpoint.blob)
            )

    async def replay_next(self, step: int, should_render: bool, urgent: bool = True) -> bool:
        """Replay one edit or one slice towards `step`. Return False if nothing remains."""
        next_segments = self.timeline.segments[self.segment_index + 1 : self.segment_index + 2]
        edit = next_segments[0].edit if next_segments else None
        if edit and edit.step == self.step:
            index, request = self.segment_index + 1, SliceRequest(self.snapshot.blob, True, edit.weight)
            await self._move_to_segment(
                self.timeline, index, await self._load_spec(index), request, urgent=urgent
            )
        elif self.step < step and (self.snapshot.status == "going" or self._has_finished_early):
            steps = min(step, edit.step if edit else step) - self.step
            await self.advance(steps, should_render, urgent=urgent, ignores_finish=self._has_finished_early)
        else:
            return False
        return True

    async def apply_pending_edits(self) -> None:
        """Apply the edits at the current step that an interrupted replay left unapplied."""
        while await self.replay_next(self.step, should_render=False):
            pass

    async def confirm_divergence(self) -> None:
        """At `diverged_step`, repeat the update that diverged, and apply its result only if it diverges
        again.
        """
        is_last_segment = self.segment_index == len(self.timeline.segments) - 1
        if is_last_segment and self.step == self.diverged_step and self.snapshot.status == "going":
            request = SliceRequest(self.snapshot.blob, steps=1)
            result = await self._submit_slice(self.serialized_spec, request)
            if result.snapshot.status == "diverged" and result.snapshot.clock == self.snapshot.clock:
                self._apply_result(request, result)

    def truncate_timeline(self) -> None:
        self.timeline, self.diverged_step = self.timeline.truncate_after(self.segment_index), None
        if self.end_step > self.step:
            self.end_step, self.history_revision = self.step, self.history_revision + 1
            self.history.drop_after(self.step)
            self.checkpoints.drop_after(self.step)

    @property
    def _has_finished_early(self) -> bool:
        """Whether the run finished on a metric target that a version 1 timeline may continue past.

        Version 1 compared sampled metrics with the target, so it could stop later than the exact metrics do.
        """
        target = self.spec.target
        if self.snapshot.status != "finished" or target is None or target.metric is None:
            return False
        return self.spec.is_sampled and (target.epoch is None or self.snapshot.clock.epoch < target.epoch)

    async def _load_spec(self, segment_index: int) -> Spec:
        segments = self.timeline.segments
        segment = segments[segment_index]
        if segment.fields is segments[self.segment_index].fields:
            return self.spec
        if segment.fields is segments[0].fields:
            return self.timeline.initial_spec
        text = segment.spec_json
        return await run_parser(
            self.scheduler,
            self.account,
            partial(parse_spec, text),
            segment.tables.get,
            estimate_parse_seconds(text),
        )

    async def _change_spec(self, spec: Spec, has_test_leak: bool, full_resolution: bool) -> None:
        timeline = self.timeline.truncate_after(self.segment_index).with_spec(self.step, spec, has_test_leak)
        await self._apply_edit(timeline, spec, None, full_resolution)

    async def _apply_edit(
        self, timeline: Timeline, spec: Spec, weight: WeightEdit | None, full_resolution: bool
    ) -> None:
        self._reserve_memory(self.size_bytes + timeline.memory_bytes - self.timeline.memory_bytes)
        visualizations = (
            self.requested_visualizations
            if full_resolution
            else [
                visualization
                for visualization in self.requested_visualizations
                if visualization.is_static or not visualization.period
            ]
        )
        request = SliceRequest(self.snapshot.blob, True, weight, full_resolution=full_resolution)
        await self._move_to_segment(timeline, len(timeline.segments) - 1, spec, request, visualizations)
        self.truncate_timeline()

    async def _move_to_segment(
        self,
        timeline: Timeline,
        segment_index: int,
        spec: Spec,
        request: SliceRequest,
        visualizations: Sequence[Visualization] = (),
        urgent: bool = True,
    ) -> None:
        serialized_spec = (
            self.serialized_spec
            if spec is self.spec
            else SerializedSpec.from_json(timeline.segments[segment_index].spec_json)
        )
        outdated, reusable = self._partition_visualizations(visualizations, spec)
        self._attach_visualizations(request, self.generation + 1, outdated)
        result = await self._submit_slice(serialized_spec, request, spec, urgent=urgent)
        self._set_segment(timeline, segment_index, spec, serialized_spec, reusable)
        self._apply_result(request, result)

    def _partition_visualizations(
        self, visualizations: Sequence[Visualization], new_spec: Spec
    ) -> tuple[Sequence[Visualization], Sequence[Visualization]]:
        """Return those of `visualizations` to render for `new_spec`, and the cached ones that stay valid."""
        has_started = self.generation > 0
        cache = self.visualization_cache
        reusable = cache.list_reusable(self.generation, self.spec, new_spec) if has_started else []
        supported = filter_supported_visualizations(visualizations, new_spec)
        return [visualization for visualization in supported if visualization not in reusable], reusable

    def _attach_visualizations(
        self, request: SliceRequest, generation: int, visualizations: Sequence[Visualization]
    ) -> SliceRequest:
        request.visualizations, request.generation, request.is_degraded = (
            visualizations,
            generation,
            self.scheduler.load.is_overloaded,
        )
        if visualizations:
            request.render_cache = self.visualization_cache.render_cache
        if any(visualization.uses_trajectory for visualization in visualizations):
            request.trajectory = self.checkpoints.get_trajectory(self.step)
        return request

    async def _submit_slice(
        self,
        serialized_spec: SerializedSpec,
        request: SliceRequest,
        spec: Spec | None = None,
        **job_options: Any,
    ) -> SliceResult:
        """`spec` is the spec that `serialized_spec` encodes, if that is not the current one."""
        spec = spec or self.spec
        needs_scoring = request.full_resolution and not request.exact_member_metrics
        if needs_scoring and (member_runs := list_separately_scored_runs(spec)):
            # A slice is deterministic, so this one reaches the same state as `request` will.
            unscored_request = replace(request, full_resolution=False, visualizations=())
            blob = (await self._submit_slice(serialized_spec, unscored_request, spec)).snapshot.blob
            request.exact_member_metrics = [
                await score_member(self.scheduler, self.account, serialized_spec, blob, index, run)
                for index, run in enumerate(member_runs)
            ]
        render_seconds = self.visualization_cache.estimate_render_seconds(request.visualizations)
        job_options["estimated_seconds"] = estimate_slice_seconds(spec, request)
        job_options["predicted_seconds"] = predict_slice_seconds(spec, request, render_seconds)
        self._pending_job = Job(run_slices, serialized_spec, request, self.account, **job_options)
        try:
            result: SliceResult = await self.scheduler.submit(self._pending_job)
        finally:
            self._pending_job = None
        return result

    def _set_segment(
        self,
        timeline: Timeline,
        segment_index: int,
        spec: Spec,
        serialized_spec: SerializedSpec,
        reusable_visualizations: Sequence[Visualization] = (),
    ) -> None:
        self.timeline, self.segment_index, self.serialized_spec = timeline, segment_index, serialized_spec
        self.spec = spec
        self.generation += 1
        self.visualization_cache.carry_over(reusable_visualizations, self.generation)
        self.visualization_cache.set_requested(self.requested_visualizations, self.spec)

    def _apply_result(self, request: SliceRequest, result: SliceResult) -> None:
        if self.has_test_leak:
            result = remove_test_metrics(result, self.spec.metric_names)
        self.snapshot = result.snapshot
        self.end_step = max(self.end_step, self.step)
        if self.snapshot.status == "diverged":
            self.diverged_step = self.step
        if request.edited and result.rows:
            self.history.replace_first_row(result.rows[0])
            self.history_revision += 1
        self.history.add(result.rows)
        self.checkpoints.add(result.checkpoints)
        if request.visualizations or request.blob is None:
            self.visualization_cache.store_results(request, result, self.scheduler.runs_per_worker)
