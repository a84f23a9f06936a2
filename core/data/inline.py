"""A dataset whose examples are embedded in the spec."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field, model_validator

from ..arrays import Array
from ..errors import InputError
from ..i18n import _
from ..raw_json import NumberArray
from .dataset import Dataset, DatasetInfo, Standardize, TestFraction

MAX_OUTPUT_COUNT = 1000


class Inline(Dataset):
    """Your own examples, as lists of numbers."""

    label, group = _("Custom data"), "own"
    name: Literal["inline"] = "inline"
    task: Literal["classification", "regression"] = "classification"
    x: NumberArray = Field(description="A row, or a [channels][height][width] image, for each example.")
    y: NumberArray = Field(description="A zero-based class, or a row of targets, for each example.")
    test_share: TestFraction = 0.0
    standardize: Standardize = False

    @model_validator(mode="before")
    @classmethod
    def _set_default_inputs(cls, raw_input: Any) -> Any:
        match raw_input:
            case {"x": [[int() | float()] | [int() | float(), _] as point, *_]}:
                return {"inputs": ("x1", "x2")[: len(point)]} | raw_input
        return raw_input

    @cached_property
    def info(self) -> DatasetInfo:
        x, y = self.to_arrays()
        if self.task == "regression":
            return DatasetInfo(len(x), x.shape[1:], targets=y.shape[1])
        return DatasetInfo(len(x), x.shape[1:], classes=max(2, int(y.max()) + 1))

    @property
    def partition_key(self) -> object:
        return self.x

    def load_examples(self, random: Generator) -> tuple[Array, Array]:
        return self.to_arrays()

    def to_arrays(self) -> tuple[Array, Array]:
        x, y = self.x.to_array(), self.y.to_array()
        if not 2 <= x.ndim <= 4 or not x.size:
            error_message = _(
                "Expected at least one example, each a row of numbers or an image. Received shape {received}."
            )
            raise InputError("x", error_message, received=list(x.shape))
        if len(y) != len(x):
            error_message = _("Expected one entry for each of the {count} examples. Received {received}.")
            raise InputError("y", error_message, count=len(x), received=len(y))
        if self.task == "regression":
            if y.ndim > 2 or not 0 < y[0].size <= MAX_OUTPUT_COUNT:
                error_message = _(
                    "Expected a row of 1 to {max} targets for each example. Received shape {received}."
                )
                raise InputError("y", error_message, max=MAX_OUTPUT_COUNT, received=list(y.shape))
            return x, y.reshape(len(y), -1)
        if y.ndim > 1 or not np.isin(y, range(MAX_OUTPUT_COUNT)).all():
            error_message = _(
                "Expected an integer class label from 0 to {last} for each example. For other targets, set"
                " the task to regression."
            )
            raise InputError("y", error_message, last=MAX_OUTPUT_COUNT - 1)
        return x, y.astype(np.intp)
