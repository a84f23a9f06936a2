"""One term of a course, from the roster to the export, through the pages and across a server restart."""

import csv
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.app.classroom.test_lesson_progress import CORRECT_ANSWER, LESSON_ID
from tests.browser.classroom_helpers import (
    CIRCLE_URL,
    confirm_dialog,
    join_room,
    open_assignment,
    open_room,
    sign_in,
    step_to_epoch,
)
from tests.browser.page_helpers import click_button, wait_until_synced
from tests.browser.test_accessibility import find_accessibility_violations
from tests.helpers.server import find_free_port, run_server

pytestmark = pytest.mark.slow

CANVAS_ROSTER = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (77),Final Score
    Points Possible,,,,,5,(read only)
"Lovelace, Ada",11,00123,ada,Tuesday,5,100
李雷,12,00124,lei,Tuesday,,
"""
LESSON_CARD = f".card[href='/lessons/{LESSON_ID}']"


def open_tab(staff, name):
    click_button(staff.locator("#teacher-tabs"), name)


def import_roster(teacher):
    """Return the sign-in codes on the printed cards."""
    open_tab(teacher, "Students")
    click_button(teacher, "Import a roster")
    file = {"name": "canvas.csv", "mimeType": "text/csv", "buffer": CANVAS_ROSTER.encode()}
    teacher.get_by_label("Roster file").set_input_files(file)
    click_button(teacher, "Import")
    expect(teacher.locator("#roster .row-title")).to_have_count(2)
    with teacher.expect_popup() as popup_info:
        teacher.get_by_role("link", name="Print sign-in cards").click()
    with popup_info.value as cards:
        expect(cards.locator(".cards code")).to_have_count(2)
        return cards.locator(".cards code").all_inner_texts()


def add_assistant(teacher):
    teacher.get_by_label("Name of the assistant").fill("Grace")
    click_button(teacher, "Add an assistant")
    key_input = teacher.get_by_label("Give this key to the assistant")
    expect(key_input).to_be_visible()
    return key_input.input_value()


def create_assignments(teacher):
    """Assign a run that is already overdue, with a written answer, and a lesson."""
    open_tab(teacher, "Assignments")
    form = teacher.locator("#assignment-form")
    click_button(teacher, "New assignment")
    form.get_by_label("Configuration link").fill(CIRCLE_URL)
    form.get_by_label("Title").fill("Circle")
    form.get_by_label("at least").fill("1")
    form.get_by_label("Due date").fill("2020-03-01T20:00")
    form.get_by_label("Late penalty").fill("50")
    form.get_by_label("Ask for a written answer").check()
    click_button(form, "Assign")
    expect(form).to_be_hidden()

    click_button(teacher, "New assignment")
    form.locator("[name=lesson]").select_option(LESSON_ID)
    expect(form.get_by_label("Configuration link")).to_be_hidden()
    form.get_by_label("Title").fill("Lesson")
    form.get_by_label("Points for passing").fill("3")
    click_button(form, "Assign")
    expect(form).to_be_hidden()


def sign_in_student(page, code):
    page.get_by_label("Sign-in code").fill(code)
    click_button(page, "Sign in")
    return wait_until_synced(page)


def submit_late_work(student):
    open_assignment(student, "Circle")
    click_button(student, "Instructions and answer")
    student.get_by_label("Your written answer").fill("It is <i>convex")
    click_button(student, "Submit answer")
    expect(student.locator(".answer-editor")).to_contain_text("Submitted")
    student.keyboard.press("Escape")
    step_to_epoch(student, 1)
    click_button(student, "Submit")
    expect(student.locator(".latest")).to_contain_text("Late")


def solve_lesson(student):
    student.goto(f"/lessons/{LESSON_ID}")
    student.locator(".choice").last.click()
    click_button(student, "Show all")
    student.get_by_label("Your answer").fill(str(CORRECT_ANSWER))
    click_button(student, "Check my work")
    expect(student.locator("#challenge-result")).to_contain_text("Challenge solved")
    student.wait_for_function("() => !Object.keys(sessionStorage).join().includes('lesson-changes')")


def mark_answer(assistant):
    open_tab(assistant, "Gradebook")
    assistant.get_by_label("Students to show").select_option("needs_marking")
    assistant.get_by_role("gridcell", name="5 to mark, late").click()
    dialog = assistant.locator("#grade-details")
    expect(dialog.locator(".answer-text")).to_have_text("It is <i>convex")
    expect(dialog.locator(".attempts > li")).to_contain_text(["Late"])
    expect(dialog.get_by_label("Final points")).to_be_hidden()
    dialog.get_by_label("Points for the answer").fill("4")
    dialog.get_by_label("Comment for the student").fill("Say <u>why")
    assert find_accessibility_violations(assistant) == []
    click_button(dialog, "Save feedback")
    expect(dialog).to_contain_text("Points: 7 of 15.")


def download_export(teacher):
    with teacher.expect_download() as download_info:
        teacher.get_by_role("link", name="Download the file").click()
    return list(csv.reader(Path(download_info.value.path()).read_text("utf-8-sig").splitlines()))


def test_term_from_roster_to_export(new_page, page_errors, tmp_path):
    port = find_free_port()
    origin = f"http://classroom.test:{port}"
    teacher, assistant, shared_computer, laptop, visitor = pages = [
        new_page(base_url=origin) for __ in range(5)
    ]

    with run_server("--public-url", origin, port=port, data_dir=tmp_path):
        room_code = open_room(sign_in(teacher))
        click_button(teacher, "Done")
        ada_code, lei_code = import_roster(teacher)
        assistant_key = add_assistant(teacher)
        create_assignments(teacher)
        join_room(visitor, room_code, "=Visitor").goto("about:blank")

        shared_computer.goto("/join")
        solve_lesson(sign_in_student(shared_computer, ada_code))
        assert page_errors == []
        shared_computer.locator(".user-button").click()
        click_button(shared_computer.locator("#classroom-menu"), "Sign out")
        confirm_dialog(shared_computer, "Sign out")
        expect(shared_computer.locator("#signed-out")).to_be_visible()
        sign_in_student(shared_computer, lei_code).goto(f"/lessons/{LESSON_ID}")
        expect(shared_computer.locator(".user-button")).to_contain_text("李雷")
        expect(shared_computer.locator("#text")).to_have_attribute("data-explained", "false")
        expect(shared_computer.get_by_label("Your answer")).to_have_value("")
        # The sign-out refuses any request that was in flight.
        page_errors[:] = [error for error in page_errors if not re.search(r"401|403|/api/", error)]

        laptop.goto("/join")
        submit_late_work(sign_in_student(laptop, ada_code))
        mark_answer(sign_in(assistant, assistant_key))
        for page in pages:
            page.goto("about:blank")

    with run_server("--public-url", origin, port=port, data_dir=tmp_path):
        laptop.goto("/lessons")
        expect(laptop.locator(LESSON_CARD)).to_contain_text("Challenge solved")
        laptop.goto("/assignments")
        cards = laptop.locator(".coursework-card")
        expect(cards.filter(has_text="Say <u>why")).to_contain_text("7 / 15")
        expect(cards.filter(has_not_text="Circle")).to_contain_text("3 / 3")

        teacher.goto("/teach?tab=gradebook")
        expect(teacher.locator("#gradebook tbody td")).to_have_text(
            ["10", "7 late", "3", *["0", "– not submitted", "–"] * 2]
        )
        assert find_accessibility_violations(teacher) == []
        click_button(teacher, "Lesson predictions")
        expect(teacher.locator("#predictions-view li b")).to_have_text(["0 · 0%", "0 · 0%", "1 · 100%"])
        click_button(teacher, "Export to Canvas or Moodle")
        header, points, ada_row, __, visitor_row = download_export(teacher)
        assert header == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Circle", "Lesson"]
        assert points == ["Points Possible", "", "", "", "", "15", "3"]
        assert ada_row[1:] == ["11", "00123", "ada", "Tuesday", "7", "3"]
        assert visitor_row[0] == "'=Visitor"

        teacher.get_by_label("Platform").select_option("moodle")
        expect(teacher.locator("#grade-export .omitted li")).to_have_text(["=Visitor #3"])
        assert find_accessibility_violations(teacher) == []
        assert [row[0] for row in download_export(teacher)] == ["ID number", "00123", "00124"]
        for page in pages:
            page.goto("about:blank")
