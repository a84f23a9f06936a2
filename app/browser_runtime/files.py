"""The files that a browser downloads to run glassnet's Python."""

import asyncio
import gzip
import hashlib
import json
import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from glassnet.core.data.tabular import BUNDLED_DIRECTORY, load_bundled_table

from ..i18n import LANGUAGES, get_catalog_path, load_translations
from .archive import create_archive

PACKAGE_DIRECTORY = Path(__file__).resolve().parents[2]
RUNTIME_DIRECTORY = PACKAGE_DIRECTORY / "static" / "runtime"  # written by scripts/build_runtime.py
FINGERPRINT_PATH = RUNTIME_DIRECTORY / "fingerprint.txt"
SOURCE_PATTERNS = [
    "core/**/*.py",
    "core/data/bundled/*.csv",
    "core/data/bundled/CREDITS.md",
    "app/*.py",
    "app/browser/**/*.py",
    "app/browser_runtime/*.*",
    "app/runs/**/*.py",
    "app/workers/**/*.py",
]


class RuntimeFile(NamedTuple):
    gzipped_content: bytes
    digest: str

    @property
    def size(self) -> int:
        """The size after decompression, which gzip stores in its last four bytes."""
        return int.from_bytes(self.gzipped_content[-4:], "little")

    @classmethod
    def from_gzipped(cls, gzipped_content: bytes) -> RuntimeFile:
        return cls(gzipped_content, _compute_digest(gzipped_content))

    @classmethod
    def from_content(cls, content: bytes) -> RuntimeFile:
        return cls.from_gzipped(gzip.compress(content, compresslevel=6, mtime=0))


def is_runtime_built() -> bool:
    return FINGERPRINT_PATH.exists()


class RuntimeFiles:
    def __init__(self) -> None:
        # Read at startup, so that browsers run the same code as this process even if the checkout changes.
        self._sources = {
            _get_archive_name(path): path.read_bytes()
            for pattern in SOURCE_PATTERNS
            for path in PACKAGE_DIRECTORY.glob(pattern)
        }
        self._files: dict[str, RuntimeFile] = {}
        self._lock = asyncio.Lock()

    async def load(self) -> dict[str, RuntimeFile]:
        """Return the interpreter, the libraries and glassnet's own archive, by file name."""
        async with self._lock:
            self._files = self._files or await asyncio.to_thread(self._create_files)
        return self._files

    def _create_files(self) -> dict[str, RuntimeFile]:
        files = {
            path.stem: RuntimeFile.from_gzipped(path.read_bytes())
            for path in sorted(RUNTIME_DIRECTORY.glob("*.gz"))
        }
        inputs = self._sources | dict(_iter_translation_catalogs())
        archive = RuntimeFile.from_content(create_archive(inputs | dict(_iter_parsed_tables())))
        # Pickles and bytecode vary between processes. Hashing their inputs keeps the URL across a restart.
        digest = _compute_digest(repr((sorted(inputs.items()), FINGERPRINT_PATH.read_text())).encode())
        return files | {"glassnet.zip": archive._replace(digest=digest)}


def _compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _iter_parsed_tables() -> Iterator[tuple[str, bytes]]:
    for path in BUNDLED_DIRECTORY.resolve().glob("*.csv"):
        yield _get_archive_name(path.with_suffix(".pickle")), pickle.dumps(load_bundled_table(path.stem))


def _iter_translation_catalogs() -> Iterator[tuple[str, bytes]]:
    for language in LANGUAGES:
        catalog = json.dumps(load_translations(language), ensure_ascii=False)
        yield _get_archive_name(get_catalog_path(language).resolve()), catalog.encode()


def _get_archive_name(path: Path) -> str:
    return f"glassnet/{path.relative_to(PACKAGE_DIRECTORY).as_posix()}"
