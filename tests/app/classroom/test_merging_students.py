"""Merging duplicate students, and counting what a removal deletes."""

import asyncio

import pytest

from glassnet.app.api.students import WorkCounts
from glassnet.app.classroom.student_records import TRANSFER_RULES, list_user_columns, transfer_records
from glassnet.app.storage.database import Database, insert_row
from tests.helpers.api_client import expect_json
from tests.helpers.classroom_client import Room


@pytest.fixture
def run_transaction(tmp_path):
    database = Database(tmp_path)
    yield lambda operation: asyncio.run(database.run_transaction(operation))
    database.close()


def send_merge(room, student_id, duplicate_id):
    return room.teacher.send_request(
        "POST", f"{room.path}/students/{student_id}/merge", {"duplicate": duplicate_id}
    )


def test_every_table_that_references_people_is_merged_and_counted(run_transaction):
    tables = run_transaction(list_user_columns).keys()
    assert tables == TRANSFER_RULES.keys()
    assert tables - {"device_sessions"} == WorkCounts.model_fields.keys()


def test_every_student_column_is_the_only_foreign_key_to_people_in_its_table(run_transaction):
    sql = """SELECT tables.name, columns.name
        FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
        WHERE tables.type = 'table' AND columns.name IN ('student', 'student_id', 'person', 'member')"""
    columns = run_transaction(lambda connection: set(map(tuple, connection.execute(sql))))
    assert columns == set(run_transaction(list_user_columns).items())


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize(
    ("table", "first_row", "second_row", "expected"),
    [
        ("extensions", {"due_at": 5}, {"due_at": 9}, {"due_at": 9}),
        (
            "grade_overrides",
            {"points": 8, "reason": "old", "created": 1},
            {"points": 6, "reason": "new", "created": 2},
            {"points": 6, "reason": "new"},
        ),
        (
            "answers",
            {"text": "marked", "submitted_at": 1, "points": 0, "comment": "Why?"},
            {"text": "unmarked", "submitted_at": 2, "draft": "draft"},
            {
                "text": "marked\n\nunmarked",
                "submitted_at": 1,
                "points": 0,
                "comment": "Why?",
                "draft": "draft",
            },
        ),
        (
            "lesson_progress",
            {"attempt_count": 2, "solved_at": 7, "experiments": 1},
            {"attempt_count": 3, "choice": 0, "first_choice": 1, "experiments": 2, "explained": 1},
            {
                "attempt_count": 5,
                "solved_at": 7,
                "choice": 0,
                "first_choice": 1,
                "experiments": 2,
                "explained": 1,
            },
        ),
    ],
)
def test_conflicting_rows_are_combined(run_transaction, table, first_row, second_row, expected, is_reversed):
    key_column = "lesson" if table == "lesson_progress" else "assignment"

    def merge(connection):
        connection.execute("PRAGMA foreign_keys = OFF")
        student_ids = ("source", "target") if is_reversed else ("target", "source")
        for student_id, row in zip(student_ids, (first_row, second_row), strict=True):
            insert_row(connection, table, student=student_id, **{key_column: "both"}, **row)
        insert_row(connection, table, student="source", **{key_column: "source only"}, **first_row)
        transfer_records(connection, "source", "target")
        sql = f"SELECT * FROM {table} WHERE student = 'target' ORDER BY {key_column}"
        return [dict(row) for row in connection.execute(sql)]

    combined_row, moved_row = run_transaction(merge)
    assert combined_row.items() >= expected.items()
    assert moved_row.items() >= first_row.items()


def test_merge_moves_work_devices_and_roster_fields(room):
    student = room.join("Ada")
    duplicate_code = room.import_roster("Name,ID\nAda Lovelace,00123\n")[0]["sign_in_code"]
    duplicate, assignment_id = room.sign_in(duplicate_code), room.create_assignment()
    for client in student, duplicate:
        client.submit(assignment_id, client.create_run())
        client.create("/api/experiments", {"name": "Spiral", "setup": {}})
    upload_id = duplicate.upload()["id"]

    merged = expect_json(send_merge(room, student.id, duplicate.id))
    assert (merged["name"], merged["seat"], merged["external_id"]) == ("Ada", 1, "00123")
    assert room.request_sign_in(duplicate_code).status_code == 404
    for device in student, duplicate:
        assert device.get("/api/me")["id"] == student.id
        assert len(device.get(f"/api/assignments/{assignment_id}/submissions")) == 2
        assert {entry["name"] for entry in device.get("/api/experiments")} == {"Spiral", "Spiral (2)"}
        assert device.get(f"/api/datasets/{upload_id}")["is_own"]
    assert [row["id"] for row in room.import_roster("Name,ID\nAda Lovelace,00123\n")] == [student.id]

    work = WorkCounts(submissions=2, experiments=2, uploads=1).model_dump()
    assert room.teacher.get(f"{room.path}/students/{student.id}/contents") == work
    assert room.teacher.get(f"{room.path}/contents") == work | {
        "students": 1,
        "assistants": 0,
        "assignments": 1,
    }


def test_merge_rejects_same_student_and_anyone_but_a_classmate(room):
    student = room.join()
    duplicate_ids = student.id, Room(room.server).join().id, room.add_assistant().id
    assert [send_merge(room, student.id, id).status_code for id in duplicate_ids] == [422, 404, 404]
