"""The rows that belong to a student in other tables: counting them, and moving them to another student.

Every table with a foreign key to `people` needs an entry in `TRANSFER_RULES`.
"""

import sqlite3
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

from ..storage.database import insert_row

type Row = dict[str, Any]
type TransferRule = Callable[[sqlite3.Connection, str, str, str], None]  # connection, table, source, target

TEXT_SEPARATOR = "\n\n"


def list_user_columns(connection: sqlite3.Connection) -> dict[str, str]:
    """Return the column that references `people`, by table name."""
    sql = """SELECT tables.name, foreign_keys."from"
        FROM sqlite_schema AS tables, pragma_foreign_key_list(tables.name) AS foreign_keys
        WHERE tables.type = 'table' AND foreign_keys."table" = 'people'"""
    return dict(map(tuple, connection.execute(sql)))


def count_records(connection: sqlite3.Connection, user_ids: Iterable[str]) -> dict[str, int]:
    """Return the number of rows that are deleted with `user_ids`, by table name."""
    parameters = list(user_ids)
    placeholders = ", ".join("?" * len(parameters))
    return {
        table: connection.execute(
            f"SELECT count(*) FROM {table} WHERE {column} IN ({placeholders})", parameters
        ).fetchone()[0]
        for table, column in list_user_columns(connection).items()
    }


def transfer_records(connection: sqlite3.Connection, source_id: str, target_id: str) -> None:
    """Move every row of student `source_id` to student `target_id`.

    A table with no rule raises `KeyError`, which rolls the merge back instead of losing that table's rows.
    """
    for table in list_user_columns(connection):
        TRANSFER_RULES[table](connection, table, source_id, target_id)


def _create_update_rule(*columns: str) -> TransferRule:
    """Return a rule for rows that cannot conflict. It sets `columns` to the target's id."""

    def update_rows(connection: sqlite3.Connection, table: str, source_id: str, target_id: str) -> None:
        assignments = ", ".join(f"{column} = :target" for column in columns)
        sql = f"UPDATE {table} SET {assignments} WHERE {columns[0]} = :source"
        connection.execute(sql, {"source": source_id, "target": target_id})

    return update_rows


def _create_merge_rule(key_column: str, merge_rows: Callable[[Row, Row], Row]) -> TransferRule:
    """Return a rule for a table with one row per student and `key_column`.

    If both students have a row for a key, `merge_rows(target_row, source_row)` replaces the two.
    """

    def transfer_rows(connection: sqlite3.Connection, table: str, source_id: str, target_id: str) -> None:
        rows_by_key: dict[str, Row] = {}
        for student_id in target_id, source_id:
            sql = f"DELETE FROM {table} WHERE student = ? RETURNING *"
            for row in map(dict, connection.execute(sql, [student_id]).fetchall()):
                key = row[key_column]
                rows_by_key[key] = merge_rows(rows_by_key[key], row) if key in rows_by_key else row
        for row in rows_by_key.values():
            insert_row(connection, table, **row | {"student": target_id})

    return transfer_rows


def _transfer_experiments(connection: sqlite3.Connection, table: str, source_id: str, target_id: str) -> None:
    """Names are unique per owner, so a conflicting name gets a number, as in "Spiral (2)"."""
    sql = f"SELECT name FROM {table} WHERE owner = ?"
    source_names, target_names = (
        {name for (name,) in connection.execute(sql, [id])} for id in (source_id, target_id)
    )
    used_names = source_names | target_names
    for name in source_names & target_names:
        new_name = next(
            candidate for index in count(2) if (candidate := f"{name} ({index})") not in used_names
        )
        used_names.add(new_name)
        connection.execute(
            f"UPDATE {table} SET name = ? WHERE owner = ? AND name = ?", [new_name, source_id, name]
        )
    _create_update_rule("member", "owner")(connection, table, source_id, target_id)


def _select_latest(time_column: str) -> Callable[[Row, Row], Row]:
    return lambda *rows: max(rows, key=lambda row: row[time_column])


def _merge_answers(*rows: Row) -> Row:
    """Keep the higher mark, or else the later answer, and append the other row's texts to that row's."""
    primary, secondary = sorted(
        rows, key=lambda row: (row["points"] is not None, row["points"] or 0, row["submitted_at"] or 0)
    )[::-1]
    texts = {
        column: TEXT_SEPARATOR.join(dict.fromkeys(filter(None, [primary[column], secondary[column]])))
        or primary[column]
        for column in ("text", "comment", "draft")
    }
    # Appended text has not been marked, so the answer is listed for marking again. It keeps its points.
    marked_version = primary["marked_version"] if texts["text"] == primary["text"] else None
    submitted_at = primary["submitted_at"] or secondary["submitted_at"]
    if (
        submitted_at and primary["text"] == secondary["text"]
    ):  # the same answer counts from its first submission
        earliest_time = min(submitted_at, secondary["submitted_at"] or submitted_at)
        marked_version = earliest_time if marked_version == submitted_at else marked_version
        submitted_at = earliest_time
    return primary | texts | {"submitted_at": submitted_at, "marked_version": marked_version}


def _merge_lesson_progress(*rows: Row) -> Row:
    """Keep the earlier solution and the furthest progress, and add the attempt counts."""
    primary, secondary = sorted(rows, key=lambda row: (row["solved_at"] is None, row["solved_at"] or 0))
    return (
        secondary
        | {column: value for column, value in primary.items() if value is not None}
        | {
            column: max(row[column] for row in rows)
            for column in ("experiments", "explained", "was_explained")
        }
        | {"attempt_count": sum(row["attempt_count"] for row in rows)}
    )


TRANSFER_RULES: dict[str, TransferRule] = {
    "device_sessions": _create_update_rule("person"),
    "submissions": _create_update_rule("student"),
    "uploads": _create_update_rule("member", "owner"),
    "experiments": _transfer_experiments,
    "extensions": _create_merge_rule("assignment", _select_latest("due_at")),
    "grade_overrides": _create_merge_rule("assignment", _select_latest("created")),
    "answers": _create_merge_rule("assignment", _merge_answers),
    "lesson_progress": _create_merge_rule("lesson", _merge_lesson_progress),
}
