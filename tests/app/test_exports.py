"""Exported scripts and files are tested by executing and loading them."""

import csv
import re
import runpy
import subprocess
import sys
from io import StringIO

import numpy as np
import pytest

from glassnet.core import Run as LocalRun
from glassnet.core import open_table
from glassnet.core.export.torch_script import render_pytorch_script
from glassnet.core.nn.layer import Layer
from glassnet.core.optimizers import Optimizer
from glassnet.core.runs.network_spec import NetworkSpec
from tests.core.spec_generators import sample_network_spec
from tests.core.tables.fixtures import INJECTION_STRINGS, format_csv
from tests.helpers.api_client import SMALL_SPEC, RemoteRun, expect_json
from tests.helpers.server import ROOT, TIMEOUT_SECONDS, require_torch

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))]


@pytest.fixture
def run_script(tmp_path):
    require_torch()

    def run_script(source):
        (tmp_path / "network.py").write_text(source, "utf-8")
        return runpy.run_path(str(tmp_path / "network.py"), run_name="__main__")

    return run_script


def parse_csv_rows(response):
    return list(csv.reader(StringIO(response.content.decode("utf-8-sig"))))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "layer", [name for name, layer_class in Layer.get_variants().items() if layer_class.pytorch]
)
def test_script_predictions_match_run(layer, seed, run_script):
    spec = sample_network_spec(seed, with_layer=layer, dtype="float32")
    run = LocalRun(spec.with_changes({"data": spec.data.model_dump() | {"standardize": True}})).train(
        epochs=2
    )
    x = run.spec.split.x.tolist()
    predicted = run_script(render_pytorch_script(run.spec, run.state))["predict"](x)
    np.testing.assert_allclose(predicted, run.predict(x), rtol=1e-5, atol=1e-5)


def assert_script_continues_run(run, run_script):
    script, split = run_script(render_pytorch_script(run.spec, run.state)), run.spec.split
    for _call in range(2):
        script["train"](split.x[split.train], split.y[split.train], epochs=1)
    np.testing.assert_allclose(script["predict"](split.x), run.train(epochs=2).predict(split.x), atol=1e-6)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("optimizer", Optimizer.get_variants())
def test_script_continues_each_optimizer_with_schedule_and_ablated_unit(optimizer, seed, run_script):
    epsilon_options = (
        {"eps": 0.01, "eps_in_root": True}
        if "eps" in Optimizer.get_variants()[optimizer].model_fields
        else {}
    )
    schedule = [{"type": "cosine", "epochs": 5}, {"type": "step", "every": 2}][seed % 2]
    spec = SMALL_SPEC | {
        "optimizer": {"type": optimizer, **epsilon_options},
        "schedule": schedule,
        "seed": seed,
    }
    changes = {"dtype": "float64", "silenced": [{"layer": 0, "unit": 1}], "penalty": {"l1": 0.01, "l2": 0.1}}
    assert_script_continues_run(LocalRun(spec | changes).train(steps=12), run_script)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "layer", [name for name, layer_class in Layer.get_variants().items() if layer_class.pytorch]
)
def test_script_continues_each_layer(layer, seed, run_script):
    spec = sample_network_spec(seed, with_layer=layer, dtype="float64", optimizer={"type": "momentum"})
    assert_script_continues_run(LocalRun(spec).train(steps=3), run_script)


def test_script_continues_fine_tuning(run_script):
    spec = {"kind": "pretraining", "data": {"name": "digits", "size": 50}, "dtype": "float64"}
    changes = {"pretraining": {"epochs": 1}, "output_epochs": 1, "optimizer": {"type": "adam"}}
    assert_script_continues_run(LocalRun(spec | changes).train(epochs=8), run_script)


@pytest.mark.parametrize("labels", [[0, 1, 2], [1.0, 2.0, 5.0], [False, True], ["Yes", "no"]], ids=str)
def test_script_trains_on_original_table_labels(labels, run_script, tmp_path):
    rows = [[k / 2, labels[k % len(labels)]] for k in range(24)]
    (tmp_path / "table.csv").write_text(format_csv([["width", "label"], *rows]))
    data = {"name": "upload", "id": open_table(tmp_path / "table.csv"), "test_share": 0}
    run = LocalRun({"kind": "network", "data": data, "dtype": "float64"})
    script, x = run_script(render_pytorch_script(run.spec, run.state)), [row[:1] for row in rows]
    for y in [row[1] for row in rows], np.array([row[1] for row in rows]):
        script["train"](x, y, epochs=1)
    np.testing.assert_allclose(script["predict"](x), run.train(epochs=2).predict(x), atol=1e-6)


@pytest.mark.parametrize(
    "changes",
    [
        {
            "data": {"name": "spiral", "inputs": ["x2", "x1_x2", "sin_x1"]},
            "silenced": [{"layer": 0, "unit": 1}],
        },
        {"data": {"name": "digits", "size": 60}, "layers": [{"type": "conv"}, {"type": "batch_norm"}]},
    ],
    ids=["features and a silenced unit", "images"],
)
def test_safetensors_load_into_script_model(server, changes, run_script):
    import safetensors.torch

    run = RemoteRun.create_small(server, epochs=2, **changes)
    x = NetworkSpec.model_validate(run.get()["spec"]).split.x[:5].tolist()
    script = run_script(server.api.get(f"{run.path}/export/pytorch").text)
    for weight in script["model"].parameters():
        weight.detach().zero_()
    script["model"].load_state_dict(
        safetensors.torch.load(server.api.get(f"{run.path}/export/safetensors").content)
    )
    np.testing.assert_allclose(script["predict"](x), run.post("/predict", x=x)["y"], atol=1e-5)


@pytest.mark.parametrize("target", INJECTION_STRINGS[2:])
def test_column_names_are_escaped_in_script_and_csv(server, target, run_script):
    rows = [[k / 2, INJECTION_STRINGS[k % 4], INJECTION_STRINGS[k % 3], 3 * k + 0.5] for k in range(24)]
    upload_id = expect_json(
        server.api.post("/api/datasets", content=format_csv([INJECTION_STRINGS, *rows]).encode()), 201
    )["id"]
    run = RemoteRun.create_small(server, epochs=3, data={"name": "upload", "id": upload_id, "target": target})
    script = run_script(server.api.get(f"{run.path}/export/pytorch").text)
    assert script["COLUMNS"] == [name for name in INJECTION_STRINGS if name != target]
    x = [
        [value for name, value in zip(INJECTION_STRINGS, row, strict=True) if name != target] for row in rows
    ]
    np.testing.assert_allclose(script["predict"](x), run.post("/predict", x=x)["y"], rtol=1e-5, atol=1e-5)
    script["train"](x, [row[INJECTION_STRINGS.index(target)] for row in rows], epochs=1)

    header, *exported_rows = parse_csv_rows(server.api.get(f"{run.path}/export/data"))
    assert set(header) == {*INJECTION_STRINGS[:2], "'=1+1", INJECTION_STRINGS[3], "part"}
    assert len(exported_rows) == 24
    assert not any(cell.startswith("=") for row in exported_rows for cell in row)


def test_exported_history_ends_at_current_epoch(server):
    run = RemoteRun.create_small(server, epochs=9)
    metrics = run.seek(4)["metrics"]
    header, *rows = parse_csv_rows(server.api.get(f"{run.path}/export/csv"))
    last_row = dict(zip(header, map(float, rows[-1]), strict=True))
    assert (len(rows), last_row["epoch"], last_row["test_loss"]) == (
        5,
        4,
        pytest.approx(metrics["test_loss"]),
    )


@pytest.mark.parametrize("kind", ["surface", "perceptron", "autoencoder", "pretraining", "hopfield", "tour"])
def test_every_kind_exports_or_rejects_each_format(server, kind):
    run = RemoteRun(server, {"kind": kind})
    export_formats = "csv", "safetensors", "data", "pytorch"
    statuses = [
        server.api.get(f"{run.path}/export/{export_format}").status_code for export_format in export_formats
    ]
    assert statuses == [
        200,
        200,
        *{"autoencoder": [200, 422], "pretraining": [200, 200]}.get(kind, [422, 422]),
    ]


@pytest.mark.parametrize(("page", "expected_output"), [("api.md", "Gentoo"), ("socket.md", "epoch 30")])
def test_documented_example_runs(server, page, expected_output, tmp_path):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
    (tmp_path / "penguins.csv").write_bytes((ROOT / "core/data/bundled/penguins.csv").read_bytes())
    command = [sys.executable, "-c", example.replace("127.0.0.1:8000", f"127.0.0.1:{server.port}")]
    result = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, env={}
    )
    assert expected_output in result.stdout, result.stderr
