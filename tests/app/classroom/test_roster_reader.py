"""Reading rosters as people and learning platforms save them."""

from io import BytesIO

import pytest
from openpyxl import Workbook

from glassnet.app.classroom.roster_reader import read_roster
from glassnet.core.errors import InputError
from tests.core.tables.fixtures import create_workbook

CANVAS_EXPORT = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (71),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Lovelace, Ada",51,00123,ada,CS 101,9.00,90.00
"Turing, Alan",52,,alan,CS 101,,
"Student, Test",99,,0123456789abcdef0123456789abcdef01234567,CS 101,,
"""
ADA, ALAN = ("Ada Lovelace", {"external_id": "00123"}), ("Alan Turing", {"external_id": "7"})
CHINESE_ROSTER = "软件工程1班名单\n序号,学号,姓名,班级\n1,00123,张三,软件1班\n2,00124,李四,软件1班\n"


def read_students(file, sheet=None):
    roster = read_roster(file.encode() if isinstance(file, str) else file, sheet)
    return [(row.name, row.fields) for row in roster.rows]


@pytest.mark.parametrize(
    "file",
    [
        "Name,Student ID\nAda Lovelace,00123\nAlan Turing,7\n",
        "\ufeffsep=;\r\nID;Full name\r\n00123; Ada  Lovelace \r\n;\r\n7;Alan Turing\r\n",
        "name\texternal_id\nAda Lovelace\t00123\nAlan Turing\t7".encode("utf-16"),
        'Name,Surname,ID\nAda,Lovelace,="00123"\nAlan,Turing,\'7\n',
        "Students\n\nName*,学号 Student No.,E-mail\nAda Lovelace,00123,N/A\nAlan Turing,7\nTotal,2\n",
        "Name,ID\nAda Lovelace,00123\nName,ID\nAlan Turing,7\n\nExported on 1 May\n",
        create_workbook([["Class list"], [], ["Name", "ID"], ["Ada Lovelace", "00123"], ["Alan Turing", 7]]),
    ],
    ids=["plain", "semicolons", "utf-16", "escaped", "title-and-total", "repeated-header-and-note", "xlsx"],
)
def test_equivalent_files_give_same_students(file):
    assert read_students(file) == [ADA, ALAN]


def test_single_column_keeps_spaces_and_commas_in_names():
    assert read_students("Name\nAda Lovelace\nTuring, Alan\n\nMax Sum\n") == [
        (name, {}) for name in ("Ada Lovelace", "Turing, Alan", "Max Sum")
    ]


def test_accents_are_composed_and_separator_lines_are_skipped():
    assert read_students("Name,ID\n---\nJose\u0301,1\n```\n") == [("Jos\u00e9", {"external_id": "1"})]


def test_canvas_export_keeps_its_identifiers_and_skips_other_rows():
    assert read_students(CANVAS_EXPORT) == [
        (
            "Lovelace, Ada",
            {"canvas_id": "51", "external_id": "00123", "login_id": "ada", "section": "CS 101"},
        ),
        ("Turing, Alan", {"canvas_id": "52", "login_id": "alan", "section": "CS 101"}),
    ]
    assert [row.row for row in read_roster(CANVAS_EXPORT.encode()).skipped] == [2, 3, 6]


def test_canvas_export_with_separate_names_and_no_sis_ids():
    file = "LastName,FirstName,ID,SIS Login ID,Section\n"
    file += "    Points Possible,,,,\nLovelace,Ada,51,ada,\nStudent,Test,99,x,\n"
    assert read_students(file) == [("Ada Lovelace", {"canvas_id": "51", "login_id": "ada"})]


@pytest.mark.parametrize(
    "header",
    [
        '"First name","Last name","ID number",Institution,Department,"Email address","Quiz: Name (Real)"',
        "名,姓,学号,机构,系别,电子邮件地址,课程总计 (实得分数)",
    ],
)
def test_moodle_export_joins_names(header):
    assert read_students(
        f"{header}\nAda,Lovelace,00123,,,ada@example.edu,-\n三,张,,,,san@example.edu,-\n"
    ) == [
        ("Ada Lovelace", {"external_id": "00123", "email": "ada@example.edu"}),
        ("张三", {"email": "san@example.edu"}),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_chinese_roster_in_each_encoding(encoding):
    assert read_students(CHINESE_ROSTER.encode(encoding)) == [
        ("张三", {"external_id": "00123", "section": "软件1班"}),
        ("李四", {"external_id": "00124", "section": "软件1班"}),
    ]
    assert read_students("姓名\n王五\n".encode(encoding)) == [("王五", {})]


def test_workbook_uses_first_sheet_with_names_unless_one_is_chosen():
    workbook, file = Workbook(), BytesIO()
    workbook.active.append(["Week", "Topic"])
    workbook.active.append([1, "Perceptrons"])
    for title, name in ("Monday", "Ada"), ("Friday", "Alan"):
        sheet = workbook.create_sheet(title)
        sheet["A1"], sheet["A2"] = "Name", name
    workbook.save(file)
    assert [read_students(file.getvalue(), sheet) for sheet in (None, "Friday")] == [
        [("Ada", {})],
        [("Alan", {})],
    ]


@pytest.mark.parametrize(
    ("file", "expected_message"),
    [
        ("", "no name column"),
        ("Ada,123\nAlan,124\n", "no name column"),
        ("Name,ID\n", "no students"),
        ("Name,ID\nAda,1\n\n,2\n", "Row 4 has no name"),
        ("Name,ID\nAda,1\nTuring, Alan,2\n", "Row 3 has 3 cells"),
        ("Name,Email\nAda,ada.example.edu\n", "Row 2: “ada.example.edu” is not an email address"),
        ("Name,ID\nAda,2.02301E+11\n", "Row 2: a spreadsheet has rounded"),
        (f"Name\n{'A' * 61}\n", "Row 2: .* has 61 characters; the limit is 60"),
        ('Name,ID\n"Ada,1\nAlan,2\nGrace,3\n', "Line 2 has an unclosed quoted cell"),
        (create_workbook([[], [], ["Name", "ID"], ["Ada", 1], [None, 2]]), "Row 5 has no name"),
        ("Name\n" + "Ada\n" * 5000, "at most 2000 students"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_invalid_roster_error_names_cause(file, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_students(file)
