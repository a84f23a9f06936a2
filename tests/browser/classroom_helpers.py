"""Helpers for the classroom's browser tests, which use plain HTTP and a host name other than localhost."""

from playwright.sync_api import expect

from tests.browser.page_helpers import click_button, wait_until_synced
from tests.helpers.server import TEACHER_KEY

CIRCLE_URL = "/#data=(name:circle)&layers=[(type:dense,units:6),(type:tanh)]"
COUNT_COLORS_SCRIPT = """canvas => new Set(new Uint32Array(
    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size"""


def confirm_dialog(page, button_name):
    click_button(page.locator("dialog.confirm"), button_name)


def sign_in(page, key=TEACHER_KEY):
    page.goto("/teach")
    page.get_by_label("Teacher's key").fill(key)
    click_button(page, "Sign in")
    return page


def open_room(teacher):
    """Create a room and return its code. The projector view stays open."""
    click_button(teacher, "Open a room")
    code_label = teacher.locator("#join-code .room-code")
    expect(code_label).to_be_visible()
    return code_label.inner_text()


def join_room(page, code, name):
    page.goto(f"/join?code={code}")
    page.get_by_label("Your name").fill(name)
    click_button(page, "Join")
    return wait_until_synced(page)


def open_assignment(student, title):
    student.locator(".user-button").click()
    with student.expect_navigation():
        student.locator("#my-assignments").get_by_role("button", name=title).click()
    expect(student.locator("#assignment-bar h2").first).to_have_text(title)
    wait_until_synced(student)


def step_to_epoch(page, epoch):
    epoch_counter = page.get_by_test_id("epoch")
    for next_epoch in range(int(epoch_counter.inner_text()) + 1, epoch + 1):
        page.locator("[data-action=epoch]").click()
        expect(epoch_counter).to_have_text(str(next_epoch))
