"""Storage limits for one database table, per user and per quota group."""

import sqlite3
from typing import NamedTuple

from ..errors import QuotaExceededError
from ..identity import HOST_USER_ID, Principal


class StorageQuota(NamedTuple):
    table: str
    row_size_sql: str  # SQL expression for the size of one row
    max_rows: int
    max_bytes: int
    max_group_bytes: int  # anyone can create a new guest, so a per-user limit is not enough
    error_message: str

    def check(self, connection: sqlite3.Connection, owner: Principal, row_bytes: int) -> None:
        """Raise `QuotaExceededError` if a new row of `row_bytes` would exceed a limit.

        The host user is exempt.
        """
        if owner.id == HOST_USER_ID:
            return
        row_count, owner_bytes, group_bytes = connection.execute(
            f"""SELECT total(owner = :id), total((owner = :id) * {self.row_size_sql}),
                total({self.row_size_sql})
            FROM {self.table} WHERE team = :team""",
            {"id": owner.id, "team": owner.quota_group},
        ).fetchone()
        if (
            row_count >= self.max_rows
            or owner_bytes + row_bytes > self.max_bytes
            or group_bytes + row_bytes > self.max_group_bytes
        ):
            raise QuotaExceededError(self.error_message)
