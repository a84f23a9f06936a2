"""The McCulloch-Pitts neuron (1943): a threshold on the number of active inputs, with no weights or
learning.
"""

from itertools import product
from typing import Annotated

import numpy as np
from pydantic import Field

from glassnet.core.arrays import Array
from glassnet.core.definition import Model

from .truth_tables import build_standard_tables, find_table_name, list_input_rows

MAX_INPUT_COUNT = 3


class McCullochPitts(Model):
    """A neuron that fires if at least `threshold` excitatory inputs are 1 and all inhibitory inputs are 0."""

    inhibitory: Annotated[tuple[bool, ...], Field(min_length=1, max_length=MAX_INPUT_COUNT)]
    threshold: Annotated[int, Field(ge=0, le=MAX_INPUT_COUNT + 1)]

    def compute_outputs(self, x: Array) -> tuple[Array, Array, Array]:
        inhibitory = np.array(self.inhibitory)
        total = x[:, ~inhibitory].sum(axis=1)
        is_inhibited = x[:, inhibitory].sum(axis=1) > 0
        y = (total >= self.threshold) & ~is_inhibited
        return total, is_inhibited, y

    @property
    def table(self) -> tuple[int, ...]:
        *_, y = self.compute_outputs(list_input_rows(len(self.inhibitory)))
        return tuple(y.astype(int).tolist())

    @property
    def hyperplane(self) -> tuple[list[int], float]:
        """The w and b of an equivalent perceptron, whose boundary lies halfway between two integer sums.

        An inhibitory weight is negative enough to prevent firing when all excitatory inputs are 1.
        """
        inhibitory_weight = min(-1, self.threshold - self.inhibitory.count(False) - 1)
        return [
            inhibitory_weight if is_inhibitory else 1 for is_inhibitory in self.inhibitory
        ], 0.5 - self.threshold


class EvaluatedRow(Model):
    x: list[int]
    sum: int
    vetoed: bool
    y: int


class ComputableFunction(McCullochPitts):
    """A neuron's parameters, and the truth table that they compute."""

    outputs: tuple[int, ...]


class NeuronAnalysis(Model):
    table: tuple[int, ...]
    name: str | None
    rows: list[EvaluatedRow]
    weights: list[int]
    bias: float
    repertoire: list[ComputableFunction]
    named: dict[str, tuple[int, ...]]


def list_computable_functions(input_count: int) -> list[ComputableFunction]:
    """Returns every function that a neuron with `input_count` inputs can compute, found by
    exhaustive search.
    """
    functions_by_table: dict[tuple[int, ...], ComputableFunction] = {}
    for inhibitory, threshold in product(product([False, True], repeat=input_count), range(input_count + 2)):
        table = McCullochPitts(inhibitory=inhibitory, threshold=threshold).table
        functions_by_table.setdefault(
            table, ComputableFunction(inhibitory=inhibitory, threshold=threshold, outputs=table)
        )
    return list(functions_by_table.values())


def analyze_neuron(unit: McCullochPitts) -> NeuronAnalysis:
    x = list_input_rows(len(unit.inhibitory))
    row_values = zip(*(array.tolist() for array in (x, *unit.compute_outputs(x))), strict=True)
    weights, bias = unit.hyperplane
    return NeuronAnalysis(
        table=unit.table,
        name=find_table_name(unit.table),
        rows=[
            EvaluatedRow(x=row, sum=total, vetoed=is_inhibited, y=y)
            for row, total, is_inhibited, y in row_values
        ],
        weights=weights,
        bias=bias,
        repertoire=list_computable_functions(len(unit.inhibitory)),
        named=build_standard_tables(len(unit.inhibitory)),
    )
