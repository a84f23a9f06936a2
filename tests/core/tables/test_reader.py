"""Variants of a file parse to the same table, and parse errors name their cause."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glassnet.core import Run, open_table
from glassnet.core.errors import InputError
from glassnet.core.tables.reader import read_table
from glassnet.core.tables.table import MAX_COLUMN_COUNT, ReadOptions
from tests.core.tables.fixtures import (
    HEADER,
    NONSTANDARD_CSV,
    ROWS,
    STANDARD_CSV,
    create_workbook,
    format_csv,
)

FILE_VARIANTS = {
    "nonstandard": NONSTANDARD_CSV,
    "tabs": format_csv(delimiter="\t").encode(),
    "tabs and decimal commas": format_csv(None, "\t", ",").encode(),
    "quoted decimal commas": format_csv(None, ",", ",").encode(),
    "byte-order mark": format_csv().encode("utf-8-sig"),
    "UTF-16": format_csv(delimiter="\t").encode("utf-16"),
    "Excel's sep line": ("sep=;\r\n" + format_csv(delimiter=";")).encode(),
    "CR line endings": STANDARD_CSV.replace(b"\r\n", b"\r"),
    "empty rows": STANDARD_CSV.replace(b"\r\n", b"\r\n,,,,\r\n\r\n"),
    "spaces": STANDARD_CSV.replace(b",", b" , "),
    "units": format_csv([HEADER, ["", "cm", "mm", "", ""], *ROWS]).encode(),
    "no units": format_csv([HEADER, ["", "-", "-", "", ""], *ROWS]).encode(),
    "a total": format_csv([HEADER, *ROWS, ["Total", 12.5, 99.5, "", ""]]).encode(),
    "repeated header": format_csv([HEADER, *ROWS[:9], HEADER, *ROWS[9:]]).encode(),
    "full width": format_csv().replace("1.25", "１．２５").replace("lily", "ｌｉｌｙ", 1).encode(),
    "workbook": create_workbook(),
    "workbook with a title": create_workbook([["Survey"], [], HEADER, *ROWS]),
}


@pytest.mark.parametrize("variant", FILE_VARIANTS)
def test_file_variant_parses_same_as_clean_file(variant):
    table, standard_table = read_table(FILE_VARIANTS[variant]), read_table(STANDARD_CSV)
    format_fields = {"columns": {"__all__": {"markers", "decimal"}}, "reading": True}
    assert table.outline.model_dump(exclude=format_fields) == standard_table.outline.model_dump(
        exclude=format_fields
    )
    np.testing.assert_array_equal(table.values, standard_table.values)


def test_clean_file_round_trips():
    outline = read_table(STANDARD_CSV).outline
    assert [list(row) for row in outline.preview] == ROWS[:8]
    assert (outline.rows, [column.name for column in outline.columns]) == (60, HEADER)
    assert [(column.is_id, column.missing_count) for column in outline.columns[:3]] == [
        (True, 0),
        (False, 0),
        (False, 1),
    ]


def test_gbk_file_without_header_is_read():
    rows = [[1.5 + k, "山鸢尾" if k % 2 else "变色鸢尾"] for k in range(10)]
    outline = read_table(format_csv(rows).encode("gbk")).outline
    assert (outline.rows, outline.reading.header, list(outline.preview[1])) == (10, False, rows[1])


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"", "no table"),
        (b"a,b\n", "no rows"),
        (b"a\n1\n2\n", "only one column"),
        (STANDARD_CSV.replace(b"2.8,", b"about 3,", 1), "Row 3, column “Länge”: “about 3”"),
        (
            b"a\tb\n1,234\tx\n2,345\ty\n",
            "Row 2, column “a”: “1,234” may have a decimal mark or a thousands separator",
        ),
        (STANDARD_CSV.replace(b"tulip", b"tulip,more", 1), "Row 3 has 6 cells"),
        (STANDARD_CSV.replace(b"tulip", b'"tulip', 1), "Line 3 has an unclosed quoted cell"),
        (b"1," * MAX_COLUMN_COUNT + b"1\n", "1,000 columns"),
        (create_workbook()[:2000], "cannot be opened"),
        (create_workbook(XFD1048576=1), "too far down"),
        (create_workbook(A900000=1, B900000=2, ZZ900000=3), "too far down"),
        (STANDARD_CSV.replace(b"tulip", b"tu\0lip", 1), "Line 3 contains a NUL"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_parse_error_names_cause(file, cause):
    with pytest.raises(InputError, match=cause):
        read_table(file)


def test_hints_resolve_ambiguous_cells():
    file = b"a\tb\n1,234\tx\n2,345\ty\n"
    assert [
        read_table(file, ReadOptions(decimal=separator)).values[0, 0] for separator in ("point", "comma")
    ] == [
        1234,
        1.234,
    ]
    file_with_text_cell = STANDARD_CSV.replace(b"2.8,", b"about 3,", 1)
    assert read_table(file_with_text_cell, ReadOptions(words="gaps")).outline.columns[1].missing_count == 1


@pytest.mark.slow
def test_workbook_above_uncompressed_size_limit_is_rejected():
    file = BytesIO(create_workbook())
    with (
        ZipFile(file, "a", ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/big.xml", "w") as large_entry,
    ):
        for _ in range(520):
            large_entry.write(bytes(2**20))
    with pytest.raises(InputError, match="exceeds the size limit when decompressed"):
        read_table(file.getvalue())


FUZZ_TOKENS = [
    *',;\t"\n\r .-%#=e',
    "1",
    "23",
    "456",
    "NA",
    "a",
    "Total",
    "(",
    ")",
    "/",
    "kg",
    "é",
    "中",
    "inf",
    "1e999",
    "\ufeff",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.binary(max_size=60) | st.lists(st.sampled_from(FUZZ_TOKENS), max_size=60).map("".join).map(str.encode)
)
def test_arbitrary_bytes_give_valid_table_or_input_error(file):
    try:
        table = read_table(file)
    except InputError as error:
        assert error.field in ("file", "decimal", "words", "dates")
    else:
        assert table.values.shape == (len(table.outline.columns), table.outline.rows)
        assert not np.isinf(table.values).any()


@pytest.fixture
def upload(tmp_path):
    (tmp_path / "flowers.csv").write_bytes(NONSTANDARD_CSV)
    return {"name": "upload", "id": open_table(tmp_path / "flowers.csv")}


def test_default_selection_excludes_id_and_keeps_row_with_missing_value(upload):
    data = Run({"kind": "network", "data": upload}).spec.data
    assert (data.target, data.task, data.columns) == ("kind", "classification", ("Länge", "width", "colour"))
    assert (data.info.count, data.input_shape) == (60, (5,))


def test_scaling_uses_training_set_and_predictions_are_in_data_units(upload):
    run = Run({"kind": "network", "data": upload | {"target": "Länge"}}).train(epochs=150)
    split = run.spec.split
    assert split.mean[0, 0] == pytest.approx(split.impute(split.x[split.train])[:, 0].mean())
    assert split.y_mean.item() == pytest.approx(split.y[split.train].mean())
    assert run.predict([[19.5, "Red", "lily"]])[0, 0] == pytest.approx(4.4, abs=0.3)


@pytest.mark.parametrize("name", ["iris", "wine", "penguins"])
def test_each_bundled_table_can_be_learned(name):
    assert Run({"kind": "network", "data": {"name": name}}).train(epochs=40).metrics["test_accuracy"] > 0.88
