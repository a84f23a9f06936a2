"""Reads a table from the bytes of a file."""

from ..errors import InputError
from ..i18n import _
from .column_inference import ColumnParser
from .csv_reader import CsvReader
from .region_detection import TableRegion
from .table import MAX_FILE_BYTES, FormatInfo, Outline, ReadOptions, Table
from .xlsx_reader import XlsxReader

ZIP_SIGNATURE, OLE_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
PREVIEW_HEAD_ROW_COUNT, PREVIEW_TAIL_ROW_COUNT = 8, 3
FILE_TOO_LARGE_MESSAGE = _("A file may be at most {max} MB. Upload a subset of this one.")


def read_table(data: bytes, options: ReadOptions | None = None) -> Table:
    """Parses `data` as XLSX or delimited text.

    If a workbook's sheet cannot be read, the `InputError` lists the other sheets in `values["sheets"]`.
    """
    options = options or ReadOptions()
    if len(data) > MAX_FILE_BYTES:
        raise InputError("file", FILE_TOO_LARGE_MESSAGE, max=MAX_FILE_BYTES // 2**20)
    source = open_source(data, options.sheet)
    try:
        return read_source(source, options)
    except InputError as error:
        if isinstance(source, XlsxReader):
            error.values["sheets"] = [name for name in source.sheets if name != source.sheet]
        raise


def open_source(data: bytes, sheet: str | None) -> CsvReader | XlsxReader:
    """Returns the reader for the format of `data`. It yields every cell as text."""
    if data.startswith(OLE_SIGNATURE):
        raise InputError(
            "file", _("This workbook has an old format or a password. Save it as plain XLSX, or as CSV.")
        )
    return XlsxReader(data, sheet) if data.startswith(ZIP_SIGNATURE) else CsvReader(data)


def read_source(source: CsvReader | XlsxReader, options: ReadOptions) -> Table:
    delimiter = source.delimiter[0] if isinstance(source, CsvReader) else None
    region = TableRegion(source.iter_rows(), options.header, is_aligned=delimiter in (" ", "\t"))
    if len(region.names) < 2:
        error_message = _(
            "There is only one column. Separate the inputs and the target with commas, semicolons or tabs."
        )
        raise InputError("file", error_message)

    parser = ColumnParser(region, options, delimiter)
    parsed, row_count = parser.parse_columns(), len(region.row_numbers)
    format_info = FormatInfo(
        **{name: getattr(source, name) for name in ("encoding", "sheet", "sheets") if hasattr(source, name)},
        delimiter=delimiter,
        header=region.has_header,
        decimal=parser.notation or ("comma" if delimiter == ";" else "point"),
        skipped=region.skipped,
        skipped_count=region.skipped_count,
    )
    preview, last_rows = (
        list(zip(*(parsed_column.format_rows(rows) for parsed_column in parsed), strict=True))
        for rows in (
            slice(PREVIEW_HEAD_ROW_COUNT),
            slice(max(PREVIEW_HEAD_ROW_COUNT, row_count - PREVIEW_TAIL_ROW_COUNT), None),
        )
    )
    columns = [parsed_column.column for parsed_column in parsed]
    outline = Outline(
        rows=row_count, columns=columns, preview=preview, last_rows=last_rows, reading=format_info
    )
    return Table.from_columns(outline, [parsed_column.values for parsed_column in parsed])
