"""An installed glassnet needs nothing from the checkout."""

import os
import subprocess
import sys
import venv
from zipfile import ZipFile

import pytest

from tests.helpers.server import ROOT, find_free_port, run_server

pytestmark = pytest.mark.slow


def run_command(*command):
    subprocess.run(command, check=True)


@pytest.fixture
def repository(tmp_path):
    """A Git repository with a snapshot of the working tree, including uncommitted changes."""
    path = tmp_path / "repository"
    git = ["git", "-C", path, "--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    run_command("git", "init", "--quiet", path)
    run_command(*git, "add", "--all")
    run_command(*git, "commit", "--quiet", "--no-gpg-sign", "--message", "Snapshot")
    run_command("git", "-C", path, "restore", ".")
    return path


def list_package_files(repository):
    """Return the wheel paths of the tracked code, lessons, translations, data and templates."""
    list_command = ["git", "-C", repository, "ls-files", "-z", "app", "core", "templates"]
    names = subprocess.check_output(list_command, text=True).strip("\0").split("\0")
    assert {"toml", "md", "po", "html", "sql"} <= {name.rpartition(".")[2] for name in names}
    return {f"glassnet/{name}" for name in names}


@pytest.mark.parametrize("install_method", ["wheel", "git URL", "sdist"])
def test_installed_package_serves_page_and_trains(install_method, repository, tmp_path):
    venv.create(tmp_path / "environment", with_pip=True)
    bin_directory = tmp_path / "environment" / "bin"
    source = f"git+{repository.as_uri()}"
    if install_method == "wheel":
        run_command(bin_directory / "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, source)
        [source] = tmp_path.glob("*.whl")
        wheel_names = set(ZipFile(source).namelist())
        assert list_package_files(repository) - wheel_names == set()
        static_names = [name for name in wheel_names if name.startswith("glassnet/static/")]
        assert {name.split("/")[2] for name in static_names} == {"dist", "runtime"}
    elif install_method == "sdist":
        run_command(bin_directory / "pip", "install", "--quiet", "build")
        run_command(bin_directory / "python", "-m", "build", "--sdist", "--outdir", tmp_path, repository)
        [source] = tmp_path.glob("*.tar.gz")
    # A wheel must install without Node.js on PATH.
    env = os.environ | {"PATH": str(bin_directory)} if install_method == "wheel" else None
    subprocess.run([bin_directory / "pip", "install", "--quiet", "--no-compile", source], check=True, env=env)

    with run_server(command=bin_directory / "glassnet") as server:
        assert 'data-testid="epoch"' in server.api.get("/").text
        assert "决策边界" in server.api.get("/?lang=zh").text
        assert server.api.get("/docs").is_success
        assert server.api.get("/lessons/perceptron").is_success
        for file in (ROOT / "static/dist").rglob("*.[cj]s*"):
            asset_name = file.relative_to(ROOT / "static/dist").as_posix()
            assert server.api.get(f"/static/{asset_name}").is_success
        assert "numpy.zip" in server.api.get("/api/runtime").json()["files"]
        response = server.api.post("/api/runs?epochs=20", json={"kind": "network", "data": {"name": "gauss"}})
        assert response.json()["metrics"]["test_accuracy"] > 0.9

    cluster_command = [bin_directory / "glassnet", "--cluster", "unused", "--data-dir", tmp_path / "data"]
    result = subprocess.run(
        [*cluster_command, "--port", str(find_free_port())], capture_output=True, text=True
    )
    assert result.returncode == 1
    assert ".[cluster]" in result.stderr


def test_source_install_without_nodejs_reports_the_requirement(repository, tmp_path):
    command = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, repository]
    result = subprocess.run(command, env=os.environ | {"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert result.returncode != 0
    assert "requires Node.js 26 or newer" in result.stdout + result.stderr
