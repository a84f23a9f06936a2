import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.helpers.server import ROOT, run_server

# Container images often disable the bytecode cache. Every server and subprocess would then compile all its
# imports again, which triples its startup time.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


@pytest.fixture(scope="session")
def server():
    """One real server, shared by all tests that do not stop or reconfigure it."""
    with run_server() as running_server:
        yield running_server


@pytest.fixture
def start_server():
    """`start_server(*flags, port=None)` starts a dedicated server, which is stopped when the test ends."""
    with ExitStack() as stack:
        yield lambda *flags, **options: stack.enter_context(run_server(*flags, **options))


def pytest_configure(config):
    """Rebuild a stale front end or runtime once, before any xdist worker starts."""
    if not hasattr(config, "workerinput"):
        for script in "build_frontend.py", "build_runtime.py":
            subprocess.run([sys.executable, ROOT / "scripts" / script], check=True)


def pytest_addoption(parser):
    parser.addoption("--fuzz", type=int, default=8, help="Base number of examples per fuzz test.")
