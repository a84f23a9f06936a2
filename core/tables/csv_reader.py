"""Reads the rows of a delimited text file, detecting its encoding and delimiter."""

import csv
import re
from _csv import Reader
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from io import BytesIO, TextIOWrapper
from itertools import islice

from ..errors import InputError
from ..i18n import _

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252", "ascii"]
DELIMITERS = "\t;|,"  # a comma may also be part of a number, so it comes last
# Delimiter codes: `SPACES` splits at any run of spaces and tabs, and `MULTIPLE_SPACES` only at a tab or at
# two or more spaces.
SPACES, MULTIPLE_SPACES = " ", "  "
MULTIPLE_SPACES_PATTERN = re.compile(r"\s{2,}|\t")
# matches several space-separated numbers within one cell
ALIGNED_NUMBERS = re.compile(r"[\d?]\.? {2,}[-+.\d?]|\.\d+ -?\d+\.\d+ -?\d")
SAMPLE_ROW_COUNT = 200
MIN_SPACE_REGULARITY = 0.7  # below 1, because a short file may have a title and notes
DELIMITER_DECLARATION = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)  # Excel's optional first line

NOT_TEXT_MESSAGE = _("The file cannot be parsed as a table. Save it as CSV in UTF-8, or as XLSX.")


class CsvReader:
    def __init__(self, data: bytes) -> None:
        import chardet  # slow to import

        detection = chardet.detect(
            data, include_encodings=ENCODINGS, max_bytes=len(data) + 1, compat_names=False
        )
        if (encoding := detection["encoding"]) is None:
            raise InputError("file", NOT_TEXT_MESSAGE)
        self.data, self.encoding = data, encoding
        self._declaration = DELIMITER_DECLARATION.fullmatch(next(self._iter_lines(), ""))
        self.delimiter = self._declaration[1] if self._declaration else self._detect_delimiter()

    def iter_rows(self) -> Iterator[list[str]]:
        reader = self._create_reader(self.delimiter)
        try:
            if self._declaration:
                next(reader)
            last_line_number = reader.line_num
            for row in reader:
                if reader.line_num > last_line_number + 1:
                    self._check_quotes(row, last_line_number + 1, reader.line_num)
                last_line_number = reader.line_num
                yield row
        except csv.Error:
            error_message = _("Line {line} has an unclosed quoted cell. Check its quotation marks.")
            raise InputError("file", error_message, line=last_line_number + 1) from None

    def _create_reader(self, delimiter: str) -> Reader:
        lines = self._iter_lines()
        if delimiter == SPACES:
            lines = (line.replace("\t", " ").strip() for line in lines)
        elif delimiter == MULTIPLE_SPACES:  # an unquoted cell may hold single spaces
            lines, delimiter = (MULTIPLE_SPACES_PATTERN.sub("\t", line.strip()) for line in lines), "\t"
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)

    def _detect_delimiter(self) -> str:
        """Returns the delimiter that splits the rows most regularly.

        Spaces also occur within cells, so they are chosen only if no other delimiter fits the rows.
        """
        delimiter, spaces = (
            max(candidates, key=self._measure_regularity)
            for candidates in (DELIMITERS, [SPACES, MULTIPLE_SPACES])
        )
        regularity = self._measure_regularity(delimiter)
        if self._measure_regularity(spaces) < MIN_SPACE_REGULARITY:
            return delimiter
        sampled_rows = self._sample_rows(delimiter)
        aligned_count = sum(any(map(ALIGNED_NUMBERS.search, row)) for row in sampled_rows)
        # Columns that are aligned by tabs have two tabs after a short cell.
        space_widths, tab_widths = self._count_row_widths(spaces), self._count_row_widths("\t")
        is_tab_aligned = delimiter == "\t" and len(tab_widths) > 1 and {*space_widths} == {min(tab_widths)}
        return (
            spaces
            if regularity < 0.5 or 2 * aligned_count > len(sampled_rows) or is_tab_aligned
            else delimiter
        )

    def _iter_lines(self) -> Iterator[str]:
        try:
            for number, line in enumerate(TextIOWrapper(BytesIO(self.data), self.encoding), 1):
                if "\0" in line:
                    error_message = _(
                        "Line {line} contains a NUL character. Remove it, or save the table again as CSV."
                    )
                    raise InputError("file", error_message, line=number)
                yield line.lstrip("\ufeff").rstrip("\x1a")
        except UnicodeError:
            raise InputError("file", NOT_TEXT_MESSAGE) from None

    def _check_quotes(self, row: list[str], first_line: int, last_line: int) -> None:
        """Raises `csv.Error` if an unmatched quotation mark seems to have merged several lines into `row`."""
        quoted_lines = (line for cell in row for line in cell.split("\n")[1:])
        full_row_count = sum(line.count(self.delimiter) >= max(1, self._width - 1) for line in quoted_lines)
        if full_row_count and (len(row) != self._width or full_row_count == last_line - first_line > 1):
            raise csv.Error

    def _measure_regularity(self, delimiter: str) -> float:
        """The approximate fraction of the sampled rows that `delimiter` splits into the same number
        of cells.
        """
        widths = self._count_row_widths(delimiter)
        modal_count = max((count for width, count in widths.items() if width > 1), default=0)
        fraction = modal_count / max(1, widths.total())
        return 1 if fraction >= 0.9 else fraction

    def _sample_rows(self, delimiter: str) -> list[list[str]]:
        sampled_rows: list[list[str]] = []
        with suppress(csv.Error):
            sampled_rows.extend(filter(None, islice(self._create_reader(delimiter), SAMPLE_ROW_COUNT)))
        return sampled_rows

    def _count_row_widths(self, delimiter: str) -> Counter[int]:
        return Counter(map(len, self._sample_rows(delimiter)))

    @cached_property
    def _width(self) -> int:
        return max(self._count_row_widths(self.delimiter).most_common(1), default=(1,))[0]
