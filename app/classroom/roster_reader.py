"""Reads a roster from a CSV or XLSX file, including a gradebook exported from Canvas or Moodle.

Every cell stays text, so an ID such as 00123 keeps its zeros.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from itertools import islice

from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.tables.csv_reader import DELIMITERS, CsvReader
from glassnet.core.tables.number_parsing import is_number
from glassnet.core.tables.reader import open_source
from glassnet.core.tables.region_detection import NumberedRow, trim_row
from glassnet.core.tables.summary_rows import SUMMARY_LABEL
from glassnet.core.tables.table import SkippedRow
from glassnet.core.tables.xlsx_reader import XlsxReader

from .field_types import EMAIL_PATTERN, MAX_IDENTIFIER_LENGTH, MAX_NAME_LENGTH, clean_text, has_visible_text
from .rooms import MAX_SEAT_COUNT
from .roster_columns import NAME_FIELDS, find_columns

IDENTIFIER_FIELDS = "external_id", "canvas_id", "email", "login_id"  # in the order of matching
ROSTER_FIELDS = *IDENTIFIER_FIELDS, "section"

MAX_ROSTER_BYTES = 8 * 2**20
MAX_HEADER_ROW_NUMBER = 40
MAX_NONEMPTY_ROW_COUNT = 2 * MAX_SEAT_COUNT  # includes the rows that are skipped
MAX_SEARCHED_SHEET_COUNT = 10
MAX_QUOTED_LENGTH = 80

MISSING_MARKERS = {"-", "--", "—", "n/a", "#n/a", "null", "none", "无"}
# Excel's two notations for a cell that must stay text: ="00123" and '00123.
TEXT_ESCAPE = re.compile(r"""="(.*)"|'([\d=+@-].*)""")
ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)
CJK_NAME = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
CANVAS_TEST_STUDENT_NAME = re.compile(
    r"student, test|test student|测[试验],? ?学生|学生,? ?测[试验]", re.IGNORECASE
)
CANVAS_TEST_STUDENT_LOGIN = re.compile(r"[0-9a-f]{40}")

TOO_MANY_STUDENTS_MESSAGE = _("A room holds at most {limit} students. Divide the roster among several rooms.")


@dataclass(frozen=True)
class RosterRow:
    number: int  # 1-based, as a spreadsheet shows it
    name: str
    fields: dict[str, str]  # the nonempty values of `ROSTER_FIELDS`


@dataclass(frozen=True)
class Roster:
    rows: list[RosterRow]
    skipped: list[SkippedRow]
    headings: list[str]  # of the columns that were read
    sheet: str | None
    sheets: tuple[str, ...]


def read_roster(data: bytes, sheet: str | None = None) -> Roster:
    """Parse `data`. In a workbook, `sheet` defaults to the first sheet that has a name column."""
    source = _select_source(data, sheet)
    header_number, header, columns = _find_header(source)
    if not columns:
        error_message = _(
            "The file has no name column. Add a header row with “Name”, or with “First name” and “Last name”."
            " “Student ID” and “Email” are optional."
        )
        raise InputError("file", error_message)
    body = _read_body(source, header_number)
    data_count = len(body) - _count_footer_rows(body, len(columns))
    rows, skipped = [], []
    for index, (number, cells) in enumerate(body):
        is_data = index < data_count and cells != trim_row(header)
        if is_data and (row := _parse_row(number, cells, header, columns)):
            rows.append(row)
        else:
            skipped.append(SkippedRow(row=number, text=clean_text(" ".join(cells))[:MAX_QUOTED_LENGTH]))
    if not rows:
        raise InputError("file", _("The roster has a header but no students. Add one row for each student."))
    headings = [clean_text(header[index]) for index in sorted(columns.values())]
    return Roster(rows, skipped, headings, getattr(source, "sheet", None), getattr(source, "sheets", ()))


def _select_source(data: bytes, sheet: str | None) -> CsvReader | XlsxReader:
    source = open_source(data, sheet)
    if isinstance(source, CsvReader):
        # Names contain spaces and commas, so the header identifies the delimiter better than the rows do.
        return max(_iter_delimiter_variants(source), key=lambda reader: len(_find_header(reader)[2]))
    if sheet is not None:
        return source
    readers = (XlsxReader(data, name) for name in source.sheets[:MAX_SEARCHED_SHEET_COUNT])
    return next((reader for reader in readers if _find_header(reader)[2]), source)


def _iter_delimiter_variants(source: CsvReader) -> Iterator[CsvReader]:
    for delimiter in DELIMITERS:
        reader = copy(source)
        reader.delimiter = delimiter
        yield reader


def _find_header(source: CsvReader | XlsxReader) -> tuple[int, list[str], dict[str, int]]:
    """Return the number, the cells and the columns of the leading row with the most known headings."""
    rows: list[list[str]] = []
    with suppress(InputError):  # `_read_body` reports it, if this source is selected
        rows.extend(islice(source.iter_rows(), MAX_HEADER_ROW_NUMBER))
    candidates = ((number, row, find_columns(row)) for number, row in enumerate(rows, 1))
    return max(candidates, key=lambda candidate: len(candidate[2]), default=(0, [], {}))


def _read_body(source: CsvReader | XlsxReader, header_number: int) -> list[NumberedRow]:
    numbered_rows = islice(enumerate(map(trim_row, source.iter_rows()), 1), header_number, None)
    body = list(islice((row for row in numbered_rows if row[1]), MAX_NONEMPTY_ROW_COUNT + 1))
    if len(body) > MAX_NONEMPTY_ROW_COUNT:
        raise InputError("file", TOO_MANY_STUDENTS_MESSAGE, limit=MAX_SEAT_COUNT)
    return body


def _count_footer_rows(body: Sequence[NumberedRow], column_count: int) -> int:
    """Count the last rows that are totals, or single-cell notes below a total or an empty row."""
    footer_count = 0
    for index in range(len(body) - 1, 0, -1):
        number, cells = body[index]
        label, *values = filter(None, cells)
        if SUMMARY_LABEL.fullmatch(label.replace("：", ":")) and all(map(is_number, values)):
            footer_count = len(body) - index
        elif values or column_count == 1 or is_number(label):
            break
        elif number > body[index - 1][0] + 1:
            footer_count = len(body) - index
    return footer_count


def _parse_row(number: int, cells: list[str], header: list[str], columns: dict[str, int]) -> RosterRow | None:
    """Return the student in `cells`, or None for a row that describes no student."""
    if len(cells) > len(header):
        error_message = _(
            "Row {row} has {count} cells, but the table has {width} columns. Put quotation marks around"
            " any cell that contains the delimiter, or name every column."
        )
        raise InputError("file", error_message, row=number, count=len(cells), width=len(header))
    values = {field: _clean_cell(cells[index]) for field, index in columns.items() if index < len(cells)}
    name = _build_name(values)
    fields = {
        field: value
        for field, value in values.items()
        if field not in NAME_FIELDS and value and value.casefold() not in MISSING_MARKERS
    }
    is_test_student = "canvas_id" in columns and (
        CANVAS_TEST_STUDENT_NAME.fullmatch(name)
        or (CANVAS_TEST_STUDENT_LOGIN.fullmatch(fields.get("login_id", "")) and "external_id" not in fields)
    )
    is_separator = not fields and not any(map(str.isalnum, name))  # empty, or a line such as "---"
    if is_test_student or is_separator or name.casefold() == "points possible":
        return None
    if not has_visible_text(name):
        raise InputError("file", _("Row {row} has no name. Enter the name, or delete the row."), row=number)
    _check_length(number, name, MAX_NAME_LENGTH)
    for field, value in fields.items():
        _check_field(number, field, value)
    return RosterRow(number, name, fields)


def _clean_cell(cell: str) -> str:
    text = unicodedata.normalize("NFC", clean_text(cell))
    return (match[1] or match[2] or "") if (match := TEXT_ESCAPE.fullmatch(text)) else text


def _build_name(values: dict[str, str]) -> str:
    first_name, last_name = values.get("first_name", ""), values.get("last_name", "")
    is_family_name_first = CJK_NAME.fullmatch(last_name + first_name)
    return values.get("name") or (
        last_name + first_name if is_family_name_first else f"{first_name} {last_name}".strip()
    )


def _check_length(number: int, value: str, limit: int) -> None:
    if len(value) > limit:
        error_message = _("Row {row}: “{value}” has {length} characters; the limit is {limit}. Shorten it.")
        raise InputError(
            "file", error_message, row=number, value=value[:MAX_QUOTED_LENGTH], length=len(value), limit=limit
        )


def _check_field(number: int, field: str, value: str) -> None:
    _check_length(number, value, MAX_IDENTIFIER_LENGTH)
    if field == "email" and not EMAIL_PATTERN.fullmatch(value):
        error_message = _(
            "Row {row}: “{value}” is not an email address. Correct it, or leave the cell empty."
        )
        raise InputError("file", error_message, row=number, value=value)
    if ROUNDED_NUMBER.fullmatch(value):
        error_message = _(
            "Row {row}: a spreadsheet has rounded the ID to {value}. Format the column as text and enter the"
            " IDs again, or import the original file."
        )
        raise InputError("file", error_message, row=number, value=value)
