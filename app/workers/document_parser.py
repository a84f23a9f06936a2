"""Parses and validates a client's JSON document, in a worker if that would block the event loop.

A thread would not help, because the parser and pydantic hold the GIL. The result returns as a pickle, which
is quick to load: it has a limited number of models, and its large values are `RawJson`.
"""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

from glassnet.core.definition import iter_models
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.tables.registry import TableFinder
from glassnet.core.tables.table import Table

from .scheduler import Account, Scheduler

MAX_INLINE_PARSE_SECONDS = 0.008  # a document with a longer estimate goes to a worker
MAX_MODEL_COUNT = 12_000
PARSED_BYTES_PER_SECOND = 2e6  # for a list of layers; numbers are several times as fast
SECONDS_PER_SPEC = 0.0005  # a spec of a few bytes can have many defaults


class _UnknownTableError(Exception):
    """The worker needs the upload whose id is in `args`."""


def estimate_parse_seconds(text: bytes | str) -> float:
    seconds = len(text) / PARSED_BYTES_PER_SECOND
    if seconds > MAX_INLINE_PARSE_SECONDS:
        return seconds
    spec_count = text.count('"kind"') if isinstance(text, str) else text.count(b'"kind"')
    return seconds + spec_count * SECONDS_PER_SPEC


def check_model_count(document: Any) -> None:
    if next(islice(iter_models(document), MAX_MODEL_COUNT, None), None) is not None:
        error_message = _(
            "A request may contain at most {max} objects, such as layers or silenced units. Use fewer runs"
            " or smaller networks."
        )
        raise InputError("", error_message, max=MAX_MODEL_COUNT)


async def run_parser[T](
    scheduler: Scheduler,
    account: Account,
    parse: Callable[[TableFinder], T],
    find_table: TableFinder | None,
    estimated_seconds: float,
) -> T:
    """Return `parse(find_table)`. `parse` must be picklable.

    A worker cannot check access to an upload, so it asks for each one that the document names, and starts
    again with the result of `find_table`.
    """
    find_table = find_table or dict[str, Table]().get
    if estimated_seconds <= MAX_INLINE_PARSE_SECONDS:
        return parse(find_table)
    tables: dict[str, Table | None] = {}
    while True:
        try:
            return await scheduler.call(
                account, partial(parse, partial(_get_table, tables)), estimated_seconds
            )
        except _UnknownTableError as error:
            [id] = error.args
            tables[id] = find_table(id)
            if tables[id] is None:  # the document is invalid, so one more attempt is enough
                return await scheduler.call(account, partial(parse, tables.get), estimated_seconds)


def _get_table(tables: dict[str, Table | None], id: str) -> Table | None:
    if id not in tables:
        raise _UnknownTableError(id)
    return tables[id]
