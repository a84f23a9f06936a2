"""Operating system resources for the server: an exclusive data directory and the open file limit."""

import sys
from contextlib import suppress
from pathlib import Path

import typer
from filelock import BaseFileLock, FileLock, Timeout

from .storage.database import DATABASE_FILE_NAME, StorageError

LOCK_FILE_NAME = "server.lock"
URL_FILE_NAME = "server.url"
# A student uses up to five file descriptors: two WebSockets and some HTTP connections. macOS rejects limits
# above 10,240.
OPEN_FILE_LIMIT = 10_240 if sys.platform == "darwin" else 65_536


def get_default_data_dir() -> Path:
    """Return the default data directory.

    On Windows this is the local application directory, unless only the roaming one has a database. Windows
    copies the roaming one between computers, which can corrupt a database.
    """
    local_directory, roaming_directory = (
        Path(typer.get_app_dir("glassnet", roaming=is_roaming)) for is_roaming in (False, True)
    )
    return (
        roaming_directory
        if (roaming_directory / DATABASE_FILE_NAME).exists()
        and not (local_directory / DATABASE_FILE_NAME).exists()
        else local_directory
    )


def lock_data_dir(data_dir: Path, url: str) -> BaseFileLock:
    """Acquire an exclusive lock on `data_dir`. The caller must keep a reference to the returned lock.

    A server caches rooms and users, so two servers would overwrite each other's changes.
    """
    lock, url_file = FileLock(data_dir / LOCK_FILE_NAME, timeout=0, mode=0o600), data_dir / URL_FILE_NAME
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        other_url = url_file.read_text("utf-8") if url_file.exists() else ""
        raise StorageError(
            f"Another glassnet server is already using {data_dir}. Open {other_url or 'its page'}, or stop "
            "it first. To run a second server with its own rooms, give another --data-dir and --port."
        ) from None
    except OSError as error:
        raise StorageError(f"Cannot use {data_dir}: {error.strerror}. Try another --data-dir.") from error
    with suppress(OSError):  # the disk may be full
        url_file.touch(mode=0o600)
        url_file.write_text(url, "utf-8")
    return lock


def raise_open_file_limit() -> int:
    """Raise the soft limit on open files to `OPEN_FILE_LIMIT`, or to the hard limit if that is lower, and
    return that value. Windows has no such limit.
    """
    if sys.platform == "win32":
        return OPEN_FILE_LIMIT
    import resource

    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft_limit == resource.RLIM_INFINITY or soft_limit >= OPEN_FILE_LIMIT:
        return OPEN_FILE_LIMIT
    limit = OPEN_FILE_LIMIT if hard_limit == resource.RLIM_INFINITY else min(OPEN_FILE_LIMIT, hard_limit)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard_limit))
    return limit
