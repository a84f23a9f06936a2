"""Locates the header and the data rows in a sheet, skipping titles, notes, totals and empty lines."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

from ..errors import InputError
from ..i18n import _
from .dates import is_date
from .number_parsing import NUL, is_missing_marker, is_number
from .summary_rows import count_summary_rows
from .table import MAX_CELL_COUNT, MAX_COLUMN_COUNT, MAX_ROW_COUNT, SkippedRow

NumberedRow = tuple[int, list[str]]  # the 1-based row number, as a spreadsheet shows it, and the cells

SAMPLE_ROW_COUNT = 40  # leading rows from which the table's structure is inferred
# Cells are joined in chunks of this size, because separate strings take ten times the memory.
CHUNK_CELL_COUNT = 10_000
MAX_REPORTED_ROW_COUNT = 20
MAX_NAME_LENGTH = 100

TOO_LARGE_MESSAGE = _(
    "A table may have at most {rows} rows, {columns} columns and {cells} cells. Upload a subset of this one."
)


class TableRegion:
    """The header and the data rows of a sheet.

    Each of `columns` is a string of NUL-separated cells. `row_numbers` holds each row's number in the file.
    """

    def __init__(self, rows: Iterable[list[str]], has_header: bool | None, is_aligned: bool = False) -> None:
        """`is_aligned` is True if spaces or tabs separate the columns."""
        self.skipped: list[SkippedRow] = []
        self.skipped_count = 0
        self.row_numbers = array("l")

        nonempty_rows = self._iter_nonempty_rows(rows)
        head = list(islice(nonempty_rows, SAMPLE_ROW_COUNT))
        if not head:
            raise InputError("file", _("The file contains no table. Choose a file with rows and columns."))
        if is_aligned and has_row_names([row for _number, row in head]):
            head[0][1].insert(0, "")
        start, data_start, self._is_numeric = find_table_start([row for _number, row in head], has_header)
        self.has_header = data_start > start
        self._header = trim_row(head[start][1]) if self.has_header else None
        self._width = infer_width([row for _number, row in head[start:]], self._header)
        for row in head[:start] + head[start + 1 : data_start]:
            self._skip_row(row)

        self._column_chunks: list[list[str]] = [[] for _column in range(self._width)]
        data_rows, pending = (
            self._iter_data_rows(chain(head[data_start:], nonempty_rows)),
            list[NumberedRow](),
        )
        while chunk := list(islice(data_rows, max(SAMPLE_ROW_COUNT, CHUNK_CELL_COUNT // self._width))):
            pending += chunk
            self._append_rows(pending[:-SAMPLE_ROW_COUNT])  # the last rows may turn out to be summary rows
            del pending[:-SAMPLE_ROW_COUNT]
        data_count = len(pending) - self._count_summary_rows([row for _number, row in pending])
        self._append_rows(pending[:data_count])
        for row in pending[data_count:]:
            self._skip_row(row)
        self.skipped.sort(key=lambda skipped_row: skipped_row.row)
        if not self.row_numbers:
            raise InputError("file", _("The table has a header but no rows. Add some examples below it."))

        headings = [*(self._header or []), *[""] * self._width]
        retained_indices = [
            k
            for k, chunks in enumerate(self._column_chunks)
            if headings[k] or any(t.strip("\0 ") for t in chunks)
        ]
        self.names = make_unique_names([headings[k] for k in retained_indices])
        self.headings = [headings[k] if self.has_header else None for k in retained_indices]
        self.columns = []
        for index in retained_indices:  # each column's chunks are freed before the next column is joined
            self.columns.append(NUL.join(self._column_chunks[index]))
            self._column_chunks[index].clear()

    def _append_rows(self, rows: Sequence[NumberedRow]) -> None:
        if rows:
            row_numbers, cells = zip(*rows, strict=True)
            self.row_numbers.extend(row_numbers)
            for chunks, column in zip(self._column_chunks, zip(*cells, strict=True), strict=True):
                chunks.append(NUL.join(column))
            check_size(len(self.row_numbers), self._width)

    def _count_summary_rows(self, last_rows: Sequence[list[str]]) -> int:
        def count_in_column(index: int, cell: str) -> int:
            cells = NUL.join([*self._column_chunks[index], *(row[index] for row in last_rows)])
            return cells.split(NUL).count(cell)

        return count_summary_rows(last_rows, self._is_numeric, count_in_column)

    def _iter_nonempty_rows(self, rows: Iterable[list[str]]) -> Iterator[NumberedRow]:
        for number, row in enumerate(rows, 1):
            if number > 2 * MAX_ROW_COUNT + SAMPLE_ROW_COUNT:
                check_size(number, 1)
            if any(map(str.strip, row)):
                yield number, row

    def _iter_data_rows(self, rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
        first_heading, last_data_number = self._header[0] if self._header else None, 0
        for number, row in rows:
            is_header = row[0].strip() == first_heading and trim_row(row) == self._header
            is_separated = len(row) == 1 or 0 < last_data_number < number - 1 or self._is_numeric[0]
            is_isolated_cell = (
                is_separated and self._width > 1 and not any(map(str.strip, islice(row, 1, None)))
            )
            is_note = is_isolated_cell and is_text_cell(row[0])
            if (
                is_header
                or is_note
                or (row[0].startswith("#") and self._is_numeric[0] and is_text_cell(row[0]))
            ):
                self._skip_row((number, row))
                continue
            last_data_number = number
            yield number, row if len(row) == self._width else self._fit_row_width(number, row)

    def _fit_row_width(self, number: int, row: list[str]) -> list[str]:
        if (count := len(trim_row(row))) > self._width:
            error_message = _(
                "Row {row} has {count} cells, but the table has {width} columns. Put quotation marks around"
                " any cell that contains the delimiter, or name every column."
            )
            raise InputError("file", error_message, row=number, count=count, width=self._width)
        return (row + [""] * self._width)[: self._width]

    def _skip_row(self, row: NumberedRow) -> None:
        self.skipped_count += 1
        if len(self.skipped) < MAX_REPORTED_ROW_COUNT:
            text = " ".join(" ".join(row[1]).split())
            self.skipped.append(SkippedRow(row=row[0], text=text[:MAX_NAME_LENGTH]))


def find_table_start(head: Sequence[list[str]], has_header: bool | None) -> tuple[int, int, list[bool]]:
    """Returns the index of the table's first row, the index of its first data row, and which columns are
    numeric.
    """
    rows = [trim_row(row) for row in head]
    check_size(1, width := max(map(len, rows)))
    nonempty_cell_counts = [sum(map(bool, row)) for row in rows]
    typical_width = sorted(nonempty_cell_counts)[3 * len(rows) // 4]
    first = next(
        k
        for k, count in enumerate(nonempty_cell_counts)
        if 2 * count > typical_width and not is_comment(rows[k], typical_width)
    )

    rows = [row + [""] * (width - len(row)) for row in rows]
    kinds = [
        [0 if is_missing_marker(cell) else 1 if is_number_or_date(cell) else -1 for cell in row]
        for row in rows
    ]
    lower_half = kinds[(first + len(rows)) // 2 :]
    is_numeric = [sum(column) > 0 for column in zip(*lower_half, strict=True)]

    def is_header_like(k: int) -> bool:
        numeric_column_kinds = [kind for kind, numeric in zip(kinds[k], is_numeric, strict=True) if numeric]
        # A row of units below the header may hold only placeholders, such as "-".
        has_no_units = k == first + 1 and "-" in rows[k] and not any(kinds[k])
        return has_no_units or (-1 in numeric_column_kinds and (k == first or 1 not in numeric_column_kinds))

    data_start = next((k for k in range(first, len(rows)) if not is_header_like(k)), len(rows))
    if data_start > first:  # a title may precede the header, and a row of units may follow it
        start = max(
            range(first, data_start),
            key=lambda k: nonempty_cell_counts[k] + 0.5 * (len(head[k]) == len(head[-1])),
        )
        return start, start if has_header is False else data_start, is_numeric
    if has_header is None:
        has_header = is_header_row(rows[first], rows[first + 1 :], is_numeric)
    return first, first + has_header, is_numeric


def is_header_row(row: list[str], following_rows: Sequence[list[str]], is_numeric: list[bool]) -> bool:
    """Returns whether `row`, which has no text in any numeric column, is a header.

    Consecutive integers, such as years or 0, 1, 2, can be column names.
    """
    if not following_rows:
        return not any(map(is_number, row))
    if not any(is_numeric):
        is_repeated = [
            any(cell.casefold() == other[k].casefold() for other in following_rows)
            for k, cell in enumerate(row)
        ]
        return 2 * sum(is_repeated) < len(row)

    def is_consecutive(cells: list[str]) -> bool:
        numbers = [cell for cell, numeric in zip(cells, is_numeric, strict=True) if numeric]
        if len(numbers) < 3 or not all(cell.isdecimal() and len(cell) <= 4 for cell in numbers):
            return False
        return all(int(b) == int(a) + 1 for a, b in pairwise(numbers))

    has_only_small_integers = all(
        cell.isdecimal() and len(cell) <= 2 for other in following_rows for cell in other
    )
    return (
        is_consecutive(row) and not has_only_small_integers and not any(map(is_consecutive, following_rows))
    )


def infer_width(rows: Sequence[list[str]], header: list[str] | None) -> int:
    """Returns the column count: the length of the header row, or with no header the most common row length.

    A worksheet pads all rows to the same length, so its columns without a heading are included.
    """
    if header is not None:
        return min(len(rows[0]), MAX_COLUMN_COUNT)
    lengths = [len(row) for row in rows]
    return min(max(lengths, key=lengths.count), MAX_COLUMN_COUNT)


def is_comment(row: list[str], typical_width: int) -> bool:
    return row[0].startswith("#") and len(row) < typical_width


def has_row_names(head: Sequence[list[str]]) -> bool:
    """Returns whether every row has one cell more than the header, as when R or pandas prints row names."""
    return (
        len(head) > 2
        and {len(trim_row(row)) for row in head[1:]} == {len(head[0]) + 1}
        and all(map(is_text_cell, head[0]))
    )


def is_number_or_date(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def is_text_cell(cell: str) -> bool:
    return not (is_missing_marker(cell) or is_number_or_date(cell))


def trim_row(row: list[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def make_unique_names(headings: Sequence[str]) -> list[str]:
    names: list[str] = []
    for number, heading in enumerate(headings, 1):
        name = " ".join(heading.split())[:MAX_NAME_LENGTH] or f"column {number}"
        while name in names:
            name = f"{name} ({number})"
        names.append(name)
    return names


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROW_COUNT or columns > MAX_COLUMN_COUNT or rows * columns > MAX_CELL_COUNT:
        limits = {"rows": MAX_ROW_COUNT, "columns": MAX_COLUMN_COUNT, "cells": MAX_CELL_COUNT}
        raise InputError("file", TOO_LARGE_MESSAGE, **{name: f"{limit:,}" for name, limit in limits.items()})
