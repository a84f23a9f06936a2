"""Storage of assignments."""

import sqlite3
from secrets import randbits
from time import time
from typing import Any

from pydantic_core import to_json

from glassnet.core.data.tabular import iter_upload_ids
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.runs.spec import Spec
from glassnet.core.tables.registry import TableFinder

from ..errors import NotFoundError
from ..grading.grader import check_task
from ..grading.hidden_test import HiddenSet, check_hidden_test, has_finite_holdout
from ..identity import Principal
from ..storage.database import Database, generate_id, insert_row
from .assignment_models import (
    Assignment,
    AssignmentOutline,
    NewAssignment,
    check_lesson_fields,
    parse_assignment_row,
    parse_outline_row,
)
from .uploads import UploadRepository

ASSIGNMENT_NOT_FOUND_MESSAGE = _("Assignment not found. It may have been deleted: reload the page.")
SHARED_TABLE_MESSAGE = _(
    "This table is shared with the room, so its rows cannot be hidden. Use a table that the students have not"
    " had, or turn the hidden test set off."
)
GRADING_FIELDS = {"goal", "hidden_test"}  # changing one of these regrades the submissions


class AssignmentRepository:
    def __init__(self, database: Database, uploads: UploadRepository) -> None:
        self._database, self._uploads = database, uploads

    def check_uploads_are_unshared(self, room_id: str, spec: Spec | None, teacher: Principal) -> None:
        """Raise `InputError` if the room can already read a table whose rows are to be hidden."""
        for upload_id in iter_upload_ids(spec):
            if room_id in self._uploads.find(upload_id, teacher).rooms:
                raise InputError("hidden_test", SHARED_TABLE_MESSAGE)

    async def create(self, room_id: str, new_assignment: NewAssignment, teacher: Principal) -> Assignment:
        """Store an assignment and share its uploads with the room.

        With a hidden test set, the room and the stored spec get a copy of the upload without the hidden rows.
        """
        if new_assignment.hidden_test:
            self.check_uploads_are_unshared(room_id, new_assignment.spec, teacher)
        fields, spec, hidden_upload_id = dict(new_assignment), new_assignment.spec, None
        for upload_id in iter_upload_ids(spec):
            upload = self._uploads.find(upload_id, teacher)
            if spec and new_assignment.hidden_test:
                hidden_upload_id, upload = upload.id, await self._uploads.save_visible_rows(upload, teacher)
                data = spec.model_dump()["data"] | {"id": upload.id}
                fields["spec"] = spec.with_changes({"data": data}, {upload.id: upload.table}.get)
            await self._uploads.share_with_room(upload, room_id)
        hidden_set = HiddenSet(seed=randbits(63), upload=hidden_upload_id)
        assignment = Assignment.model_construct(
            **fields,
            id=generate_id(),
            room=room_id,
            created=time(),
            deferred_scores=bool(spec and new_assignment.hidden_test and has_finite_holdout(spec)),
        )
        document = assignment.model_dump(mode="json") | {"hidden_set": hidden_set}
        row = {"id": assignment.id, "room": room_id, "document": to_json(document).decode()}
        await self._database.run_transaction(lambda connection: insert_row(connection, "assignments", **row))
        return assignment

    async def find(self, id: str, user: Principal, find_table: TableFinder) -> Assignment:
        return parse_assignment_row(await self._find_row(id, user), find_table).apply_student_seed(user)

    async def find_outline(self, id: str, user: Principal) -> AssignmentOutline:
        return parse_outline_row(await self._find_row(id, user))

    async def list_for_room(self, room_id: str, find_table: TableFinder) -> list[Assignment]:
        sql = "SELECT id, room, document FROM assignments WHERE room = ? ORDER BY rowid"
        return [parse_assignment_row(row, find_table) for row in await self._database.read(sql, room_id)]

    async def update(self, assignment: Assignment, changes: dict[str, Any]) -> bool:
        """Store the fields in `changes`, and return whether the submissions need regrading."""
        changes = {name: value for name, value in changes.items() if value != getattr(assignment, name)}
        updated = assignment.model_copy(update=changes)
        needs_regrading = not GRADING_FIELDS.isdisjoint(changes)
        if updated.lesson:
            check_lesson_fields(updated)
        elif needs_regrading:
            changes |= _check_grading_change(updated)
            if changes["deferred_scores"] and not assignment.deferred_scores:
                await self._check_has_no_submissions(assignment.id)

        def update_document(connection: sqlite3.Connection) -> None:
            connection.execute(
                """UPDATE assignments SET document = json_set(
                    json_patch(document, ?), '$.revision', ifnull(json_extract(document, '$.revision'), 0) + ?
                ) WHERE id = ?""",
                [to_json(changes).decode(), needs_regrading, assignment.id],
            )

        await self._database.run_transaction(update_document)
        return needs_regrading

    async def delete(self, id: str) -> None:
        await self._database.execute_with_reserve("DELETE FROM assignments WHERE id = ?", id)

    async def _check_has_no_submissions(self, id: str) -> None:
        if await self._database.read("SELECT 1 FROM submissions WHERE assignment = ? LIMIT 1", id):
            error_message = _(
                "With this hidden test set only the last submission counts, and students have already"
                " submitted under the rule that the best one counts. Create a new assignment instead."
            )
            raise InputError("hidden_test", error_message)

    async def _find_row(self, id: str, user: Principal) -> dict[str, Any]:
        rows = await self._database.read("SELECT id, room, document FROM assignments WHERE id = ?", id)
        if not (rows and user.can_access_room(rows[0]["room"])):
            raise NotFoundError(ASSIGNMENT_NOT_FOUND_MESSAGE)
        return rows[0]


def _check_grading_change(updated: Assignment) -> dict[str, Any]:
    """Validate the changed `goal` and `hidden_test`, and return the stored fields that derive from them."""
    task = updated.task
    check_task(task)
    if not updated.hidden_test:
        return {"deferred_scores": False}
    hidden_set = updated.hidden_set or HiddenSet(seed=randbits(63))
    check_hidden_test(task, are_rows_hidden=hidden_set.upload is not None)
    if any(iter_upload_ids(task.spec)) and not hidden_set.upload:
        raise InputError("hidden_test", SHARED_TABLE_MESSAGE)
    return {"deferred_scores": has_finite_holdout(task.spec), "hidden_set": hidden_set}
