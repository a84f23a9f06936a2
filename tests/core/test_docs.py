"""Checks that docs/python.md is correct and complete."""

import doctest
import json

import pytest

from glassnet.core import run
from glassnet.core.data.dataset import Dataset
from glassnet.core.nn.initializers import Initializer
from glassnet.core.nn.layer import Layer
from glassnet.core.optimizers import Optimizer
from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.schedules import Schedule
from tests.helpers.server import ROOT

PYTHON_DOCS = (ROOT / "docs/python.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("text", [PYTHON_DOCS.replace("```", ""), run.Run.__doc__], ids=["page", "docstring"])
def test_documented_examples_pass_doctest(text):
    examples = doctest.DocTestParser().get_doctest(text, {"Run": run.Run}, "examples", None, 0)
    failed_count, attempted_count = doctest.DocTestRunner(verbose=False).run(examples)
    assert attempted_count
    assert not failed_count


@pytest.mark.parametrize("family", [Layer, Optimizer, Schedule, Initializer])
def test_each_variant_is_documented_with_its_defaults(family):
    for name, variant in family.get_variants().items():
        [row] = [line for line in PYTHON_DOCS.splitlines() if line.startswith(f"| `{name}` |")]
        for key, value in variant().model_dump(exclude={"type"}).items():
            is_shared_field = key in family.model_fields or key == "eps_in_root"
            assert f"`{key}` {json.dumps(value)}" in (PYTHON_DOCS if is_shared_field else row)


def test_each_dataset_and_field_is_documented():
    fields = {key for model in (NetworkSpec, *Dataset.get_variants().values()) for key in model.model_fields}
    assert [name for name in (*Dataset.get_variants(), *fields) if f"`{name}`" not in PYTHON_DOCS] == []
