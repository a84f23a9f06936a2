"""The Gradebook tab, and lesson progress that follows a student."""

import json

import pytest
from playwright.sync_api import expect

from tests.app.classroom.test_lesson_progress import CORRECT_ANSWER, LESSON_ID
from tests.browser.page_helpers import click_button
from tests.helpers.classroom_client import AUTH_FLAGS, Room
from tests.helpers.server import TEACHER_KEY, run_server, wait_until

pytestmark = pytest.mark.slow

LESSON_CARD = f".card[href='/lessons/{LESSON_ID}']"
STORED_PROGRESS = json.dumps({"choice": 1, "experiments": 1, "explained": True, "solved": True})


@pytest.fixture(scope="module")
def server():
    with run_server(*AUTH_FLAGS) as running_server:
        yield running_server


@pytest.fixture
def room(server):
    return Room(server)


def set_student_cookie(page, student):
    page.context.add_cookies(
        [{"name": "glassnet_student", "value": student.secret, "url": student.server.url}]
    )
    return page


def open_gradebook(page):
    page.request.post("/api/session", data={"key": TEACHER_KEY})
    page.goto("/teach?tab=gradebook")
    return page.locator("#gradebook tbody tr")


def get_server_progress(student):
    return student.get(f"/api/students/{student.id}/lessons").get(LESSON_ID, {})


def store_progress_of_release_0_1_0(page):
    page.goto("/teach")  # any page of this origin that has no lessons
    page.evaluate(
        "([key, value]) => localStorage.setItem(key, value)", [f"lesson:{LESSON_ID}", STORED_PROGRESS]
    )


def test_teacher_searches_navigates_by_keyboard_and_overrides(page, room):
    for name in "<b>Zoë", *(f"Student {number}" for number in range(40)):
        room.join(name)
    for title in "Circle", "Spiral":
        room.create_assignment(title=title, points=10)
    rows = open_gradebook(page)
    expect(rows).to_have_count(41)

    page.get_by_label("Search by name").fill("zoe")
    expect(rows.locator("bdi")).to_have_text(["<b>Zoë"])
    page.locator("#gradebook [name=order]").focus()
    for key in "Tab", "End", "Enter":
        page.keyboard.press(key)
    dialog = page.locator("#grade-details")
    expect(dialog.locator("h2").first).to_have_text("<b>Zoë #1 · Spiral")
    dialog.get_by_label("Final points").fill("7.5")
    page.keyboard.press("Enter")
    expect(rows.locator("td")).to_have_text(["7.5", "–", "7.5 override"])
    page.keyboard.press("Escape")
    expect(rows.locator("td").last).to_be_focused()

    page.keyboard.press("Enter")
    click_button(dialog, "Remove override")
    expect(rows.locator("td")).to_have_text(["0", "–", "–"])


def test_teacher_copies_room_from_page(page, room):
    room.create_assignment(title="Circle", due_at=1000)
    room.join()
    expect(open_gradebook(page)).to_have_count(1)
    click_button(page, "Copy to a new term")
    page.get_by_label("Name of the new room").fill("Spring")
    page.get_by_label("First due date").fill("2099-03-01T12:00")
    click_button(page, "Create the copy")
    expect(page.locator("#room option:checked")).to_have_text("Spring")
    click_button(page, "Gradebook")
    expect(page.locator("#gradebook thead th").last).to_contain_text("due Mar 1")
    expect(page.locator("#gradebook tbody tr")).to_have_count(0)


def test_prediction_made_during_outage_is_sent_after_reload(page, page_errors, room):
    student = room.join()
    set_student_cookie(page, student).route("**/api/students/**", lambda route: route.abort())
    page.goto(f"/lessons/{LESSON_ID}")
    for index in 2, 0:
        page.locator(".choice").nth(index).click()
    expect(page.locator("#stored-progress .error")).to_contain_text("not saved yet")
    page.goto("/lessons")
    expect(page.locator(LESSON_CARD)).to_contain_text("Started")
    page.unroute("**/api/students/**")
    wait_until(lambda: page.wait_for_timeout(50) or get_server_progress(student).get("choice") == 0)
    assert get_server_progress(student)["first_choice"] == 2
    page_errors.clear()


def test_progress_from_release_0_1_0_opens_and_counts_only_once_checked(page, room):
    student = room.join()
    store_progress_of_release_0_1_0(set_student_cookie(page, student))
    page.goto(f"/lessons/{LESSON_ID}")
    expect(page.locator("#challenge-result")).to_contain_text("Challenge solvedThe server has no record")
    assert get_server_progress(student)["solved_at"] is None
    page.get_by_label("Your answer").fill(str(CORRECT_ANSWER))
    click_button(page, "Check my work")
    expect(page.locator("#challenge-result .met")).to_be_visible()
    assert get_server_progress(student)["solved_at"]

    set_student_cookie(page, room.join("Bob")).reload()
    expect(page.locator("#text")).to_have_attribute("data-explained", "false")
    expect(page.get_by_label("Your answer")).to_have_value("")


def test_student_who_signs_in_is_asked_before_browser_progress_is_imported(page, room):
    store_progress_of_release_0_1_0(page)
    page.goto(f"/join?code={room.code}", wait_until="networkidle")
    ada, bob = room.join(), room.join("Bob")
    set_student_cookie(page, ada).goto("/lessons")
    click_button(page, "No")
    expect(page.locator(LESSON_CARD)).to_have_attribute("data-state", "new")

    set_student_cookie(page, bob).reload()
    click_button(page, "Yes, add it")
    expect(page.locator(LESSON_CARD)).to_have_attribute("data-state", "solved")
    assert get_server_progress(ada) == {}
