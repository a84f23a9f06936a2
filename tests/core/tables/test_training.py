"""Column selection, missing-value handling and prediction inputs for tabular data."""

import json
import runpy
from io import BytesIO

import numpy as np
import pytest
from openpyxl import Workbook

from glassnet.core import Run, open_table
from glassnet.core.data.images import load_bundled_images
from glassnet.core.export.csv_writer import export_data_csv
from glassnet.core.export.torch_script import render_pytorch_script
from glassnet.core.tables.defaults import find_unambiguous_target
from glassnet.core.tables.reader import read_table
from glassnet.core.visualizations.base import RenderContext, Visualization
from tests.core.tables.fixtures import create_csv, format_csv, generate_decimal
from tests.helpers.api_client import RemoteRun as RemoteRun
from tests.helpers.api_client import expect_json
from tests.helpers.server import require_torch

BINARY_CELLS, PORT_CELLS = [0, 1, 1, 0, 1], ["S", "C", "Q", "S"]
PATIENT_COLUMNS = {
    "age": lambda k: "?" if k % 5 == 1 else 20 + 3 * k,
    "weight": lambda k: f"{generate_decimal(k) + 60:.1f} kg",
    "visit": lambda k: "" if k == 7 else f"{13 + k % 9}/0{1 + k % 4}/2024",
    "pain": ["mild", "severe", "NA", "mild"],
    "label": lambda k: "" if k == 3 else "ab"[k % 3 % 2],
}


def has_required_fields(model):
    return any(field.is_required() for field in model.model_fields.values())


def generate_other_decimal(k):
    return generate_decimal(5 * k + 2)


@pytest.fixture
def create_run(tmp_path):
    def create_run(file, hints=None, version=2, seed=0, **data):
        (tmp_path / "table.csv").write_bytes(file)
        upload_fields = {"name": "upload", "id": open_table(tmp_path / "table.csv", **hints or {})}
        return Run(
            {
                "kind": "network",
                "version": version,
                "seed": seed,
                "dtype": "float64",
                "data": upload_fields | data,
            }
        )

    return create_run


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        (
            {"PassengerId": int, "Survived": BINARY_CELLS, "Age": generate_decimal, "Embarked": PORT_CELLS},
            "Survived",
        ),
        ({"Nummer": int, "Gerettet": BINARY_CELLS, "Alter": generate_decimal, "Hafen": PORT_CELLS}, None),
        ({"x": generate_decimal, "y": generate_other_decimal, "colour": ["red", "blue"]}, "colour"),
        ({"x": int, "y": generate_decimal, "z": generate_other_decimal}, "z"),
        ({"y": generate_decimal, "x1": generate_other_decimal, "x2": BINARY_CELLS}, "y"),
        (
            {
                "id": lambda k: 900 + 7 * k,
                "finding": ["M", "B"],
                "r": generate_decimal,
                "s": generate_other_decimal,
            },
            "finding",
        ),
        ({"sex": ["M", "F", "I"], "length": generate_decimal, "rings": lambda k: k % 17}, None),
        (
            {"mpg": generate_decimal, "weight": generate_other_decimal, "name": "make {} two door".format},
            None,
        ),
        ({"rooms": generate_decimal, "house_value": generate_other_decimal, "coast": PORT_CELLS}, None),
        (
            {"bill": generate_decimal, "tip": generate_other_decimal, "day": PORT_CELLS, "size": [2, 3, 4]},
            None,
        ),
        ({"age": generate_decimal, "income": generate_other_decimal, "bought": ["yes", "no"]}, "bought"),
        ({"town": PORT_CELLS, "area": generate_decimal, "price": generate_other_decimal}, "price"),
    ],
    ids=lambda value: ",".join(value) if isinstance(value, dict) else "",
)
def test_target_is_preselected_only_if_unambiguous(columns, target):
    assert find_unambiguous_target(read_table(create_csv(**columns)).outline) == target


@pytest.mark.parametrize(
    ("name", "cells", "is_input"),
    [
        ("", lambda k: 7 * k % 24, False),
        ("Unnamed: 0", lambda k: k % 12, False),
        ("patient_id", lambda k: 84_000 + 37 * k, False),
        ("No", lambda k: k + 5, False),
        ("sample", lambda k: k + 1, False),
        ("x", int, True),
        ("day", lambda k: k + 1, True),
        ("NO", generate_decimal, True),
        ("NO", lambda k: 61 * k % 97, True),
        ("index", lambda k: k % 9, True),
        ("ID", generate_decimal, True),
    ],
)
def test_id_column_is_detected_from_values(create_run, name, cells, is_input):
    run = create_run(create_csv(**{name: cells, "a": generate_other_decimal, "label": ["u", "v"]}))
    assert len(run.spec.data.columns) == 1 + is_input


@pytest.mark.parametrize(
    ("columns", "error_message"),
    [
        ({"text": "film {} was rather dull".format, "label": ["a", "b"]}, "“text” is free text"),
        ({"a": "film {} was rather dull".format, "b": "book {} was no better".format}, "is free text"),
        ({"code": "c{}".format, "label": ["a", "b"]}, "more than 256 categories"),
        ({"empty": ["?"], "label": ["a", "b"]}, "“empty” has no values"),
        (
            {"sex": ["M", "F"], "rings": generate_decimal, "b": generate_other_decimal},
            "Choose one of sex, rings, b.",
        ),
    ],
)
def test_unusable_table_error_explains_cause(create_run, columns, error_message):
    with pytest.raises(ValueError, match=error_message):
        create_run(create_csv(400, **columns))


@pytest.mark.parametrize(
    ("label", "leak"),
    [
        (["no", "yes", "yes"], [0, 1, 1]),
        (["a", "b", "c"], lambda k: 10 * (k % 3) + generate_decimal(k) / 2),
        (["dead", "alive", "dead"], lambda k: f"boat{k % 4}" if k % 3 == 1 else ""),
        (generate_decimal, lambda k: round(generate_decimal(k) ** 2 * 1.2, 3)),
    ],
)
def test_target_leakage_is_detected(create_run, label, leak):
    file = create_csv(90, noise=lambda k: 61 * k % 97 + 0.5, group=PORT_CELLS, leak=leak, label=label)
    assert create_run(file, columns=["noise", "group", "leak"]).spec.data.find_leaking_inputs() == ["leak"]


@pytest.mark.parametrize("name", ["iris", "wine", "penguins"])
def test_informative_inputs_are_not_reported_as_leakage(name):
    assert Run({"kind": "network", "data": {"name": name}}).spec.data.find_leaking_inputs() == []


def test_missing_inputs_are_imputed_from_training_set_only(create_run):
    spec = create_run(create_csv(**PATIENT_COLUMNS), standardize=False, test_share=0.5).spec
    data, split = spec.data, spec.split
    assert (data.info.count, data.dropped_row_count) == (23, 1)
    assert data.input_names[3:] == ["pain = mild", "pain = severe", "pain = ?", "age = ?", "visit = ?"]
    median = np.nanmedian(split.x[split.train, 0])
    assert median != np.nanmedian(split.x[:, 0])
    [encoded] = split.encode(data.read_examples([[None, 61, "2024-01-13", "NA"]]))
    assert encoded[[0, 3, 4, 5, 6, 7]].tolist() == [median, 0, 0, 1, 1, 0]


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("columns", [["age"], ["age", "visit"], ["age", "weight", "visit", "pain"]], ids=len)
def test_every_visualization_is_finite_with_missing_values(create_run, task, columns):
    file = create_csv(60, **PATIENT_COLUMNS, dose=generate_decimal)
    target = "label" if task == "classification" else "dose"
    spec = create_run(file, target=target, columns=columns, validation_share=0.2).spec
    render_context = RenderContext(spec, spec.start())
    default_constructible_items = [
        variant for variant in Visualization.get_variants().items() if not has_required_fields(variant[1])
    ]
    names = [name for name, variant in default_constructible_items if variant().supports_spec(spec)]
    assert {"points", "prediction", "health"} <= set(names)
    for name in names:
        result = Visualization.get_variants()[name]().draw(render_context)
        json.dumps(result.info, allow_nan=False)
        assert all(np.isfinite(array).all() for array in result.arrays.values()), name


def test_rows_are_dropped_on_request_and_in_version_1(create_run):
    for options in {"missing": "drop"}, {"version": 1}:
        assert create_run(create_csv(**PATIENT_COLUMNS), **options).spec.data.info.count == 12


def test_exports_impute_as_predict_does(create_run, tmp_path):
    require_torch()
    file = create_csv(
        **PATIENT_COLUMNS,
        rare=lambda k: 3 * (k == 2),
        sensor=lambda k: -200 if k % 6 else generate_decimal(k),
    )
    hints = {"missing": ["-200"]}
    run = create_run(file, hints, columns=["age", "weight", "visit", "pain", "rare", "sensor"]).train(3)
    (tmp_path / "network.py").write_text(render_pytorch_script(run.spec, run.state), "utf-8")
    script = runpy.run_path(str(tmp_path / "network.py"), run_name="__main__")
    rows = [
        [None, 61, "2024-02-14", None, 4, -200],
        [30, float("nan"), "", "NA", 0, 2.5],
        ["?", 65, None, "mild", 0, 3],
    ]
    np.testing.assert_allclose(script["predict"](rows), run.predict(rows), atol=1e-9)
    lines = export_data_csv(run.spec, run.state).decode("utf-8-sig").splitlines()
    assert lines[2].startswith(",") and ",2024-02-14,severe," in lines[2] and "nan" not in "".join(lines)


def test_near_constant_columns_stay_bounded_after_standardization(create_run):
    images, labels = load_bundled_images("mnist")
    rows = np.column_stack([labels[:100], (255 * images[:100]).reshape(100, -1)]).round().astype(int).tolist()
    file = format_csv([["label", *(f"pixel{k}" for k in range(784))], *rows]).encode()
    runs = [create_run(file, seed=seed).train(30) for seed in range(5)]
    for split in (run.spec.split for run in runs):
        assert np.abs(split.encode(split.x)).max() < 25
    # Average over seeds, because 20 test rows give a noisy loss. For reference, pixels divided by 255 give a
    # mean loss of 2.0, and release 0.1.0 gave 2.6.
    assert np.mean([run.metrics["test_loss"] for run in runs]) < 2.0


def upload_table(server, file, status=201, **query):
    return expect_json(server.api.post("/api/datasets", content=file, params=query), status)


def test_predict_parses_table_formats_and_warns_of_outliers(server):
    rows = [
        [f"{20 + k}%", f"{6 + k}.900,00", f"{13 + k % 9}/01/2024", f"{50 + k} kg", 1000 * k]
        for k in range(20)
    ]
    table = upload_table(server, format_csv([["rate", "cost", "day", "mass", "price"], *rows], ";").encode())
    run = RemoteRun.create_small(server, epochs=2, data={"name": "upload", "id": table["id"]})
    prediction = run.post("/predict", x=[["31%", "6.900,00", "14/01/2024", "55 kg"]])
    assert prediction == run.post("/predict", x=[[0.31, 6900, "2024-01-14", 55]]) == {"y": prediction["y"]}
    [warning] = run.post("/predict", x=[[31, 6900, "2024-01-14", 55]])["warnings"]
    assert warning.startswith("“rate” is far outside the data (0.2 to 0.39)")
    cells = run.post("/row", cells=["31", "7.000", "soon", ""])
    assert [cell["value"] for cell in cells] == [31, 7000, None, None]
    assert [(bool(cell["warning"]), bool(cell["error"])) for cell in cells[::2]] == [
        (True, False),
        (False, True),
    ]


def test_upload_takes_overrides_and_selection_reports_rows(server):
    overrides = json.dumps({"age": {"missing": ["20"]}, "weight": {"type": "text"}})
    table = upload_table(server, create_csv(**PATIENT_COLUMNS), columns=overrides, missing=["severe", "26"])
    assert [entry["type"] for entry in table["columns"]] == ["number", "text", "date", "category", "category"]
    assert (table["target"], table["details"][0]["gaps"], len(table["last_rows"])) == ("label", 7, 3)
    data = {"name": "upload", "id": table["id"]}
    imputed, dropped = (
        expect_json(
            server.api.post("/api/datasets/selection", json=data | {"missing": mode, "columns": ["age"]})
        )
        for mode in ("impute", "drop")
    )
    assert [(entry["rows"], entry["left_out"], entry["inputs"]) for entry in (imputed, dropped)] == [
        (23, 1, 2),
        (16, 8, 1),
    ]
    assert (
        "type"
        in upload_table(server, create_csv(**PATIENT_COLUMNS), 422, columns='{"age": {"type": "colour"}}')[
            "detail"
        ]
    )


def test_unreadable_sheet_offers_other_sheets(server):
    workbook, file = Workbook(), BytesIO()
    workbook.active.title, workbook.active["A1"] = "Cover", "Our survey"
    for row in [["a", "b"], [1, 2], [3, 4]]:
        (workbook["Data"] if "Data" in workbook else workbook.create_sheet("Data")).append(row)
    workbook.save(file)
    assert upload_table(server, file.getvalue(), 422, sheet="Cover")["sheets"] == ["Data"]
