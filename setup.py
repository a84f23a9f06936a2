"""Adds the front-end build to the package build. The package's metadata is in pyproject.toml."""

import os
import runpy
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithFrontend(build_py):
    def run(self) -> None:
        # The Dockerfile runs both scripts itself, because its Python stage has no Node.js.
        if not os.environ.get("GLASSNET_SKIP_FRONTEND_BUILD"):
            for script in ("build_frontend.py", "build_runtime.py"):
                runpy.run_path(str(Path(__file__).parent / "scripts" / script), run_name="__main__")
        # The list of package data may have been cached before their output was written.
        vars(self).pop("data_files", None)
        super().run()


setup(cmdclass={"build_py": BuildWithFrontend})
