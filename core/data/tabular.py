"""Tabular datasets: one column is the target, and some of the others are the inputs."""

import pickle
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from math import isnan
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, ValidationInfo, model_validator

from .. import rng
from ..arrays import MAX_MAGNITUDE, Array
from ..definition import iter_models
from ..errors import InputError
from ..i18n import _
from ..tables.dates import format_date
from ..tables.defaults import find_unambiguous_target, suggest_inputs, suggest_task
from ..tables.reader import read_table
from ..tables.registry import TableFinder, table_resolver
from ..tables.table import MAX_COLUMN_COUNT, MAX_LEVEL_COUNT, Column, Outline, Table
from ..tables.target_leakage import find_leaking_columns
from ..tables.values import parse_value
from .dataset import Dataset, DatasetInfo, TestFraction

BUNDLED_DIRECTORY = Path(__file__).parent / "bundled"
SHARED_SIZE_THRESHOLD = 200_000  # in input values: rows × features
MISSING_LEVEL = ""  # the category that represents a missing value
UPLOAD_NOT_FOUND_MESSAGE = _(
    "The upload was not found, or belongs to someone else. Upload the file yourself, or ask your teacher to"
    " share it with the room."
)


class Tabular(Dataset):
    """A dataset whose examples are table rows: the selected columns, with each category encoded as its level
    index.

    A missing number or date is NaN, which `Split` imputes. A missing category is `MISSING_LEVEL`.
    """

    group, scales_targets = "table", True
    name: str
    target: str = Field("", description="The column to predict. Required unless it can be inferred.")
    columns: tuple[str, ...] = Field(
        (),
        max_length=MAX_COLUMN_COUNT,
        description="The input columns. Defaults to all other usable columns.",
    )
    task: Literal["classification", "regression"] = Field(
        "classification", description="Defaults to the task inferred from the target column."
    )
    test_share: TestFraction = 0.2
    missing: Literal["impute", "drop"] = Field(
        "impute", description="Whether a row with a missing input is imputed or dropped."
    )
    near_constant: Literal["clip", "standardize"] = Field(
        "clip", description="How `standardize` treats an input that has one value in nearly all rows."
    )

    @classmethod
    def find_table(cls, fields: dict[str, Any], find_table: TableFinder | None = None) -> Table:
        return load_bundled_table(cls.model_fields["name"].default)

    @cached_property
    def table(self) -> Table:
        return self.find_table(dict(self))

    @cached_property
    def selected_columns(self) -> list[Column]:
        """The input columns, followed by the target column."""
        columns_by_name = {column.name: column for column in self.table.outline.columns}
        return [columns_by_name[name] for name in (*self.columns, self.target)]

    @cached_property
    def info(self) -> DatasetInfo:
        count, shape = int(self._retained_row_mask.sum()), (len(self.columns),)
        if self.task == "regression":
            return DatasetInfo(count, shape, targets=1)
        return DatasetInfo(count, shape, classes=len(self.selected_columns[-1].levels))

    @property
    def is_shared(self) -> bool:
        return self.info.count * self.input_shape[0] > SHARED_SIZE_THRESHOLD

    @property
    def dropped_row_count(self) -> int:
        return self.table.outline.rows - self.info.count

    @cached_property
    def partition_key(self) -> object:
        return self.table.outline, self._retained_row_mask.tobytes()

    @property
    def available_inputs(self) -> list[Any]:
        return []

    @cached_property
    def levels(self) -> list[tuple[Any, ...]]:
        return [
            (*column.levels, *[MISSING_LEVEL] * self._is_imputed(column)) if column.type == "category" else ()
            for column in self.selected_columns[:-1]
        ]

    @cached_property
    def indicated_columns(self) -> list[int]:
        """The indices of the numeric and date columns that get a missing-value indicator as a
        second input.
        """
        pairs = enumerate(zip(self.selected_columns[:-1], self.levels, strict=True))
        return [index for index, (column, levels) in pairs if self._is_imputed(column) and not levels]

    @property
    def imputed_columns(self) -> list[str]:
        return [column.name for column in self.selected_columns[:-1] if self._is_imputed(column)]

    @property
    def clips_near_constant(self) -> bool:
        return self.near_constant == "clip"

    @property
    def column_names(self) -> list[str]:
        return list(self.columns)

    @cached_property
    def input_names(self) -> list[str]:
        pairs = zip(self.columns, self.levels, strict=True)
        names = [
            input_name
            for name, levels in pairs
            for input_name in [f"{name} = {v or '?'}" for v in levels] or [name]
        ]
        return names + [f"{self.columns[index]} = ?" for index in self.indicated_columns]

    @property
    def input_shape(self) -> tuple[int, ...]:
        return (sum(len(levels) or 1 for levels in self.levels) + len(self.indicated_columns),)

    @property
    def target_names(self) -> list[str]:
        return [self.target]

    @property
    def class_labels(self) -> list[str]:
        levels = self.selected_columns[-1].levels if self.info.classes else ()
        return [level if isinstance(level, str) else str(level).removesuffix(".0") for level in levels]

    def load_examples(self, random: Generator) -> tuple[Array, Array]:
        # This spec may have been copied from a process that loaded only the table's outline.
        table = self.table if self.table.cells else self.find_table(dict(self))
        missing_codes = tuple(len(levels) - 1 if levels else np.nan for levels in self.levels)
        x, y = select_rows(table, tuple(self._column_indices), tuple(self._required_columns), missing_codes)
        if self.task == "regression":
            return x, y[:, None]
        target = self.selected_columns[-1]
        return x, (np.searchsorted(target.levels, y) if target.type == "number" else y.astype(np.intp))

    def compute_features(self, x: Array) -> Array:
        """One-hot encodes the categorical columns, and appends the missing-value indicators."""
        if not any(self.levels) and not self.indicated_columns:
            return x
        pairs = zip(x.T, self.levels, strict=True)
        inputs = [v.round()[:, None] == np.arange(len(levels)) if levels else v for v, levels in pairs]
        return np.column_stack([*inputs, np.isnan(x[:, self.indicated_columns])]) * 1.0

    def compute_extent(self, x: Array) -> Array:
        pairs = zip(super().compute_extent(x), self.levels, strict=True)
        return np.array([(-0.49, len(levels) - 0.51) if levels else span for span, levels in pairs])

    def read_examples(self, x: Any) -> Array:
        """Converts the rows `x` to an array. A value may be a number, or text in the table's own format."""
        rows = x.tolist() if isinstance(x, np.ndarray) else x
        if not (isinstance(rows, list | tuple) and rows and all(isinstance(r, list | tuple) for r in rows)):
            return super().read_examples(x)
        if any(len(row) != len(self.columns) for row in rows):
            raise InputError("x", _("Each row needs these values: {names}."), names=", ".join(self.columns))
        return np.array(
            [[self.read_value(*indexed_value) for indexed_value in enumerate(row)] for row in rows], float
        )

    def read_value(self, index: int, value: Any) -> float:
        column, levels = self.selected_columns[index], self.levels[index]
        number = parse_value(value, column, self.table.outline.reading.decimal)
        if abs(number) > MAX_MAGNITUDE:
            error_message = _("Expected only numbers between −{limit} and {limit}. Received {received}.")
            raise InputError("x", error_message, limit=MAX_MAGNITUDE, received=f"{number:g}")
        if isnan(number) and self.missing == "drop":
            raise InputError("x", _("A value is required for “{name}”."), name=column.name)
        return len(levels) - 1 if isnan(number) and MISSING_LEVEL in levels else number

    def format_value(self, index: int, value: float) -> str | float:
        """Formats a value of column `index` for export.

        `index` may also be that of the target, which follows the inputs.
        """
        is_date = self.selected_columns[index].type == "date" and not isnan(value)
        return format_date(value) if is_date else super().format_value(index, value)

    def format_editable_value(self, index: int, value: float) -> str | float:
        text = super().format_editable_value(index, value)
        uses_decimal_comma = (
            self.selected_columns[index].decimal or self.table.outline.reading.decimal
        ) == "comma"
        return text.replace(".", ",") if isinstance(text, str) and uses_decimal_comma else text

    def find_leaking_inputs(self) -> list[str]:
        """Returns the names of the input columns that leak the target.

        Requires the table's values to be loaded.
        """
        x, y = self.load_examples(rng.create_generator(0, "data"))
        indices = find_leaking_columns(x, y, [*map(len, self.levels)], self.task == "classification")
        return [self.columns[index] for index in indices]

    def _is_imputed(self, column: Column) -> bool:
        return self.missing == "impute" and column.missing_count > 0

    @property
    def _required_columns(self) -> list[int]:
        """The indices of the columns in which a missing value causes the row to be dropped."""
        return self._column_indices if self.missing == "drop" else self._column_indices[-1:]

    @property
    def _retained_row_mask(self) -> Array:
        return self.table.find_complete_rows(self._required_columns)

    @cached_property
    def _column_indices(self) -> list[int]:
        index_by_name = {column.name: index for index, column in enumerate(self.table.outline.columns)}
        return [index_by_name[column.name] for column in self.selected_columns]

    @model_validator(mode="before")
    @classmethod
    def _apply_defaults(cls, raw_input: Any, info: ValidationInfo) -> Any:
        if not isinstance(raw_input, dict):
            return raw_input
        outline = cls.find_table(raw_input, info.context).outline
        usable_columns_by_name = {column.name: column for column in outline.columns if column.is_usable}
        if len(usable_columns_by_name) < 2:
            raise create_unusable_table_error(outline)
        if (target_name := raw_input.get("target", find_unambiguous_target(outline))) is None:
            error_message = _("The target column cannot be inferred from the table. Choose one of {names}.")
            raise InputError("target", error_message, names=", ".join(usable_columns_by_name))
        if not isinstance(target_name, str) or target_name not in usable_columns_by_name:
            raise InputError("target", _("Choose one of {names}."), names=", ".join(usable_columns_by_name))
        defaults = {"target": target_name, "columns": suggest_inputs(outline, target_name)}
        return (
            defaults | {"task": suggest_task(usable_columns_by_name[target_name], outline.rows)} | raw_input
        )

    @model_validator(mode="after")
    def _validate_selection(self) -> Self:
        usable_names = [column.name for column in self.table.outline.columns if column.is_usable]
        usable_names.remove(self.target)
        if not 0 < len(self.columns) == len(set(self.columns) & set(usable_names)):
            raise InputError(
                "columns", _("Choose at least one of {names}, each once."), names=", ".join(usable_names)
            )
        target = self.selected_columns[-1]
        if self.task == "regression" and target.type == "category":
            error_message = _("“{name}” is categorical. Choose classification, or a numeric column.")
            raise InputError("task", error_message, name=target.name)
        if self.task == "classification" and len(target.levels) < 2:
            error_message = _(
                "Classification needs 2 to {max} classes, and “{name}” has {count} different values."
            )
            raise InputError(
                "task", error_message, max=MAX_LEVEL_COUNT, name=target.name, count=target.distinct
            )
        if self.info.count < 2:
            sparsest_column = max(
                self.selected_columns if self.missing == "drop" else [target],
                key=lambda column: column.missing_count,
            )
            error_message = _(
                "Fewer than two rows have no missing values. Add rows, or exclude the column “{name}”."
            )
            raise InputError("columns", error_message, name=sparsest_column.name)
        return self


class Iris(Tabular):
    """150 irises of three species, each with four measurements. From R. A. Fisher (CC BY 4.0)."""

    label = _("Iris")
    name: Literal["iris"] = "iris"


class Wine(Tabular):
    """178 wines of three grapes, each with 13 measures. From S. Aeberhard and M. Forina (CC BY 4.0)."""

    label = _("Wine")
    name: Literal["wine"] = "wine"


class Penguins(Tabular):
    """344 penguins of three species, with categorical columns and missing values. From K. Gorman and Palmer
    Station (CC0).
    """

    label = _("Penguins")
    name: Literal["penguins"] = "penguins"


class Upload(Tabular):
    """A table from a file of your own."""

    label = _("Your table")
    name: Literal["upload"] = "upload"
    id: str

    @classmethod
    def find_table(cls, fields: dict[str, Any], find_table: TableFinder | None = None) -> Table:
        id = fields.get("id")
        if not isinstance(id, str) or (table := (find_table or table_resolver.get())(id)) is None:
            raise InputError("id", UPLOAD_NOT_FOUND_MESSAGE)
        return table

    def model_post_init(self, find_table: TableFinder | None, /) -> None:
        """Caches `table` using the validation context, which later validators and properties cannot
        access.
        """
        if find_table:
            self.__dict__["table"] = self.find_table(dict(self), find_table)


def create_unusable_table_error(outline: Outline) -> InputError:
    """Creates the error for a table that lacks a usable target or input."""
    column = max(
        (candidate for candidate in outline.columns if not candidate.is_usable),
        key=lambda candidate: candidate.distinct,
    )
    if column.type == "text":
        error_message = _(
            "“{name}” is free text, which a network cannot read, and the table has no other input. "
            "Add columns of numbers or categories, such as how often some words occur in the text."
        )
    elif column.distinct:
        error_message = _(
            "“{name}” has more than {max} categories, and the table has no other input. "
            "Group its values into fewer, or add a column of numbers."
        )
    else:
        error_message = _("“{name}” has no values. A table needs a target and at least one input.")
    return InputError("columns", error_message, name=column.name, max=MAX_LEVEL_COUNT)


@lru_cache(maxsize=2)  # cached, so that runs with different seeds share one copy
def select_rows(
    table: Table, columns: tuple[int, ...], required: tuple[int, ...], missing_codes: tuple[float, ...]
) -> tuple[Array, Array]:
    """Returns x and y of the rows that have no missing value in the `required` columns.

    `missing_codes` holds the value that replaces NaN in each input column.
    """
    retained_values = table.values[list(columns)].compress(table.find_complete_rows(list(required)), axis=1)
    x = np.ascontiguousarray(retained_values[:-1].T)
    np.copyto(x, missing_codes, where=np.isnan(x))
    return x, retained_values[-1].copy()


@cache
def load_bundled_table(name: str) -> Table:
    # The browser's runtime lacks the readers' libraries, so the server gives it the parsed table instead.
    if (parsed_path := BUNDLED_DIRECTORY / f"{name}.pickle").exists():
        return pickle.loads(parsed_path.read_bytes())
    return read_table((BUNDLED_DIRECTORY / f"{name}.csv").read_bytes())


def iter_upload_ids(value: object) -> Iterator[str]:
    """Yields the ids of the uploads that a spec refers to, at any depth."""
    return (upload.id for upload in _iterate_uploads(value))


def collect_tables(value: object) -> dict[str, Table]:
    """Returns the tables of the uploads that the validated spec `value` uses, by id."""
    return {upload.id: upload.table for upload in _iterate_uploads(value)}


def _iterate_uploads(value: object) -> Iterator[Upload]:
    return (model for model in iter_models(value) if isinstance(model, Upload))
