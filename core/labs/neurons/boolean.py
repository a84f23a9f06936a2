"""Which Boolean functions one perceptron can compute, and a network that computes any of them."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, product
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from glassnet.core.arrays import Array
from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from .truth_tables import build_standard_tables, count_inputs, find_table_name, list_input_rows

VALID_TABLE_LENGTHS = 2, 4, 8, 16
MAX_WEIGHT = 3  # sufficient for four inputs: every table that these weights cannot compute has a `Conflict`


class TruthTable(Model):
    table: tuple[Literal[0, 1], ...] = Field(examples=[[0, 1, 1, 0]])

    @model_validator(mode="after")
    def _validate_length(self) -> Self:
        if len(self.table) not in VALID_TABLE_LENGTHS:
            error_message = _(
                "Expected 2, 4, 8 or 16 outputs: one for each row, for 1 to 4 inputs. Received {received}."
            )
            raise InputError("table", error_message, received=len(self.table))
        return self


def apply_threshold(a: Array) -> Array:
    return (a >= 0).astype(int)


@cache
def enumerate_perceptrons(input_count: int) -> dict[tuple[int, ...], tuple[list[int], int]]:
    """Maps each linearly separable truth table to the smallest integer w and b that compute it."""
    x = list_input_rows(input_count)
    candidate_weights = product(range(-MAX_WEIGHT, MAX_WEIGHT + 1), repeat=input_count)
    weights_by_table: dict[tuple[int, ...], tuple[list[int], int]] = {}
    for w in sorted(candidate_weights, key=lambda w: sum(map(abs, w))):
        sums = x @ w
        for b in sorted(range(-sums.max() - 1, -sums.min() + 1), key=abs):
            weights_by_table.setdefault(tuple(apply_threshold(sums + b).tolist()), (list(w), b))
    return weights_by_table


class Conflict(Model):
    """Proof that a table is not linearly separable: two rows with output 1 and two with output 0, whose
    inputs have equal sums.

    For any weights, w·x + b has the same total over both pairs. But that total would have to be at least 0
    for one pair, and below 0 for the other.
    """

    on: tuple[int, int]
    off: tuple[int, int]


@cache
def list_equal_sum_pairs(input_count: int) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """Returns all pairs of row pairs whose inputs have equal sums, in order of increasing Hamming
    distance.
    """
    row_pairs = sorted(
        combinations(range(2**input_count), 2), key=lambda pair: (pair[0] ^ pair[1]).bit_count()
    )
    # The sum of two rows is 2 where both have a 1, and 1 where they differ.
    return [
        ((a, b), (c, d)) for (a, b), (c, d) in combinations(row_pairs, 2) if (a & b, a ^ b) == (c & d, c ^ d)
    ]


def find_conflict(table: Sequence[int]) -> Conflict | None:
    for (a, b), (c, d) in list_equal_sum_pairs(count_inputs(table)):
        if table[a] == table[b] != table[c] == table[d]:
            return Conflict(on=(a, b), off=(c, d)) if table[a] else Conflict(on=(c, d), off=(a, b))
    return None


class LookupNetwork(Model):
    """A two-layer network that computes a truth table.

    `sums`, `hidden` and `outputs` have an entry for each row of the table.
    """

    W1: list[list[int]]
    b1: list[int]
    W2: list[int]
    b2: int
    sums: list[list[int]]
    hidden: list[list[int]]
    outputs: list[int]


def build_lookup_network(table: Sequence[int]) -> LookupNetwork:
    """Builds a network in which each hidden perceptron fires for exactly one row, and the output weights are
    `table`.
    """
    x = list_input_rows(count_inputs(table))
    W1 = 2 * x - 1  # +1 where the unit's row has a 1, and −1 where it has a 0
    b1 = -x.sum(axis=1)  # so that only the unit's own row reaches a sum of 0
    W2, b2 = np.array(table), -1
    a = x @ W1.T + b1
    h = apply_threshold(a)
    y = apply_threshold(h @ W2 + b2)
    arrays = {"W1": W1, "b1": b1, "W2": W2, "sums": a, "hidden": h, "outputs": y}
    return LookupNetwork(b2=b2, **{name: array.tolist() for name, array in arrays.items()})


class TruthTableAnalysis(Model):
    separable: bool
    name: str | None
    rows: list[list[int]]
    weights: list[int] | None
    bias: int | None
    sums: list[int] | None
    conflict: Conflict | None
    network: LookupNetwork
    separable_count: int
    function_count: int
    named: dict[str, tuple[int, ...]]


def analyze_truth_table(function: TruthTable) -> TruthTableAnalysis:
    table, input_count = function.table, count_inputs(function.table)
    x = list_input_rows(input_count)
    w, b = enumerate_perceptrons(input_count).get(table, (None, None))
    return TruthTableAnalysis(
        separable=w is not None,
        name=find_table_name(table),
        rows=x.tolist(),
        weights=w,
        bias=b,
        sums=None if w is None or b is None else (x @ w + b).tolist(),
        conflict=find_conflict(table),
        network=build_lookup_network(table),
        separable_count=len(enumerate_perceptrons(input_count)),
        function_count=2 ** len(table),
        named=build_standard_tables(input_count),
    )
