"""Build static/runtime, the browser engine's Python runtime, from package-lock.json and uv.lock.

setup.py runs this, so it has no dependencies other than pip.
"""

import gzip
import hashlib
import json
import runpy
import shutil
import subprocess
import sys
import tomllib
from fnmatch import fnmatchcase
from importlib.util import MAGIC_NUMBER, find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.request import urlopen
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parent.parent
PYODIDE_DIRECTORY = ROOT / "node_modules/pyodide"
ARCHIVE_MODULE = ROOT / "app/browser_runtime/archive.py"
OUTPUT_DIRECTORY = ROOT / "static/runtime"
FINGERPRINT_PATH = OUTPUT_DIRECTORY / "fingerprint.txt"
TIMEOUT_SECONDS = 15

PYODIDE_FILES = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm"]
# NumPy has its own archive, because a private window does not cache a response of more than about 6 MB.
PACKAGES_BY_ARCHIVE = {
    "numpy.zip": ["numpy"],
    "packages.zip": [
        "annotated-types",
        "cachetools",
        "pydantic",
        "pydantic-core",
        "typing-extensions",
        "typing-inspection",
    ],
}
UNUSED_PACKAGE_FILES = """
    */tests/* *.pyi *.pxd *.h *.a */py.typed *.dist-info/RECORD *.dist-info/sboms/*
    numpy/_core/include/* numpy/_core/lib/* numpy/_core/*_tests.* numpy/_core/_simd.* numpy/_pyinstaller/*
    numpy/conftest.py numpy/f2py/* numpy/linalg/lapack_lite.* numpy/random/_examples/* numpy/testing/*
    numpy/fft/* numpy/polynomial/* pydantic/mypy.py pydantic/v1/*
""".split()  # noqa: SIM905
UNUSED_STANDARD_LIBRARY_FILES = """
    _pyrepl/* _pydatetime.py _pydecimal.py _pyio.py curses/* dbm/* doctest.py ftplib.py imaplib.py mailbox.py
    multiprocessing/* optparse.py pdb.py pickletools.py poplib.py smtplib.py unittest/* wsgiref/*
    encodings/cp[!4]*.py encodings/iso*.py encodings/mac_*.py encodings/koi8*.py xml/* xmlrpc/*
    html/* http/* logging/config.py logging/handlers.py pydoc.py urllib/request.py
""".split()  # noqa: SIM905


class RuntimeBuildError(Exception):
    pass


class Wheel(NamedTuple):
    """A wheel in uv.lock."""

    requirement: str
    url: str
    sha256: str

    @property
    def file_name(self) -> str:
        return self.url.rpartition("/")[2]


class Target(NamedTuple):
    """The interpreter that the installed Pyodide contains."""

    python_version: str
    platform: str


def read_pyodide_info() -> dict[str, str]:
    return json.loads((PYODIDE_DIRECTORY / "pyodide-lock.json").read_bytes())["info"]


def read_target() -> Target:
    info = read_pyodide_info()
    return Target(info["python"], f"pyemscripten_{info['abi_version']}_{info['arch']}")


def find_locked_wheels(target: Target) -> dict[str, Wheel]:
    """Return the wheel that `target` can load for each package of the runtime, by package name."""
    packages = {
        entry["name"]: entry for entry in tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))["package"]
    }
    suffixes = (f"-{target.platform}.whl", "-none-any.whl")
    wheels = {}
    for name in (name for names in PACKAGES_BY_ARCHIVE.values() for name in names):
        package = packages[name]
        entry = next((entry for entry in package["wheels"] if entry["url"].endswith(suffixes)), None)
        if entry is None:
            raise RuntimeBuildError(f"uv.lock has no wheel of {name} for {target.platform}")
        wheels[name] = Wheel(f"{name}=={package['version']}", entry["url"], entry["hash"].partition(":")[2])
    return wheels


def compute_fingerprint(wheels: dict[str, Wheel]) -> str:
    """Return a hash of everything that determines the output."""
    paths = [PYODIDE_DIRECTORY / "package.json", ARCHIVE_MODULE, Path(__file__)]
    inputs = [MAGIC_NUMBER, repr(wheels).encode(), *map(Path.read_bytes, paths)]
    return hashlib.sha256(b"".join(inputs)).hexdigest()


def download_wheels(wheels: list[Wheel], target: Target, directory: Path) -> None:
    """Download from the index that pip is configured with or, like `uv sync`, from the URLs in uv.lock."""
    if find_spec("pip"):
        options = ["--no-deps", "--only-binary=:all:", "--retries=1", f"--timeout={TIMEOUT_SECONDS}"]
        options += [f"--platform={target.platform}", f"--python-version={target.python_version}"]
        command = [sys.executable, "-m", "pip", "download", "--disable-pip-version-check", *options]
        requirements = [wheel.requirement for wheel in wheels]
        subprocess.run([*command, "--dest", directory, *requirements], capture_output=True)
    for wheel in wheels:
        path = directory / wheel.file_name
        if not path.exists():
            try:
                with urlopen(wheel.url, timeout=TIMEOUT_SECONDS) as response:
                    path.write_bytes(response.read())
            except OSError as error:
                raise RuntimeBuildError(f"{wheel.file_name} could not be downloaded: {error}") from error
        if hashlib.sha256(path.read_bytes()).hexdigest() != wheel.sha256:
            raise RuntimeBuildError(f"the SHA-256 hash of {wheel.file_name} differs from the one in uv.lock")


def read_archives(paths: list[Path], excluded_patterns: list[str]) -> dict[str, bytes]:
    files = {}
    for path in paths:
        with ZipFile(path) as archive:
            for name in archive.namelist():
                if not any(fnmatchcase(name, pattern) for pattern in ["*/", *excluded_patterns]):
                    files[name] = archive.read(name)
    return files


def create_files(wheels: dict[str, Wheel], wheel_directory: Path) -> dict[str, bytes]:
    create_archive = runpy.run_path(str(ARCHIVE_MODULE))["create_archive"]
    files = {name: (PYODIDE_DIRECTORY / name).read_bytes() for name in PYODIDE_FILES}
    # An empty package index, because Pyodide's own packages are not served.
    files["pyodide-lock.json"] = json.dumps({"info": read_pyodide_info(), "packages": {}}).encode()
    standard_library = read_archives([PYODIDE_DIRECTORY / "python_stdlib.zip"], UNUSED_STANDARD_LIBRARY_FILES)
    files["python_stdlib.zip"] = create_archive(standard_library, strip_docstrings=True)
    for archive_name, package_names in PACKAGES_BY_ARCHIVE.items():
        paths = [wheel_directory / wheels[name].file_name for name in package_names]
        files[archive_name] = create_archive(
            read_archives(paths, UNUSED_PACKAGE_FILES), strip_docstrings=True
        )
    return files


def build_runtime() -> None:
    target = read_target()
    wheels = find_locked_wheels(target)
    fingerprint = compute_fingerprint(wheels)
    if FINGERPRINT_PATH.exists() and FINGERPRINT_PATH.read_text() == fingerprint:
        return
    print("Building the browser engine's runtime.", file=sys.stderr)
    # An outdated runtime could compute different results than the server, so a failed build leaves none.
    shutil.rmtree(OUTPUT_DIRECTORY, ignore_errors=True)
    with TemporaryDirectory() as wheel_directory:
        download_wheels(list(wheels.values()), target, Path(wheel_directory))
        files = create_files(wheels, Path(wheel_directory))
    OUTPUT_DIRECTORY.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (OUTPUT_DIRECTORY / f"{name}.gz").write_bytes(gzip.compress(content, compresslevel=7, mtime=0))
    FINGERPRINT_PATH.write_text(fingerprint)  # written last, because it marks a complete build


def main(is_required: bool = False) -> None:
    """Build the runtime. The server works without it, so a failure is a warning unless `is_required`."""
    try:
        build_runtime()
    except (RuntimeBuildError, OSError) as error:
        message = f"The browser engine's runtime was not built: {error}."
        if is_required:
            sys.exit(message)
        print(
            f"Warning: {message} All networks will train on the server, which is slower for a large class. "
            "Check the connection to your Python package index, then install glassnet again.",
            file=sys.stderr,
        )


if __name__ == "__main__":
    main(is_required="--required" in sys.argv)
