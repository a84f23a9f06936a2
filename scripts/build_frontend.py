"""Build static/dist if it is older than its sources. setup.py runs this, so it has no dependencies."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MANIFEST = ROOT / "static/dist/manifest.json"
# A directory's modification time changes when a file in it is deleted, so `**` includes directories.
SOURCE_PATTERNS = ["static/js/**", "static/css/**", "static/*.svg", "package*.json", "scripts/bundle.ts"]
MIN_NODE_VERSION = 26
NODE_REQUIRED_MESSAGE = (
    "Building glassnet from source requires Node.js {minimum} or newer with npm, but {problem}. "
    "Install it from https://nodejs.org, or use a glassnet wheel or Docker image, which need no Node.js."
)


def is_up_to_date() -> bool:
    if not MANIFEST.exists():
        return False
    build_time = MANIFEST.stat().st_mtime_ns
    return all(path.stat().st_mtime_ns <= build_time for glob in SOURCE_PATTERNS for path in ROOT.glob(glob))


def find_node_and_npm() -> tuple[str, str]:
    node, npm = shutil.which("node"), shutil.which("npm")
    if node and npm:
        version = subprocess.check_output([node, "--version"], text=True).strip()
        if int(version.lstrip("v").partition(".")[0]) >= MIN_NODE_VERSION:
            return node, npm
        problem = f"{node} is {version}"
    else:
        problem = f"`{'npm' if node else 'node'}` is not on PATH"
    sys.exit(NODE_REQUIRED_MESSAGE.format(minimum=MIN_NODE_VERSION, problem=problem))


def install_dependencies(npm: str) -> None:
    """Install the locked packages if any is missing or outdated. Installed development tools are kept."""
    flags = [] if (ROOT / "node_modules/typescript").exists() else ["--omit=dev"]
    if subprocess.run([npm, "ls", *flags], cwd=ROOT, capture_output=True).returncode:
        run_or_exit(npm, "ci", "--no-audit", "--no-fund", *flags)


def run_or_exit(*command: str) -> None:
    if exit_code := subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(f"The front-end build failed: `{' '.join(command)}` exited with code {exit_code}.")


def build_frontend() -> None:
    if is_up_to_date():
        return
    node, npm = find_node_and_npm()
    install_dependencies(npm)
    run_or_exit(node, "scripts/bundle.ts")


if __name__ == "__main__":
    build_frontend()
