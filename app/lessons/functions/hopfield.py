"""The Hopfield capacity experiment, for lesson formulas."""

from glassnet.core.labs.hopfield.capacity import CapacityConfig, measure_capacity

from . import register_lesson_function


@register_lesson_function
def recalled(units: int, per_unit: float) -> float:
    """Return the fraction of random patterns recalled by a network of `units` units storing `per_unit`
    patterns per unit.
    """
    return measure_capacity(CapacityConfig(units=int(units), per_unit=per_unit)).recalled
