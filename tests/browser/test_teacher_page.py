"""The teacher's page, joining, and a student's assignments and experiments."""

import csv
import re
from pathlib import Path
from secrets import token_urlsafe

import pytest
from playwright.sync_api import expect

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
from tests.helpers.server import find_free_port, run_server

pytestmark = pytest.mark.slow


@pytest.fixture
def classroom_server():
    """An empty server, which students reach at `classroom_server.origin`."""
    port = find_free_port()
    with run_server("--public-url", f"http://classroom.test:{port}", port=port) as server:
        server.origin = f"http://classroom.test:{port}"
        yield server


@pytest.fixture
def create_page(classroom_server, new_page):
    return lambda: new_page(base_url=classroom_server.origin)


@pytest.fixture
def teacher(create_page):
    return sign_in(create_page())


@pytest.fixture
def room_code(teacher):
    room_code = open_room(teacher)
    click_button(teacher, "Done")
    return room_code


def create_assignment(teacher, title, link):
    click_button(teacher, "Assignments")
    click_button(teacher, "New assignment")
    teacher.get_by_label("Configuration link").fill(link)
    teacher.get_by_label("Title").fill(title)
    click_button(teacher, "Assign")
    expect(teacher.locator("#marking h2").first).to_have_text(title)


def test_classroom_workflow_from_empty_server_to_grades(classroom_server, teacher, create_page):
    room_code = open_room(teacher)
    assert not teacher.evaluate("isSecureContext")
    assert re.fullmatch(r"\w{6}", room_code)
    expect(teacher.locator(".location")).to_contain_text(f"classroom.test:{classroom_server.port}/join")
    teacher.wait_for_function("() => document.querySelector('#join-code img').naturalWidth")

    names = ["<b>Ann", "=1+1", "李雷"]
    ann, formula_student, lei = (join_room(create_page(), room_code, name) for name in names)
    expect(teacher.locator(".joined-students li")).to_have_text(names[::-1])
    expect(ann.locator(".user-button")).to_contain_text("<b>Ann · Class 1")
    click_button(teacher, "Done")
    for name in names:
        expect(teacher.locator("#dashboard")).to_contain_text(name)

    teacher.goto(CIRCLE_URL)
    click_button(wait_until_synced(teacher), "Save or assign")
    click_button(teacher, "Make an assignment of this")
    form = teacher.locator("#assignment-form")
    form.get_by_label("Title").fill("The <i>circle")
    form.get_by_label("Layers and activations").uncheck()
    form.get_by_label("at least").fill("95")
    form.get_by_label("Max epochs").fill("60")
    form.get_by_label("Show students the leaderboard").check()
    click_button(teacher, "Assign")
    expect(ann.locator("#pending-count")).to_have_text("1 to do")

    for student in ann, formula_student:
        open_assignment(student, "The <i>circle")
    expect(ann.locator("#assignment-bar")).to_contain_text(
        "Goal: Test accuracy ≥ 95%. You may change: Learning rate."
    )
    enabled_selector = "[data-control]:not([inert], [inert] *)"
    assert set(
        ann.locator(enabled_selector).evaluate_all("all => all.map((element) => element.dataset.control)")
    ) == {*("optimizer.learning_rate", "timeline", "speed", "target", "share")}

    click_button(formula_student, "Submit")
    expect(formula_student.locator(".latest")).to_contain_text(re.compile("Not yet.*The goal is ≥ 95%"))
    click_button(ann, "Play")
    ann.locator("#transport[data-state=finished]").wait_for()
    click_button(ann, "Submit")
    expect(ann.locator(".latest")).to_contain_text(re.compile("Passed.*Epochs: 60, of at most 60"))
    expect(ann.locator(".leaderboard bdi")).to_have_text(names[:2])
    expect(lei.locator("#pending-count")).to_be_visible()

    expect(teacher.locator(".submissions bdi")).to_have_text(names[:2])
    teacher.locator(".submissions").get_by_role("button", name="Ann").click()
    with teacher.expect_popup() as popup_info:
        teacher.get_by_role("button", name="Replay").first.click()
    expect(popup_info.value.get_by_test_id("epoch")).to_have_text("60")
    click_button(teacher, "Close")

    click_button(teacher, "Gradebook")
    with teacher.expect_download() as download_info:
        teacher.get_by_role("link", name="Download grades").click()
    __, *rows = csv.reader(Path(download_info.value.path()).read_text("utf-8-sig").splitlines())
    assert [(row[0], row[2], row[4]) for row in rows] == [
        ("<b>Ann", "1", "1"),
        ("'=1+1", "0", "1"),
        ("李雷", "", "0"),
    ]


def test_student_work_survives_reload_and_can_be_saved(room_code, create_page):
    student = join_room(create_page(), room_code, "Ann")
    epoch_counter = student.get_by_test_id("epoch")
    step_to_epoch(student, 2)
    student.get_by_role("textbox", name="Learning rate", exact=True).fill("0.05")
    student.keyboard.press("Enter")
    step_to_epoch(student, 3)
    student.reload()
    expect(epoch_counter).to_have_text("3")
    expect(student.get_by_role("textbox", name="Learning rate", exact=True)).to_have_value("0.05")

    student.locator(".user-button").click()
    student.get_by_label("Name of the experiment").fill("<b>three")
    click_button(student, "Save")
    expect(student.locator("#experiments li")).to_have_count(1)
    step_to_epoch(student, 5)
    student.reload()
    expect(epoch_counter).to_have_text("5")

    student.locator(".user-button").click()
    click_button(student, "<b>three")
    expect(epoch_counter).to_have_text("3")
    student.locator(".user-button").click()
    click_button(student, "Delete <b>three")
    confirm_dialog(student, "Delete")
    expect(student.locator("#experiments li")).to_have_count(0)

    student.goto(f"/join?code={room_code}")
    student.get_by_role("link", name="Continue as Ann").click()
    expect(student.locator(".user-button")).to_contain_text("Ann")


def test_assign_button_is_disabled_until_goal_metrics_load(teacher, room_code):
    pending_routes = []
    teacher.route("**/api/runs?*", lambda route: pending_routes.append(route), times=1)
    click_button(teacher, "Assignments")
    with teacher.expect_request("**/api/runs?*"):
        click_button(teacher, "New assignment")
    button = teacher.get_by_role("button", name="Assign", exact=True)
    expect(button).to_be_disabled()
    teacher.get_by_label("Title").fill("Spiral")
    pending_routes[0].continue_()
    button.click()
    expect(teacher.locator("#marking h2").first).to_have_text("Spiral")


def test_assignment_draft_resumes_and_closing_disables_submission(teacher, room_code, create_page):
    create_assignment(teacher, "Circle", CIRCLE_URL)
    student = join_room(create_page(), room_code, "Ann")
    open_assignment(student, "Circle")
    step_to_epoch(student, 2)
    student.get_by_role("link", name="Backprop").click()
    open_assignment(student, "Circle")
    expect(student.get_by_test_id("epoch")).to_have_text("2")
    click_button(student, "Start again")
    confirm_dialog(student, "Start again")
    expect(student.get_by_test_id("epoch")).to_have_text("0")

    teacher.get_by_label("Closed").check()
    expect(student.get_by_role("button", name="Submit")).to_be_disabled()


@pytest.mark.parametrize("lab", ["/optimizers", "/neurons/perceptron", "/neurons/sigmoid", "/neurons/towers"])
def test_assignment_spec_from_any_lab_reaches_grader_unchanged(lab, teacher, room_code, create_page):
    teacher.goto(lab)
    click_button(wait_until_synced(teacher), "Save or assign")
    click_button(teacher, "Make an assignment of this")
    teacher.get_by_label("Title").fill("Work")
    click_button(teacher, "Assign")
    expect(teacher.locator("#marking")).to_be_visible()
    student = join_room(create_page(), room_code, "Ann")
    open_assignment(student, "Work")
    click_button(student, "Submit")
    expect(student.locator(".latest .met").first).to_have_text("You changed only what is allowed.")


def test_teacher_removes_student_changes_code_locks_and_deletes_room(
    teacher, room_code, create_page, page_errors
):
    for __ in range(2):
        join_room(create_page(), room_code, "Ann").close()
    click_button(teacher, "Students")
    expect(teacher.locator("#roster .row-title")).to_have_text(["Ann #1", "Ann #2"])
    click_button(teacher, "Remove Ann #1")
    confirm_dialog(teacher, "Remove")
    expect(teacher.locator("#roster .row-title")).to_have_text(["Ann #2"])

    click_button(teacher, "New code")
    confirm_dialog(teacher, "New code")
    room_code_label = teacher.locator("#room .room-code")
    expect(room_code_label).not_to_have_text(room_code)
    click_button(teacher, "Lock")
    expect(teacher.get_by_role("button", name="Unlock")).to_be_visible()
    assert page_errors == []

    late_student = create_page()
    late_student.goto("/")
    late_student.get_by_label("Your name").fill("Bo")
    for typed_code, expected_message in (
        (room_code, "No room has that code"),
        (room_code_label.inner_text().lower(), "locked"),
    ):
        late_student.get_by_label("Room code").fill(typed_code)
        click_button(late_student, "Join")
        expect(late_student.get_by_role("alert")).to_contain_text(expected_message)
    late_student.close()
    page_errors.clear()

    click_button(teacher, "Delete room")
    confirm_dialog(teacher, "Cancel")
    expect(room_code_label).to_be_visible()
    click_button(teacher, "Delete room")
    expect(teacher.locator("dialog.confirm")).to_contain_text("Students: 1")
    expect(teacher.locator("dialog.confirm .danger")).to_be_disabled()
    teacher.get_by_label("To confirm, type").fill("Class 1")
    confirm_dialog(teacher, "Delete")
    expect(teacher.get_by_role("button", name="Open a room")).to_be_visible()
    click_button(teacher, "Sign out")
    expect(teacher.get_by_label("Teacher's key")).to_be_visible()


def test_tool_key_works_until_revoked(classroom_server, teacher):
    teacher.get_by_text("API keys").click()
    teacher.get_by_label("Name of the tool").fill("Notebook")
    click_button(teacher, "Issue a key")
    textbox = teacher.get_by_label("Copy this key now")
    expect(textbox).to_be_visible()
    headers = {"Authorization": f"Bearer {textbox.input_value()}"}
    assert classroom_server.api.get("/api/catalog", headers=headers).status_code == 200
    click_button(teacher, "Revoke Notebook")
    confirm_dialog(teacher, "Revoke")
    expect(teacher.locator("#keys li")).to_have_count(0)
    assert classroom_server.api.get("/api/catalog", headers=headers).status_code == 401


def test_share_link_uses_public_url_and_opens_after_joining(
    classroom_server, new_page, room_code, create_page
):
    loopback_page = sign_in(new_page(base_url=classroom_server.url))
    expect(loopback_page.locator("#room")).to_be_visible()
    loopback_page.goto(CIRCLE_URL)
    step_to_epoch(wait_until_synced(loopback_page), 2)
    click_button(loopback_page, "Share")
    textbox = loopback_page.get_by_label("Link", exact=True)
    expect(textbox).to_have_value(re.compile(f"^{classroom_server.origin}/#"))

    student = create_page()
    student.goto(textbox.input_value())
    student.get_by_label("Room code").fill(room_code)
    student.get_by_label("Your name").fill("Ann")
    click_button(student, "Join")
    expect(student.get_by_test_id("epoch")).to_have_text("2")


def test_server_without_public_url_prompts_for_address(new_page):
    key = token_urlsafe()  # other machines can reach this server, so the fixed test key would expose it
    with run_server("--host", "0.0.0.0", env={"GLASSNET_TEACHER_KEY": key}) as server:
        teacher = sign_in(new_page(base_url=server.url), key)
        open_room(teacher)
        expect(teacher.locator("#join-code img")).to_be_hidden()
        teacher.get_by_role("textbox", name="The address that students use").fill(
            f"classroom.test:{server.port}"
        )
        click_button(teacher, "Show the QR code")
        expect(teacher.locator(".location")).to_contain_text(f"classroom.test:{server.port}/join")
        teacher.wait_for_function("() => document.querySelector('#join-code img').naturalWidth")
        teacher.close()


def test_student_keeps_session_and_work_across_server_restart(new_page, page_errors, tmp_path):
    port = find_free_port()
    origin = f"http://classroom.test:{port}"
    with run_server("--public-url", origin, port=port, data_dir=tmp_path):
        teacher = sign_in(new_page(base_url=origin))
        student = join_room(new_page(base_url=origin), open_room(teacher), "Ann")
        step_to_epoch(student, 2)
    reconnect_notice = student.get_by_text("Reconnecting to the server")
    expect(reconnect_notice).to_be_visible()
    with run_server("--public-url", origin, port=port, data_dir=tmp_path):
        expect(reconnect_notice).to_be_hidden()
        step_to_epoch(student, 3)
        student.get_by_role("link", name="中文").click()
        expect(student.locator("html")).to_have_attribute("lang", "zh")
        expect(student.get_by_test_id("epoch")).to_have_text("3")
        expect(student.locator(".user-button")).to_contain_text("Ann")
        for page in teacher, student:
            page.close()
    page_errors[:] = [error for error in page_errors if "ERR_CONNECTION" not in error]
