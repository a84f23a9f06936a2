"""Serves the browser engine's runtime."""

import asyncio
import gzip
from functools import lru_cache
from pathlib import Path, PurePosixPath

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from glassnet.core.i18n import _

from ..browser_runtime.files import RuntimeFile, RuntimeFiles, is_runtime_built
from ..browser_runtime.leases import MAX_WAIT_SECONDS, DownloadLeases
from ..errors import UnavailableError
from ..web.access_rules import ALLOW_ANYONE, CurrentUser
from ..web.assets import CHUNK_CACHE_CONTROL, get_static_file_paths

WORKER_ASSET_NAME = "js/engine/worker.js"
MEDIA_TYPES = {
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".wasm": "application/wasm",
    ".zip": "application/zip",
}

router = APIRouter(prefix="/api/runtime", tags=["server"])
# The files are as public as /static, because a lab in a cross-site iframe sends no cookies with them.
file_router = APIRouter(include_in_schema=False, dependencies=[ALLOW_ANYONE])


class RuntimeFileEntry(BaseModel):
    url: str = Field(
        description="Contains a hash of the content, so the response can be cached indefinitely."
    )
    size: int = Field(description="In bytes, after decompression.")


class RuntimeDescription(BaseModel):
    files: dict[str, RuntimeFileEntry] = Field(description="By file name.")


class LeaseResponse(BaseModel):
    granted: bool


@router.get("")
async def describe_runtime(request: Request) -> RuntimeDescription:
    """List the files that a browser needs to train networks itself."""
    return RuntimeDescription(
        files={
            name: RuntimeFileEntry(url=f"/runtime/{file.digest}/{name}", size=file.size)
            for name, file in (await _load_files(request)).items()
        }
    )


@router.put("/lease")
async def acquire_download_lease(user: CurrentUser, request: Request, wait: bool = False) -> LeaseResponse:
    """Join the queue for downloading the runtime's files. With `wait`, the response is delayed by up to 25
    seconds, until the lease is granted. If it is not, repeat the request at once to stay in the queue.
    """
    leases: DownloadLeases = request.app.state.download_leases
    granted = await leases.acquire(user.id, MAX_WAIT_SECONDS if wait else 0)
    if await request.is_disconnected():
        leases.release(user.id)
    return LeaseResponse(granted=granted)


@router.delete("/lease", status_code=204)
async def release_download_lease(user: CurrentUser, request: Request) -> None:
    """End the caller's lease or leave the queue, so that the next browser can download."""
    request.app.state.download_leases.release(user.id)


@file_router.get("/runtime/{digest}/{name}")
async def serve_runtime_file(digest: str, name: str, request: Request) -> Response:
    file = (await _load_files(request)).get(name)
    if file is None or file.digest != digest:
        raise HTTPException(404, "There is no such file.")
    if request.headers.get("prefer") == "return=minimal":  # the page is probing its HTTP cache
        return Response(status_code=204, headers={"Cache-Control": "no-store"})
    media_type = MEDIA_TYPES[PurePosixPath(name).suffix]
    headers = {"Cache-Control": CHUNK_CACHE_CONTROL, "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("accept-encoding", ""):
        content = await asyncio.to_thread(gzip.decompress, file.gzipped_content)
        return Response(content, headers=headers, media_type=media_type)
    return Response(
        file.gzipped_content, headers=headers | {"Content-Encoding": "gzip"}, media_type=media_type
    )


async def _load_files(request: Request) -> dict[str, RuntimeFile]:
    if not is_runtime_built():
        raise UnavailableError(
            _(
                "This server was installed without the browser engine. "
                "Connect it to the internet and install glassnet again."
            )
        )
    runtime_files: RuntimeFiles = request.app.state.runtime_files
    worker_path = get_static_file_paths()[WORKER_ASSET_NAME]
    return await runtime_files.load() | {
        "worker.js": _read_worker(worker_path, worker_path.stat().st_mtime_ns)
    }


@lru_cache(maxsize=1)
def _read_worker(path: Path, modified_ns: int) -> RuntimeFile:
    """`modified_ns` is only a cache key, so that a rebuild of the front end needs no server restart."""
    return RuntimeFile.from_content(path.read_bytes())
