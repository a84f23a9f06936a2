"""The server's data directory, open file limit and key logging, and the commands that the docs show."""

import re
import shlex
import subprocess
import sys

import psutil
import pytest

from glassnet.app import system
from glassnet.app.storage.database import DATABASE_FILE_NAME, _open_connection
from tests.helpers.server import GLASSNET_EXECUTABLE, ROOT, TIMEOUT_SECONDS, find_free_port

NO_TEACHER_KEY_ENV = {"GLASSNET_TEACHER_KEY": ""}

pytestmark = pytest.mark.slow


def run_command(*arguments, **options):
    return subprocess.run(
        [*map(str, arguments)], capture_output=True, text=True, timeout=TIMEOUT_SECONDS, **options
    )


def test_second_server_on_same_data_dir_is_rejected(start_server, tmp_path):
    first_server = start_server(data_dir=tmp_path)
    for port in first_server.port, find_free_port():
        result = run_command(GLASSNET_EXECUTABLE, "--data-dir", tmp_path, "--port", port, "--no-browser")
        assert result.returncode == 1
        assert first_server.url in result.stderr and "another --data-dir" in result.stderr
    first_server.process.kill()
    first_server.process.wait()
    start_server(data_dir=tmp_path)


def test_key_is_logged_once_and_then_shown_by_command(start_server, tmp_path):
    first_server = start_server(data_dir=tmp_path, env=NO_TEACHER_KEY_ENV)
    key = re.search(r"Teacher key: (\S+)", first_server.log.read_text())[1]
    first_server.stop()
    log = start_server(data_dir=tmp_path, env=NO_TEACHER_KEY_ENV).log.read_text()
    assert key not in log
    assert run_command(*shlex.split(re.search(r"key, run: (.*)", log)[1])).stdout == f"{key}\n"


@pytest.mark.skipif(sys.platform != "linux", reason="It reads another process's limits")
def test_open_file_limit_is_raised(start_server, tmp_path):
    wrapper = tmp_path / "glassnet"
    wrapper.write_text(f'#!/bin/sh\nulimit -Sn 256\nexec {GLASSNET_EXECUTABLE} "$@"\n')
    wrapper.chmod(0o700)
    soft, hard = psutil.Process(start_server(command=wrapper).process.pid).rlimit(psutil.RLIMIT_NOFILE)
    assert soft == min(hard, system.OPEN_FILE_LIMIT) > 256


def test_local_data_dir_is_default_unless_only_roaming_one_has_database(monkeypatch, tmp_path):
    directories = {False: tmp_path / "Local", True: tmp_path / "Roaming"}
    monkeypatch.setattr(system.typer, "get_app_dir", lambda name, roaming: directories[roaming])
    assert system.get_default_data_dir() == directories[False]
    for roaming in True, False:
        directories[roaming].mkdir()
        (directories[roaming] / DATABASE_FILE_NAME).touch()
        assert system.get_default_data_dir() == directories[roaming]


def test_database_enables_fullfsync(tmp_path):
    database = _open_connection(tmp_path / DATABASE_FILE_NAME)
    assert database.execute("PRAGMA fullfsync").fetchone()[0] == 1
    database.close()


def test_documented_commands_do_not_depend_on_path():
    """The README's installation steps add nothing to PATH, so each documented command must start with the
    path of a file in the checkout.
    """
    docs_text = "\n".join(path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    assert (
        re.findall(r"(?:^ *|`)((?:glassnet (?:-|backup|key)|python -m|dask \w+ ).*)", docs_text, re.M) == []
    )
    programs = set(re.findall(r"(?:^ *|`)((?:scripts|\.venv/bin)/[\w-]+)", docs_text, re.MULTILINE))
    assert {"scripts/run", ".venv/bin/python"} <= programs
    assert [name for name in programs if not (ROOT / name).is_file()] == []
