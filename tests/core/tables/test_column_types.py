"""Parsing of table layouts, numbers, dates, categories and text, in formats found in real course data."""

from datetime import date, datetime

import numpy as np
import pytest

from glassnet.core.errors import InputError
from glassnet.core.tables.reader import read_table
from glassnet.core.tables.table import ReadOptions
from tests.core.tables.fixtures import create_csv, create_workbook, format_csv, generate_decimal

CAR_ROWS = [[20.5 + k, 4 + k % 3, 1500 + 37 * k, f"make {k} two door"] for k in range(12)]


def read_column(cells, **hints):
    """Parse a table whose first column repeats `cells`, and return that column's metadata and its first
    parsed values.
    """
    outline = read_table(create_csv(a=cells, b=generate_decimal), ReadOptions(**hints)).outline
    return outline.columns[0], [row[0] for row in outline.preview[: len(cells)]]


@pytest.mark.parametrize(
    "line_format",
    [
        '{:8} {:3} {:7}  "{}"\n',
        '{}   {}   {}.\t"{}"\r\n',
        '{} {} {} "{}"\n',
        "{:<8}{:<5}{:<8}{}\n",
        "  {}\t\t{}\t{}\t{}\n",
    ],
)
def test_columns_aligned_by_spaces_are_read(line_format):
    car_rows = (
        CAR_ROWS
        if '"' in line_format or "\t\t" in line_format
        else [[*row[:3], row[3] + " x" * (row[1] - 4)] for row in CAR_ROWS]
    )
    lines = [line_format.format(*row) for row in car_rows]
    if "\t\t" in line_format:  # only some cells are short enough to need a second tab
        lines = [
            line_text.replace("\t\t", "\t" * (1 + k % 2)).replace(" two door", "").replace("make ", "m")
            for k, line_text in enumerate(lines)
        ]
    outline = read_table("".join(lines).encode()).outline
    assert (outline.rows, outline.reading.header, len(outline.columns)) == (12, False, 4)
    assert [list(row[:3]) for row in outline.preview] == [row[:3] for row in car_rows[:8]]


def test_spaces_within_cells_of_delimited_file_are_kept():
    file = format_csv(
        [["full name", "home town", "age"], *[[f"Ann B{k}", "New York", k] for k in range(9)]], "\t"
    )
    assert read_table(file.encode()).outline.preview[0] == ("Ann B0", "New York", 0)


def test_unnamed_row_name_column_is_id():
    file = '"dist" "speed"\n' + "".join(f'"{k + 1}" {generate_decimal(k)} {k % 7}.5\n' for k in range(12))
    columns = read_table(file.encode()).outline.columns
    assert [(column.name, column.is_id) for column in columns] == [
        ("column 1", True),
        ("dist", False),
        ("speed", False),
    ]


@pytest.mark.parametrize("row_count", [6, 20_000])
@pytest.mark.parametrize(
    "labels",
    [
        ["Total (6 shops)", "Average"],
        ["平均值", "合计：", "最大值"],
        ["Mean", "Std. dev.", "Max"],
        ["Grand total"],
        ["AVG of all shops"],
    ],
    ids=str,
)
def test_summary_rows_are_not_data(labels, row_count):
    rows = [[f"shop {k}", generate_decimal(k), k] for k in range(row_count)]
    summaries = [*([label, 9e5, 8e5] for label in labels), [], ["Source:", "our own survey", ""]]
    outline = read_table(format_csv([["shop", "area", "staff"], *rows, *summaries]).encode()).outline
    assert (outline.rows, outline.reading.skipped_count) == (row_count, len(labels) + 1)
    assert [*outline.preview, *outline.last_rows][-1] == tuple(rows[-1])


@pytest.mark.parametrize(
    "names", [["Ann", "Bo", "Max"], ["Up", "Total Recall"], ["average", "poor", "average"]]
)
def test_last_row_that_only_resembles_summary_is_data(names):
    assert read_table(create_csv(len(names), name=names, age=generate_decimal)).outline.rows == len(names)


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["(12.50)", "3.00", "($1,200.25)", "$ (4.10)", "7.25-"], [-12.5, 3, -1200.25, -4.1, -7.25], ""),
        (["(1.234,5)", "2,5"], [-1234.5, 2.5], ""),
        (["72 kg", "80.5kg", "?", "66"] + ["70 kg"] * 2, [72, 80.5, None, 66, 70, 70], "kg"),
        (["60 months", "1 month", "36 Months", "12 months"], [60, 1, 36, 12], "months"),
        (["-3.5 °C", "21 °C"], [-3.5, 21], "°C"),
        (["85 m²", "1,120.5 m²"], [85, 1120.5], "m²"),
        (["18岁", "２０岁"], [18, 20], "岁"),
        (["USD 12.5", "USD 1,300"], [12.5, 1300], "USD"),
    ],
    ids=str,
)
def test_accounting_negatives_and_shared_units_are_numbers(cells, values, unit):
    column, preview = read_column(cells)
    assert (column.type, column.unit, preview) == ("number", unit, values)


@pytest.mark.parametrize(
    "cells", [["72 kg", "160 lb"], ["1st", "2nd", "3rd"], ["1A", "1B", "2A", "2B"]], ids=str
)
def test_different_units_are_not_mixed_into_numbers(cells):
    assert read_column(cells)[0].type == "category"


@pytest.mark.parametrize(
    "pattern",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%m/%d/%y", "%d %b %Y"),
        *("%B %d, %Y", "%d-%b-%y", "%A, %d %B %Y", "%Y年%m月%d日", "%Y%m%dT000000", "%Y-%m-%dT00:00:00Z"),
    ],
)
def test_dates_are_one_ordered_input(pattern):
    days = [date(2024, 3, 2), date(1965, 12, 25), date(2024, 2, 3)]
    table = read_table(create_csv(sold=[day.strftime(pattern) for day in days], price=generate_decimal))
    assert table.outline.columns[0].type == "date"
    assert [row[0] for row in table.outline.preview[:3]] == [day.isoformat() for day in days]
    assert np.diff(table.values[0, [2, 0]]) * 365.2425 == pytest.approx(28)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("13/1/2024 6:05 PM", "2024-01-13 18:05:00"),
        ("2024-01-13 18:05:09+01:00", "2024-01-13 17:05:09"),
        ("Dec-11", "2011-12-01"),
        ("1949-02", "1949-02-01"),
    ],
)
def test_times_and_months_are_dates(cell, expected):
    assert read_column([cell])[1] == [expected]


@pytest.mark.parametrize("cell", ["45304", "20240113"])
def test_number_is_date_only_if_column_name_indicates_date(cell):
    preview = read_table(create_csv(sale_date=[cell], price=[cell])).outline.preview
    assert preview[0] == ("2024-01-13", float(cell))


def test_workbook_dates_are_read():
    rows = [["day", "sales"], *[[datetime(2024, 1, k + 1, k), k + 0.5] for k in range(9)]]
    assert read_table(create_workbook(rows)).outline.preview[2][0] == "2024-01-03 02:00:00"


def test_ambiguous_date_order_requires_hint_unless_inferable():
    cells = ["01/02/2024", "03/04/2024"]
    with pytest.raises(
        InputError, match="Row 2, column “a”: “01/02/2024” may have the day or the month first"
    ):
        read_column(cells)
    assert read_column(cells, dates="month_first")[1] == ["2024-01-02", "2024-03-04"]
    file = create_csv(ordered=cells, shipped=["25/04/2024", "02/05/2024"])
    assert read_table(file).outline.preview[0] == ("2024-02-01", "2024-04-25")
    with pytest.raises(InputError, match="“02/25/2024” is not a date like the others"):
        read_column(["25/02/2024"] * 23 + ["02/25/2024"], dates="day_first")


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["NA", "EU", "APAC"], ("APAC", "EU", "NA")),
        (["Na", "K", "Mg"], ("K", "Mg", "Na")),
        (["NA", "male", "female"], ("female", "male")),
        (["NA", "M", "F"], ("F", "M")),
        (["NA", "YES", "NO"], ("NO", "YES")),
        (["AA", "Aa", "aa"], ("AA", "Aa", "aa")),
        (["RrYy", "rrYy"], ("RrYy", "rrYy")),
        (["Yes", "Yes", "yes", "YES", "No", "No", "no"], ("No", "Yes")),
        (["low", "low", "low.", "high", "high", "high."], ("high", "low")),
        (["M", "M", "m", "F", "F", "f"], ("F", "M")),
    ],
    ids=str,
)
def test_categories_preserve_codes_and_merge_spelling_variants(cells, levels):
    assert read_column(cells)[0].levels == levels


@pytest.mark.parametrize("template", ["the plot of film {} was thin", "第{}部电影的情节很单薄，演员也一般"])
@pytest.mark.parametrize("row_count", [24, 400])
def test_free_text_is_recognized(template, row_count):
    [review, label] = read_table(
        create_csv(row_count, review=template.format, label=["a", "b"])
    ).outline.columns
    assert (review.type, review.is_usable, label.type) == ("text", False, "category")


def test_type_and_markers_can_be_overridden():
    def read_with_override(cells, **fields):
        return read_column(cells, columns={"a": fields})

    column, preview = read_with_override(["1.5", "-200", "-200.0", "NA"], missing=["-200"])
    assert (preview, column.markers) == ([1.5, None, None, None], ("-200", "-200.0", "NA"))
    assert read_column(["1.5", "-200"], missing=["−200"])[1] == [1.5, None]
    assert read_with_override(["10", "9", "2"], type="category")[0].levels == ("2", "9", "10")
    assert read_with_override(["1", "many", "few"], type="number")[1] == [1, None, None]
    assert read_with_override(["NA", "good", "unknown"], missing=["unknown"])[1] == ["NA", "good", None]
    assert read_with_override(["red", "blue"], type="text")[0].type == "text"
    assert read_with_override(["20240113", "20240225"], type="date")[1] == ["2024-01-13", "2024-02-25"]
    with pytest.raises(InputError, match="Unknown name c"):
        read_column(["1"], columns={"c": {"type": "text"}})
