"""Rosters, sign-in cards, a second device, a shared computer and an assistant, in the browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.classroom_helpers import (
    click_button,
    confirm_dialog,
    join_room,
    sign_in,
    step_to_epoch,
    wait_until_synced,
)
from tests.browser.test_accessibility import find_accessibility_violations
from tests.helpers.classroom_client import Room
from tests.helpers.server import find_free_port, run_server

pytestmark = pytest.mark.slow

SIGN_IN_CODE = re.compile(r"(\w{4}-){3}\w{4}")


@pytest.fixture(scope="module")
def server():
    port = find_free_port()
    with run_server("--public-url", f"http://classroom.test:{port}", port=port) as running_server:
        yield running_server


@pytest.fixture
def room(server):
    return Room(server)


@pytest.fixture
def open_device(server, new_page):
    return lambda: new_page(base_url=f"http://classroom.test:{server.port}")


def choose_roster(teacher, text):
    file = {"name": "roster.csv", "mimeType": "text/csv", "buffer": text.encode()}
    teacher.get_by_label("Roster file").set_input_files(file)


def test_teacher_imports_roster_prints_cards_and_merges_duplicate(room, open_device, page_errors):
    duplicate = room.join("Addie")
    duplicate.create("/api/experiments", {"name": "Mine", "setup": {}})
    teacher = sign_in(open_device())
    click_button(teacher, "Students")
    click_button(teacher, "Import a roster")
    choose_roster(teacher, "Name,ID\nAda,00123\n,00124\n")
    expect(teacher.locator("#roster-import").get_by_role("alert")).to_contain_text("Row 3 has no name")
    expect(teacher.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    choose_roster(teacher, "Name,ID\nAda,00123\n<b>Bo,00124\n")
    expect(teacher.locator("#roster-import .preview")).to_contain_text("New students: 2")
    page_errors[:] = [error for error in page_errors if "422" not in error and "/preview" not in error]
    assert find_accessibility_violations(teacher) == []
    click_button(teacher, "Import")
    names = teacher.locator("#roster .row-title")
    expect(names).to_have_text(["Addie #1", "Ada #2", "<b>Bo #3"])
    teacher.reload()
    expect(teacher.get_by_text("Not on the roster")).to_be_visible()
    assert find_accessibility_violations(teacher) == []

    click_button(teacher, "Edit Ada #2")
    teacher.get_by_label("Duplicate student").select_option(label="Addie #1")
    assert find_accessibility_violations(teacher) == []
    click_button(teacher, "Merge")
    expect(teacher.locator("dialog.confirm")).to_contain_text("Saved experiments: 1")
    confirm_dialog(teacher, "Merge")
    expect(names).to_have_text(["Ada #2", "<b>Bo #3"])

    click_button(teacher, "Remove Ada #2")
    expect(teacher.locator("dialog.confirm")).to_contain_text("Saved experiments: 1")
    expect(teacher.locator("dialog.confirm .danger")).to_be_disabled()
    confirm_dialog(teacher, "Cancel")

    with teacher.expect_popup() as popup_info:
        teacher.get_by_role("link", name="Print sign-in cards").click()
    cards = popup_info.value
    expect(cards.locator(".cards h2")).to_have_text(["Ada", "<b>Bo"])
    expect(cards.locator(".cards code").first).to_have_text(duplicate.get_sign_in_code())
    cards.wait_for_load_state()
    assert find_accessibility_violations(cards) == []


def test_student_uses_two_devices_and_leaves_nothing_on_shared_computer(room, open_device, page_errors):
    shared = join_room(open_device(), room.code, "Ada")
    code_label = shared.locator("#code-reminder code")
    expect(code_label).to_have_text(SIGN_IN_CODE)
    code = code_label.inner_text()
    click_button(shared, "Link and QR code")
    link = shared.get_by_role("textbox", name="Sign-in link").input_value()
    assert find_accessibility_violations(shared) == []
    click_button(shared.locator("#own-card"), "Close")

    phone, request_headers = open_device(), []
    phone.on("request", lambda request: request_headers.append(f"{request.url} {request.headers}"))
    phone.goto(link)
    expect(wait_until_synced(phone).locator(".user-button")).to_contain_text("Ada")
    expect(phone.locator("#code-reminder")).to_be_hidden()
    assert code not in str(request_headers) and code not in phone.url

    other_tab = shared.context.new_page()
    other_tab.goto("/")
    step_to_epoch(wait_until_synced(other_tab), 1)
    other_tab.evaluate("() => addEventListener('pagehide', () => localStorage.setItem('draft', 'late'))")
    shared.bring_to_front()
    shared.locator(".user-button").click()
    click_button(shared.locator("#classroom-menu"), "Sign out")
    confirm_dialog(shared, "Sign out")
    for tab in other_tab, shared:
        expect(tab.locator("#signed-out")).to_be_visible()
    for tab in other_tab, shared:
        assert tab.evaluate("() => Object.keys({ ...localStorage, ...sessionStorage })") == ["signed-out"]
    assert shared.context.cookies() == []
    step_to_epoch(phone, 1)

    shared.get_by_label("Sign-in code").fill(code.lower())
    click_button(shared, "Sign in")
    expect(wait_until_synced(shared).locator(".user-button")).to_contain_text("Ada")
    assert room.list_student_names() == ["Ada"]
    # A request or a reconnection that was in flight during the sign-out is refused.
    page_errors[:] = [error for error in page_errors if not re.search(r"401|403|/api/", error)]


def test_link_of_another_student_waits_for_sign_out(room, open_device, page_errors):
    other_code = room.join("Bo").get_sign_in_code()
    shared = join_room(open_device(), room.code, "Ada")
    shared.goto("/teach")
    expect(shared.get_by_role("link", name="Continue as Ada")).to_be_visible()
    expect(shared.get_by_label("Teacher's key")).to_have_count(0)
    with shared.expect_response("**/api/join?*") as response_info:
        shared.goto(f"/join#sign-in={other_code}")
    assert response_info.value.status == 409 and other_code not in shared.url
    click_button(shared, "Sign out")
    confirm_dialog(shared, "Sign out")
    expect(wait_until_synced(shared).locator(".user-button")).to_contain_text("Bo")
    page_errors[:] = [error for error in page_errors if "409" not in error and "/api/join" not in error]


def test_assistant_has_restricted_page_until_revoked(room, open_device, page_errors):
    room.join("Ada")
    teacher = sign_in(open_device())
    click_button(teacher, "Students")
    teacher.get_by_label("Name of the assistant").fill("Grace")
    click_button(teacher, "Add an assistant")
    key_input = teacher.get_by_label("Give this key to the assistant")
    expect(key_input).to_be_visible()

    assistant = sign_in(open_device(), key_input.input_value())
    expect(assistant.locator(".student-tiles")).to_contain_text("Ada")
    expect(assistant.get_by_role("button", name="Pause everyone")).to_have_count(0)
    click_button(assistant, "Students")
    expect(assistant.locator("#roster .row-title")).to_have_text(["Ada #1"])
    expect(
        assistant.get_by_role("button", name=re.compile("Delete|Remove|Edit|Import|Lock|New"))
    ).to_have_count(0)
    assert page_errors == []

    click_button(teacher, "Revoke Grace")
    confirm_dialog(teacher, "Revoke")
    expect(assistant.get_by_label("Teacher's key")).to_be_visible()
    page_errors.clear()  # the assistant's last poll may have been refused
