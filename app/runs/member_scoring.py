"""Computes a large comparison's exact metrics in one job per member, so that no job takes longer than one
network's evaluation may.
"""

from collections.abc import Mapping
from functools import partial

from glassnet.core.runs.comparison import Comparison
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State
from glassnet.core.runs.trainable_spec import MAX_EVALUATION_COST_US

from ..workers.scheduler import Account, Job, Scheduler
from ..workers.spec_cache import SerializedSpec
from .worker_tasks import run_queries


def list_separately_scored_runs(spec: Spec) -> tuple[Spec, ...]:
    """Return the members of `spec` if scoring them together would exceed the limit, and otherwise none."""
    is_large = spec.is_sampled and spec.estimated_evaluation_us > MAX_EVALUATION_COST_US
    return spec.runs if isinstance(spec, Comparison) and is_large else ()


async def score_member(
    scheduler: Scheduler,
    account: Account,
    serialized_spec: SerializedSpec,
    blob: bytes,
    index: int,
    run: Spec,
) -> Mapping[str, float]:
    item = blob, partial(_compute_member_metrics, index)
    job = Job(
        run_queries, serialized_spec, item, account, estimated_seconds=run.estimated_evaluation_us / 1e6
    )
    metrics: Mapping[str, float] = await scheduler.submit(job)
    return metrics


def _compute_member_metrics(index: int, spec: Comparison, state: State) -> Mapping[str, float]:
    return spec.runs[index].compute_exact_metrics(state.members[index])
