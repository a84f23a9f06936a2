"""Recognizes the columns of a roster by their headings."""

import re
import unicodedata
from collections.abc import Sequence

# The headings of each field, preferred ones first, without case, spaces or punctuation.
HEADINGS_BY_FIELD = {
    "name": "fullname studentname studentfullname name student names students displayname participant"
    " 姓名 学生姓名 學生姓名 全名 学生 學生",
    "first_name": "firstname studentfirstname givenname givennames forename first 名 名字",
    "last_name": "lastname studentlastname surname familyname last 姓 姓氏",
    "external_id": "sisuserid externalid idnumber studentid studentidnumber studentnumber studentno sisid sid"
    " matriculationnumber registrationnumber rollnumber rollno 学号 學號 学生学号 学籍号 学工号 id号 id号码"
    " 学生编号 userid id",
    "email": "emailaddress email studentemail mail 电子邮件地址 电子邮箱 电子邮件 邮箱 邮箱地址 email地址"
    " 電子郵件 電子郵件信箱 電子信箱",
    "login_id": "sisloginid loginid username login netid 用户名",
    "section": "section sections group groups class 班级 班級 教学班 行政班 小组",
}
FIELD_RANKS_BY_HEADING = {
    heading: (field, rank)
    for field, headings in HEADINGS_BY_FIELD.items()
    for rank, heading in enumerate(headings.split())
}
NAME_FIELDS = {"name", "first_name", "last_name"}
CANVAS_HEADINGS = {"sisloginid", "sisuserid"}
# The parts of a bilingual or annotated heading, such as "学号 Student ID" or "Name (required)".
HEADING_PART = re.compile(r"[a-z][a-z' _.-]*|[\u3400-\u9fff]+")
MAX_HEADING_LENGTH = 60


def find_columns(header: Sequence[str]) -> dict[str, int]:
    """Return the column index of each field, or an empty dict if `header` has no name column."""
    headings = [unicodedata.normalize("NFKC", cell[:MAX_HEADING_LENGTH]).casefold() for cell in header]
    keys = [_get_heading_key(heading) for heading in headings]
    columns = {}
    # In a Canvas gradebook, `ID` is Canvas's own number, not the institution's.
    if CANVAS_HEADINGS.intersection(keys) and "id" in keys:
        columns["canvas_id"] = keys.index("id")
    candidates = [
        (part_index > 0, *FIELD_RANKS_BY_HEADING[key][::-1], index)
        for index, heading in enumerate(headings)
        for part_index, key in enumerate([keys[index], *map(_get_heading_key, _split_heading(heading))])
        if key in FIELD_RANKS_BY_HEADING
    ]
    for _is_partial, _rank, field, index in sorted(candidates):
        if index not in columns.values():
            columns.setdefault(field, index)
    if "name" in columns and "last_name" in columns and "first_name" not in columns:
        columns["first_name"] = columns.pop("name")  # as in "Name, Surname"
    return columns if NAME_FIELDS.intersection(columns) else {}


def _split_heading(heading: str) -> list[str]:
    # A colon marks a label with a value, or a Moodle grade item such as "Quiz: Names".
    return [] if ":" in heading else HEADING_PART.findall(heading)


def _get_heading_key(heading: str) -> str:
    return "".join(filter(str.isalnum, heading))
