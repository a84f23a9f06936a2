"""CI has no Docker engine, so the Dockerfile's instructions are replayed in a temporary directory."""

import json
import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from string import Template

import httpx
import pytest
from dockerfile_parse import DockerfileParser

from tests.helpers.server import (
    GLASSNET_EXECUTABLE,
    ROOT,
    TIMEOUT_SECONDS,
    create_auth_header,
    find_free_port,
    wait_until,
)
from tests.helpers.subprocesses import run_process

IMAGE_PATH_PATTERN = re.compile(r"(?<![\w}])/(?=opt/|source\b|data\b)")
USER_COMMAND_STUBS = "useradd() { :; }; chown() { :; }; "  # a test must not add users to the machine


class SimulatedImage:
    """Simulates the image that the Dockerfile's final stage builds.

    Each stage's files are in a separate directory.
    """

    def __init__(self, directory):
        self.directory, self.root, self.declarations = directory, directory / "root", {}
        venv.create(directory / "base", with_pip=True)
        with (ROOT / "Dockerfile").open("rb") as file:
            steps = DockerfileParser(fileobj=file).structure
        for step in steps:
            self.execute_instruction(
                step["instruction"], IMAGE_PATH_PATTERN.sub(f"{self.root}/", step["value"])
            )
        for stage_name in ("frontend", "build"):
            shutil.rmtree(directory / stage_name)

    def execute_instruction(self, instruction, value):
        match instruction, value.split():
            case "FROM", [base_image, *alias]:
                if self.root.exists():
                    self.root.rename(self.directory / self.stage_name)
                self.stage_name = alias[-1] if alias else None
                self.root.mkdir()
                self.workdir = self.root
                self.env = os.environ | {
                    "PATH": f"{self.directory}/base/bin:{sys.base_prefix}/bin:{os.defpath}"
                }
                if base_image.startswith("node:"):
                    self.env["PATH"] = f"{Path(shutil.which('node')).parent}:{os.defpath}"
            case "ENV", pairs:
                self.env |= dict(Template(pair).substitute(self.env).split("=", 1) for pair in pairs)
            case "WORKDIR", [path]:
                self.workdir /= path
                self.workdir.mkdir()
            case "COPY", [option, source, target] if option.startswith("--from="):
                built_path = (
                    self.directory / option.removeprefix("--from=") / os.path.relpath(source, self.root)
                )
                shutil.copytree(built_path, target, symlinks=True)
            case "COPY", [*sources, target]:
                self.copy_sources(sources, self.workdir / target)
            case "RUN", _:
                subprocess.run(
                    USER_COMMAND_STUBS + value, shell=True, check=True, cwd=self.workdir, env=self.env
                )
            case _:
                self.declarations[instruction] = value

    def copy_sources(self, sources, target):
        included_names = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
        for name in included_names if sources == ["."] else sources:
            assert name in included_names, f".dockerignore leaves out {name}"
            source, is_whole_context = ROOT / name, sources == ["."]
            if source.is_dir():
                destination = target / name if is_whole_context else target
                shutil.copytree(source, destination, ignore=shutil.ignore_patterns("dist"))
            else:
                destination = target / (name if is_whole_context else source.name)
                destination.parent.mkdir(exist_ok=True)
                shutil.copy(source, destination)

    def is_healthy(self):
        healthcheck_command = json.loads(self.declarations["HEALTHCHECK"].partition("CMD")[2])
        return subprocess.run(healthcheck_command, env=self.env, capture_output=True).returncode == 0


def test_dockerfile_passes_hadolint():
    subprocess.run([GLASSNET_EXECUTABLE.with_name("hadolint"), ROOT / "Dockerfile"], check=True)


@pytest.mark.slow
def test_dockerfile_builds_server_that_trains_and_stops_cleanly(tmp_path):
    image, log_path, port = SimulatedImage(tmp_path), tmp_path / "log", find_free_port()
    assert int(image.declarations["USER"]) != 0
    assert image.env["GLASSNET_HOST"] == "0.0.0.0"
    assert image.env["GLASSNET_PORT"] == image.declarations["EXPOSE"]
    subprocess.run(["dask", "worker", "--help"], env=image.env, check=True, capture_output=True)

    image.env |= {"GLASSNET_HOST": "127.0.0.1", "GLASSNET_PORT": str(port)}
    assert not image.is_healthy()
    entrypoint = json.loads(image.declarations["ENTRYPOINT"])
    with (
        log_path.open("w") as log_file,
        run_process(
            *entrypoint, cwd=image.workdir, env=image.env, stdout=log_file, stderr=log_file
        ) as server_process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=TIMEOUT_SECONDS, trust_env=False) as api,
    ):
        wait_until(image.is_healthy, 2 * TIMEOUT_SECONDS)
        [key] = re.findall(r"Teacher key: (\S+)", log_path.read_text())
        assert api.post("/api/rooms", json={"name": "Period 1"}, headers=create_auth_header(key)).is_success
        assert api.get("/lessons/perceptron").is_success
        assert "numpy.zip" in api.get("/api/runtime").json()["files"]
        assert api.post("/api/runs?epochs=3", json={"kind": "network"}).json()["epoch"] == 3
    assert server_process.returncode == 0
    assert not re.search("Traceback|leaked", log_path.read_text())
    assert {"glassnet.sqlite3", "teacher.key"} <= set(os.listdir(image.declarations["VOLUME"]))  # noqa: PTH208
