"""Lesson functions for the stateless labs. Each has the same input and output as its REST route."""

from typing import Any

from glassnet.core.labs.backprop.config import BackpropConfig
from glassnet.core.labs.backprop.trace import trace_backprop
from glassnet.core.labs.neurons.boolean import TruthTable, analyze_truth_table
from glassnet.core.labs.neurons.mcculloch_pitts import McCullochPitts, analyze_neuron
from glassnet.core.labs.neurons.universal_approximation import build_tower_construction
from glassnet.core.runs.network_spec import NetworkSpec

from ..run_context import RunContext
from . import register_lesson_function


@register_lesson_function
def mcculloch_pitts(setup: dict[str, Any], **changes: Any) -> dict[str, Any]:
    return analyze_neuron(McCullochPitts.model_validate(setup | changes)).model_dump(mode="json")


@register_lesson_function
def boolean(setup: dict[str, Any] | list[int]) -> dict[str, Any]:
    """Analyze the linear separability of `setup`, which is a lab configuration or a list of truth-table
    outputs.
    """
    table = TruthTable.model_validate(setup if isinstance(setup, dict) else {"table": setup})
    return analyze_truth_table(table).model_dump(mode="json")


@register_lesson_function
def towers(run: RunContext) -> dict[str, Any]:
    if not isinstance(run.spec, NetworkSpec):
        raise TypeError("towers() takes a network")
    return build_tower_construction(run.spec).model_dump(mode="json")


@register_lesson_function
def backprop(setup: dict[str, Any], **changes: Any) -> dict[str, Any]:
    return trace_backprop(BackpropConfig.model_validate(setup | changes))
