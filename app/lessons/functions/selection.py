"""Model selection among the runs of a comparison."""

from glassnet.core.runs.metrics import get_metric

from ..run_context import RunContext
from . import register_lesson_function


@register_lesson_function
def select_best(comparison: RunContext, metric: str) -> list[RunContext]:
    """Return every member of `comparison` that has the best value of `metric`."""
    members: list[RunContext] = comparison["members"]
    select_best_value = max if get_metric(metric).is_higher_better else min
    best_value = select_best_value(member[metric] for member in members)
    return [member for member in members if member[metric] == best_value]
