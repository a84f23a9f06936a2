"""Parses a single value for a column of a parsed table, using that table's formats."""

from functools import lru_cache
from math import isnan, nan
from typing import Any

from ..errors import InputError, abbreviate
from ..i18n import _
from .categories import get_category_key, normalize_spacing
from .dates import parse_date
from .number_parsing import MISSING_CATEGORY_MARKERS, is_missing_marker, parse_numbers, remove_unit
from .table import Column, Notation


def parse_value(value: Any, column: Column, notation: Notation) -> float:
    """Returns a number, a year or a level index, or NaN for a missing value."""
    if value is None or (isinstance(value, float) and isnan(value)):
        return nan
    if column.type == "category":
        return parse_category(value, column)
    if isinstance(value, int | float):
        return nan if value in list_numeric_markers(column.markers, column.decimal or notation) else value
    text = str(value).replace("\0", "")
    if is_missing_marker(text) or text.strip() in column.markers:
        return nan
    if column.type == "date":
        if isnan(year := parse_date(text, column.date_order)):
            error_message = _("Expected a date for “{name}”, such as 2024-01-31. Received “{received}”.")
            raise InputError("x", error_message, name=column.name, received=abbreviate(value))
        return year
    column_notation = column.decimal or notation
    # 1.5 is unambiguous even in a table with decimal commas.
    for candidate in column_notation, "point" if column_notation == "comma" else "comma":
        if not isnan(number := parse_numbers(remove_unit(text, column.unit).strip(), candidate).item()):
            return parse_value(number, column, notation)
    error_message = _("Expected a number for “{name}”. Received “{received}”.")
    raise InputError("x", error_message, name=column.name, received=abbreviate(value))


@lru_cache(maxsize=2048)
def list_numeric_markers(markers: tuple[str, ...], notation: Notation) -> list[float]:
    """The missing-value markers that are numbers, such as -200."""
    return [value for value in parse_numbers("\0".join(markers), notation).tolist() if not isnan(value)]


def parse_category(value: Any, column: Column) -> float:
    text = normalize_spacing(str(value).removesuffix(".0") if isinstance(value, float) else str(value))
    if text in column.levels:
        return column.levels.index(text)
    key = get_category_key(text)
    matches = [index for index, level in enumerate(column.levels) if get_category_key(str(level)) == key]
    if len(matches) == 1:
        return matches[0]
    if key in MISSING_CATEGORY_MARKERS or text in column.markers:
        return nan
    levels = ", ".join(map(str, column.levels))
    error_message = _("“{received}” is not a known category. For “{name}”, choose one of {names}.")
    raise InputError("x", error_message, name=column.name, names=levels, received=abbreviate(value))
