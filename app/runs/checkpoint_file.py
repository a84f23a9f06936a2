"""The checkpoint file, which moves a run between the server engine and the browser engine.

It is a safetensors file with the run's timeline, history, current state and some earlier states. A file from
a browser is untrusted, so `decode_checkpoint_file` checks every part against the timeline's spec. Both
functions take time in proportion to the file, and therefore run in a worker.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import ConfigDict, Field
from pydantic_core import from_json

from glassnet.core.arrays import Array
from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.raw_json import dump_json
from glassnet.core.runs.clock import Clock
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State, Status
from glassnet.core.tables.table import Table

from ..workers.document_parser import check_model_count
from .checkpoints import Checkpoint
from .engine_support import can_run_in_browser
from .tensor_file import decode_tensors, encode_tensors
from .timeline import Segment, SerializedTimeline, StepNumber, Timeline
from .worker_tasks import dump_state, load_state

# Half of the request size limit, so that a run can still return after its history has grown.
MAX_DOWNLOAD_BYTES = 8 * 2**20
MAX_EARLIER_STATE_COUNT = 512
# Byte budgets for the earlier states, which make rewinding fast and exact.
TRANSFER_STATE_BYTES = 2**20  # when a run changes engine
BACKUP_STATE_BYTES = 2**16  # in the frequent copies of a run that stays in the browser
MAX_HISTORY_ROW_COUNT = 2**14  # the history is log-spaced, so the longest run has fewer rows
MAX_ARRAYS_PER_STATE = 32

UNSUPPORTED_RUN_MESSAGE = _("This run's data or network is not available in the browser engine.")


class SavedRun(NamedTuple):
    """The contents of a checkpoint file."""

    timeline: Timeline
    segment_index: int
    spec: Spec  # that of the segment at `segment_index`
    end_step: int
    diverged_step: int | None
    revision: int
    history: Array  # (rows, 2 + metrics), including the columns that hold NaN
    current: Checkpoint
    earlier: Sequence[Checkpoint]  # in step order, starting at step 0

    @property
    def size_bytes(self) -> int:
        """The size of the states and the history."""
        return self.history.nbytes + sum(len(checkpoint.blob) for checkpoint in [self.current, *self.earlier])

    def with_timeline(self, timeline: Timeline, end_step: int, diverged_step: int | None) -> SavedRun:
        """Return this run with the longer `timeline`, which must pass through the current state."""
        index, step = self.segment_index, self.current.clock.step
        own, other = (item.segments[: index + 1] for item in (self.timeline, timeline))
        segment_end_step = next((segment.clock.step for segment in timeline.segments[index + 1 :]), end_step)
        has_same_past = list(map(_describe_segment, own)) == list(map(_describe_segment, other))
        if not has_same_past or step > segment_end_step:
            raise InputError("checkpoint", _("The checkpoint is not a state on this run's timeline."))
        return self._replace(
            timeline=timeline.mark_browser_trained(),
            end_step=end_step,
            diverged_step=diverged_step,
            revision=len(timeline.edits),
            history=self.history[self.history[:, 0] <= step],
            earlier=[checkpoint for checkpoint in self.earlier if checkpoint.clock.step <= step],
        )


class StateHeader(Model):
    """A `State` with its arrays replaced by their names."""

    model_config = ConfigDict(allow_inf_nan=True, ser_json_inf_nan="constants")

    array_names: list[str] = Field(max_length=MAX_ARRAYS_PER_STATE)
    clock: tuple[StepNumber, StepNumber, StepNumber]
    status: Status
    metrics: dict[str, float]
    divergence_threshold: float
    members: list[StateHeader]
    best: StateHeader | None


class FileHeader(Model):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    version: Literal[1]
    segment_index: int = Field(ge=0)
    end_step: StepNumber
    diverged_step: StepNumber | None
    revision: StepNumber
    # The current state, then the earlier ones.
    states: Annotated[list[StateHeader], Field(min_length=2, max_length=1 + MAX_EARLIER_STATE_COUNT)]


def encode_checkpoint_file(saved_run: SavedRun) -> bytes:
    timeline, arrays = saved_run.timeline, {"history": saved_run.history}
    _check_browser_support(timeline)
    header = FileHeader(
        version=1,
        segment_index=saved_run.segment_index,
        end_step=saved_run.end_step,
        diverged_step=saved_run.diverged_step,
        revision=saved_run.revision,
        states=[
            _flatten_state(load_state(checkpoint.blob), str(index), arrays)
            for index, checkpoint in enumerate([saved_run.current, *saved_run.earlier])
        ],
    )
    timeline_json = dump_json(timeline.serialize(saved_run.current.clock.step)).decode()
    return encode_tensors(arrays, {"timeline": timeline_json, "run": header.model_dump_json()})


def decode_checkpoint_file(data: bytes) -> SavedRun:
    """Raises `InputError` unless `data` is a well-formed file of a run that the browser engine supports."""
    find_no_table = dict[str, Table]().get  # a worker would otherwise load any user's upload
    try:
        arrays, metadata = decode_tensors(data)
        header = FileHeader.model_validate_json(metadata["run"])
        serialized_timeline = SerializedTimeline.model_validate(
            from_json(metadata["timeline"]), context=find_no_table
        )
        check_model_count(serialized_timeline)
        timeline = Timeline.from_serialized(serialized_timeline, find_no_table)
        _check_browser_support(timeline)
        return _build_saved_run(header, timeline, arrays)
    except (LookupError, ValueError) as error:
        raise InputError(
            "checkpoint", _("The checkpoint file is malformed. Post the run's timeline to /api/runs instead.")
        ) from error


def _describe_segment(segment: Segment) -> object:
    return segment.clock, segment.fields, segment.edit and segment.edit.weight


def _check_browser_support(timeline: Timeline) -> None:
    if timeline.tables or not can_run_in_browser(timeline.initial_spec):
        raise InputError("", UNSUPPORTED_RUN_MESSAGE)


def _flatten_state(state: State, prefix: str, arrays: dict[str, Array]) -> StateHeader:
    """Add the arrays of `state` to `arrays`, under names that start with `prefix`."""
    arrays |= {f"{prefix}/{name}": array for name, array in state.arrays.items()}
    return StateHeader(
        array_names=list(state.arrays),
        clock=state.clock,
        status=state.status,
        metrics=dict(state.metrics),
        divergence_threshold=state.divergence_threshold,
        members=[_flatten_state(member, f"{prefix}.{i}", arrays) for i, member in enumerate(state.members)],
        best=state.best and _flatten_state(state.best, f"{prefix}.best", arrays),
    )


def _build_saved_run(header: FileHeader, timeline: Timeline, arrays: dict[str, Array]) -> SavedRun:
    segment, *later_segments = timeline.segments[header.segment_index :]
    # The validator loads the data into its own copy of the spec, so that `spec` stays small.
    spec, validator, history = segment.spec, StateValidator(segment.spec), arrays["history"]
    states = [validator.build_state(state, str(index), arrays) for index, state in enumerate(header.states)]
    current, *earlier = [
        Checkpoint(state.clock, spec.get_history_index(state.clock) or 0, dump_state(state))
        for state in states
    ]
    segment_end_step = later_segments[0].clock.step if later_segments else header.end_step
    _require(segment.clock.step <= current.clock.step <= segment_end_step)
    _require(timeline.segments[-1].clock.step <= header.end_step)
    _require(all(state.clock == timeline.get_clock_at(state.clock.step) for state in states))
    _require(history.dtype == np.float64 and history.shape[1:] == (2 + len(spec.metric_names),))
    for steps in history[:, 0].tolist(), [checkpoint.clock.step for checkpoint in earlier]:
        _require(steps[0] == 0 and all(a < b <= header.end_step for a, b in pairwise(steps)))
    _require(len(history) <= MAX_HISTORY_ROW_COUNT and np.isfinite(history[:, 1]).all())
    return SavedRun(
        timeline.mark_browser_trained(),
        header.segment_index,
        spec,
        header.end_step,
        header.diverged_step,
        header.revision,
        history,
        current,
        earlier,
    )


class StateValidator:
    """Builds states whose structure matches the initial state of `spec`.

    The server stacks the runs of different users, so an array of another dtype would change their results.
    """

    def __init__(self, spec: Spec) -> None:
        self._members = [StateValidator(run) for run in getattr(spec, "runs", ())]
        self._metric_names = spec.metric_names
        self._initial_arrays = {} if self._members else spec.create_initial_arrays()
        # Optimizer state has the shape of a parameter array, or one element. An edit can change its names.
        self._optimizer_layouts = {
            (array.dtype, shape) for array in self._initial_arrays.values() for shape in (array.shape, (1,))
        }
        self._expected_arrays = {} if self._members else spec.start().arrays

    def build_state(self, header: StateHeader, prefix: str, arrays: dict[str, Array]) -> State:
        state_arrays = {name: arrays.pop(f"{prefix}/{name}").copy() for name in header.array_names}
        _require(self._initial_arrays.keys() <= state_arrays.keys())
        _require(all(self._is_valid_array(name, array) for name, array in state_arrays.items()))
        _require(header.metrics.keys() <= set(self._metric_names))
        _require(self._members or header.status != "going" or self._metric_names[0] in header.metrics)
        _require(not (header.best and header.best.best))
        members = tuple(
            validator.build_state(member, f"{prefix}.{i}", arrays)
            for i, (validator, member) in enumerate(zip(self._members, header.members, strict=True))
        )
        best = self.build_state(header.best, f"{prefix}.best", arrays) if header.best else None
        clock = Clock(*header.clock)
        return State(
            state_arrays, clock, header.status, header.metrics, header.divergence_threshold, members, best
        )

    def _is_valid_array(self, name: str, array: Array) -> bool:
        if (expected := self._expected_arrays.get(name)) is None:
            return (array.dtype, array.shape) in self._optimizer_layouts
        return (array.dtype, array.shape) == (expected.dtype, expected.shape)


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("The checkpoint does not match its timeline.")
