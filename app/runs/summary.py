"""The run summary and configuration that are sent to clients."""

from collections.abc import Mapping
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from glassnet.core.raw_json import JsonChunks
from glassnet.core.runs.clock import Clock
from glassnet.core.runs.state import Status

from .engine_support import estimate_engine_speeds
from .session import RunSession

RunState = Literal["paused", "playing", "diverged", "finished"]
Metrics = dict[str, float | None]

NULL_METRICS: Metrics = dict.fromkeys(["train_loss", "test_loss", "train_accuracy", "test_accuracy"])


class MemberSummary(TypedDict):
    state: RunState
    step: int
    epoch: int
    metrics: Metrics


class RunSummary(MemberSummary):
    at: float
    end: float
    revision: int
    progress: NotRequired[float]
    best_epoch: NotRequired[int]
    members: NotRequired[list[MemberSummary]]


def summarize_run(
    session: RunSession, revision: int, is_advancing: bool, progress: float | None
) -> RunSummary:
    def summarize_member(status: Status, clock: Clock, metrics: Mapping[str, float | None]) -> MemberSummary:
        running_state: RunState = "playing" if is_advancing else "paused"
        state = running_state if status == "going" else status
        return {
            "state": state,
            "step": clock.step,
            "epoch": clock.epoch,
            "metrics": {**NULL_METRICS, **metrics},
        }

    snapshot = session.snapshot
    fractional_epoch = session.spec.epoch_plan.get_fractional_epoch(snapshot.clock)
    summary: RunSummary = {
        **summarize_member(snapshot.status, snapshot.clock, snapshot.metrics),  # type: ignore[typeddict-item]
        "at": fractional_epoch,
        "end": fractional_epoch
        if session.end_step == session.step
        else session.timeline.get_epoch_at(session.end_step),
        "revision": revision,
    }
    if progress is not None:
        summary["progress"] = progress
    if snapshot.best_epoch is not None:
        summary["best_epoch"] = snapshot.best_epoch
    if snapshot.members:
        summary["members"] = [summarize_member(*member_state) for member_state in snapshot.members]
    return summary


def describe_run_config(session: RunSession) -> dict[str, Any]:
    timeline = session.timeline
    return {
        "spec": JsonChunks([session.serialized_spec.text]),
        "timeline": {"spec": JsonChunks([timeline.segments[0].spec_json]), "edits": timeline.edits},
        "marks": [segment.start_epoch for segment in timeline.segments[1:]],
        "columns": session.history.columns,
        "facts": session.spec.metadata,
        "has_test_leak": session.has_test_leak,
        "browser_trained": session.timeline.is_browser_trained,
        "engine_speeds": estimate_engine_speeds(session.spec),
    }
