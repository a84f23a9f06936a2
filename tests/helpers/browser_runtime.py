"""Runs Python under Node.js, in the runtime that a server gives to browsers."""

import json
import subprocess
from inspect import getsource
from pathlib import Path

from tests.helpers.api_client import expect_json

RUNNER_PATH = Path(__file__).with_name("run-in-runtime.ts")


class NodeRuntime:
    def __init__(self, server, directory):
        self.manifest_path, self.script_path = directory / "manifest.json", directory / "script.py"
        files = expect_json(server.api.get("/api/runtime"))["files"]
        for name, entry in files.items():
            (directory / name).write_bytes(server.api.get(entry["url"]).content)
            entry["url"] = str(directory / name)
        self.manifest_path.write_text(json.dumps({"files": files}))

    def call(self, function, *arguments):
        """Call `function`, which must contain its own imports, with JSON arguments and a JSON result."""
        call = f"{function.__name__}(*json.loads({json.dumps(arguments)!r}))"
        self.script_path.write_text(f"import json\n{getsource(function)}\nprint(json.dumps({call}))")
        command = ["node", RUNNER_PATH, self.manifest_path, self.script_path]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)
