"""Serves scripts, stylesheets and fonts. Each is compressed once, and none is loaded from another host."""

import gzip
import hashlib
import json
from functools import cache, lru_cache
from importlib.metadata import distribution
from mimetypes import guess_type
from pathlib import Path
from typing import NamedTuple

from fastapi import APIRouter, HTTPException, Request, Response

STATIC_DIRECTORY = Path(__file__).resolve().parents[2] / "static" / "dist"  # written by scripts/bundle.ts
MANIFEST_PATH = STATIC_DIRECTORY / "manifest.json"
VENDOR_FILES = {
    "math.ttf": ("ziamath", "ziamath/fonts/STIXTwoMath-Regular.ttf"),
}
# The Windows registry can map these extensions to text/plain, which browsers reject.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".map": "application/json"}
# A chunk's name contains the hash of its content, so browsers can cache it indefinitely.
CHUNK_CACHE_CONTROL = "max-age=31536000, immutable"

router = APIRouter(include_in_schema=False)


@router.get("/static/{name:path}")
async def serve_static_file(name: str, request: Request) -> Response:
    """Async, because the files are so small that a thread pool handoff would take longer than the
    response.
    """
    cache_control = CHUNK_CACHE_CONTROL if name.startswith("chunks/") else "no-cache"
    return get_asset(get_static_file_paths(), name).to_response(request, cache_control)


@router.get("/styles/{names}.css")
async def serve_stylesheets(names: str, request: Request) -> Response:
    """`/styles/a+b.css` concatenates a.css and b.css from static/css."""
    return get_asset(get_static_file_paths(), *(f"css/{name}.css" for name in names.split("+"))).to_response(
        request
    )


@router.get("/vendor/{name}")
def serve_vendor_file(name: str, request: Request) -> Response:
    return get_asset(get_vendor_file_paths(), name).to_response(request, "max-age=2592000")


def get_static_file_paths() -> dict[str, Path]:
    """Return the paths of the files that may be served, by name.

    This allowlist keeps request paths from reaching the file system.
    """
    return _scan_static_directory(_get_build_time())


@lru_cache(maxsize=1)
def _scan_static_directory(build_time: int) -> dict[str, Path]:
    return {
        path.relative_to(STATIC_DIRECTORY).as_posix(): path
        for path in STATIC_DIRECTORY.rglob("*")
        if path.is_file()
    }


@cache
def get_vendor_file_paths() -> dict[str, Path]:
    return {
        name: Path(str(distribution(package).locate_file(path)))
        for name, (package, path) in VENDOR_FILES.items()
    }


class CompressedAsset(NamedTuple):
    """A response body that is identical for all users, and is therefore compressed only once."""

    body: bytes
    etag: str
    media_type: str | None

    @classmethod
    def from_bytes(cls, content: bytes, media_type: str | None = "application/json") -> CompressedAsset:
        etag = f'W/"{hashlib.sha256(content).hexdigest()[:16]}"'
        return cls(gzip.compress(content, compresslevel=6), etag, media_type)

    def to_response(self, request: Request, cache_control: str = "no-cache") -> Response:
        """Return the asset, or 304 if the request's ETag matches.

        With the default `cache_control`, browsers revalidate on each visit, so an upgrade never mixes old and
        new files.
        """
        headers = {"ETag": self.etag, "Cache-Control": cache_control, "Vary": "Accept-Encoding"}
        if request.headers.get("if-none-match") == self.etag:
            return Response(status_code=304, headers=headers)
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return Response(gzip.decompress(self.body), headers=headers, media_type=self.media_type)
        return Response(self.body, headers=headers | {"Content-Encoding": "gzip"}, media_type=self.media_type)


def get_asset(files: dict[str, Path], *names: str) -> CompressedAsset:
    if not files.keys() >= set(names):
        raise HTTPException(404, "There is no such file.")
    paths = tuple(files[name] for name in dict.fromkeys(names))
    return _compress_files(paths, max(path.stat().st_mtime_ns for path in paths))


@lru_cache(maxsize=1024)
def _compress_files(paths: tuple[Path, ...], modified_ns: int) -> CompressedAsset:
    """Concatenate and compress `paths`.

    `modified_ns` is only a cache key, so that a changed file is compressed again.
    """
    media_type = MEDIA_TYPES.get(paths[0].suffix) or guess_type(paths[0])[0]
    return CompressedAsset.from_bytes(b"".join(map(Path.read_bytes, paths)), media_type)


def list_module_urls(*scripts: str) -> list[str]:
    """Return the URLs for a page to preload: the entry points `scripts`, then the chunks that they import."""
    manifest = _read_manifest(_get_build_time())
    names = [*scripts, *(chunk for script in scripts for chunk in manifest[script])]
    return [f"/static/{name}" for name in dict.fromkeys(names)]


def _get_build_time() -> int:
    """Return the manifest's modification time in nanoseconds.

    It is the cache key for the build output, so a rebuild needs no server restart.
    """
    try:
        return MANIFEST_PATH.stat().st_mtime_ns
    except FileNotFoundError:
        raise HTTPException(503, "The front end has not been built. Run scripts/install.") from None


@lru_cache(maxsize=1)
def _read_manifest(build_time: int) -> dict[str, list[str]]:
    manifest: dict[str, list[str]] = json.loads(MANIFEST_PATH.read_bytes())
    return manifest
