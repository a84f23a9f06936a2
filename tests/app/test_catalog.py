"""The catalog is derived from the definitions, and every value that it lists is valid."""

import json
import subprocess
import sys
from functools import reduce
from inspect import getsource
from xml.etree import ElementTree

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from pydantic import TypeAdapter, ValidationError

from glassnet.app.api.catalog import router
from glassnet.app.labs import FAMILIES
from glassnet.core import open_table
from glassnet.core.optimizers import Adam, Adaptive
from tests.helpers.server import ROOT

ENTRIES = [(family, name) for family in FAMILIES for name in FAMILIES[family].get_variants()]
REQUIRED_FIELDS = {
    "inline": {"x": [[0], [1]], "y": [0, 1]},
    "drawn_points": {"points": [[0, 0, 1]]},
    "upload": {"id": open_table(ROOT / "core/data/bundled/iris.csv")},
    "autoencoder": {"output": "sigmoid"},
}
for_each_entry = pytest.mark.parametrize(("family", "name"), ENTRIES)

CUSTOM_DEFINITIONS_SCRIPT = '''
import json
from typing import Annotated, Literal

import numpy as np

from glassnet.app.api.catalog import build_catalog
from glassnet.app.catalog.source_extractor import extract_source
from glassnet.core import Run
from glassnet.core.data.synthetic import SyntheticClassification
from glassnet.core.definition import define_setting
from glassnet.core.nn.activations import Activation
from glassnet.core.optimizers import Optimizer


class Softsign(Activation):
    """A slower tanh."""

    label, formula = "Softsign", ("h = a / (k + |a|)",)
    type: Literal["softsign"] = "softsign"
    knee: Annotated[float, define_setting("Knee", "Where it bends.", (1, 2), ge=1, le=9)] = 1.0

    def forward(self, a):
        return a / (self.knee + np.abs(a))

    def backward(self, dh, a, h):
        return dh * self.knee / (self.knee + np.abs(a)) ** 2


class Sign(Optimizer):
    """Equal steps."""

    label = "Sign"
    type: Literal["sign"] = "sign"

    def update(self, theta, compute_gradient):
        return (theta - self.learning_rate * np.sign(compute_gradient(theta)),)


class Stripes(SyntheticClassification):
    """Two lines."""

    label = "Stripes"
    name: Literal["stripes"] = "stripes"

    def sample_points(self, y, generator):
        return 4 * y - 2 + 1j * generator.uniform(-5, 5, len(y))


spec = {"data": {"name": "stripes"}, "layers": [{}, {"type": "softsign"}], "optimizer": {"type": "sign"}}
families = build_catalog("en").values()
entries_by_name = {entry.name: entry.model_dump() for entries in families for entry in entries}
metrics = Run({"kind": "network"} | spec).train(epochs=10).metrics
print(json.dumps(entries_by_name | metrics | {"source": extract_source(Softsign)}))
'''


@pytest.fixture(scope="module")
def api():
    app = FastAPI()
    app.include_router(router)
    with TestClient(app) as client:
        yield client


@pytest.fixture(scope="module")
def entries(api):
    def fetch_entries(language):
        families = api.get("/api/catalog", params={"lang": language}).json()
        return {(family, entry["name"]): entry for family in families for entry in families[family]}

    return {language: fetch_entries(language) for language in ("en", "zh")}


def is_chinese(text):
    return any("一" <= character <= "鿿" for character in text)


def build_document(name, path, value):
    document = reduce(lambda inner, key: {key: inner}, reversed(path.split(".")), value)
    if path == "validation_share" and value > 0.5:
        document["test_share"] = 0  # The two shares must sum to less than 1.
    return REQUIRED_FIELDS.get(name, {}) | document


@for_each_entry
def test_entry_and_settings_have_descriptions_in_both_languages(entries, family, name):
    english, chinese = entries["en"][family, name], entries["zh"][family, name]
    for original, translated in zip(
        [english, *english["settings"]], [chinese, *chinese["settings"]], strict=True
    ):
        assert original["label"]
        assert original["about"].endswith(".")
        assert not is_chinese(original["about"])
        assert is_chinese(translated["about"])


@for_each_entry
def test_defaults_limits_and_slider_bounds_are_valid(entries, family, name):
    type_adapter = TypeAdapter(FAMILIES[family].get_variants()[name])
    for setting in entries["en"][family, name]["settings"]:
        slider = setting.get("slider", {})
        values = [setting.get(key) for key in ("default", "min", "max")] + [
            slider.get("min"),
            slider.get("max"),
        ]
        for value in [
            *(candidate for candidate in values if candidate is not None),
            *setting.get("choices", []),
        ]:
            type_adapter.validate_python(build_document(name, setting["name"], value))
        if slider:
            assert setting["min"] <= slider["min"] < slider["max"] <= setting["max"]
        if "max" in setting:
            with pytest.raises(ValidationError):
                type_adapter.validate_python(build_document(name, setting["name"], setting["max"] + 1))


@for_each_entry
def test_formulas_are_mathml_and_source_compiles_without_metadata(api, entries, family, name):
    for line in entries["en"][family, name]["formula"]:
        assert ElementTree.fromstring(line).tag.endswith("math")
        assert "\\" not in line
    code = api.get(f"/api/catalog/{family}/{name}").json()
    compile(code["source"], name, "exec")
    assert f'Literal["{name}"]' not in code["source"]
    assert "formula =" not in code["source"]
    assert "".join(ElementTree.fromstring(f"<pre>{code['html']}</pre>").itertext()) == code["source"]


def test_source_matches_implementation_and_includes_dependencies(api):
    adam_source = api.get("/api/catalog/optimizers/adam").json()["source"]
    assert getsource(Adam.update) in adam_source
    assert getsource(Adaptive.compute_denominator).splitlines()[-1] in adam_source
    batch_norm_source = api.get("/api/catalog/layers/batch_norm").json()["source"]
    assert "def average_last_axis(" in batch_norm_source
    assert "EPS = " in batch_norm_source


@pytest.mark.parametrize(("path", "suggestion"), [("optimizers/magic", "adam"), ("magic/adam", "optimizers")])
def test_unknown_entry_error_lists_valid_names(api, path, suggestion):
    response = api.get(f"/api/catalog/{path}")
    assert response.status_code == 404
    assert suggestion in response.json()["detail"]


def test_main_setting_is_first_and_nested_settings_have_dotted_names(entries):
    def list_setting_names(*key):
        return [setting["name"] for setting in entries["en"][key]["settings"]]

    assert list_setting_names("datasets", "spiral")[:3] == ["size", "noise", "test_share"]
    assert list_setting_names("optimizers", "adam")[:3] == ["learning_rate", "beta1", "beta2"]
    assert {"batch_size", "output", "penalty.l1", "penalty.l2"} <= set(list_setting_names("kinds", "network"))


@pytest.mark.parametrize(("name", "coordinate_count"), [("rings", 2), ("hills", 2), ("sine", 1)])
def test_generated_dataset_has_thumbnail(entries, name, coordinate_count):
    thumbnail = entries["en"]["datasets", name]["thumbnail"]
    assert len(thumbnail["x"]) == len(thumbnail["y"]) > 100
    assert {len(point) for point in thumbnail["x"]} == {coordinate_count}
    assert len(set(thumbnail["y"])) >= 3


def test_new_definition_appears_in_catalog_and_trains(tmp_path):
    """The custom definitions are loaded in a subprocess, because a definition cannot be unregistered."""
    script = tmp_path / "custom_definitions.py"
    script.write_text(CUSTOM_DEFINITIONS_SCRIPT)
    result = json.loads(subprocess.check_output([sys.executable, script]))
    assert result["softsign"]["group"] == "activation"
    assert result["softsign"]["settings"][0]["label"] == "Knee"
    assert result["sign"]["about"] == "Equal steps."
    assert {x for x, _ in result["stripes"]["thumbnail"]["x"]} == {-2, 2}
    assert "self.knee + np.abs(a)" in result["source"]
    assert result["test_accuracy"] == 1
