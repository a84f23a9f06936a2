"""Resolves the table id in a spec to a table."""

from collections.abc import Callable
from contextvars import ContextVar
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

from .reader import read_table
from .table import ReadOptions, Table

# Returns the table with an id, or None if it does not exist or the caller may not read it.
# Pass one as pydantic's validation `context` to restrict the uploads that a spec can name.
TableFinder = Callable[[str], Table | None]

_opened_tables: dict[str, Table] = {}

# The fallback for a spec that is validated without a finder. It authorizes nothing: a worker sets it to its
# table cache for the duration of a job, and in the web process it stays empty, so every lookup fails.
table_resolver: ContextVar[TableFinder] = ContextVar("table_resolver", default=_opened_tables.get)


def open_table(path: str | PathLike[str], **options: Any) -> str:
    """Reads a CSV, TSV or XLSX file, and returns the id by which specs in this process can refer to it."""
    data, read_options = Path(path).read_bytes(), ReadOptions(**options)
    id = sha256(data + read_options.model_dump_json().encode()).hexdigest()[:16]
    _opened_tables[id] = read_table(data, read_options)
    return id
