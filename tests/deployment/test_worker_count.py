import os

import httpx
import pytest

from tests.helpers.server import (
    GLASSNET_EXECUTABLE,
    TEACHER_KEY,
    TIMEOUT_SECONDS,
    create_auth_header,
    find_free_port,
    wait_until,
)
from tests.helpers.subprocesses import is_listening, run_process


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="Only Linux confines a process to cores")
def test_server_pinned_to_one_core_starts_one_worker(tmp_path):
    port, core = find_free_port(), min(os.sched_getaffinity(0))
    command = GLASSNET_EXECUTABLE, "--no-browser", "--port", str(port), "--data-dir", tmp_path
    env = os.environ | {"GLASSNET_TEACHER_KEY": TEACHER_KEY}
    with run_process("taskset", "--cpu-list", str(core), *command, env=env):
        wait_until(lambda: is_listening(port))
        url = f"http://127.0.0.1:{port}/api/load"
        response = httpx.get(
            url, headers=create_auth_header(TEACHER_KEY), timeout=TIMEOUT_SECONDS, trust_env=False
        )
    assert response.json()["workers"] == 1
