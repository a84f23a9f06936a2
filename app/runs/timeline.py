"""A run's timeline: its initial spec and its edits."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, model_validator
from pydantic_core import from_json

from glassnet.core.data.tabular import collect_tables
from glassnet.core.definition import Model, iter_models
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.raw_json import RawJsonObject, dump_json
from glassnet.core.runs.clock import Clock, EpochPlan
from glassnet.core.runs.migrations import FIRST_VERSION, migrate_fields, with_stored_version
from glassnet.core.runs.spec import Spec, read_spec
from glassnet.core.runs.trainable_spec import TrainableSpec
from glassnet.core.tables.registry import TableFinder
from glassnet.core.tables.table import Table

from ..workers.document_parser import check_model_count

MAX_STEP_COUNT = 10**10
MAX_EDIT_COUNT = 2000
MAX_TIMELINE_BYTES = 64 * 2**20  # total size of the specs in one timeline
SEGMENT_OVERHEAD_BYTES = 1500  # the Python objects of one segment and its edit
MODEL_BYTES = 1500  # one model in a spec, such as a layer with its node in the layout
SPEC_COPY_COUNT = 4  # the JSON is in `fields`, the initial spec, the current spec and its serialized form

StepNumber = Annotated[int, Field(ge=0, le=MAX_STEP_COUNT)]


class WeightEdit(Model):
    name: str
    index: tuple[int, ...] = Field(max_length=8)
    value: float


class TimelineEdit(Model):
    """Either replaces top-level fields of the spec, or sets one weight."""

    step: StepNumber
    changes: RawJsonObject | None = Field(None, exclude_if=lambda value: value is None)
    weight: WeightEdit | None = Field(None, exclude_if=lambda value: value is None)

    @model_validator(mode="after")
    def _validate_single_change(self) -> Self:
        if (self.changes is None) == (self.weight is None):
            raise InputError("", _("Specify either changes or weight."))
        return self


class SerializedTimeline(Model):
    """A serialized timeline. Replaying it up to `step` reproduces the run."""

    spec: Spec
    edits: tuple[TimelineEdit, ...] = Field((), max_length=MAX_EDIT_COUNT)
    step: StepNumber = 0
    diverged: bool = Field(
        False,
        description="The update after `step` diverged. A replay attempts that update to confirm it.",
        exclude_if=lambda value: not value,
    )

    @model_validator(mode="before")
    @classmethod
    def _migrate_document(cls, raw_input: Any) -> Any:
        """Migrate the edits from the version of the initial spec."""
        if not (isinstance(raw_input, dict) and isinstance(raw_input.get("spec"), dict)):
            return raw_input
        document = raw_input | {"spec": with_stored_version(raw_input["spec"])}
        version = document["spec"]["version"]
        if version == FIRST_VERSION:  # version 1 did not record divergence, so always check for it
            document.setdefault("diverged", bool(document.get("step")))
        if isinstance(edits := document.get("edits"), list):
            document["edits"] = [migrate_edit(edit, version) for edit in edits]
        return document


def migrate_edit(edit: Any, version: object) -> Any:
    if isinstance(edit, dict) and isinstance(edit.get("changes"), dict):
        return edit | {"changes": migrate_fields(edit["changes"], version)}
    return edit


class Segment(NamedTuple):
    """The part of a timeline from the start, or from an edit, up to the next edit.

    It holds its spec as JSON, because a `Spec` with its layout takes up to a hundred times as much memory.
    """

    clock: Clock
    epoch_plan: EpochPlan
    fields: Mapping[str, bytes]  # `"name":value` by name; segments share the fields that they do not change
    tables: Mapping[str, Table]  # by id; includes every upload that the spec uses
    size_bytes: int  # the size that counts toward `MAX_TIMELINE_BYTES`
    edit: TimelineEdit | None = None
    # The test set contains examples that were trained on. Possible only in a posted timeline, because such an
    # edit restarts a live run.
    has_test_leak: bool = False
    is_browser_trained: bool = False  # Read from the first segment, which every edit and seek retains.

    @property
    def start_epoch(self) -> float:
        return self.epoch_plan.get_fractional_epoch(self.clock)

    @property
    def spec_json(self) -> bytes:
        return join_fields(self.fields.values())

    @property
    def spec(self) -> Spec:
        """Parses and validates the spec on each access. On the event loop, use `run_parser` instead."""
        return parse_spec(self.spec_json, self.tables.get)


def parse_spec(text: bytes, find_table: TableFinder) -> Spec:
    return read_spec(from_json(text), find_table)


def dump_fields(spec: Spec) -> dict[str, bytes]:
    return {name: dump_field(spec, name) for name in type(spec).model_fields}


def dump_field(spec: Spec, name: str) -> bytes:
    return dump_json(spec, include={name})[1:-1]


def join_fields(fields: Iterable[bytes]) -> bytes:
    return b"{%b}" % b",".join(filter(None, fields))


def needs_restart(old: Spec, new: Spec) -> bool:
    return type(old) is not type(new) or old.restart_key != new.restart_key


class Timeline:
    """An immutable list of segments. An edit returns a new timeline, so a rejected edit has no effect."""

    def __init__(self, initial_spec: Spec, initial_model_count: int, segments: list[Segment]) -> None:
        self.initial_spec, self._initial_model_count, self.segments = (
            initial_spec,
            initial_model_count,
            segments,
        )

    @classmethod
    def from_spec(cls, spec: Spec) -> Self:
        spec = spec.with_target_suspended(False)
        fields = dump_fields(spec)
        size_bytes = sum(map(len, fields.values()))
        segment = Segment(Clock(), spec.epoch_plan, fields, collect_tables(spec), size_bytes)
        return cls(spec, sum(1 for __ in iter_models(spec)), [segment])

    @classmethod
    def from_serialized(
        cls, serialized: SerializedTimeline, find_table: TableFinder | None = None
    ) -> Timeline:
        """Validate the spec of every segment. With many edits this takes seconds, so use `run_parser`."""
        timeline: Timeline = cls.from_spec(serialized.spec)
        spec = trained_spec = timeline.initial_spec
        for edit_index, edit in enumerate(serialized.edits):
            previous_spec, last_segment = spec, timeline.segments[-1]
            if edit.step < last_segment.clock.step:
                raise InputError(f"edits.{edit_index}.step", _("List the edits in the order of their steps."))
            if edit.step > last_segment.clock.step:
                trained_spec = spec
            if edit.changes is None:
                timeline = timeline._with_weight_edit(edit)
                continue
            changes = edit.changes.load()
            spec = spec.with_changes(changes, find_table)
            if needs_restart(previous_spec, spec):
                raise InputError(
                    "edits", _("An edit in a timeline cannot change a setting that restarts the run.")
                )
            check_model_count(spec)
            changed_fields = {
                name: dump_field(spec, name)
                for name, field in type(spec).model_fields.items()
                if (field.alias or name) in changes
            }
            has_test_leak = timeline.leaks_test_examples(edit.step, spec, trained_spec)
            timeline = timeline._with_spec_edit(edit, spec, changed_fields, has_test_leak)
        return timeline

    @property
    def edits(self) -> list[TimelineEdit]:
        return [segment.edit for segment in self.segments if segment.edit]

    @property
    def tables(self) -> Mapping[str, Table]:
        """The uploads that any segment uses, by id."""
        return self.segments[-1].tables

    @property
    def is_browser_trained(self) -> bool:
        """Whether any of the run's states came from a browser. Such a run cannot be graded."""
        return self.segments[0].is_browser_trained

    def mark_browser_trained(self) -> Timeline:
        segments = [self.segments[0]._replace(is_browser_trained=True), *self.segments[1:]]
        return Timeline(self.initial_spec, self._initial_model_count, segments)

    @cached_property
    def memory_bytes(self) -> int:
        """The approximate memory of the timeline, and of the current spec of a run that has it."""
        edit_bytes = sum(len(edit.changes.text) for edit in self.edits if edit.changes)
        return (
            SPEC_COPY_COUNT * self.segments[0].size_bytes
            + 2 * self._initial_model_count * MODEL_BYTES  # the initial spec and the current one
            + 2 * edit_bytes  # in `edit` and in `fields`
            + SEGMENT_OVERHEAD_BYTES * len(self.segments)
        )

    def serialize(self, step: int, diverged: bool = False) -> SerializedTimeline:
        return SerializedTimeline.model_construct(
            spec=self.initial_spec, edits=tuple(self.edits), step=step, diverged=diverged
        )

    def leaks_test_examples(self, step: int, spec: Spec, trained_spec: Spec) -> bool:
        """Return whether changing to `spec` at `step` would put an example used in training into the test
        set. `trained_spec` is the spec of the segment that leads up to `step`.
        """
        trained_segment = self.segments[self.find_segment_before(step)]
        return step > 0 and (trained_segment.has_test_leak or spec.leaks_test_examples(trained_spec))

    def truncate_after(self, index: int) -> Timeline:
        is_last = index == len(self.segments) - 1
        return (
            self
            if is_last
            else Timeline(self.initial_spec, self._initial_model_count, self.segments[: index + 1])
        )

    def with_spec(self, step: int, spec: Spec, has_test_leak: bool) -> Timeline:
        """Return a timeline that changes to `spec` at `step`. The change must not need a restart.

        Consecutive spec edits at the same step, such as from dragging a slider, are merged into one.
        """
        last_edit = self.segments[-1].edit
        is_merged = last_edit and last_edit.step == step and not last_edit.weight
        base_timeline = self.truncate_after(len(self.segments) - 2) if is_merged else self
        base_fields = base_timeline.segments[-1].fields
        changed_fields = {name: text for name, text in dump_fields(spec).items() if text != base_fields[name]}
        if isinstance(
            spec, TrainableSpec
        ):  # its restart key has `weights`, so only their spelling can differ
            changed_fields.pop("weights", None)
        if not changed_fields:
            return base_timeline
        edit = TimelineEdit(step=step, changes=RawJsonObject.from_text(join_fields(changed_fields.values())))
        return base_timeline._with_spec_edit(edit, spec, changed_fields, has_test_leak)

    def with_weight(self, step: int, weight: WeightEdit) -> Timeline:
        last_edit = self.segments[-1].edit
        previous_weight = last_edit.weight if last_edit and last_edit.step == step else None
        is_same_weight = previous_weight and (previous_weight.name, previous_weight.index) == (
            weight.name,
            weight.index,
        )
        base_timeline = self.truncate_after(len(self.segments) - 2) if is_same_weight else self
        return base_timeline._with_weight_edit(TimelineEdit(step=step, weight=weight))

    def find_segment_before(self, step: int) -> int:
        """Return the index of the segment that leads up to `step`, before any edits at that step."""
        return max(0, bisect_left(self.segments, step, key=lambda segment: segment.clock.step) - 1)

    def get_clock_at(self, step: int) -> Clock:
        clock, epoch_plan, *__ = self.segments[self.find_segment_before(step + 1)]
        return epoch_plan.advance_clock(clock, step - clock.step)

    def get_epoch_at(self, step: int) -> float:
        """Return the fractional epoch at `step`."""
        epoch_plan = self.segments[self.find_segment_before(step + 1)].epoch_plan
        return epoch_plan.get_fractional_epoch(self.get_clock_at(step))

    def get_step_at(self, epoch: float) -> int:
        index = max(i for i, segment in enumerate(self.segments) if segment.start_epoch <= epoch)
        clock, epoch_plan, *__ = self.segments[index]
        step = clock.step + epoch_plan.count_steps_until(clock, epoch)
        return min(
            [step, *(next_segment.clock.step for next_segment in self.segments[index + 1 : index + 2])]
        )

    def _with_weight_edit(self, edit: TimelineEdit) -> Timeline:
        return self._with_segment(edit, self.segments[-1])

    def _with_spec_edit(
        self, edit: TimelineEdit, spec: Spec, changed_fields: Mapping[str, bytes], has_test_leak: bool
    ) -> Timeline:
        assert edit.changes is not None
        last_segment = self.segments[-1]
        segment = last_segment._replace(
            epoch_plan=spec.epoch_plan,
            fields={**last_segment.fields, **changed_fields},
            tables={**collect_tables(spec), **last_segment.tables},
            size_bytes=max(self.segments[0].size_bytes, len(edit.changes.text)),
            has_test_leak=has_test_leak,
        )
        return self._with_segment(edit, segment)

    def _with_segment(self, edit: TimelineEdit, segment: Segment) -> Timeline:
        """Append `segment`, with its clock set to the step of `edit`."""
        clock, epoch_plan, *__ = self.segments[-1]
        clock = epoch_plan.advance_clock(clock, edit.step - clock.step)
        segments = [*self.segments, segment._replace(clock=clock, edit=edit)]
        if len(self.segments) > MAX_EDIT_COUNT or sum(s.size_bytes for s in segments) > MAX_TIMELINE_BYTES:
            raise InputError(
                "edits",
                _("This run has too many edits. Reset it to continue with the current configuration."),
            )
        return Timeline(self.initial_spec, self._initial_model_count, segments)
