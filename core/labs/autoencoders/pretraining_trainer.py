"""Advances a pretraining run. Each stage is an ordinary run on a subset of the weights."""

from collections.abc import Mapping, Sequence

from glassnet.core.arrays import Array
from glassnet.core.runs.clock import Clock
from glassnet.core.runs.spec import Spec, register_trainer
from glassnet.core.runs.stack import Stack
from glassnet.core.runs.state import State

from .pretraining_spec import PretrainingSpec


def create_single_member_stack(spec: Spec, state: State) -> Stack:
    return spec.create_stack([spec], [state])


@register_trainer(PretrainingSpec)
class PretrainingStack(Stack):
    """Trains the active stages of one run.

    Frozen layers are not passed to an optimizer, so weight decay does not change them.
    """

    def __init__(self, specs: Sequence[PretrainingSpec], states: Sequence[State]) -> None:
        [spec], [state] = specs, states
        super().__init__([state])
        self.spec, self.clock = spec, state.clock
        self.max_chunk_steps = max(1, int(4000 / spec.layout.estimate_cost_us(spec.epoch_plan.batch_size)))
        self._start_active_stages(state.arrays)

    def run_steps(self, clocks: Sequence[Clock], steps: int) -> None:
        [clock] = clocks
        for stage, stack in self.active_stacks:  # a stage counts epochs from its own start
            stack.run_steps([clock._replace(epoch=clock.epoch - stage.epoch)], steps)
        self.clock = self.spec.epoch_plan.advance_clock(clock, steps)
        if self.spec.get_active_stages(self.clock) != [stage for stage, __ in self.active_stacks]:
            self._start_active_stages(self.merge_stage_arrays())

    def _start_active_stages(self, arrays: Mapping[str, Array]) -> None:
        """Creates a stack for each active stage.

        Inactive stages keep their weights, but not their optimizer state.
        """
        self.retained_arrays = {
            key: array for key, array in arrays.items() if key.endswith(("theta", "statistics"))
        }
        self.active_stacks = [
            (
                stage,
                create_single_member_stack(
                    self.spec.build_stage_spec(stage, arrays), stage.extract_state(arrays)
                ),
            )
            for stage in self.spec.get_active_stages(self.clock)
        ]

    def merge_stage_arrays(self) -> dict[str, Array]:
        arrays = self.retained_arrays | {"theta": self.retained_arrays["theta"].copy()}
        for stage, stack in self.active_stacks:
            trained_arrays = {
                name: array[0] for name, array in stack.get_arrays().items() if name != "statistics"
            }
            shared_theta = arrays["theta"][stage.span]
            shared_theta[...] = trained_arrays["theta"][: len(shared_theta)]
            if len(shared_theta) == len(trained_arrays["theta"]):
                del trained_arrays["theta"]
            arrays |= {f"{stage.name}/{name}": array for name, array in trained_arrays.items()}
        return arrays

    def get_arrays(self) -> Mapping[str, Array]:
        return {name: array[None] for name, array in self.merge_stage_arrays().items()}

    def compute_metrics(self) -> Mapping[str, Array]:
        state = State(self.merge_stage_arrays(), self.clock)
        return self.spec.compute_metrics(
            state, lambda spec, state: create_single_member_stack(spec, state).compute_metrics()
        )
