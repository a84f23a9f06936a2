"""Storage of uploaded tables.

Their metadata is cached in memory, so validating a spec needs no database query.
"""

import sqlite3
from asyncio import Lock, to_thread
from dataclasses import dataclass, field, replace
from secrets import token_urlsafe
from time import time

from glassnet.core.data.tabular import UPLOAD_NOT_FOUND_MESSAGE
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.tables.table import Outline, Table

from ..errors import ConflictError, NotFoundError
from ..grading.hidden_test import select_table_rows
from ..identity import Principal, hash_secret
from ..storage.database import Database, insert_row
from ..storage.quota import StorageQuota

UPLOAD_QUOTA = StorageQuota(
    "uploads",
    "size",
    max_rows=50,
    max_bytes=256 * 2**20,
    max_group_bytes=2 * 2**30,
    error_message=_("The storage quota for tables is full. Delete some first."),
)
# Quota bytes charged per byte of outline JSON, because outlines are cached in memory.
OUTLINE_SIZE_FACTOR = 32


@dataclass
class StoredUpload:
    id: str
    owner: str
    name: str
    saved: float
    table: Table  # without the cell data
    rooms: set[str] = field(default_factory=set)  # ids of the rooms that it is shared with

    def is_accessible_to(self, user: Principal | None) -> bool:
        return user is not None and (user.id == self.owner or user.room in self.rooms)


class UploadRepository:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._uploads_by_id: dict[str, StoredUpload] = {}
        self._copy_lock = Lock()

    async def load(self) -> None:
        for row in await self._database.read("SELECT id, owner, name, saved, outline, gaps FROM uploads"):
            table = Table(Outline.model_validate_json(row.pop("outline")), row.pop("gaps"))
            self._uploads_by_id[row["id"]] = StoredUpload(**row, table=table)
        for row in await self._database.read("SELECT upload, room FROM gifts"):
            self._uploads_by_id[row["upload"]].rooms.add(row["room"])

    def get_accessible_table(self, user: Principal | None, id: str) -> Table | None:
        upload = self._uploads_by_id.get(id)
        return upload.table if upload and upload.is_accessible_to(user) else None

    def find(self, id: str, user: Principal) -> StoredUpload:
        if self.get_accessible_table(user, id) is None:
            raise NotFoundError(UPLOAD_NOT_FOUND_MESSAGE)
        return self._uploads_by_id[id]

    def list_accessible(self, user: Principal) -> list[StoredUpload]:
        return sorted(
            (upload for upload in self._uploads_by_id.values() if upload.is_accessible_to(user)),
            key=lambda upload: -upload.saved,
        )

    async def load_full_table(self, id: str) -> Table:
        """Load the table with its cell data, for a worker. Access was checked when the spec was validated."""
        rows = await self._database.read("SELECT cells FROM uploads WHERE id = ?", id)
        if not rows or id not in self._uploads_by_id:
            raise InputError("data.id", UPLOAD_NOT_FOUND_MESSAGE)
        return replace(self._uploads_by_id[id].table, cells=rows[0]["cells"])

    async def save(self, owner: Principal, name: str, table: Table, id: str | None = None) -> StoredUpload:
        upload = StoredUpload(id or token_urlsafe(12), owner.id, name, time(), replace(table, cells=None))
        outline_json = table.outline.model_dump_json()
        size_bytes = len(table.cells or b"") + OUTLINE_SIZE_FACTOR * len(outline_json)
        owner_columns = {"owner": owner.id, "member": owner.stored_id, "team": owner.quota_group}
        content_columns = {
            "size": size_bytes,
            "outline": outline_json,
            "gaps": table.missing_mask,
            "cells": table.cells,
        }

        def insert_upload(connection: sqlite3.Connection) -> None:
            UPLOAD_QUOTA.check(connection, owner, size_bytes)
            insert_row(
                connection,
                "uploads",
                id=upload.id,
                name=name,
                saved=upload.saved,
                **owner_columns,
                **content_columns,
            )

        await self._database.run_transaction(insert_upload)
        self._uploads_by_id[upload.id] = upload
        return upload

    async def save_visible_rows(self, upload: StoredUpload, owner: Principal) -> StoredUpload:
        """Return a copy of `upload` without the rows of its hidden test set. Assignments share one copy."""
        copy_id = hash_secret(upload.id)[:16]
        async with self._copy_lock:
            if copy_id in self._uploads_by_id:
                return self._uploads_by_id[copy_id]
            table = await self.load_full_table(upload.id)
            visible_rows = await to_thread(select_table_rows, table, upload.id, hidden=False)
            return await self.save(owner, f"{upload.name} (80%)", visible_rows, copy_id)

    async def delete(self, upload: StoredUpload) -> None:
        await self._check_unused_by_assignments(upload, None)
        await self._database.execute_with_reserve("DELETE FROM uploads WHERE id = ?", upload.id)
        self._uploads_by_id.pop(upload.id, None)

    async def share_with_room(self, upload: StoredUpload, room_id: str) -> None:
        sql = """SELECT 1 FROM assignments WHERE room = ? AND json_valid(document)
            AND json_extract(document, '$.hidden_set.upload') = ?"""
        if await self._database.read(sql, room_id, upload.id):
            raise ConflictError(
                _("An assignment hides rows of this table from the room. Use its copy, marked (80%).")
            )
        await self._database.write("INSERT OR IGNORE INTO gifts VALUES (?, ?)", upload.id, room_id)
        upload.rooms.add(room_id)

    async def unshare_from_room(self, upload: StoredUpload, room_id: str) -> None:
        await self._check_unused_by_assignments(upload, room_id)
        await self._database.execute_with_reserve(
            "DELETE FROM gifts WHERE upload = ? AND room = ?", upload.id, room_id
        )
        upload.rooms.discard(room_id)

    def transfer(self, source_id: str, target_id: str) -> None:
        """Assign the cached uploads of `source_id` to `target_id`. Their rows are already updated."""
        for upload in self._uploads_by_id.values():
            if upload.owner == source_id:
                upload.owner = target_id

    def evict_user(self, user: Principal) -> None:
        """Remove the uploads of `user` from the cache.

        Deleting the user has already deleted their database rows.
        """
        self._uploads_by_id = {
            id: upload for id, upload in self._uploads_by_id.items() if upload.owner != user.id
        }

    def evict_room(self, room_id: str) -> None:
        for upload in self._uploads_by_id.values():
            upload.rooms.discard(room_id)

    async def _check_unused_by_assignments(self, upload: StoredUpload, room_id: str | None) -> None:
        """Check the assignments of one room, or of all rooms if `room_id` is None."""
        rows = await self._database.read("SELECT room FROM assignments WHERE instr(document, ?)", upload.id)
        if any(room_id in (None, row["room"]) for row in rows):
            raise ConflictError(_("An assignment uses this table. Delete the assignment first."))
