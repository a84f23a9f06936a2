"""Infers a table's default target, inputs and task."""

import re

from .table import Column, Outline

EXPLICIT_TARGET = re.compile(r"(.*[ _.])?(target|label)([ _.].*)?|y|标签|目标", re.IGNORECASE)
COMMON_TARGET = re.compile(
    r"class|outcome|species|survived|diagnosis|churn(ed)?|类别|结果|是否.*(生还|幸存)", re.IGNORECASE
)
# Column names that are common for both targets and inputs.
POSSIBLE_TARGET = re.compile(
    r"(.*[ _.]|sale)?(price|value|cost|charges|sales|salary|income|quality|score|grade|result|status|rating"
    r"|type|kind|category|variety|class|mpg|medv|play)|.*(价格?|成绩|等级|类型|品种)",
    re.IGNORECASE,
)


def find_unambiguous_target(outline: Outline) -> str | None:
    """Returns the name of the target column, or None if neither a name nor a position identifies it.

    Tables usually have the target first or last.
    """
    columns = [
        candidate
        for candidate in outline.columns
        if candidate.is_usable and candidate.distinct > 1 and not candidate.is_id
    ]
    columns = [candidate for candidate in columns if candidate.type != "date"]
    if not columns:
        return None
    has_x = any(candidate.name.casefold() == "x" for candidate in outline.columns)  # then y is a coordinate
    for pattern in EXPLICIT_TARGET, COMMON_TARGET:
        matches = [
            c for c in columns if pattern.fullmatch(c.name) and not (has_x and c.name.casefold() == "y")
        ]
        if matches:
            return matches[0].name if len(matches) == 1 else None
    target = find_target_by_position(columns, outline)
    return target.name if target else None


def find_target_by_position(columns: list[Column], outline: Outline) -> Column | None:
    first, last = columns[0], columns[-1]
    categories = [candidate for candidate in columns if candidate.type == "category"]
    has_classes = {
        candidate.name: suggest_task(candidate, outline.rows) == "classification" for candidate in columns
    }
    if POSSIBLE_TARGET.fullmatch(last.name) or len(columns) == 1:
        return last
    has_other_possible_target = any(POSSIBLE_TARGET.fullmatch(candidate.name) for candidate in columns[:-1])
    if (
        categories == [first]
        and outline.columns[0].is_id
        and not (has_classes[last.name] or has_other_possible_target)
    ):
        return first
    if last is not outline.columns[-1] or has_classes[first.name]:
        return None
    if not has_classes[last.name]:
        return None if categories or has_other_possible_target else last
    if last.distinct == 2:
        return last
    return last if not has_other_possible_target and (last.type == "category" or not categories) else None


def suggest_inputs(outline: Outline, target: str) -> list[str]:
    """Returns the names of the default input columns.

    Ids, constants, mostly missing columns and high-cardinality categories are excluded, unless no column
    would remain.
    """

    def is_informative(column: Column) -> bool:
        value_count = outline.rows - column.missing_count
        has_high_cardinality = column.type == "category" and column.distinct > max(20, value_count / 2)
        return column.distinct > 1 and value_count > column.missing_count and not has_high_cardinality

    usable = [candidate for candidate in outline.columns if candidate.is_usable and candidate.name != target]
    non_id_columns = [candidate for candidate in usable if not candidate.is_id]
    return [
        candidate.name for candidate in [*filter(is_informative, non_id_columns)] or non_id_columns or usable
    ]


def suggest_task(target: Column, row_count: int) -> str:
    """Returns "classification" if `target` is categorical or has a few repeated integers, and otherwise
    "regression".
    """
    has_repeated_integer_labels = target.has_integer_classes and target.distinct <= max(2, row_count // 2)
    return "classification" if target.type == "category" or has_repeated_integer_labels else "regression"
