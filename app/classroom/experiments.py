"""Storage of experiments: configurations that users save under a name."""

import sqlite3
from time import time

from pydantic import field_validator
from pydantic_core import from_json

from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.raw_json import INVALID_JSON_MESSAGE, RawJsonObject

from ..errors import NotFoundError
from ..identity import Principal
from ..storage.database import Database, generate_id, insert_row
from ..storage.quota import StorageQuota
from .field_types import PagePath, Title

EXPERIMENT_QUOTA = StorageQuota(
    "experiments",
    "length(setup)",
    max_rows=200,
    max_bytes=32 * 2**20,
    max_group_bytes=512 * 2**20,
    error_message=_("The storage quota for experiments is full. Delete some first."),
)
EXPERIMENT_NOT_FOUND_MESSAGE = _("Experiment not found. Reload the page.")


class NewExperiment(Model):
    name: Title
    page: PagePath = "/"
    setup: RawJsonObject

    @field_validator("setup")
    @classmethod
    def _validate_json(cls, setup: RawJsonObject) -> RawJsonObject:
        """Reject what cannot be parsed back: NaN and excessive nesting."""
        try:
            from_json(setup.text, allow_inf_nan=False)
        except ValueError:
            raise InputError("", INVALID_JSON_MESSAGE) from None
        return setup


class ExperimentListing(Model):
    id: str
    name: str
    page: str
    saved: float


class Experiment(ExperimentListing):
    setup: RawJsonObject


class ExperimentRepository:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def save(self, owner: Principal, new_experiment: NewExperiment) -> ExperimentListing:
        """Save an experiment, replacing any of `owner`'s with the same name."""
        listing = ExperimentListing(
            id=generate_id(), name=new_experiment.name, page=new_experiment.page, saved=time()
        )
        encoded_config = new_experiment.setup.text

        def replace_row(connection: sqlite3.Connection) -> int:
            sql = "DELETE FROM experiments WHERE owner = ? AND name = ?"
            replaced_count = connection.execute(sql, [owner.id, new_experiment.name]).rowcount
            EXPERIMENT_QUOTA.check(connection, owner, len(encoded_config))
            insert_row(
                connection,
                "experiments",
                **dict(listing),
                owner=owner.id,
                member=owner.stored_id,
                team=owner.quota_group,
                setup=encoded_config,
            )
            return replaced_count

        if await self._database.run_transaction(replace_row):
            await self._database.reclaim_space()
        return listing

    async def list_for_owner(self, owner: Principal) -> list[ExperimentListing]:
        sql = "SELECT id, name, page, saved FROM experiments WHERE owner = ? ORDER BY saved DESC"
        return [ExperimentListing(**row) for row in await self._database.read(sql, owner.id)]

    async def find(self, id: str, owner: Principal) -> Experiment:
        sql = """SELECT id, name, page, saved, CAST(setup AS BLOB) AS setup
            FROM experiments WHERE id = ? AND owner = ?"""
        if not (rows := await self._database.read(sql, id, owner.id)):
            raise NotFoundError(EXPERIMENT_NOT_FOUND_MESSAGE)
        return Experiment(**rows[0] | {"setup": RawJsonObject.from_text(rows[0]["setup"])})

    async def delete(self, id: str, owner: Principal) -> None:
        if not await self._database.execute_with_reserve(
            "DELETE FROM experiments WHERE id = ? AND owner = ?", id, owner.id
        ):
            raise NotFoundError(EXPERIMENT_NOT_FOUND_MESSAGE)
