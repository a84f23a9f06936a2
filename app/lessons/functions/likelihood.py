"""The likelihood of a classifier, independent of the loss that it trains with."""

from ..run_context import RunContext
from . import register_lesson_function


@register_lesson_function
def compute_cross_entropy(run: RunContext) -> float:
    """Return the mean of -ln p(target class) over the training set.

    `run` needs a sigmoid or softmax output.
    """
    spec = run.spec.with_changes({"loss": "cross_entropy", "target": None})
    return float(RunContext(spec, spec.resume(run.state))["train_loss"])
