"""The gradebook as a CSV file for the importers of Canvas and Moodle.

The rules come from `lib/gradebook_importer.rb` in Canvas and `grade/import/csv/classes/load_data.php` in
Moodle. The headers are never translated, because Canvas matches them literally.
"""

import re
from collections import Counter, UserString
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Literal, NamedTuple

from pydantic import Field

from glassnet.core.definition import Model
from glassnet.core.export.csv_writer import escape_cell

from ..identity import Principal
from .scores import RoomScores

ExportFormat = Literal["canvas", "moodle"]
MoodleIdentifier = Literal["external_id", "email"]

CANVAS_HEADERS = "Student", "ID", "SIS User ID", "SIS Login ID", "Section"
CANVAS_POINTS_LABEL = "Points Possible"
# Canvas drops any column whose header contains one of these phrases. The match is case-sensitive.
CANVAS_TOTAL_PATTERN = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)")
MOODLE_HEADERS: dict[MoodleIdentifier, str] = {"external_id": "ID number", "email": "Email address"}
MOODLE_TIMESTAMP_HEADER = "Last downloaded from this course"
MOODLE_DEFAULT_MAX_GRADE = 100
# A spreadsheet may evaluate such text, but without brackets or `|` it can call no function or program.
HARMLESS_SIGNED_PATTERN = re.compile(r"[+-][\w.@+-]+")


class StudentReference(Model):
    id: str
    name: str
    seat: int | None


class RenamedColumn(Model):
    title: str
    header: str


class ExportReport(Model):
    """What the teacher should know before importing the file."""

    student_count: int = Field(description="The number of students in the file.")
    omitted: list[StudentReference] = Field(description="The students who are not in the file.")
    renamed: list[RenamedColumn]
    matched_by_name: list[StudentReference] = Field([], description="Canvas: those without an identifier.")
    match: MoodleIdentifier | None = Field(None, description="Moodle: the identifier that every row has.")
    over_100_points: list[str] = Field([], description="Moodle: titles that a new grade item cannot hold.")


class GradeExport(NamedTuple):
    rows: list[list[object]]
    report: ExportReport


def build_canvas_export(students: Sequence[Principal], scores: RoomScores) -> GradeExport:
    identifiers = {
        student.id: [
            _protect_identifier(value)
            for value in (student.canvas_id, student.external_id, student.login_id or student.email)
        ]
        for student in students
    }
    # Canvas matches a row without identifiers by name, so it could replace a roster student's grades.
    roster_names = {_normalize_name(student.name) for student in students if any(identifiers[student.id])}
    included, omitted = _partition(
        students,
        lambda student: any(identifiers[student.id]) or _normalize_name(student.name) not in roster_names,
    )
    headers = _build_unique_headers(scores, CANVAS_HEADERS, _adapt_canvas_title)
    max_points = [_format_points(assignment.max_points) for assignment in scores.assignments]
    rows: list[list[object]] = [
        [*CANVAS_HEADERS, *headers],
        [CANVAS_POINTS_LABEL, "", "", "", "", *max_points],
    ]
    for student in included:
        # Canvas would read a row whose name contains the label as the assignments' maximum points.
        name = student.name.replace(CANVAS_POINTS_LABEL, CANVAS_POINTS_LABEL.capitalize())
        rows.append([name, *identifiers[student.id], student.section, *_list_points(student, scores)])
    report = ExportReport(
        student_count=len(included),
        omitted=_list_references(omitted),
        renamed=_list_renamed_columns(scores, headers),
        matched_by_name=_list_references(student for student in included if not any(identifiers[student.id])),
    )
    return GradeExport(rows, report)


def build_moodle_export(
    students: Sequence[Principal], scores: RoomScores, match: MoodleIdentifier | None = None
) -> GradeExport:
    """Export the students who have the identifier `match`, by default the one that more students have.

    Moodle aborts at an unknown identifier, and gives the grades in a row with a blank one to the previous
    row's student. So a column of identifiers is written only if it is complete.
    """
    identifiers = {name: _collect_moodle_identifiers(students, name) for name in MOODLE_HEADERS}
    match = match or max(identifiers, key=lambda name: len(identifiers[name]))
    included, omitted = _partition(students, lambda student: student.id in identifiers[match])
    complete_names = [name for name in identifiers if identifiers[name].keys() >= identifiers[match].keys()]
    reserved_headers = "Name", *MOODLE_HEADERS.values(), MOODLE_TIMESTAMP_HEADER
    headers = _build_unique_headers(scores, reserved_headers, _remove_php_escapes)
    rows: list[list[object]] = [[*(MOODLE_HEADERS[name] for name in complete_names), "Name", *headers]]
    for student in included:
        student_identifiers = [identifiers[name][student.id] for name in complete_names]
        rows.append([*student_identifiers, _remove_php_escapes(student.name), *_list_points(student, scores)])
    report = ExportReport(
        student_count=len(included),
        omitted=_list_references(omitted),
        renamed=_list_renamed_columns(scores, headers),
        match=match,
        over_100_points=[
            assignment.title
            for assignment in scores.assignments
            if any(
                (result.points or 0) > MOODLE_DEFAULT_MAX_GRADE
                for result in scores.results[assignment.id].values()
            )
        ],
    )
    return GradeExport(rows, report)


def _protect_identifier(value: str | None) -> UserString | None:
    """Wrap `value` so that `encode_csv` does not escape it, or return None if it could be a formula.

    An escaped identifier would match nobody.
    """
    if value and (escape_cell(value) == value or HARMLESS_SIGNED_PATTERN.fullmatch(value)):
        return UserString(value)
    return None


def _collect_moodle_identifiers(
    students: Sequence[Principal], name: MoodleIdentifier
) -> dict[str, UserString]:
    """Return the identifiers by student id, except shared ones and "0", which PHP treats as blank."""
    values = {
        student.id: value for student in students if (value := _protect_identifier(getattr(student, name)))
    }
    value_counts = Counter(value.casefold() for value in values.values())
    return {id: value for id, value in values.items() if value != "0" and value_counts[value.casefold()] == 1}


def _adapt_canvas_title(title: str) -> str:
    title = CANVAS_TOTAL_PATTERN.sub(lambda match: match[0].capitalize(), title)
    title = re.sub(r"(?<=\s)\(([0-9]+)\)$", r"[\1]", title)  # Canvas reads "Quiz (2)" as its assignment 2
    # Canvas reformats any cell that resembles a number: "1.2.3" would become "12.3".
    return f"Assignment {title}" if re.fullmatch(r"-?[0-9.,]+%?", title) else title


def _remove_php_escapes(text: str) -> str:
    """Remove backslashes that could precede a quote in the file, which PHP's `fgetcsv` reads as an escape."""
    return re.sub(r'\\+(?="|$)', "", text)


def _build_unique_headers(
    scores: RoomScores, reserved_headers: Iterable[str], adapt_title: Callable[[str], str]
) -> list[str]:
    """Return a header for each assignment. A repeated or reserved one gets a number, as in "Quiz [2]"."""
    headers, used_headers = [], {header.casefold() for header in reserved_headers}
    for assignment in scores.assignments:
        header = title = escape_cell(adapt_title(assignment.title))
        numbers = count(2)
        while header.casefold() in used_headers:
            header = f"{title} [{next(numbers)}]"
        used_headers.add(header.casefold())
        headers.append(header)
    return headers


def _list_renamed_columns(scores: RoomScores, headers: Sequence[str]) -> list[RenamedColumn]:
    return [
        RenamedColumn(title=assignment.title, header=header)
        for assignment, header in zip(scores.assignments, headers, strict=True)
        if header != assignment.title
    ]


def _list_points(student: Principal, scores: RoomScores) -> list[str]:
    results = (scores.results[assignment.id].get(student.id) for assignment in scores.assignments)
    return [
        "" if result is None or result.points is None else _format_points(result.points) for result in results
    ]


def _format_points(points: float) -> str:
    return f"{abs(points):.4f}".rstrip("0").rstrip(".")  # `abs` removes the sign of -0.0


def _normalize_name(name: str) -> frozenset[str]:
    """Return a key that is equal for "Ada Lovelace" and "Lovelace, Ada"."""
    return frozenset(name.replace(",", " ").casefold().split())


def _partition(
    students: Sequence[Principal], is_included: Callable[[Principal], bool]
) -> tuple[list[Principal], list[Principal]]:
    return [*filter(is_included, students)], [student for student in students if not is_included(student)]


def _list_references(students: Iterable[Principal]) -> list[StudentReference]:
    return [StudentReference.model_validate(student, from_attributes=True) for student in students]
