"""Estimates how long a run's worker jobs take, so that the scheduler can classify them before they start."""

from math import inf, prod

from glassnet.core.raw_json import dump_json
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.trainable_spec import TrainableSpec

from ..workers.document_parser import PARSED_BYTES_PER_SECOND, SECONDS_PER_SPEC
from .timeline import SerializedTimeline, Timeline
from .worker_tasks import SliceRequest

STATE_BYTES_PER_SECOND = 100e6  # to send a state to a worker and back
LOADED_BYTES_PER_SECOND = 200e6  # to load a spec's data, in terms of `Spec.estimated_bytes`
STEP_COST_FACTOR = 2  # `Spec.estimated_step_us` omits the optimizer, the batches and the epochs' metrics
OUTPUT_SECONDS_PER_BYTE = 2e-7  # to write a state as text, per byte of the state
FULL_RESOLUTION_COST_FACTOR = 2  # a full-resolution visualization, relative to `Spec.estimated_cost_us`


def estimate_build_seconds(serialized: SerializedTimeline) -> float:
    """Estimate `Timeline.from_serialized`, which validates the whole spec again for each edit."""
    edit_sizes = [len(edit.changes.text) for edit in serialized.edits if edit.changes]
    if not edit_sizes:
        return 0
    return _estimate_validation_seconds(len(edit_sizes), max(len(dump_json(serialized.spec)), *edit_sizes))


def estimate_grading_seconds(spec: Spec, timeline: Timeline) -> float:
    """Estimate a query that evaluates all examples and reads the spec of every segment."""
    spec_bytes = max(segment.size_bytes for segment in timeline.segments)
    return spec.estimated_evaluation_us / 1e6 + _estimate_validation_seconds(
        len(timeline.segments), spec_bytes
    )


def estimate_query_seconds(spec: Spec, state_bytes: int) -> float:
    """Estimate a query that exports the weights or the data."""
    return state_bytes * OUTPUT_SECONDS_PER_BYTE + 10 * estimate_load_seconds(spec)


def estimate_prediction_seconds(spec: Spec, input_bytes: int) -> float:
    # A value takes at least two bytes of JSON, and a run that cannot predict fails at once.
    if not isinstance(spec, TrainableSpec):
        return 0
    example_count = input_bytes // (2 * prod(spec.data.info.shape))
    output_seconds = example_count * spec.output_head.output_count * 4 * OUTPUT_SECONDS_PER_BYTE
    return (
        input_bytes / PARSED_BYTES_PER_SECOND
        + spec.layout.estimate_cost_us(example_count) / 1e6
        + output_seconds
    )


def _estimate_validation_seconds(spec_count: int, spec_bytes: int) -> float:
    return spec_count * (SECONDS_PER_SPEC + spec_bytes / PARSED_BYTES_PER_SECOND)


def estimate_load_seconds(spec: Spec) -> float:
    return spec.estimated_bytes / LOADED_BYTES_PER_SECOND


def predict_slice_seconds(spec: Spec, request: SliceRequest, render_seconds: float) -> float:
    """Return the likely duration of a slice, whereas `estimate_slice_seconds` returns an upper estimate.

    `render_seconds` is the time that previews of the request's visualizations take.
    """
    if request.full_resolution or (spec.is_sampled and spec.may_finish):
        return inf
    cost_us = STEP_COST_FACTOR * request.steps * spec.estimated_step_us + spec.estimated_cost_us
    seconds = cost_us / 1e6 + render_seconds + len(request.blob or b"") / STATE_BYTES_PER_SECOND
    return seconds + estimate_load_seconds(spec) * (request.blob is None or request.edited)


def estimate_slice_seconds(spec: Spec, request: SliceRequest) -> float:
    # A slice can exceed its time budget by one step and one evaluation.
    cost_us = spec.estimated_cost_us
    if request.full_resolution:
        cost_us += FULL_RESOLUTION_COST_FACTOR * len(request.visualizations) * spec.estimated_cost_us
    # A stop condition is checked against the exact metrics.
    is_scored = request.exact_metrics or request.exact_member_metrics
    if spec.is_sampled and ((request.full_resolution and not is_scored) or spec.may_finish):
        cost_us += spec.estimated_evaluation_us
    seconds = request.time_budget_seconds + cost_us / 1e6 + len(request.blob or b"") / STATE_BYTES_PER_SECOND
    return seconds + estimate_load_seconds(spec) * (request.blob is None or request.edited)
