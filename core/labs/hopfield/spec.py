"""Recall in a Hopfield network.

A step updates one unit, and each sweep updates all units in a new random order.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from glassnet.core.arrays import Array
from glassnet.core.definition import define_setting
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.rng import create_generator
from glassnet.core.runs.clock import Clock
from glassnet.core.runs.spec import Seed, Spec
from glassnet.core.runs.stack import Stack
from glassnet.core.runs.state import State

from .network import (
    LEARNING_RULES,
    LearningRule,
    compute_energy,
    compute_overlaps,
    flip_units,
    generate_random_patterns,
    is_fixed_point,
    is_unstable,
    update_unit,
)
from .patterns import UNIT_COUNT, Pattern, parse_pattern

MAX_PATTERN_COUNT = 24
# These are hashed into seeds, so a change would alter saved runs.
CORRUPTION_PURPOSE, RANDOM_PATTERNS_PURPOSE = "damage", "memories"


@lru_cache(maxsize=256)
def _get_update_order(seed: int, sweep: int) -> Array:
    return create_generator(seed, f"sweep {sweep}").permutation(UNIT_COUNT)


class HopfieldSpec(Spec):
    """An associative memory: its units update until a corrupted pattern converges to a stored one."""

    label = _("Hopfield network")
    formula = (
        r"W_{ij} = \frac{1}{N} \sum_\mu x^\mu_i x^\mu_j, \quad W_{ii} = 0",
        r"E = -\frac{1}{2} \sum_{ij} W_{ij} s_i s_j",
        r"s_i \leftarrow \mathrm{sign}(W_i \cdot s)",
    )
    default_visualizations = "memories", "recollection"
    stepwise = True

    kind: Literal["hopfield"] = "hopfield"
    memories: tuple[Pattern, ...] = Field(("heart", "cross", "face", "moon"), max_length=MAX_PATTERN_COUNT)
    random: Annotated[
        int,
        define_setting(
            _("Random patterns"),
            _("The number of additional random patterns to store."),
            (0, 30),
            ge=0,
            le=50,
        ),
    ] = 0
    rule: LearningRule = "hebb"
    wanted: int = Field(
        0, ge=0, description="The index of the pattern to corrupt and recall. Random ones come last."
    )
    flip_share: Annotated[
        float,
        define_setting(
            _("Flipped"), _("The fraction of the units that are flipped in the cue."), (0, 1), ge=0, le=1
        ),
    ] = 0.25
    erase_share: Annotated[
        float,
        define_setting(
            _("Erased"), _("The fraction of the pattern that is erased, from the bottom."), (0, 1), ge=0, le=1
        ),
    ] = 0
    attempt: int = Field(0, ge=0, lt=2**32, description="Seeds the choice of flipped units.")
    cue: Pattern | None = Field(None, description="An initial state that replaces the corrupted pattern.")
    seed: Seed = 0

    @cached_property
    def X(self) -> Array:
        generated_patterns = generate_random_patterns(
            create_generator(self.seed, RANDOM_PATTERNS_PURPOSE), self.random, UNIT_COUNT
        )
        return np.vstack([*map(parse_pattern, self.memories), generated_patterns])

    @cached_property
    def W(self) -> Array:
        return LEARNING_RULES[self.rule](self.X)

    def corrupt_target_pattern(self) -> Array:
        random = create_generator(self.seed, f"{CORRUPTION_PURPOSE} {self.attempt}")
        s = flip_units(random, self.X[self.wanted], self.flip_share)
        s[UNIT_COUNT - round(self.erase_share * UNIT_COUNT) :] = -1
        return s

    def get_unit_index(self, step: int) -> int:
        sweep, index = divmod(step, UNIT_COUNT)
        return int(_get_update_order(self.seed, sweep)[index])

    def apply_updates(self, s: Array, steps: range) -> Array:
        s = s.copy()
        for step in steps:
            update_unit(self.W, s, self.get_unit_index(step))
        return s

    def compute_metrics(self, s: Array) -> dict[str, float]:
        return {
            "energy": compute_energy(self.W, s),
            "overlap": compute_overlaps(self.X, s)[self.wanted],
            "wrong": np.sum(s != self.X[self.wanted]),
            "restless": np.sum(is_unstable(s, self.W @ s)),
            "held": self.stable_pattern_count,
        }

    @cached_property
    def stable_pattern_count(self) -> int:
        """The number of distinct stable patterns. A pattern and its inverse count as one."""
        stable_patterns = self.X[is_fixed_point(self.W, self.X)]
        return len({(x * x[0]).tobytes() for x in stable_patterns})

    def create_initial_arrays(self) -> Mapping[str, Array]:
        return {"s": parse_pattern(self.cue) if self.cue else self.corrupt_target_pattern()}

    @classmethod
    def create_stack(cls, specs: Sequence[Self], states: Sequence[State]) -> Stack:
        return HopfieldStack(specs[0], states)

    def get_weights(self, state: State) -> dict[str, Array]:
        return {"W": self.W, "s": state.arrays["s"]}

    def with_weight(self, state: State, name: str, index: Sequence[int], value: float) -> State:
        raise InputError(
            "name", _("These weights are computed from the stored patterns. Change the patterns or the cue.")
        )

    @property
    def may_finish(self) -> bool:
        return True

    def is_finished(self, state: State) -> bool:
        return state.metrics["restless"] == 0 or super().is_finished(state)

    @property
    def metric_names(self) -> Sequence[str]:
        return "energy", "overlap", "wrong", "restless", "held"

    @property
    def metadata(self) -> dict[str, Any]:
        return {"units": UNIT_COUNT, "most_memories": MAX_PATTERN_COUNT}

    @property
    def restart_key(self) -> object:
        return self.model_dump(exclude={"target"})

    @property
    def estimated_bytes(self) -> int:
        return 150_000

    @model_validator(mode="after")
    def _validate_target_index(self) -> Self:
        pattern_count = len(self.memories) + self.random
        if not pattern_count:
            raise InputError("memories", _("Store at least one pattern."))
        if self.wanted >= pattern_count:
            error_message = _("Expected a pattern index from 0 to {last}. Received {received}.")
            raise InputError("wanted", error_message, last=pattern_count - 1, received=self.wanted)
        return self


class HopfieldStack(Stack):
    """A stack with exactly one member, since each network updates its units in its own order."""

    def __init__(self, spec: HopfieldSpec, states: Sequence[State]) -> None:
        super().__init__(states)
        self.spec, self.s = spec, states[0].arrays["s"]

    def run_steps(self, clocks: Sequence[Clock], steps: int) -> None:
        self.s = self.spec.apply_updates(self.s, range(clocks[0].step, clocks[0].step + steps))

    def get_arrays(self) -> Mapping[str, Array]:
        return {"s": self.s[None]}

    def compute_metrics(self) -> Mapping[str, Array]:
        return {name: np.array([score], float) for name, score in self.spec.compute_metrics(self.s).items()}
