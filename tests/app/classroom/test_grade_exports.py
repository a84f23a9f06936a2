"""The files for the importers of Canvas and Moodle."""

import csv
from io import StringIO

import pytest

from glassnet.app.classroom.assignment_models import AssignmentOutline
from glassnet.app.classroom.grade_exports import build_canvas_export, build_moodle_export
from glassnet.app.classroom.scores import Result, RoomScores
from glassnet.app.identity import Principal
from glassnet.core.export.csv_writer import encode_csv


def create_student(name, **fields):
    return Principal(name, "student", name, **fields)


def create_scores(*titles, **points_by_student):
    assignments = [
        AssignmentOutline(id=str(index), room="", title=title, points=10)
        for index, title in enumerate(titles)
    ]
    results = {id: Result(points=points) for id, points in points_by_student.items()}
    return RoomScores(assignments, {assignment.id: results for assignment in assignments})


def parse_csv(content):
    return list(csv.reader(StringIO(content.decode("utf-8-sig"))))


def parse_export(export):
    return parse_csv(encode_csv(export.rows))


def list_names(references):
    return [reference.name for reference in references]


def test_canvas_file_has_identifiers_and_one_column_per_assignment():
    students = [
        create_student("Ada", canvas_id="17", external_id="007", login_id="ada", section="A"),
        create_student("李雷", email="lei@example.edu"),
        create_student("Bob"),
    ]
    export = build_canvas_export(students, create_scores("Circle", Ada=7.5, Bob=0))
    assert parse_export(export) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Circle"],
        ["Points Possible", "", "", "", "", "10"],
        ["Ada", "17", "007", "ada", "A", "7.5"],
        ["李雷", "", "", "lei@example.edu", "", ""],
        ["Bob", "", "", "", "", "0"],
    ]
    assert (list_names(export.report.matched_by_name), export.report.omitted) == (["Bob"], [])


@pytest.mark.parametrize(
    ("titles", "expected_headers"),
    [
        (["Quiz", "Quiz", "Quiz [2]"], ["Quiz", "Quiz [2]", "Quiz [2] [2]"]),
        (["Quiz (2)", "f(2)"], ["Quiz [2]", "f(2)"]),
        (["ID", "Section"], ["ID [2]", "Section [2]"]),
        (["My Final Score", "Override Score"], ["My Final score", "Override score"]),
        (["1.2.3"], ["Assignment 1.2.3"]),
        (["=1+1", "'=1+1"], ["'=1+1", "'=1+1 [2]"]),
    ],
)
def test_titles_that_canvas_would_misread_are_renamed_and_reported(titles, expected_headers):
    export = build_canvas_export([], create_scores(*titles))
    assert parse_export(export)[0][5:] == expected_headers
    assert [(column.title, column.header) for column in export.report.renamed] == [
        pair for pair in zip(titles, expected_headers, strict=True) if pair[0] != pair[1]
    ]


def test_canvas_row_cannot_replace_maximum_points_or_roster_students_grades():
    students = [
        create_student("Lovelace, Ada", external_id="1"),
        *map(create_student, ["ada lovelace", "Points Possible"]),
    ]
    export = build_canvas_export(students, create_scores("Circle"))
    assert [row[0] for row in parse_export(export)[2:]] == ["Lovelace, Ada", "Points possible"]
    assert list_names(export.report.omitted) == ["ada lovelace"]


def test_moodle_file_has_only_complete_identifier_columns():
    students = [
        create_student("Ada", external_id="001", email="ada@example.edu"),
        create_student("Bob", email="bob@example.edu"),
        create_student("Cai"),
    ]
    scores = create_scores("Email address", Ada=101)
    export = build_moodle_export(students, scores)
    assert parse_export(export) == [
        ["Email address", "Name", "Email address [2]"],
        ["ada@example.edu", "Ada", "101"],
        ["bob@example.edu", "Bob", ""],
    ]
    assert (list_names(export.report.omitted), export.report.over_100_points) == (["Cai"], ["Email address"])

    export = build_moodle_export(students, scores, "external_id")
    assert [row[:2] for row in parse_export(export)] == [
        ["ID number", "Email address"],
        ["001", "ada@example.edu"],
    ]
    assert list_names(export.report.omitted) == ["Bob", "Cai"]


def test_moodle_identifiers_are_exact_or_student_is_omitted():
    identifiers = {
        "=cmd()": "-12",
        "Bob,\\": "+a.b",
        "Formula": "=HYPERLINK(1)",
        "Zero": "0",
        "X": "a",
        "Y": "A",
    }
    students = [create_student(name, external_id=value) for name, value in identifiers.items()]
    export = build_moodle_export(students, create_scores())
    assert parse_export(export)[1:] == [["-12", "'=cmd()"], ["+a.b", "Bob,"]]
    assert list_names(export.report.omitted) == ["Formula", "Zero", "X", "Y"]


def test_download_has_override_and_counts_omitted_students(room):
    student, assignment_id = room.join(), room.create_assignment(points=10)
    room.teacher.send_request(
        "PUT", f"/api/assignments/{assignment_id}/overrides/{student.id}", {"points": 8}
    )
    canvas, moodle, unknown = (
        room.teacher.send_request("GET", f"{room.path}/grades.csv?lang=zh&format={name}")
        for name in ("canvas", "moodle", "excel")
    )
    assert canvas.content.startswith("\ufeffStudent,ID,".encode())
    assert parse_csv(canvas.content)[2] == ["Ada", "", "", "", "", "8"]
    assert [response.headers["X-Omitted-Students"] for response in (canvas, moodle)] == ["0", "1"]
    assert room.teacher.get(f"{room.path}/export-report?format=moodle")["omitted"][0]["id"] == student.id
    assert unknown.status_code == 422
