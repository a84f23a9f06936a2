"""Infers the type of each column, and converts its cells to values."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..i18n import _
from . import categories, dates, number_parsing
from .identifiers import is_numeric_id, is_text_id
from .number_parsing import NOTATION_SEPARATORS, NUL, is_missing_marker, is_number
from .region_detection import MAX_NAME_LENGTH, TableRegion
from .table import (
    MAX_INFERRED_CLASS_COUNT,
    MAX_LEVEL_COUNT,
    Cell,
    Column,
    ColumnOverride,
    ColumnType,
    DateOrder,
    Notation,
    ReadOptions,
)

SAMPLE_SIZE = 60  # the number of cells from which a column's type is inferred
MAX_MARKER_COUNT = 10  # the most missing-value markers that are reported for one column

# The notation of ambiguous numbers such as 1.234 and 1,234, keyed by the file's delimiter and the separator
# in the number. It applies if no column determines the notation.
DEFAULT_NOTATIONS: dict[tuple[str | None, str], Notation] = {
    **{(delimiter, "."): "point" for delimiter in (",", "\t", "|", " ", None)},
    (",", ","): "point",
    (";", ","): "comma",
}


class ParsedColumn(NamedTuple):
    column: Column
    values: Array
    format_value: Callable[[float], Cell]

    def format_rows(self, rows: slice) -> list[Cell]:
        return [None if np.isnan(value) else self.format_value(value) for value in self.values[rows].tolist()]


class RawColumn:
    """One column's text, and the type that is inferred from a sample of it."""

    def __init__(self, region: TableRegion, index: int, options: ReadOptions) -> None:
        self.index, self.name, self.heading = index, region.names[index], region.headings[index]
        self.text, self._row_numbers = region.columns[index], region.row_numbers
        self.override = options.columns.get(self.name, ColumnOverride())
        self.user_markers = [*options.missing, *(self.override.missing or ())]
        self._marker_keys = set(map(categories.get_category_key, self.user_markers))
        sample = [
            cell for cell in number_parsing.sample_cells(self.text, SAMPLE_SIZE) if not self.is_missing(cell)
        ]
        self.unit = number_parsing.find_unit(sample)
        self.type = self.override.type or self._infer_type(sample)

    @cached_property
    def cells(self) -> list[str]:
        return self.text.split(NUL)

    @cached_property
    def number_text(self) -> str:
        return number_parsing.remove_unit(number_parsing.normalize_width(self.text), self.unit)

    def is_user_marker(self, cell: str) -> bool:
        return bool(self._marker_keys) and categories.get_category_key(cell) in self._marker_keys

    def is_missing(self, cell: str) -> bool:
        return is_missing_marker(cell) or self.is_user_marker(cell)

    def locate_cell(self, row: int) -> dict[str, object]:
        """Returns the row number, column name and text of the cell at `row`, for an error message."""
        return {"row": self._row_numbers[row], "column": self.name, "cell": self.cells[row].strip()[:40]}

    def _infer_type(self, sample: list[str]) -> ColumnType:
        if sample and dates.DATE_HEADING.fullmatch(self.name) and all(map(dates.is_date, sample)):
            return "date"  # 20240131 and 45322 are numbers under any other heading
        if 2 * sum(is_number(number_parsing.remove_unit(cell, self.unit)) for cell in sample) >= len(sample):
            return "number"
        return "date" if 2 * sum(map(dates.is_date, sample)) > len(sample) else "category"


class ColumnParser:
    """Parses the columns of a table.

    A column with an ambiguous number notation or date order uses the one that the other columns determine.
    """

    def __init__(self, region: TableRegion, options: ReadOptions, delimiter: str | None) -> None:
        self.options, self.delimiter = options, delimiter
        if unknown_names := options.columns.keys() - set(region.names):
            error_message = _("Unknown name {name}. Choose one of {names}.")
            raise InputError("columns", error_message, name=min(unknown_names), names=", ".join(region.names))
        self._columns = [RawColumn(region, index, options) for index in range(len(region.names))]
        region.columns.clear()  # frees each column's text once that column is parsed
        self._notations = {
            raw.index: number_parsing.list_compatible_notations(raw.number_text)
            for raw in self._columns
            if raw.type == "number"
        }
        unambiguous_notations = {
            compatible_notations[0]
            for compatible_notations in self._notations.values()
            if len(compatible_notations) == 1
        }
        self.notation = options.decimal or (
            unambiguous_notations.pop() if len(unambiguous_notations) == 1 else None
        )
        self._date_orders = {
            raw.index: dates.list_date_orders(raw.text) for raw in self._columns if raw.type == "date"
        }

    def parse_columns(self) -> list[ParsedColumn]:
        parsed = []
        while self._columns:  # each column's separate cells are freed before the next one is split
            raw = self._columns.pop(0)
            parse = {"number": self._parse_numbers, "date": self._parse_dates}.get(raw.type)
            parsed.append((parse and parse(raw)) or parse_categories(raw))
        return parsed

    def _parse_numbers(self, raw: RawColumn) -> ParsedColumn | None:
        notation = self._choose_notation(raw)
        values = number_parsing.parse_numbers(raw.number_text, notation)
        if raw.user_markers:  # compared by value, so that -200 also matches -200.0
            for marker_notation in NOTATION_SEPARATORS:
                values[
                    np.isin(values, number_parsing.parse_numbers(NUL.join(raw.user_markers), marker_notation))
                ] = np.nan
        error_message = _(
            "Row {row}, column “{column}”: “{cell}” is not a number like the others. Correct it, or specify"
            " whether such words are missing values or categories."
        )
        if (markers := self._check_unparsed(raw, values, error_message)) is None:
            return None
        levels = np.unique(values[~np.isnan(values)])
        column = describe_column(
            raw,
            values,
            type="number",
            distinct=len(levels),
            levels=levels.tolist() if len(levels) <= MAX_LEVEL_COUNT else [],
            is_id=not raw.unit and is_numeric_id(raw.heading, raw.index, values, len(levels)),
            markers=markers,
            unit=raw.unit,
            decimal=notation,
        )
        return ParsedColumn(column, values, float)

    def _choose_notation(self, raw: RawColumn) -> Notation:
        compatible_notations, text = self._notations[raw.index], raw.number_text
        if len(compatible_notations) == 1 and not self.options.decimal:
            return compatible_notations[0]
        if self.notation or not compatible_notations:
            return self.notation or max(
                NOTATION_SEPARATORS, key=lambda candidate: text.count(NOTATION_SEPARATORS[candidate][0])
            )
        if not (mark := re.search(r"[.,](?=\d)", text)):
            return "comma" if self.delimiter == ";" else "point"
        if default_notation := DEFAULT_NOTATIONS.get((self.delimiter, mark[0])):
            return default_notation
        error_message = _(
            "Row {row}, column “{column}”: “{cell}” may have a decimal mark or a thousands separator."
            " Specify whether the decimal mark is a point or a comma."
        )
        raise InputError("decimal", error_message, **raw.locate_cell(text.count(NUL, 0, mark.start())))

    def _parse_dates(self, raw: RawColumn) -> ParsedColumn | None:
        order = self._choose_date_order(raw)
        values = dates.parse_dates(raw.text, order)
        if raw.user_markers:
            values[[raw.is_user_marker(cell) for cell in raw.cells]] = np.nan
        error_message = _(
            "Row {row}, column “{column}”: “{cell}” is not a date like the others. Correct it, or specify"
            " whether such words are missing values or categories."
        )
        if (markers := self._check_unparsed(raw, values, error_message)) is None:
            return None
        distinct = len(np.unique(values[~np.isnan(values)]))
        column = describe_column(
            raw, values, type="date", distinct=distinct, markers=markers, date_order=order
        )
        return ParsedColumn(column, values, dates.format_date)

    def _choose_date_order(self, raw: RawColumn) -> DateOrder | None:
        if self.options.dates or (column_orders := self._date_orders[raw.index]) is None:
            return self.options.dates
        orders = column_orders or set().union(*filter(None, self._date_orders.values()))
        if len(orders) == 1:
            return next(iter(orders))
        row = next(k for k, cell in enumerate(raw.cells) if dates.list_date_orders(cell) is not None)
        error_message = _(
            "Row {row}, column “{column}”: “{cell}” may have the day or the month first. Specify the date"
            " order."
        )
        raise InputError("dates", error_message, **raw.locate_cell(row))

    def _check_unparsed(self, raw: RawColumn, values: Array, error_message: str) -> list[str] | None:
        """Returns the unparsed cells if all are missing values, or None if the column is categorical.

        A few text cells among numbers or dates are probably typos. Many or repeated ones are categories.
        """
        rows = np.flatnonzero(np.isnan(values)).tolist()
        counts = Counter(raw.cells[row] for row in rows)
        text_cells = {cell for cell in counts if not raw.is_missing(cell)}
        if raw.user_markers:  # a number that became NaN matched a marker by value, so it is not text
            text_cells = {
                cell for cell in text_cells if not is_number(number_parsing.remove_unit(cell, raw.unit))
            }
        markers = [cell for cell, _count in counts.most_common()]
        if not text_cells or raw.override.type:
            return markers
        text_cell_count, value_count = (
            sum(counts[text_cell] for text_cell in text_cells),
            len(values) - len(rows),
        )
        has_few_text_cells = (
            text_cell_count <= max(1, (text_cell_count + value_count) / 10) or len(text_cells) <= 3
        )
        distinct_count = len(text_cells) + len(np.unique(values[~np.isnan(values)]))
        are_repeated_labels = distinct_count <= MAX_INFERRED_CLASS_COUNT and text_cell_count > len(text_cells)
        if (
            self.options.words == "categories"
            or text_cell_count >= value_count
            or not has_few_text_cells
            or are_repeated_labels
        ):
            return None
        if self.options.words == "gaps":
            return markers
        raise InputError(
            "words",
            error_message,
            **raw.locate_cell(next(row for row in rows if raw.cells[row] in text_cells)),
        )


def parse_categories(raw: RawColumn) -> ParsedColumn:
    """Parses `raw` as a categorical or free-text column.

    Each category is named by its most frequent spelling.
    """
    cells = categories.normalize_spacing(raw.text).split(NUL)
    spellings = [cell for cell, _count in Counter(cells).most_common()]
    default_markers = categories.find_missing_markers(spellings) if raw.override.missing is None else {""}
    markers = dict.fromkeys(
        spelling for spelling in spellings if spelling in default_markers or raw.is_user_marker(spelling)
    )
    category_spellings = [spelling for spelling in spellings if spelling not in markers]
    keys = categories.list_category_keys(
        category_spellings, categories.is_case_significant(category_spellings)
    )
    names = dict(zip(reversed(keys), reversed(category_spellings), strict=True))
    indices = {key: index for index, key in enumerate(sort_categories(list(names)))}
    codes = dict(zip(category_spellings, map(indices.__getitem__, keys), strict=True))
    values = np.fromiter(map(codes.get, cells, repeat(np.nan)), float, len(cells))

    levels, value_count = [names[key] for key in indices], int(np.isfinite(values).sum())
    has_long_level = max(map(len, levels), default=0) > MAX_NAME_LENGTH
    is_text = raw.type == "text" or (
        not raw.override.type and (has_long_level or categories.is_free_text(levels, value_count))
    )
    column = describe_column(
        raw,
        values,
        type="text" if is_text else "category",
        distinct=len(levels),
        levels=[] if is_text or has_long_level or len(levels) > MAX_LEVEL_COUNT else levels,
        is_id=not (is_text or raw.override.type) and is_text_id(raw.heading, len(levels), value_count),
        markers=list(markers),
    )
    return ParsedColumn(column, values, lambda code: levels[int(code)][:MAX_NAME_LENGTH])


def sort_categories(keys: list[str]) -> list[str]:
    """Sorts `keys` numerically if all are integers, and otherwise lexicographically."""
    if len(keys) > MAX_LEVEL_COUNT:  # such a column cannot be used, so its order does not matter
        return keys
    are_integers = all(key.isdecimal() and len(key) < 19 for key in keys)
    return sorted(keys, key=int) if are_integers else sorted(keys)


def describe_column(raw: RawColumn, values: Array, markers: Sequence[str], **fields: Any) -> Column:
    unique_markers = [
        *dict.fromkeys(cell.strip()[:MAX_NAME_LENGTH] for cell in markers[: 2 * MAX_MARKER_COUNT])
    ]
    base_fields = {
        "name": raw.name,
        "missing_count": int(np.isnan(values).sum()),
        "levels": (),
        "is_id": False,
    }
    return Column(
        **base_fields | fields, markers=[marker for marker in unique_markers if marker][:MAX_MARKER_COUNT]
    )
