"""Routes that upload tables, preview how they were parsed, and share them with a room."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from math import prod
from sys import maxsize
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from pydantic import ConfigDict, Field, Json
from starlette.requests import ClientDisconnect

from glassnet.core.data.dataset import Dataset
from glassnet.core.data.tabular import Tabular, Upload, load_bundled_table
from glassnet.core.definition import Model
from glassnet.core.i18n import _
from glassnet.core.tables.defaults import find_unambiguous_target
from glassnet.core.tables.reader import FILE_TOO_LARGE_MESSAGE, read_table
from glassnet.core.tables.table import (
    MAX_FILE_BYTES,
    Cell,
    Column,
    ColumnType,
    FormatInfo,
    Outline,
    ReadOptions,
)

from ..classroom.field_types import Title
from ..classroom.uploads import StoredUpload
from ..i18n import translate
from ..storage.database import DiskFullError
from ..web.access_rules import REQUIRE_TEACHER, ClassroomDependency, CurrentUser
from ..web.language import get_language
from .large_bodies import LargeBodyRoute, build_json_response
from .runs import RegistryDependency, WorkerCallerDependency
from .upload_access import validate_with_uploads

UPLOAD_CANCELLED_MESSAGE = _("The upload was stopped.")
# For the scheduler's estimates. A workbook is compressed, so it is slower to read per byte.
CSV_BYTES_PER_SECOND, WORKBOOK_BYTES_PER_SECOND = 8e6, 1e6
CHECKED_CELLS_PER_SECOND = 2e6
FILE_REQUEST_BODY = {"content": {"application/octet-stream": {"schema": {"type": "string"}}}}

router = APIRouter(prefix="/api", tags=["data"], route_class=LargeBodyRoute)
# This router has no body size limit, because `receive_upload` enforces `MAX_FILE_BYTES`.
upload_router = APIRouter(prefix="/api", tags=["data"], max_body_size=maxsize)


class ColumnHeader(Model):
    name: str
    type: ColumnType


class DatasetListing(Model):
    id: str
    name: str
    rows: int
    is_own: bool
    rooms: list[str] = Field(description="Ids of the rooms it is shared with. Empty except for the owner.")


class TablePreview(DatasetListing):
    columns: list[ColumnHeader]
    preview: tuple[tuple[Cell, ...], ...] = Field(description="The first rows, with null for missing values.")
    last_rows: tuple[tuple[Cell, ...], ...] = Field(description="The last rows, if not in `preview`.")
    target: str | None = Field(description="The column to predict, or null if it is ambiguous.")
    details: tuple[Column, ...] = Field(description="The metadata of each column.")
    reading: FormatInfo


class UploadOptions(ReadOptions):
    model_config = ConfigDict(extra="ignore")  # the query string may also contain `lang`

    name: Title = "table"
    columns: Json[Any] = Field(
        "{}", validate_default=True, description='JSON: `{"name": {"type", "missing"}}`.'
    )


class SelectionSummary(Model):
    data: Dataset = Field(description="The dataset spec, with every default filled in.")
    rows: int = Field(description="The number of rows used.")
    left_out: int = Field(description="The number of rows that lack the target or, with `drop`, any input.")
    inputs: int = Field(description="The number of network inputs after one-hot encoding.")
    imputed: list[str] = Field(description="The input columns whose missing values are imputed.")
    leaking: list[str] = Field(description="The input columns that leak the target.")


async def resolve_owned_upload(
    dataset: str, user: CurrentUser, classroom: ClassroomDependency
) -> StoredUpload:
    if (stored_upload := classroom.uploads.find(dataset, user)).owner != user.id:
        raise HTTPException(403, _("This table belongs to your teacher. Only they can change it."))
    return stored_upload


OwnedUploadDependency = Annotated[StoredUpload, Depends(resolve_owned_upload)]


@upload_router.post(
    "/datasets", status_code=201, openapi_extra={"requestBody": FILE_REQUEST_BODY | {"required": True}}
)
async def upload_dataset(
    request: Request,
    options: Annotated[UploadOptions, Query()],
    user: CurrentUser,
    run_in_worker: WorkerCallerDependency,
    classroom: ClassroomDependency,
) -> TablePreview:
    """Upload a CSV, TSV or XLSX file as the raw request body.

    Refer to it in a spec as `{"name": "upload", "id": …}`.
    """
    read_options = ReadOptions(**options.model_dump(exclude={"name"}))
    with open_spooled_file() as file:
        await receive_upload(request, file)
        async with request.app.state.upload_semaphore:
            content = await asyncio.to_thread(file.read)
            bytes_per_second = WORKBOOK_BYTES_PER_SECOND if content[:2] == b"PK" else CSV_BYTES_PER_SECOND
            table = await run_in_worker(
                partial(read_table, content, read_options), len(content) / bytes_per_second
            )
            if await request.is_disconnected():
                raise HTTPException(400, UPLOAD_CANCELLED_MESSAGE)
            stored_upload = await classroom.uploads.save(user, options.name, table)
    return build_preview(build_listing(stored_upload, user), table.outline)


@router.get("/datasets")
async def list_uploads(user: CurrentUser, classroom: ClassroomDependency) -> list[DatasetListing]:
    """List your uploads and those shared with your room, newest first."""
    return [build_listing(stored_upload, user) for stored_upload in classroom.uploads.list_accessible(user)]


@router.post("/datasets/selection", response_model=SelectionSummary)
async def check_selection(
    data: Annotated[Dataset, validate_with_uploads(Dataset, "Data")], run_in_worker: WorkerCallerDependency
) -> Response:
    """Validate a selection of target and input columns and summarize the resulting dataset, without starting
    a run.
    """
    leaking_columns = []
    if isinstance(data, Tabular):
        cell_count = data.info.count * len(data.columns)
        leaking_columns = await run_in_worker(data.find_leaking_inputs, cell_count / CHECKED_CELLS_PER_SECOND)
    summary = SelectionSummary(
        data=data,
        rows=data.info.count,
        left_out=data.dropped_row_count,
        inputs=prod(data.input_shape),
        imputed=data.imputed_columns if isinstance(data, Tabular) else [],
        leaking=leaking_columns,
    )
    return await build_json_response(summary)


@router.get("/datasets/{dataset}")
async def get_table_preview(dataset: str, user: CurrentUser, classroom: ClassroomDependency) -> TablePreview:
    """Preview an uploaded table by its id, or a bundled table by its name."""
    variant = Dataset.get_variants().get(dataset)
    if variant and issubclass(variant, Tabular) and variant is not Upload:
        outline = load_bundled_table(dataset).outline
        return build_preview(
            DatasetListing(id=dataset, name=variant.label, rows=outline.rows, is_own=False, rooms=[]), outline
        )
    stored_upload = classroom.uploads.find(dataset, user)
    return build_preview(build_listing(stored_upload, user), stored_upload.table.outline)


@router.delete("/datasets/{dataset}", status_code=204)
async def delete_upload(
    stored_upload: OwnedUploadDependency, registry: RegistryDependency, classroom: ClassroomDependency
) -> None:
    """Delete an upload. Runs that use it are released, and links that refer to it stop working."""
    await classroom.uploads.delete(stored_upload)
    release_runs_using_upload(stored_upload, registry, room_id=None)


@router.put("/rooms/{id}/datasets/{dataset}", status_code=204, dependencies=[REQUIRE_TEACHER])
async def share_with_room(
    id: str, stored_upload: OwnedUploadDependency, classroom: ClassroomDependency
) -> None:
    await classroom.uploads.share_with_room(stored_upload, classroom.rooms.find(id).id)


@router.delete("/rooms/{id}/datasets/{dataset}", status_code=204, dependencies=[REQUIRE_TEACHER])
async def unshare_from_room(
    id: str,
    stored_upload: OwnedUploadDependency,
    registry: RegistryDependency,
    classroom: ClassroomDependency,
) -> None:
    """Stop sharing an upload with a room. The runs of that room's students that use it are released."""
    await classroom.uploads.unshare_from_room(stored_upload, classroom.rooms.find(id).id)
    release_runs_using_upload(stored_upload, registry, room_id=id)


@contextmanager
def open_spooled_file() -> Iterator[IO[bytes]]:
    file = SpooledTemporaryFile(2**20)  # noqa: SIM115
    try:
        yield file
    finally:
        with suppress(OSError):  # After a failed write, close() flushes the buffer and raises the same error.
            file.close()


async def receive_upload(request: Request, file: IO[bytes], max_bytes: int = MAX_FILE_BYTES) -> None:
    error_message = translate(FILE_TOO_LARGE_MESSAGE, get_language(request)).format(max=max_bytes // 2**20)
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise HTTPException(413, error_message)
    try:
        async for chunk in request.stream():
            file.write(chunk)
            if file.tell() > max_bytes:
                raise HTTPException(413, error_message)
        file.seek(0)  # Seeking flushes the buffer, so it can raise OSError.
    except ClientDisconnect:
        raise HTTPException(400, UPLOAD_CANCELLED_MESSAGE) from None
    except OSError as error:
        raise DiskFullError from error


def release_runs_using_upload(
    stored_upload: StoredUpload, registry: RegistryDependency, room_id: str | None
) -> None:
    for entry in registry.entries:
        if (
            entry.size_bytes
            and room_id in (None, entry.owner.room)
            and stored_upload.id in entry.run.timeline.tables
        ):
            registry.release(entry.run)


def build_listing(stored_upload: StoredUpload, user: CurrentUser) -> DatasetListing:
    is_own, row_count = stored_upload.owner == user.id, stored_upload.table.outline.rows
    room_ids = sorted(stored_upload.rooms) if is_own else []
    return DatasetListing(
        id=stored_upload.id, name=stored_upload.name, rows=row_count, is_own=is_own, rooms=room_ids
    )


def build_preview(dataset_listing: DatasetListing, outline: Outline) -> TablePreview:
    headers = [ColumnHeader(name=column.name, type=column.type) for column in outline.columns]
    return TablePreview(
        **dict(dataset_listing),
        columns=headers,
        preview=outline.preview,
        last_rows=outline.last_rows,
        target=find_unambiguous_target(outline),
        details=outline.columns,
        reading=outline.reading,
    )
