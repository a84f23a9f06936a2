"""A file that reserves disk space, because SQLite needs free space even to delete rows."""

import os
from contextlib import suppress
from pathlib import Path

RESERVE_FILE_NAME = "reserved-space"
RESERVED_BYTES = 8 * 2**20


class DiskReserve:
    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / RESERVE_FILE_NAME

    def release(self) -> None:
        self._path.unlink(missing_ok=True)

    def refill(self) -> None:
        """Grow the file to `RESERVED_BYTES`, as far as space allows.

        Random bytes prevent file system compression.
        """
        with suppress(OSError):
            self._path.touch(mode=0o600)
            with self._path.open("ab", buffering=0) as file:
                file.write(os.urandom(max(0, RESERVED_BYTES - file.tell())))
