"""Parses dates in common formats. A date's value is a fractional year, which is readable on a plot axis."""

import re
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from math import nan
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array
from .number_parsing import NUL, normalize_width
from .table import DateOrder

if TYPE_CHECKING:
    from dateutil.parser import parser

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SECONDS_PER_DAY = 24 * 3600
SECONDS_PER_YEAR = 365.2425 * SECONDS_PER_DAY
MAX_TIME_LENGTH = len("12:00 GMT+01:00")
TWO_DIGIT_YEAR_PIVOT = 39  # "39" is 2039, and "40" is 1940

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY, YEAR = r"\d\d?(?:st|nd|rd|th)?", r"\d\d(?:\d\d)?"
DAY_AND_MONTH = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?{YEAR}")  # in either order
MONTH_AND_YEAR = re.compile(rf"{MONTH}[- ]{YEAR}", re.IGNORECASE)
# dateutil finds a date in almost anything, such as "3" or "may", so only these forms are passed to it.
SUPPORTED_DATE_PATTERN = re.compile(
    rf"{DAY_AND_MONTH.pattern}|{MONTH_AND_YEAR.pattern}|\d{{4}}[-/]\d\d?|\d\d?/\d{{4}}"
    rf"|\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d{{8}}(?:T\d{{6}})?"
    rf"|(?:[a-z]{{3,9}},? )?(?:{DAY}\.?[-/ ]?{MONTH}|{MONTH} {DAY})[-/, ]*{YEAR}",
    re.IGNORECASE,
)
SERIAL_NUMBER = re.compile(r"[1-7]\d{4}(\.\d+)?")  # a spreadsheet's count of days, from 1927 to 2119
SERIAL_NUMBER_OF_EPOCH = 25569
DATE_HEADING = re.compile(r"(?i:(.*[ _.-])?date([ _.-].*)?)|.*[a-z]Date|.*日期")
LEADING_DAY_AND_MONTH = re.compile(rf"\0 *{DAY_AND_MONTH.pattern}")
DATE_AND_TIME = re.compile(
    r"((?:[^\0T ]++|[T ](?!\d\d?:\d\d))*+)(?:[T ](\d\d?:\d\d)(?::(\d\d(?:\.\d+)?))?([^\0]*))?\0"
)
CHINESE_DATE_TRANSLATION = str.maketrans("年月", "--", "日号")


@cache
def get_parser() -> parser:
    from dateutil.parser import parser, parserinfo  # not in the browser's runtime

    class FixedCenturyInfo(parserinfo):
        """Expands two-digit years with a fixed pivot. dateutil's default depends on the current year."""

        def convertyear(self, year: int, century_specified: bool = False) -> int:
            if century_specified or year > 99:
                return year
            return year + (2000 if year <= TWO_DIGIT_YEAR_PIVOT else 1900)

    return parser(FixedCenturyInfo())


def split_dates_and_times(text: str) -> list[tuple[str, str, str, str]]:
    """For each NUL-separated cell: its date, its hour and minute, its seconds, and its zone or AM/PM."""
    return DATE_AND_TIME.findall(normalize_width(text) + NUL)


def list_date_orders(text: str) -> set[DateOrder] | None:
    """Returns the date orders that the cells of the column `text` imply: none, one or both.

    Returns None if no cell's value depends on the order.
    """
    orders: set[DateOrder] = set()
    matches = set(LEADING_DAY_AND_MONTH.findall(NUL + normalize_width(text)))
    for first, separator, second in matches:
        if int(second) > 12:
            orders.add("month_first")
        elif int(first) > 12 or separator == ".":  # no country writes the month first with dots
            orders.add("day_first")
    return orders if orders or any(int(match[0]) != int(match[2]) for match in matches) else None


def parse_dates(text: str, order: DateOrder | None) -> Array:
    """Returns a fractional year for each NUL-separated cell, or NaN if it is not a date.

    A time with no zone counts as UTC. Dates and times are parsed and cached separately, because they often
    repeat.
    """
    epoch_seconds = [
        parse_date_seconds(date, order) + parse_time_seconds(minute + suffix) + float(seconds or 0)
        for date, minute, seconds, suffix in split_dates_and_times(text)
    ]
    return 1970 + np.array(epoch_seconds) / SECONDS_PER_YEAR


def parse_date(cell: str, order: DateOrder | None) -> float:
    return float(parse_dates(cell, order)[0])


@lru_cache(maxsize=2**16)
def parse_date_seconds(text: str, order: DateOrder | None) -> float:
    text = text.strip().removesuffix(",").translate(CHINESE_DATE_TRANSLATION).removesuffix("-")
    if SERIAL_NUMBER.fullmatch(text):
        return (float(text) - SERIAL_NUMBER_OF_EPOCH) * SECONDS_PER_DAY
    if not SUPPORTED_DATE_PATTERN.fullmatch(text):
        return nan
    if numeric_match := DAY_AND_MONTH.fullmatch(text):
        if order and int(numeric_match[3 if order == "day_first" else 1]) > 12:
            return nan  # dateutil would silently use the other order
    elif MONTH_AND_YEAR.fullmatch(text):
        text = f"1 {text.replace('-', ' ')}"
    return parse_seconds(text, is_day_first=bool(numeric_match) and order == "day_first")


@lru_cache(maxsize=2**12)
def parse_time_seconds(text: str) -> float:
    if len(text.strip()) > MAX_TIME_LENGTH:
        return nan
    return parse_seconds(text, is_day_first=False) if text else 0


def parse_seconds(text: str, is_day_first: bool) -> float:
    try:
        timestamp = get_parser().parse(
            text, EPOCH, tzinfos=lambda name, offset: offset or 0, dayfirst=is_day_first
        )
        return (timestamp - EPOCH).total_seconds()
    except ValueError, OverflowError:
        return nan


def is_date(cell: str) -> bool:
    return parse_date(cell, None) > 0


def format_date(year: float) -> str:
    """Formats the fractional `year` as ISO 8601. The time is omitted at midnight."""
    timestamp = EPOCH + timedelta(seconds=round((year - 1970) * SECONDS_PER_YEAR))
    return timestamp.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")
