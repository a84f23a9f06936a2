"""A server process and a WebSocket client, shared by the tests and the benchmarks."""

import json
import os
import shutil
import socket
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import httpx
import psutil
import pytest
import safetensors.numpy
from numpy.typing import NDArray
from websockets.sync.client import ClientConnection, connect

ROOT = Path(__file__).parents[2]
GLASSNET_EXECUTABLE = Path(sysconfig.get_path("scripts")) / "glassnet"
TEACHER_KEY = "the-key-of-the-test-teacher"
TIMEOUT_SECONDS = 30.0  # only a failing test waits this long


def require_dependency[T](dependency: T | None, missing_message: str) -> T:
    """Return `dependency`. If it is None, skip the test, or fail it in CI, where every test must run."""
    if dependency is None:
        if os.environ.get("CI") == "true":
            pytest.fail(missing_message, pytrace=False)
        pytest.skip(missing_message, allow_module_level=True)
    return dependency


def require_torch() -> Any:
    require_dependency(find_spec("torch"), "PyTorch is missing: install it with .venv/bin/pip install torch")
    return import_module("torch")


def require_chromium() -> str:
    """Return the path of the Chromium executable, for Playwright's `executable_path`."""
    names = [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else ["chromium", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    return require_dependency(path, "Chromium is missing: put it on PATH, or set CHROMIUM to its path")


def wait_until[T](condition: Callable[[], T | None], timeout: float = TIMEOUT_SECONDS) -> T:
    """Poll `condition` until it returns a truthy value, and return that value."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"The condition was still false after {timeout:g} s")
        time.sleep(0.02)
    return result


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def create_auth_header(secret: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {secret}"}


def read_metadata(message: bytes) -> dict[str, str]:
    """Return a frame's metadata, with each value still JSON-encoded.

    The safetensors library reads metadata only from files.
    """
    length = int.from_bytes(message[:8], "little")
    return dict(json.loads(message[8 : 8 + length])["__metadata__"])


def reject_json_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON, and a browser would reject it")


@dataclass
class Frame:
    metadata: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    @property
    def run(self) -> Any:
        return self.metadata["run"]


def decode_frame(message: bytes) -> Frame:
    metadata = {
        key: json.loads(text, parse_constant=reject_json_constant)
        for key, text in read_metadata(message).items()
    }
    return Frame(metadata, safetensors.numpy.load(message))


class RunSubscriber:
    """WebSocket client for one run. Like the page, it keeps the latest `setup` and the full history."""

    def __init__(self, connection: ClientConnection) -> None:
        self.connection = connection
        self.sent_count = 0
        self.errors: list[str] = []
        self.history: list[list[float]] = []
        self.setup: dict[str, Any] = {}

    def send(self, type: str, **fields: Any) -> None:
        self.send_text(json.dumps({"type": type, **fields}))

    def send_text(self, text: str) -> None:
        self.connection.send(text)
        self.sent_count += 1

    def ack(self) -> None:
        self.connection.send('{"type": "ack"}')

    def receive_frame(self, ack: bool = True, timeout: float = TIMEOUT_SECONDS) -> Frame:
        """Return the next frame. Error messages received before it are appended to `errors`."""
        while isinstance(message := self.connection.recv(timeout), str):
            self.errors.append(json.loads(message)["detail"])
        frame = decode_frame(message)
        metadata, arrays = frame.metadata, frame.arrays
        self.setup = metadata.get("setup", self.setup)
        if "history" in arrays:
            assert metadata["history_from"] <= len(self.history), (
                "history_from is past the end of the received history"
            )
            self.history[metadata["history_from"] :] = arrays["history"].tolist()
        if ack:
            self.ack()
        return frame

    def wait_for_frame(self, condition: Callable[[Frame], object]) -> Frame:
        return wait_until(lambda: received if condition(received := self.receive_frame()) else None)

    def execute(self, type: str, **fields: Any) -> Frame:
        """Send a message, and return the first frame that reports it as handled."""
        self.send(type, **fields)
        return self.wait_for_frame(lambda received: received.run["handled"] >= self.sent_count)


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    port: int
    api: httpx.Client
    log: Path
    data_dir: Path

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def get_stream_url(self, run_id: str) -> str:
        return f"ws://127.0.0.1:{self.port}/api/runs/{run_id}/stream"

    @contextmanager
    def subscribe(self, run_id: str, query: str = "", **options: Any) -> Iterator[RunSubscriber]:
        with connect(self.get_stream_url(run_id) + query, proxy=None, max_size=None, **options) as connection:
            yield RunSubscriber(connection)

    def list_descendants(self) -> list[psutil.Process]:
        return psutil.Process(self.process.pid).children(recursive=True)

    def list_workers(self) -> list[psutil.Process]:
        """Return the worker processes.

        They are grandchildren of the server: their parent is the process that preloads the core.
        """
        return [process for process in self.list_descendants() if process.ppid() != self.process.pid]

    def is_ready(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"The server ended while starting:\n{self.log.read_text()}")
        with suppress(httpx.TransportError):
            return self.api.get("/healthz").is_success
        return False

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(TIMEOUT_SECONDS)
        finally:
            self.process.kill()


@contextmanager
def run_server(
    *flags: str,
    port: int | None = None,
    command: Path = GLASSNET_EXECUTABLE,
    data_dir: Path | None = None,
    env: dict[str, str] | None = None,
) -> Iterator[Server]:
    """Run `glassnet` in a temporary directory, by default with one worker and `TEACHER_KEY`."""
    port = port or find_free_port()
    with ExitStack() as stack:
        working_directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        log = working_directory / "server.log"
        data_dir = data_dir or working_directory / "data"
        default_flags = ["--port", str(port), "--data-dir", str(data_dir), "--workers", "1"]
        default_env = {"GLASSNET_TEACHER_KEY": TEACHER_KEY, "GLASSNET_NO_BROWSER": "1"}
        log_file = stack.enter_context(log.open("wb"))
        process = subprocess.Popen(
            [command, *default_flags, *flags],
            cwd=working_directory,
            env=os.environ | default_env | (env or {}),
            stdout=log_file,
            stderr=log_file,
        )
        api = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=TIMEOUT_SECONDS, trust_env=False)
        server = Server(process, port, stack.enter_context(api), log, data_dir)
        stack.callback(server.stop)
        wait_until(server.is_ready)
        yield server
