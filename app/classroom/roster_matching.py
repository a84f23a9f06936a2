"""Matches the rows of a roster to the students of a room, so that importing again duplicates nobody."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..identity import Principal
from .rooms import MAX_SEAT_COUNT
from .roster_reader import CJK_NAME, IDENTIFIER_FIELDS, TOO_MANY_STUDENTS_MESSAGE, RosterRow
from .users import create_student, get_next_seat


class StudentChange(NamedTuple):
    before: Principal | None  # None for a new student
    after: Principal


def plan_import(
    room_id: str, students: Sequence[Principal], rows: Sequence[RosterRow]
) -> list[StudentChange]:
    """Return the change that each of `rows` makes to `students`. Raises `InputError` for an ambiguous row."""
    _check_rows_are_distinct(rows)
    matches = _match_by_identifiers(students, rows)
    matches |= _match_by_name(
        _list_unmatched(students, matches), [row for row in rows if row.number not in matches]
    )
    if len(students) + len(rows) - len(matches) > MAX_SEAT_COUNT:
        raise InputError("file", TOO_MANY_STUDENTS_MESSAGE, limit=MAX_SEAT_COUNT)

    owners = _index_by_identifier(students)
    seats = count(get_next_seat(students))
    changes = []
    for row in rows:
        before = matches.get(row.number)
        for key in _list_identifier_keys(row.fields):
            if (other := owners.get(key)) and other is not before:
                error_message = _(
                    "Row {row} matches two students: “{value}” belongs to {name}. Correct the row, or merge"
                    " the two students."
                )
                raise InputError(
                    "file", error_message, row=row.number, value=row.fields[key[0]], name=other.name
                )
        student = before or create_student(room_id, row.name, next(seats))
        changes.append(StudentChange(before, _apply_row(student, row)))
    return changes


def check_unique_identifiers(student: Principal, classmates: Iterable[Principal]) -> None:
    owners = _index_by_identifier(classmate for classmate in classmates if classmate.id != student.id)
    for key in _list_identifier_keys(vars(student)):
        if owner := owners.get(key):
            error_message = _("“{value}” already belongs to {name}. Correct it, or merge the two students.")
            raise InputError(key[0], error_message, value=getattr(student, key[0]), name=owner.name)


def _apply_row(student: Principal, row: RosterRow) -> Principal:
    # The teacher's renaming lasts until the roster's own name changes.
    name = student.name if student.roster_name == row.name else row.name
    fields: dict[str, Any] = dict(row.fields)
    # A spreadsheet that saves the file again removes leading zeros.
    if student.external_id and student.external_id.lstrip("0") == fields.get("external_id"):
        del fields["external_id"]
    return replace(student, name=name, roster_name=row.name, **fields)


def _check_rows_are_distinct(rows: Sequence[RosterRow]) -> None:
    row_numbers: dict[tuple[str, str], int] = {}
    for row in rows:
        for key in _list_identifier_keys(row.fields) or [("name", row.name.casefold())]:
            if (first_number := row_numbers.setdefault(key, row.number)) != row.number:
                error_message = _(
                    "Row {row} repeats “{value}” from row {first_row}. Delete one of the rows, or give each"
                    " student their own ID and email address."
                )
                value = row.fields.get(key[0], row.name)
                raise InputError("file", error_message, row=row.number, value=value, first_row=first_number)


def _match_by_identifiers(students: Sequence[Principal], rows: Sequence[RosterRow]) -> dict[int, Principal]:
    """Return the students by row number."""
    matches: dict[int, Principal] = {}
    for field in IDENTIFIER_FIELDS:
        candidates = _index_by_identifier(_list_unmatched(students, matches))
        for row in rows:
            if student := candidates.get((field, row.fields.get(field, "").casefold())):
                matches.setdefault(row.number, student)
    return matches


def _match_by_name(students: Sequence[Principal], rows: Sequence[RosterRow]) -> dict[int, Principal]:
    """Return the students by row number, for the rows and students that have only one possible match."""
    students_by_name: dict[str, list[Principal]] = defaultdict(list)
    for student in students:
        for name_key in {_get_name_key(student.name), _get_name_key(student.roster_name or student.name)}:
            students_by_name[name_key].append(student)
    rows_by_student: dict[Principal, list[RosterRow]] = defaultdict(list)
    for row in rows:
        candidates = [
            student for student in students_by_name[_get_name_key(row.name)] if _is_compatible(student, row)
        ]
        # A student from an earlier import takes precedence over one who joined with the same name.
        candidates = (
            [student for student in candidates if student.roster_name == row.name]
            or [student for student in candidates if student.roster_name]
            or candidates
        )
        if len(candidates) == 1:
            rows_by_student[candidates[0]].append(row)
        elif candidates and candidates[0].roster_name:
            error_message = _(
                "Row {row}: several students are named {name}. Add the student’s ID to the row."
            )
            raise InputError("file", error_message, row=row.number, name=row.name)
    for student, student_rows in rows_by_student.items():
        if len(student_rows) > 1:
            student_rows[:] = [row for row in student_rows if row.name == student.roster_name]
    return {
        student_rows[0].number: student
        for student, student_rows in rows_by_student.items()
        if len(student_rows) == 1
    }


def _is_compatible(student: Principal, row: RosterRow) -> bool:
    """Return whether no identifier of `row` differs from that of `student`, ignoring leading zeros."""
    return all(
        value.lstrip("0") == (getattr(student, field) or value).casefold().lstrip("0")
        for field, value in _list_identifier_keys(row.fields)
    )


def _get_name_key(name: str) -> str:
    """Return a key that is equal for "Lovelace, Ada" and "ada lovelace"."""
    words = re.findall(r"[^\s,]+", unicodedata.normalize("NFKC", name).casefold())
    return "".join(words) if CJK_NAME.fullmatch("".join(words)) else " ".join(sorted(words))


def _list_identifier_keys(fields: dict[str, Any]) -> list[tuple[str, str]]:
    return [(field, fields[field].casefold()) for field in IDENTIFIER_FIELDS if fields.get(field)]


def _index_by_identifier(students: Iterable[Principal]) -> dict[tuple[str, str], Principal]:
    return {key: student for student in students for key in _list_identifier_keys(vars(student))}


def _list_unmatched(students: Sequence[Principal], matches: dict[int, Principal]) -> list[Principal]:
    matched_ids = {student.id for student in matches.values()}
    return [student for student in students if student.id not in matched_ids]
