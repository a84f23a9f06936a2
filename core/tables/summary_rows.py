"""Finds the totals and averages at the end of a table."""

import re
from collections.abc import Callable, Sequence

from .number_parsing import is_number, normalize_width

SUMMARY_WORDS = r"totals?|sum|average|avg\.?|mean|summe|gesamt|mittelwert|durchschnitt"
CHINESE_SUMMARY_WORDS = r"[合总小共累]计|总和|汇总|[总全]?.?平均[值数分]?|均值"
SUMMARY_LABEL = re.compile(
    rf"(?:(?:grand|sub|overall|class|column|weighted)[- ]?)?(?:{SUMMARY_WORDS}|{CHINESE_SUMMARY_WORDS})"
    r"(?: ?[(:/].*| (?:of|for|all|per|over)\b.*)?",
    re.IGNORECASE,
)
# These labels can also begin ordinary values, such as "Max" or "Total Recall".
AMBIGUOUS_SUMMARY_LABEL = re.compile(
    rf"(?:{SUMMARY_WORDS}|min(?:imum)?|max(?:imum)?|median|count|n|sd|std.*|standard dev.*|variance)\b.*"
    rf"|(?:{CHINESE_SUMMARY_WORDS}|最[大小高低]|中位数|标准差|方差).*",
    re.IGNORECASE,
)


def count_summary_rows(
    rows: Sequence[list[str]], is_numeric: Sequence[bool], count_in_column: Callable[[int, str], int]
) -> int:
    """How many of the last `rows` are summaries, or notes below them.

    `count_in_column(index, cell)` counts a cell in the whole table. A label that repeats is a category.
    """
    summary_count = 0
    for count, row in enumerate(reversed(rows[1:]), 1):
        index, cell = next((k, cell) for k, cell in enumerate(row) if cell.strip())
        label = normalize_width(cell).strip()
        is_unambiguous = bool(SUMMARY_LABEL.fullmatch(label))
        if (is_unambiguous or AMBIGUOUS_SUMMARY_LABEL.fullmatch(label)) and count_in_column(index, cell) == 1:
            # An ambiguous label marks a summary only in a numeric column, or below an unambiguous label.
            if is_unambiguous or (index < len(is_numeric) and is_numeric[index]):
                summary_count = count
        elif not any(is_numeric) or any(map(is_number, row)):
            break
    return summary_count
