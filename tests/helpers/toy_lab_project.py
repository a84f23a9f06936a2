"""Adds the toy lab to a copy of the project, in the way that a contributor adds a lab."""

import shutil
import subprocess
from pathlib import Path

from tests.helpers.server import ROOT

MANIFEST_ENTRY = """Lab(
    "/toy", "toy", "Toy", kind="toy", script_package="toy",
    default_spec={"step_size": 0.25}, goal_metrics=("distance",),
    editable_settings=(EditableSetting(("step_size",), "Step size"),),
),"""


def create_toy_lab_project(directory: Path) -> Path:
    """Copy the project into `directory`, add the toy lab, and return the copy's root.

    A server uses the copy if its PYTHONPATH is `directory`.
    """
    project_root = directory / "glassnet"
    for name in "app", "core", "static", "templates":
        shutil.copytree(ROOT / name, project_root / name)
    (project_root / "__init__.py").touch()
    shutil.copytree(Path(__file__).with_name("toy_lab"), project_root / "core/labs/toy")
    shutil.copytree(Path(__file__).with_name("toy_lab_frontend"), project_root, dirs_exist_ok=True)
    manifest_path = project_root / "app/labs.py"
    before, list_start, after = manifest_path.read_text("utf-8").partition("\nLABS = [")
    assert list_start, "app/labs.py has no list named LABS"
    manifest_path.write_text(before + list_start + MANIFEST_ENTRY + after, "utf-8")
    return project_root


def build_toy_lab_frontend(project_root: Path) -> None:
    """Run the unmodified bundler in the copy, with the npm packages that are already installed."""
    (project_root / "scripts").mkdir()
    for name in "scripts/bundle.ts", "package.json", "tsconfig.json":
        shutil.copy(ROOT / name, project_root / name)
    (project_root / "node_modules").symlink_to(ROOT / "node_modules", target_is_directory=True)
    subprocess.run(["node", "scripts/bundle.ts"], cwd=project_root, check=True)
