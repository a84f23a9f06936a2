"""Parses numbers in common formats.

A column is one string of NUL-separated cells, and is processed as a whole.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..arrays import MAX_MAGNITUDE, Array
from .table import Notation

NUL = "\0"
MISSING_CATEGORY_MARKERS = {"", "na", "n/a", "#n/a", "#na", "nan", "null", "<na>", "?"}
# "None" and "-" can be valid categories, but among numbers they are missing values.
MISSING_NUMBER_MARKERS = MISSING_CATEGORY_MARKERS | {
    "none",
    "n.a.",
    "missing",
    "-",
    "--",
    "–",
    "—",
    ".",
    "..",
    "无",
    "缺失",
}
MISSING_NUMBER_MARKERS |= {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "\\n", "nat"}

# The decimal mark and the thousands separator.
NOTATION_SEPARATORS: dict[Notation, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}
CHARACTER_REPLACEMENTS = {"−": "-", "'": " ", "’": " "} | dict.fromkeys("$€£¥", "")
# Full-width characters and unusual spaces, but not ² or ½.
FULL_WIDTH_CHARACTER = re.compile("[\\uff01-\\uffe5\\xa0\\u2009\\u202f]")
SPACE_WITHIN_NUMBER = re.compile(r" (?:(?<=\d )(?=\d{3}(?!\d))|(?=%)|(?<=- )(?=\d))")
PARENTHESIZED = re.compile(r"\( *([\d.][^\0()]*)\)(?= *(?:\0|\Z))")
TRAILING_MINUS = re.compile(r"(?<![^\0]) *([\d.]+)-(?![^\0])")
UNIT = r"(?:[^\W\d_]|[°℃℉‰])[^\0\d(),;]{0,19}[23]?"
UNIT_SUFFIX = re.compile(rf"[-−+(]?[\d.,][\d.,' ]*\)? ?({UNIT})")
CURRENCY_PREFIX = re.compile(r"(USD|EUR|GBP|CNY|RMB|JPY|CHF|INR|CAD|AUD|Rs\.?|[A-Z]{1,2}\$|[₹₩₽₺]) ?[-−\d].*")


def compile_invalid_grouping_pattern(notation: Notation) -> re.Pattern[str]:
    """Matches a thousands separator that is next to a digit but not between groups of three.

    The dots in "n.a." do not match.
    """
    decimal, group = map(re.escape, NOTATION_SEPARATORS[notation])
    invalid_prefix = rf"(?<!\d{group})|(?<=\d{{4}}{group})|(?<=(?<!\d)0{group})"
    in_decimals = "|".join(rf"(?<={decimal}\d{{{digits}}}{group})" for digits in (1, 2, 3))
    return re.compile(
        rf"{group}(?:(?=\d)|(?<=\d{group}))(?:(?!\d{{3}}(?!\d))|{invalid_prefix}|{in_decimals})"
    )


INVALID_GROUPING_PATTERNS = {
    notation: compile_invalid_grouping_pattern(notation) for notation in NOTATION_SEPARATORS
}


def sample_cells(text: str, count: int) -> list[str]:
    """About `count` evenly spaced cells of the column `text`, or all cells of a short column."""
    if len(text) < 20 * count:
        return text.split(NUL)
    starts = (text.rfind(NUL, 0, offset) + 1 for offset in range(0, len(text), len(text) // count))
    return [text[start : start + 200].partition(NUL)[0] for start in starts]


def normalize_width(text: str) -> str:
    return (
        text
        if text.isascii()
        else FULL_WIDTH_CHARACTER.sub(
            lambda character_match: unicodedata.normalize("NFKC", character_match[0]), text
        )
    )


def list_compatible_notations(text: str) -> list[Notation]:
    return [notation for notation, pattern in INVALID_GROUPING_PATTERNS.items() if not pattern.search(text)]


def find_unit(cells: Sequence[str]) -> str:
    """The unit or currency code that most of `cells` have beside a number, or "". A plural s is ignored."""
    stripped = (normalize_width(cell).strip() for cell in cells)
    matches = (UNIT_SUFFIX.fullmatch(cell) or CURRENCY_PREFIX.fullmatch(cell) for cell in stripped)
    units = [match[1] for match in matches if match]
    stem_counts = Counter(unit.casefold().removesuffix("s") or unit for unit in units)
    if (
        not stem_counts
        or stem_counts.most_common(1)[0][1] <= 0.8 * len(units)
        or 2 * len(units) <= len(cells)
    ):
        return ""
    return Counter(units).most_common(1)[0][0]


def remove_unit(text: str, unit: str) -> str:
    if not unit:
        return text
    stem = re.escape(unit.removesuffix("s") or unit)
    # The case of a short unit matters: mW is not MW.
    return re.sub(rf"{stem}s?(?![^\W\d])", "", text, flags=re.IGNORECASE if len(unit) > 2 else re.NOFLAG)


def parse_numbers(text: str, notation: Notation) -> Array:
    """One value per cell, with NaN for any that is not a number in `notation`. Runs in linear time."""
    from fastnumbers import try_array  # not in the browser's runtime

    decimal, group = NOTATION_SEPARATORS[notation]
    text = INVALID_GROUPING_PATTERNS[notation].sub("!", normalize_width(text))
    for old, new in CHARACTER_REPLACEMENTS.items():
        text = text.replace(old, new)
    text = SPACE_WITHIN_NUMBER.sub("", text).replace(group, "").replace(decimal, ".").replace("%", "e-2")
    if "(" in text:  # accountants write a negative amount as (12.50) or as 12.50-
        text = PARENTHESIZED.sub(r"-\1", text)
    if "-\0" in text or text.endswith("-"):
        text = TRAILING_MINUS.sub(r"-\1", text)
    values = try_array(text.split(NUL), dtype=np.float64, on_fail=np.nan)
    values[np.abs(values) > MAX_MAGNITUDE] = np.nan
    return values


def is_missing_marker(cell: str) -> bool:
    return normalize_width(cell).strip().casefold() in MISSING_NUMBER_MARKERS


def is_number(cell: str) -> bool:
    return any(not np.isnan(parse_numbers(cell.strip(), notation)[0]) for notation in NOTATION_SEPARATORS)
