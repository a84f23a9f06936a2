"""Upgrades specs that an earlier release stored.

A spec that a program sends without a `version` is current. A stored document without one (a link, a timeline,
an assignment or a lesson's preset) has `FIRST_VERSION`, which release 0.1.0 wrote.
"""

from collections.abc import Callable
from typing import Any

from ..errors import InputError
from ..i18n import _

FIRST_VERSION = 1
CURRENT_VERSION = 2

Fields = dict[str, Any]  # top-level fields of a spec: all of them, or those that one edit replaces


def migrate_table_preprocessing(fields: Fields) -> Fields:
    """Sets the options that reproduce version 1, which dropped every incomplete row and divided every input
    by its standard deviation.
    """
    match fields:
        case {"data": {"name": "iris" | "wine" | "penguins" | "upload"} as data}:
            return fields | {"data": {"missing": "drop", "near_constant": "standardize", **data}}
    return fields


# `MIGRATIONS[n]` converts fields from version n to n + 1.
MIGRATIONS: dict[int, Callable[[Fields], Fields]] = {1: migrate_table_preprocessing}


def with_stored_version(document: Any) -> Any:
    """Marks a stored spec that has no `version` as `FIRST_VERSION`."""
    return {"version": FIRST_VERSION} | document if isinstance(document, dict) else document


def migrate_fields(fields: Fields, version: object) -> Fields:
    """Converts `fields` from `version` to `CURRENT_VERSION`. A comparison's runs inherit `version`."""
    if not isinstance(version, int) or not FIRST_VERSION <= version <= CURRENT_VERSION:
        error_message = _(
            "This glassnet reads format versions 1 to {current}. Upgrade it to open a newer one."
        )
        raise InputError("version", error_message, current=CURRENT_VERSION)
    for source_version in range(version, CURRENT_VERSION):
        fields = MIGRATIONS[source_version](fields)
    if isinstance(runs := fields.get("runs"), list):
        fields = fields | {"runs": [{"version": version} | r if isinstance(r, dict) else r for r in runs]}
    return fields
