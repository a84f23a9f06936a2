"""Detects identifier columns from their values, with the heading as supporting evidence."""

import re

import numpy as np

from ..arrays import Array
from .table import MAX_INFERRED_CLASS_COUNT

ID_NAME = re.compile(r"(?i:(.*[ _.-])?(id|uuid))|.*[a-z]I[dD]|.*[编序学]号")
# Headings of row numbers. They can also name measurements, such as a UV index or NO (nitric oxide).
ROW_NUMBER_NAME = re.compile(r"index|row|no\.?|nr\.?|#|level_0", re.IGNORECASE)
SAVED_INDEX_NAME = re.compile(r"|unnamed: \d+(\.\d+)?|\.\.\.1", re.IGNORECASE)  # from pandas or R
# Headings of real inputs, such as a time or an age, whose values may be consecutive like row numbers.
AXIS_NAME = re.compile(
    r"[xtn]\d?|.*\b(time|second|minute|hour|day|week|month|year|age|step|epoch)s?\b.*|.*(时间|年龄|[天年月周]数?)",
    re.IGNORECASE,
)


def is_numeric_id(heading: str | None, index: int, values: Array, distinct_count: int) -> bool:
    """Returns whether the numeric column at `index` is an identifier.

    `heading` is None if the table has no header.
    """
    if distinct_count < 3 or not (values == np.round(values))[~np.isnan(values)].all():
        return False
    is_unique, differences = distinct_count == len(values), np.diff(values)
    is_row_number = bool((differences == 1).all()) and values[0] in (0, 1)
    if heading is None:  # codes such as a patient's number have many digits
        is_code = (
            distinct_count > 0.9 * len(values) > MAX_INFERRED_CLASS_COUNT and np.nanmedian(values) >= 100_000
        )
        return index == 0 and bool(is_row_number or is_code)
    if SAVED_INDEX_NAME.fullmatch(heading):
        return index == 0 or (bool(heading) and is_unique)
    if ID_NAME.fullmatch(heading):
        return is_unique or distinct_count > MAX_INFERRED_CLASS_COUNT
    if ROW_NUMBER_NAME.fullmatch(heading):
        return is_unique and bool(
            (differences > 0).all() or np.ptp(values) == len(values) - 1 or heading == "index"
        )
    return index == 0 and is_row_number and not AXIS_NAME.fullmatch(heading.replace("_", " "))


def is_text_id(heading: str | None, distinct_count: int, value_count: int) -> bool:
    has_id_name = bool(ID_NAME.fullmatch(heading or "")) and distinct_count > MAX_INFERRED_CLASS_COUNT
    return has_id_name or distinct_count > max(2, 0.9 * value_count)
