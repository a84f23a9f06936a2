"""Importing a roster into a room, and editing its students."""

import pytest

from glassnet.app.classroom.roster_reader import MAX_ROSTER_BYTES
from tests.helpers.api_client import expect_json

ROSTER = "Name,Student ID,Email\nAda Lovelace,00123,ada@example.edu\nLi Wei,2,\nLi Wei,3,\n"


def test_importing_again_duplicates_nobody_and_keeps_codes(room):
    first = room.import_roster(ROSTER)
    assert [(row["name"], row["external_id"], row["email"]) for row in first] == [
        ("Ada Lovelace", "00123", "ada@example.edu"),
        ("Li Wei", "2", None),
        ("Li Wei", "3", None),
    ]
    assert room.import_roster(ROSTER) == first
    added, li_wei, ada = room.import_roster("ID,Name\n4,Li Wei\n3,Li Wei\n00123,Ada King\n")
    assert (added["seat"], li_wei, ada) == (4, first[2], first[0] | {"name": "Ada King"})
    assert room.sign_in(ada["sign_in_code"]).get("/api/me")["name"] == "Ada King"
    assert len(room.list_student_names()) == 4


@pytest.mark.parametrize(
    "file", ["Name,Email\nA. L.,ADA@example.edu\n", 'Name\n"Lovelace, Ada"\n', "Name,ID\nAda Lovelace,123\n"]
)
def test_row_matches_by_email_or_name_and_keeps_id(room, file):
    ada = room.import_roster(ROSTER)[0]
    [matched] = room.import_roster(file)
    assert (matched["id"], matched["external_id"]) == (ada["id"], "00123")


def test_import_links_student_who_joined_only_if_name_is_unambiguous(room):
    ada, li_wei = room.join("ada lovelace"), room.join("Li Wei")
    preview = expect_json(room.send_roster(ROSTER, "/preview"))
    assert [preview[group] for group in ("linked", "added", "unlisted")] == [
        ["Ada Lovelace"],
        ["Li Wei"] * 2,
        ["Li Wei"],
    ]
    assert room.list_student_names() == ["ada lovelace", "Li Wei"]
    imported_ids = [row["id"] for row in room.import_roster(ROSTER)]
    assert imported_ids[0] == ada.id and li_wei.id not in imported_ids


def test_renamed_student_is_matched_and_keeps_new_name(room):
    [student] = room.import_roster("Name\nRobert\n")
    room.teacher.patch(f"{room.path}/students/{student['id']}", name="Bob")
    room.join("Robert")
    assert room.import_roster("Name\nRobert\n") == [student | {"name": "Bob"}]


@pytest.mark.parametrize(
    ("file", "expected_message"),
    [
        ("Name,ID\nGrace,9\nAlan,8\nEdsger,9\n", "Row 4 repeats “9” from row 2"),
        ("Name\nGrace\nGrace\n", "Row 3 repeats “Grace” from row 2"),
        ("Name,ID,Email\nGrace,9,\nLi Wei,2,ada@example.edu\n", "Row 3 matches two students"),
        ("Name\nGrace\nLi Wei\n", "Row 3: several students are named Li Wei"),
        ("Name,ID\nAda King,00123\n,9\n", "Row 3 has no name"),
        ("Name\n" + "".join(f"Student {index}\n" for index in range(1998)), "at most 2000 students"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_roster_changes_nothing(room, file, expected_message):
    roster = room.import_roster(ROSTER)
    assert expected_message in expect_json(room.send_roster(file), 422)["detail"]
    assert room.teacher.get(f"{room.path}/roster") == roster


def test_oversized_roster_is_rejected(room):
    assert "8 MB" in expect_json(room.send_roster(b"a" * (MAX_ROSTER_BYTES + 1)), 413)["detail"]


def test_large_roster_raises_seats_and_has_distinct_codes(room):
    roster = room.import_roster(
        "Name,ID\n" + "".join(f"Student {index},{index:05}\n" for index in range(350))
    )
    assert len({row["sign_in_code"] for row in roster}) == room.teacher.get(room.path)["seats"] == 350


def test_roster_only_room_refuses_room_code_but_admits_added_student(room):
    room.teacher.patch(room.path, roster_only=True)
    assert "sign-in code" in expect_json(room.request_join(), 403)["detail"]
    added = room.teacher.create(f"{room.path}/students", {"name": "Grace"})
    assert added["on_roster"] and room.sign_in(added["sign_in_code"]).id == added["id"]


def test_edit_changes_only_given_fields_and_rejects_used_identifier(room):
    path = f"{room.path}/students/{room.import_roster(ROSTER)[0]['id']}"
    edited = room.teacher.patch(path, email=None)
    assert (edited["name"], edited["external_id"], edited["email"]) == ("Ada Lovelace", "00123", None)
    response = room.teacher.send_request("PATCH", path, {"external_id": "2"})
    assert "already belongs to Li Wei" in expect_json(response, 422)["detail"]


def test_roster_with_renumbered_ids_is_refused_instead_of_swapping_students(room):
    first = room.import_roster("ID,Name,Email\n1,Ada,ada@example.edu\n2,Bob,bob@example.edu\n")
    response = room.send_roster(
        "ID,Name,Email\n1,Abe,abe@example.edu\n2,Ada,ada@example.edu\n3,Bob,bob@example.edu\n"
    )
    assert "matches two students" in expect_json(response, 422)["detail"]
    assert room.list_student_names() == [row["name"] for row in first]
