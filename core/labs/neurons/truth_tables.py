"""Truth tables: outputs in binary counting order, with x₁ as the most significant bit."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from glassnet.core.arrays import Array


def list_input_rows(input_count: int) -> Array:
    """Returns every combination of `input_count` binary inputs, with shape `(2**input_count,
    input_count)`.
    """
    return np.array(list(product([0, 1], repeat=input_count)))


def count_inputs(table: Sequence[int]) -> int:
    return len(table).bit_length() - 1


def build_standard_tables(input_count: int) -> dict[str, tuple[int, ...]]:
    """Returns the truth tables of the standard Boolean functions of `input_count` inputs, by name."""
    if input_count == 1:
        return {"NOT": (1, 0)}
    active_count = list_input_rows(input_count).sum(axis=1)
    outputs_by_name = {
        "AND": active_count == input_count,
        "OR": active_count > 0,
        "NAND": active_count < input_count,
        "NOR": active_count == 0,
        "XOR": active_count % 2 == 1,
        "XNOR": active_count % 2 == 0,
    }
    if input_count > 2:
        outputs_by_name["MAJORITY"] = active_count > input_count / 2
    return {name: tuple(y.astype(int).tolist()) for name, y in outputs_by_name.items()}


def find_table_name(table: Sequence[int]) -> str | None:
    return next(
        (
            name
            for name, outputs in build_standard_tables(count_inputs(table)).items()
            if outputs == tuple(table)
        ),
        None,
    )
