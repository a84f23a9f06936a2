"""A small sample table, and helpers that serialize tables as CSV or XLSX."""

import csv
from io import BytesIO, StringIO

from openpyxl import Workbook

HEADER = ["id", "Länge", "width", "colour", "kind"]
ROWS = [
    [k + 1, round(1.25 + 1.5 * (k % 3) + 0.05 * (k % 7), 2), None if k == 4 else 20.5 - k % 5, colour, kind]
    for k, (colour, kind) in enumerate(zip(["red", "blue"] * 30, ["rose", "tulip", "lily"] * 20, strict=True))
]
INJECTION_STRINGS = ["a \"b\" 'c'", "<img src=x onerror=alert(1)>", "=1+1", '"""); import os #\\']


def format_csv(rows=None, delimiter=",", decimal=".", missing_marker=""):
    def format_cell(value):
        return (
            missing_marker
            if value is None
            else str(value).replace(".", decimal)
            if type(value) is float
            else value
        )

    file = StringIO()
    csv.writer(file, delimiter=delimiter).writerows(
        [map(format_cell, row) for row in rows or [HEADER, *ROWS]]
    )
    return file.getvalue()


def create_workbook(rows=None, **cells):
    workbook, file = Workbook(), BytesIO()
    for row in rows or [HEADER, *ROWS]:
        workbook.active.append(row)
    for cell_address, value in cells.items():
        workbook.active[cell_address] = value
    workbook.save(file)
    return file.getvalue()


STANDARD_CSV = format_csv().encode()
NONSTANDARD_CSV = (
    "Flower survey\r\n\r\n" + format_csv(None, ";", ",", "NA").replace(";rose", "; ROSE ", 3)
).encode("cp1252")


def create_csv(row_count=24, **columns):
    """Return a CSV file with `row_count` rows.

    Each value in `columns` is a list of cells, which is repeated, or a function from the row index to a cell.
    """
    values = [
        [cells(k) if callable(cells) else cells[k % len(cells)] for k in range(row_count)]
        for cells in columns.values()
    ]
    return format_csv([list(columns), *zip(*values, strict=True)]).encode()


def generate_decimal(row_index):
    """Return a deterministic decimal number that varies with `row_index`."""
    return round(37.3 * row_index % 11.7 + 0.01 * row_index + 0.13, 2)
