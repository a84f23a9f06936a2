"""Reads the rows of an XLSX workbook."""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import groupby
from typing import IO, Any
from zipfile import ZipFile

from ..errors import InputError
from ..i18n import _

MAX_UNCOMPRESSED_BYTES = 512 * 2**20
MAX_RANGE_CELL_COUNT = 25_000_000  # cells from A1 to the farthest value, all of which the reader allocates
MAX_TEXT_BYTES = 2**30  # upper bound that assumes every string cell holds the longest string
READ_CHUNK_BYTES = 2**20
MAX_ELEMENT_BYTES = 2**25  # bytes of XML in one row or one shared string

FILLED_CELL_REFERENCE = rb"""r\s*=\s*["']([A-Za-z]+)(\d+)["'][^<>]*+(?<!/)>"""
CELL_WITHOUT_REFERENCE = re.compile(rb"c(?<=[<:]c)(?! r=)(?=[\s/>])(?![^<>]*\sr\s*=)")

TOO_LARGE_MESSAGE = _(
    "This workbook exceeds the size limit when decompressed. Keep only the table, or save it as CSV."
)
UNREADABLE_MESSAGE = _("This workbook cannot be opened. Save it again as XLSX with no password, or as CSV.")


class XlsxReader:
    def __init__(self, data: bytes, sheet: str | None) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        try:
            check_size(ZipFile(BytesIO(data)))
            book = CalamineWorkbook.from_filelike(BytesIO(data))
            self.sheets = tuple(
                metadata.name
                for metadata in book.sheets_metadata
                if metadata.typ == SheetTypeEnum.WorkSheet and metadata.visible == SheetVisibleEnum.Visible
            )
            if not self.sheets:
                raise InputError(
                    "file", _("This workbook has no visible sheet. Unhide the one with the table.")
                )
            if sheet is not None and sheet not in self.sheets:
                raise InputError("sheet", _("Choose one of {names}."), names=", ".join(self.sheets))
            for name in self.sheets if sheet is None else [sheet]:
                self.sheet, self._cells = name, book.get_sheet_by_name(name, load_merged_cells=False)
                # A sheet with only one row or column is a cover page or notes.
                if min(self._cells.width, self._cells.height) > 1:
                    break
            self._start = self._cells.start
        except InputError, KeyboardInterrupt:
            raise
        except BaseException:  # a Rust panic in the reader does not derive from Exception
            raise InputError("file", UNREADABLE_MESSAGE) from None

    def iter_rows(self) -> Iterator[list[str]]:
        if self._start is not None:
            for row in self._cells.iter_rows():
                yield [format_cell(cell) for cell in row]


def format_cell(cell: Any) -> str:
    """Formats `cell` as a spreadsheet application would in a CSV file."""
    if type(cell) is float:
        return str(cell).removesuffix(".0")
    return str(cell).upper() if type(cell) is bool else str(cell).replace("\0", "")


def check_size(archive: ZipFile) -> None:
    """Rejects a small file that would exhaust memory through its uncompressed size, its cell range or its
    shared strings.
    """
    if sum(member.file_size for member in archive.infolist()) > MAX_UNCOMPRESSED_BYTES:
        raise InputError("file", TOO_LARGE_MESSAGE)
    if "xl/workbook.xml" not in archive.namelist() or "content.xml" in archive.namelist():
        raise InputError("file", UNREADABLE_MESSAGE)
    string_cell_count = max_string_length = 0
    for member in archive.infolist():
        height = width = 0
        columns = {b"A"}
        is_shared_strings = "sharedstrings" in member.filename.lower()
        for chunk in iter_xml_chunks(archive.open(member), b"si>" if is_shared_strings else b"row>"):
            if is_shared_strings:
                max_string_length = max(max_string_length, *map(len, chunk.split(b"si>")))
                continue
            string_cell_count += chunk.count(b'"s"') + chunk.count(b"'s'")
            references = compile_reference_pattern(columns).findall(chunk)
            letters, numbers = zip(*references or [(b"A", b"0")], strict=True)
            columns |= {column_name for column_name in set(letters) if len(column_name) <= 2}
            width = max(width, *map(parse_column_number, set(letters)))
            height = max(height, *(int(number[:12]) for number in set(numbers)))
            if CELL_WITHOUT_REFERENCE.search(chunk):  # such a cell's position follows from the preceding cell
                rows = chunk.split(b"row>")
                width, height = max(width, *(row.count(b"<") for row in rows)), height + len(rows) // 2
            if height * width > MAX_RANGE_CELL_COUNT:
                error_message = _(
                    "This workbook has values too far down or to the right. Keep only the table."
                )
                raise InputError("file", error_message)
    if string_cell_count * max_string_length > MAX_TEXT_BYTES:
        raise InputError("file", TOO_LARGE_MESSAGE)


def compile_reference_pattern(known_columns: set[bytes]) -> re.Pattern[bytes]:
    """Captures a cell's column and row, and consumes the rest of that row as far as it is in `known_columns`.

    Those cells cannot widen the sheet, and one match per row is five times faster than one per cell.
    """
    groups = groupby(sorted(known_columns, key=lambda name: name[:-1]), lambda name: name[:-1])
    known = b"|".join(b"%b[%b]" % (prefix, bytes(name[-1] for name in names)) for prefix, names in groups)
    return re.compile(FILLED_CELL_REFERENCE + rb'(?:[^r]*+r="(?:%b)\2")*+' % known)


def iter_xml_chunks(stream: IO[bytes], end_tag: bytes) -> Iterator[bytes]:
    """Yields chunks that end at `end_tag`, so that no such element is split."""
    remainder = b""
    while block := stream.read(READ_CHUNK_BYTES):
        complete_elements, separator, remainder = (remainder + block).rpartition(end_tag)
        if len(remainder) > MAX_ELEMENT_BYTES:
            raise InputError("file", TOO_LARGE_MESSAGE)
        yield complete_elements + separator
    yield remainder


def parse_column_number(letters: bytes) -> int:
    """Converts column letters to a 1-based number: A is 1, and AA is 27."""
    return sum((letter - 64) * 26**exponent for exponent, letter in enumerate(reversed(letters[:8].upper())))
