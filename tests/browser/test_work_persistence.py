"""No classroom action by a student or the teacher discards work irreversibly."""

import re

import pytest
from playwright.sync_api import expect

from glassnet.app.lessons.controls import list_control_names
from glassnet.app.web.pages import PAGES
from glassnet.core.runs.spec import Spec
from tests.app.classroom.test_teacher_commands import send_directive
from tests.browser.classroom_helpers import confirm_dialog, join_room, open_assignment, sign_in, step_to_epoch
from tests.browser.page_helpers import click_button, wait_until_synced
from tests.helpers.classroom_client import Room

pytestmark = pytest.mark.slow


@pytest.fixture
def room(server):
    room = Room(server)
    yield room
    room.teacher.patch(room.path, locked=True)


def expect_epoch(page, epoch):
    expect(page.get_by_test_id("epoch")).to_have_text(str(epoch))


def save_experiment(page, name):
    if not page.locator("#classroom-menu").is_visible():
        page.locator(".user-button").click()
    page.get_by_label("Name of the experiment").fill(name)
    click_button(page.locator("#experiments"), "Save")


@pytest.mark.parametrize("interruption", ["send", "reload"])
def test_own_run_is_restored_after_interrupted_comparison(page, room, interruption):
    step_to_epoch(join_room(page, room.code, "Ada"), 3)
    click_button(page, "Optimizers")
    click_button(page, "Pause")
    if interruption == "reload":
        page.reload()
    else:
        send_directive(room.teacher, room, type="send", address="/memory")
        page.get_by_role("button", name="Back to my work").click()
    click_button(page, "Back to my run")
    expect(page.locator("#transport")).to_have_attribute("data-kind", "network")
    expect_epoch(page, 3)


def test_previous_run_can_be_restored_after_opening_assignment(page, room):
    room.create_assignment()
    step_to_epoch(join_room(page, room.code, "Ada"), 3)
    open_assignment(page, "Circle")
    expect_epoch(page, 0)
    click_button(page, "Back to my work: Playground, epoch 3")
    expect_epoch(page, 3)


def test_saved_homework_can_be_submitted_and_is_replaced_only_on_request(page, room):
    room.create_assignment()
    open_assignment(join_room(page, room.code, "Ada"), "Circle")
    step_to_epoch(page, 2)
    save_experiment(page, "Try one")
    expect(page.locator("#experiments li")).to_have_count(1)
    page.keyboard.press("Escape")
    step_to_epoch(page, 3)
    save_experiment(page, "Try  one ")
    confirm_dialog(page, "Cancel")

    page.goto("/memory")
    page.locator(".user-button").click()
    click_button(page, "Try one")
    expect(page.locator("#assignment-bar")).to_be_visible()
    expect_epoch(page, 2)
    click_button(wait_until_synced(page), "Submit")
    expect(page.locator("#results")).to_contain_text("Attempt 1")
    page.get_by_role("button", name="Back to my work: Assignment").click()
    expect_epoch(page, 3)


@pytest.mark.parametrize("lab", [page.path for page in PAGES if page.path.startswith(("/images", "/memory"))])
def test_link_without_fragment_assigns_lab_default_spec_and_goal(page, room, server, lab):
    page.goto(lab)
    run_id = wait_until_synced(page).locator("#transport").get_attribute("data-run")
    expected = server.api.get(f"/api/runs/{run_id}").json()["spec"]
    click_button(sign_in(page).locator("#teacher-tabs"), "Assignments")
    page.locator("#new-assignment").click()
    page.get_by_label("Title", exact=True).fill("Homework")
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.get_by_label("Configuration link").fill(server.url + lab)
        page.keyboard.press("Tab")
    expect(page.get_by_label("Metric")).to_have_value(
        {"/memory": "wrong", "/memory/tour": "ratio"}.get(lab, "test_accuracy")
    )
    click_button(page, "Assign")
    expect(page.locator("#marking h2").first).to_have_text("Homework")
    [assignment] = room.teacher.get(f"{room.path}/assignments")
    assert assignment["spec"] == expected


@pytest.mark.parametrize("link", ["https://example.test/", "https://example.test/watch?v=1#t=1"])
def test_external_link_is_rejected(page, room, link):
    sign_in(page).get_by_label("Link to send").fill(link)
    click_button(page, "Send configuration")
    expect(page.locator("#dashboard .error-message")).to_contain_text("Share button")
    expect(page.locator("#dashboard .sent")).to_be_hidden()


def test_following_does_not_restart_after_visit_to_teach(page, new_page, room):
    student = join_room(new_page(), room.code, "Ada")
    expect(sign_in(page).locator("#dashboard")).to_be_visible()
    page.goto("/")
    click_button(wait_until_synced(page), "My class")
    click_button(page, "Let the class follow my run")
    expect(student.locator("#following")).to_be_visible()
    page.goto("/teach")
    expect(student.locator("#following")).to_be_hidden()
    page.goto("/")
    click_button(wait_until_synced(page), "My class")
    click_button(page, "Pause everyone")
    expect(student.locator("#paused")).to_be_visible()
    expect(page.get_by_role("button", name="Let the class follow my run")).to_be_visible()


def open_challenge(page, lesson):
    page.goto(f"/lessons/{lesson}")
    page.locator("[name=reveal]").click()
    click_button(page, "Load configuration")
    lab = page.frame_locator("#lab iframe:last-child:not(.loading)")
    expect(lab.locator("#target > button")).to_have_class(re.compile("set"))
    return lab


def train_attempt(lab, field, value):
    wait_until_synced(lab).get_by_role("textbox", name=field, exact=True).fill(value)
    lab.get_by_role("textbox", name=field, exact=True).press("Enter")
    click_button(lab, "Play")
    expect(lab.locator("#transport")).to_have_attribute("data-state", "playing")
    expect(lab.locator("#transport .status")).to_have_text("Finished. Play starts a new attempt.")


@pytest.mark.parametrize(
    ("lesson", "field", "wrong_value", "correct_value"),
    [("denoising", "Masking noise q", "0.8", "0.16"), ("adagrad-rmsprop", "Learning rate", "1", "0.025")],
)
def test_correct_answer_passes_on_second_attempt(page, lesson, field, wrong_value, correct_value):
    lab = open_challenge(page, lesson)
    for value, expected_result in (wrong_value, "Not yet"), (correct_value, "Challenge solved"):
        train_attempt(lab, field, value)
        click_button(page, "Check my work")
        expect(page.locator("#challenge-result strong")).to_have_text(expected_result)


def test_challenge_work_survives_reload_back_and_second_tab(page):
    other_tab = page.context.new_page()
    other_tab.goto("/lessons/denoising")
    lab = open_challenge(page, "denoising")
    train_attempt(lab, "Masking noise q", "0.16")
    page.reload()
    expect_epoch(lab, 50)
    page.locator("a[rel=next]").click()
    page.go_back()
    expect_epoch(lab, 50)
    click_button(page, "Load configuration")
    expect_epoch(lab, 0)
    click_button(page, "Back to my last attempt")
    expect_epoch(lab, 50)
    click_button(page, "Check my work")
    expect(page.locator("#challenge-result strong")).to_have_text("Challenge solved")

    other_tab.locator("[name=restart]").click()
    other_tab.goto("/lessons")
    expect(other_tab.locator(".card[href='/lessons/denoising']")).to_contain_text("Challenge solved")


@pytest.mark.parametrize("lab", [page.path for page in PAGES if page.path != "/lessons"])
def test_lesson_checker_accepts_every_control_of_lab(page, lab):
    page.goto(lab, wait_until="networkidle")
    names = page.eval_on_selector_all(
        "[data-control]", "(all) => all.map((element) => element.dataset.control)"
    )
    has_run = page.locator("#share").count() > 0
    assert (
        set(names) - list_control_names(lab, set(Spec.get_variants().values()) if has_run else set()) == set()
    )
