"""Early stopping: keep the state with the lowest validation loss, and return to its weights at the end."""

from .spec import Spec
from .state import State


def track_best_state(spec: Spec, previous_state: State, current_state: State) -> State:
    """Returns `current_state` with the best state so far.

    If the run stops here, the best weights are restored.
    """
    target, best = spec.target, previous_state.best
    if target is None or target.patience is None or target.suspended or current_state.status == "diverged":
        return current_state
    if current_state.clock.position:
        return current_state._replace(best=best)
    evaluated_state = spec.with_exact_metrics(current_state)
    if best is None or evaluated_state.metrics["validation_loss"] < best.metrics["validation_loss"]:
        best = evaluated_state
    state = current_state._replace(best=best)
    if not should_stop_early(spec, state):
        return state
    return spec.resume(state._replace(arrays=best.arrays))


def should_stop_early(spec: Spec, state: State) -> bool:
    """Whether an active early-stopping target has reached its `patience` or its `epoch`."""
    target, epoch = spec.target, state.clock.epoch
    if target is None or target.patience is None or target.suspended or state.best is None:
        return False
    return epoch - state.best.clock.epoch >= target.patience or epoch >= (target.epoch or epoch + 1)
