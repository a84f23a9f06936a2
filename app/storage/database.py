"""Persistent storage: one SQLite file, accessed from a dedicated thread so that disk I/O never blocks the
event loop.
"""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from secrets import token_hex
from typing import Any

from .disk_reserve import DiskReserve

DATABASE_FILE_NAME = "glassnet.sqlite3"
SCHEMA_VERSION = 4
# N.sql migrates the schema from version N - 1 to N.
MIGRATIONS_DIRECTORY = Path(__file__).with_name("migrations")
AUTO_VACUUM_INCREMENTAL = 2  # the value of `PRAGMA auto_vacuum`
VACUUM_PAGE_COUNT = 256  # per transaction, whose write-ahead log must fit in the disk reserve


class StorageError(Exception):
    """The data directory cannot be used. The message tells the user how to fix it."""


class DiskFullError(Exception):
    """A write failed for lack of disk space and was rolled back."""


class ForeignKeyError(Exception):
    """The row that a write refers to was deleted concurrently."""


def generate_id() -> str:
    return token_hex(8)


class Database:
    def __init__(self, data_dir: Path) -> None:
        path, self._reserve = data_dir / DATABASE_FILE_NAME, DiskReserve(data_dir)
        try:
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._reserve.release()  # so that the server can start on a full disk
            path.touch(mode=0o600)
            self._connection = _open_connection(path)
        except (OSError, sqlite3.Error) as error:
            raise StorageError(
                f"Cannot use {path}: {error}. Free some space, restore a backup, or try another --data-dir."
            ) from error
        self._executor = ThreadPoolExecutor(1, "store")
        # A crash may have interrupted the previous vacuum.
        self._executor.submit(self._reclaim_space).result()

    async def run_transaction[T](self, operation: Callable[[sqlite3.Connection], T]) -> T:
        """Run `operation` atomically. The changes are durable once this returns."""
        return await asyncio.wrap_future(self._executor.submit(self._run_transaction, operation))

    async def read(self, sql: str, *parameters: Any) -> list[dict[str, Any]]:
        return await self.run_transaction(
            lambda connection: [dict(row) for row in connection.execute(sql, parameters)]
        )

    async def write(self, sql: str, *parameters: Any) -> int:
        """Execute `sql` and return the number of changed rows."""
        return await self.run_transaction(lambda connection: connection.execute(sql, parameters).rowcount)

    async def execute_with_reserve(self, sql: str, *parameters: Any) -> int:
        """Like `write`, but uses the disk reserve if the disk is full, then purges old row data and reclaims
        its space.
        """
        return await asyncio.wrap_future(self._executor.submit(self._execute_with_reserve, sql, parameters))

    async def reclaim_space(self) -> None:
        """Reclaim the disk space of deleted rows. Call this after a transaction that deleted any."""
        await asyncio.wrap_future(self._executor.submit(self._reclaim_space))

    def close(self) -> None:
        self._executor.shutdown()
        self._connection.close()

    def _execute_with_reserve(self, sql: str, parameters: tuple[Any, ...]) -> int:
        def execute(connection: sqlite3.Connection) -> int:
            return connection.execute(sql, parameters).rowcount

        try:
            return self._run_transaction(execute)
        except DiskFullError:
            self._reserve.release()
            self._truncate_log()
            return self._run_transaction(execute)
        finally:
            self._reclaim_space()

    def _reclaim_space(self) -> None:
        """Remove the free pages and truncate the write-ahead log, which both hold copies of deleted rows."""
        for _attempt in range(2):
            try:
                self._truncate_log()
                self._run_transaction(_vacuum_incrementally)
                self._truncate_log()
                break
            except DiskFullError:
                self._reserve.release()
        self._reserve.refill()

    def _truncate_log(self) -> None:
        with suppress(DiskFullError):
            self._run_transaction(
                lambda connection: connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
            )

    def _run_transaction[T](self, operation: Callable[[sqlite3.Connection], T]) -> T:
        try:
            with self._connection:
                return operation(self._connection)
        except sqlite3.IntegrityError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY:
                raise ForeignKeyError from error
            raise
        except sqlite3.OperationalError as error:
            # An exceeded disk quota is reported as an I/O error. The low byte is the primary result code.
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise DiskFullError from error
            raise


def _vacuum_incrementally(connection: sqlite3.Connection) -> None:
    (free_page_count,) = connection.execute("PRAGMA freelist_count").fetchone()
    for _page in range(0, free_page_count, VACUUM_PAGE_COUNT):
        connection.executescript(f"PRAGMA incremental_vacuum({VACUUM_PAGE_COUNT}); PRAGMA wal_checkpoint;")


def insert_row(connection: sqlite3.Connection, table: str, **row: Any) -> None:
    connection.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)


def create_backup(data_dir: Path, target: Path) -> None:
    """Write a consistent single-file copy of the database to `target`, even while a server is writing."""
    source = data_dir / DATABASE_FILE_NAME
    if not source.is_file():
        raise StorageError(f"There is nothing to back up in {data_dir}. Give the server's own --data-dir.")
    try:
        target.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise StorageError(f"Cannot create {target}: {error.strerror}. Choose another name.") from error
    try:
        with closing(sqlite3.connect(source)) as connection:
            connection.execute("VACUUM INTO ?", [str(target)])
    except sqlite3.Error as error:
        target.unlink()
        raise StorageError(f"The backup failed: {error}. Check the free space, and try again.") from error


def _enable_vacuum(connection: sqlite3.Connection) -> bool:
    """Enable incremental auto-vacuum, and return whether it is enabled.

    Enabling it rewrites the file once. If disk space is insufficient, the next startup retries.
    """

    def is_enabled() -> bool:
        return bool(connection.execute("PRAGMA auto_vacuum").fetchone()[0] == AUTO_VACUUM_INCREMENTAL)

    if not is_enabled():
        with suppress(sqlite3.OperationalError):
            connection.executescript("PRAGMA auto_vacuum = INCREMENTAL; VACUUM;")
    return is_enabled()


def _open_connection(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, check_same_thread=False)
    (file_version,) = connection.execute("PRAGMA user_version").fetchone()
    if file_version > SCHEMA_VERSION:
        connection.close()
        raise StorageError(
            f"{path} was written by a newer glassnet (format {file_version}; "
            f"this one reads {SCHEMA_VERSION}). Upgrade glassnet, or try another --data-dir."
        )
    # On macOS, a plain fsync leaves the data in the drive's cache.
    for pragma in "journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "foreign_keys = ON":
        connection.execute(f"PRAGMA {pragma}")
    # `secure_delete = ON` also zeroes free pages, which takes as much log space as the deleted data. FAST is
    # enough when a vacuum removes those pages.
    connection.execute(f"PRAGMA secure_delete = {'FAST' if _enable_vacuum(connection) else 'ON'}")
    for version in range(file_version + 1, SCHEMA_VERSION + 1):
        migration_sql = (MIGRATIONS_DIRECTORY / f"{version}.sql").read_text("utf-8")
        connection.executescript(f"BEGIN; {migration_sql} PRAGMA user_version = {version}; COMMIT;")
    connection.row_factory = sqlite3.Row
    return connection
