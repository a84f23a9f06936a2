"""An assignment with instructions, a due date and a written answer, from the teacher's form to the student's
feedback.
"""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.classroom_helpers import CIRCLE_URL, join_room, open_assignment, sign_in
from tests.browser.page_helpers import click_button
from tests.helpers.classroom_client import Room
from tests.helpers.server import find_free_port, run_server

pytestmark = pytest.mark.slow


@pytest.fixture
def room():
    port = find_free_port()
    with run_server("--public-url", f"http://classroom.test:{port}", port=port) as server:
        yield Room(server)


def test_late_work_is_regraded_marked_and_extended(room, new_page):
    origin = room.server.url.replace("127.0.0.1", "classroom.test")
    teacher = sign_in(new_page(base_url=origin, timezone_id="UTC"))
    click_button(teacher.locator("#teacher-tabs"), "Assignments")
    click_button(teacher, "New assignment")
    form = teacher.locator("#assignment-form")
    hidden_test_checkbox = form.get_by_label("Score on a hidden test set")
    form.get_by_label("Configuration link").fill("/#data=(name:iris)")
    form.get_by_label("Title").fill("Circle")
    expect(form.locator(".hidden-test-status")).to_contain_text("none can be hidden")
    expect(hidden_test_checkbox).not_to_be_checked()
    form.get_by_label("Configuration link").fill(CIRCLE_URL)
    form.get_by_label("Instructions").fill("Keep $\\eta < 1$. **Why** is <b>one layer enough?")
    expect(hidden_test_checkbox).to_be_checked()
    form.get_by_label("Due date").fill("2020-03-01T20:00")
    form.get_by_label("Late penalty").fill("50")
    form.get_by_label("Ask for a written answer").check()
    form.get_by_label("Max attempts").fill("1")
    form.get_by_label("A different seed").check()
    click_button(form, "Show preview")
    expect(form.locator(".instructions math")).to_be_visible()
    click_button(form, "Assign")
    expect(form).to_be_hidden()

    student = join_room(new_page(base_url=origin, timezone_id="Asia/Shanghai"), room.code, "Ada")
    open_assignment(student, "Circle")
    expect(student.locator("#assignment-bar")).to_contain_text(re.compile(r"Mar 2, 2020, 4:00\sAM GMT\+8"))
    expect(student.locator("#task-popover .instructions")).to_contain_text("<b>one layer enough?")
    student.get_by_label("Your written answer").fill("It is <i>convex")
    student.reload()
    click_button(student, "Instructions and answer")
    expect(student.get_by_label("Your written answer")).to_have_value("It is <i>convex")
    click_button(student, "Submit answer")
    expect(student.locator(".answer-editor")).to_contain_text("Submitted")
    click_button(student, "Submit")
    click_button(student.locator("dialog.confirm"), "Submit")
    expect(student.locator(".latest")).to_contain_text(re.compile("Not yet.*Late.*hidden test set"))
    expect(student.locator("[name=submit-run]")).to_be_disabled()

    click_button(teacher, "Edit")
    form.get_by_label("at least").fill("1")
    click_button(form, "Save")
    expect(teacher.locator(".submissions")).to_contain_text(re.compile("Late.*Passed5 / 15"))
    teacher.locator(".submissions").get_by_role("button", name="Ada").click()
    dialog = teacher.locator("#work-dialog")
    expect(dialog.locator(".answer-text")).to_have_text("It is <i>convex")
    dialog.get_by_label("Points for the answer").fill("4")
    dialog.get_by_label("Comment for the student").fill("Say <u>why")
    click_button(dialog, "Save feedback")
    expect(teacher.locator(".submissions")).to_contain_text("7 / 15")
    dialog.get_by_label("Extension until").fill("2100-01-01T00:00")
    click_button(dialog, "Save extension")
    expect(teacher.locator(".submissions")).to_contain_text("14 / 15")

    room.create_assignment(title="Layers", lesson="layers", spec=None, goal=None, open=[], due_at=0)
    student.locator(".user-button").click()
    student.get_by_role("link", name="Due dates, scores and feedback").click()
    expect(student.locator(".coursework-card h2")).to_have_text(["Layers", "Circle"])
    lesson_card, run_card = student.locator(".coursework-card").all()
    expect(lesson_card).to_contain_text("Overdue")
    expect(run_card).to_contain_text(re.compile("14 / 15 points.*Extended to.*Say <u>why", re.DOTALL))
    run_card.locator("summary").click()
    expect(run_card.locator(".attempts > li")).to_have_count(1)
    click_button(lesson_card, "Open")
    student.wait_for_url("**/lessons/layers")
