"""Each example in docs/architecture.md works when appended to one file in a copy of the core."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.helpers.server import ROOT, TIMEOUT_SECONDS

USAGE_SCRIPT = """
from glassnet.core import Run
from glassnet.core.export.torch_script import render_pytorch_script
from glassnet.app.api.catalog import build_catalog

names = {entry.name for family in build_catalog("en").values() for entry in family}
assert {"softsign", "sign", "stripes"} <= names
parts = {"layers": [{"units": 16}, {"type": "softsign"}], "optimizer": {"type": "sign"}}
run = Run({"kind": "network", "data": {"name": "stripes"}, **parts}).train(epochs=150)
assert run.metrics["test_accuracy"] > 0.9, run.metrics
assert "nn.Softsign()" in render_pytorch_script(run.spec, run.state)
assert Run({"kind": "autoencoder", "contraction": 0.1, **parts}).train(epochs=1).state.status == "going"
assert Run({"kind": "surface", "optimizer": {"type": "sign"}}).train(steps=5).state.clock.step == 5
"""


@pytest.mark.slow
def test_adding_activation_optimizer_or_dataset_changes_one_file_each(tmp_path):
    for directory in "core", "app":
        shutil.copytree(ROOT / directory, tmp_path / "glassnet" / directory)
    (tmp_path / "glassnet/__init__.py").touch()
    architecture_docs = (ROOT / "docs/architecture.md").read_text("utf-8")
    examples = re.findall(r"```python\n# In (\S+)\n(.*?)```", architecture_docs, re.DOTALL)
    assert len({path for path, _code in examples}) == 3
    for path, code in examples:
        with (tmp_path / "glassnet" / path).open("a", encoding="utf-8") as file:
            file.write(f"\n\n{code}")
    result = subprocess.run(
        [sys.executable, "-c", USAGE_SCRIPT],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=4 * TIMEOUT_SECONDS,
    )
    assert result.returncode == 0, result.stderr
