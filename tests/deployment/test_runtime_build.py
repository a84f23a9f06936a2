"""The build of the browser engine's runtime, and a server without it."""

import hashlib
import runpy

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from glassnet.app.api import browser_runtime
from glassnet.app.browser_runtime import files
from glassnet.app.browser_runtime.archive import PYODIDE_PYTHON_VERSION
from glassnet.app.errors import UnavailableError
from tests.helpers.server import ROOT


@pytest.fixture
def build(tmp_path):
    """The script's globals, with a temporary output directory and without pip."""
    script = runpy.run_path(str(ROOT / "scripts/build_runtime.py"))["main"].__globals__
    script["OUTPUT_DIRECTORY"] = tmp_path / "runtime"
    script["FINGERPRINT_PATH"] = tmp_path / "runtime/fingerprint.txt"
    script["find_spec"] = lambda name: None
    return script


def use_local_wheel(build, path, content):
    wheel = build["Wheel"]("numpy==2", path.as_uri(), hashlib.sha256(content).hexdigest())
    build["find_locked_wheels"] = lambda target: {"numpy": wheel}
    build["create_files"] = lambda wheels, directory: {"numpy.zip": (directory / path.name).read_bytes()}


def test_bytecode_version_is_that_of_locked_pyodide(build):
    assert build["read_target"]().python_version.startswith("{}.{}.".format(*PYODIDE_PYTHON_VERSION))


def test_build_repeats_only_after_lock_changes(build, tmp_path, capsys):
    wheel_path = tmp_path / "numpy.whl"
    for content, is_rebuilt in (b"first", True), (b"first", False), (b"second", True):
        wheel_path.write_bytes(content)
        use_local_wheel(build, wheel_path, content)
        build["main"](is_required=True)
        assert ("Building" in capsys.readouterr().err) == is_rebuilt


def test_wheel_with_wrong_hash_is_rejected(build, tmp_path):
    (tmp_path / "numpy.whl").write_bytes(b"modified")
    use_local_wheel(build, tmp_path / "numpy.whl", b"locked")
    with pytest.raises(SystemExit, match=r"hash of numpy\.whl differs"):
        build["main"](is_required=True)
    assert not build["OUTPUT_DIRECTORY"].exists()


def test_failed_download_only_warns(build, tmp_path, capsys):
    use_local_wheel(build, tmp_path / "missing.whl", b"")
    build["main"]()
    warning = capsys.readouterr().err
    assert "missing.whl could not be downloaded" in warning
    assert "will train on the server" in warning


def test_server_without_runtime_says_how_to_add_it(monkeypatch, tmp_path):
    monkeypatch.setattr(files, "FINGERPRINT_PATH", tmp_path / "missing")
    app = FastAPI()
    app.include_router(browser_runtime.router)
    with pytest.raises(UnavailableError, match="install glassnet again"):
        TestClient(app).get("/api/runtime")
