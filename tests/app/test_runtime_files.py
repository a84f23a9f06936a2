"""How the server serves the browser engine's runtime."""

import asyncio
import gzip
from io import BytesIO
from zipfile import ZipFile

import pytest

from glassnet.app.browser_runtime import files as files_module
from glassnet.app.runs.engine_support import can_run_in_browser
from glassnet.core import open_table
from glassnet.core.data.tabular import BUNDLED_DIRECTORY
from glassnet.core.runs.spec import read_spec
from tests.helpers.api_client import expect_json

MAX_DOWNLOAD_BYTES = 12_000_000


@pytest.fixture(scope="module")
def files(server):
    return expect_json(server.api.get("/api/runtime"))["files"]


def test_files_are_compressed_immutable_and_within_size_limit(server, files):
    responses = {name: server.api.get(entry["url"]) for name, entry in files.items()}
    for name, response in responses.items():
        assert response.headers["content-encoding"] == "gzip"
        assert response.headers["cache-control"] == "max-age=31536000, immutable"
        assert len(response.content) == files[name]["size"]
    assert responses["pyodide.asm.wasm"].headers["content-type"] == "application/wasm"
    assert sum(response.num_bytes_downloaded for response in responses.values()) <= MAX_DOWNLOAD_BYTES


def test_client_without_gzip_gets_same_content(server, files):
    url = files["pyodide.mjs"]["url"]
    response = server.api.get(url, headers={"Accept-Encoding": "identity"})
    assert "content-encoding" not in response.headers
    assert response.content == server.api.get(url).content


def test_outdated_hash_is_not_found(server):
    assert server.api.get(f"/runtime/{'0' * 16}/numpy.zip").status_code == 404


def test_only_worker_may_compile_webassembly(server, files):
    worker_policy = server.api.get(files["worker.js"]["url"]).headers["content-security-policy"]
    assert "script-src 'self' 'wasm-unsafe-eval';" in worker_policy
    assert "eval" not in server.api.get("/").headers["content-security-policy"]


def test_urls_survive_restart(start_server, files):
    assert expect_json(start_server().api.get("/api/runtime"))["files"] == files


def test_archive_holds_code_as_it_was_at_startup(tmp_path, monkeypatch):
    monkeypatch.setattr(files_module, "PACKAGE_DIRECTORY", tmp_path)
    monkeypatch.setattr(files_module, "_iter_parsed_tables", list)
    monkeypatch.setattr(files_module, "_iter_translation_catalogs", list)
    module_path = tmp_path / "app/example.py"
    module_path.parent.mkdir()
    module_path.write_text("VERSION = 'original'")
    before_edit = files_module.RuntimeFiles()
    module_path.write_text("VERSION = 'edited'")
    original, edited = (
        asyncio.run(runtime_files.load())["glassnet.zip"]
        for runtime_files in (before_edit, files_module.RuntimeFiles())
    )
    archive = ZipFile(BytesIO(gzip.decompress(original.gzipped_content)))
    assert b"original" in archive.read(archive.namelist()[0])
    assert original.digest != edited.digest


def test_comparison_with_upload_cannot_run_in_browser():
    bundled = read_spec({"kind": "network", "data": {"name": "iris"}})
    upload = {"name": "upload", "id": open_table(BUNDLED_DIRECTORY / "iris.csv")}
    for data, expected in ({"name": "iris"}, True), (upload, False):
        runs = [bundled, bundled.with_changes({"data": data})]
        assert can_run_in_browser(read_spec({"kind": "comparison", "runs": runs})) == expected
