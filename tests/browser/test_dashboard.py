"""The teacher's dashboard and directives, and their effect on students' pages."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.classroom_helpers import CIRCLE_URL, COUNT_COLORS_SCRIPT, join_room, sign_in, step_to_epoch
from tests.browser.page_helpers import click_button, wait_until_synced
from tests.helpers.classroom_client import Room
from tests.helpers.server import find_free_port, run_server, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def classroom_server():
    port = find_free_port()
    with run_server("--public-url", f"http://classroom.test:{port}", port=port) as server:
        server.origin = f"http://classroom.test:{port}"
        yield server


@pytest.fixture
def room(classroom_server):
    return Room(classroom_server)


@pytest.fixture
def teacher(classroom_server, room, new_page):
    page = sign_in(new_page(base_url=classroom_server.origin))
    expect(page.get_by_role("button", name="Pause everyone")).to_be_enabled()
    return page


@pytest.fixture
def create_student_page(classroom_server, room, new_page):
    return lambda name="Ada": join_room(new_page(base_url=classroom_server.origin), room.code, name)


def locate_epoch_counter(page):
    return page.get_by_test_id("epoch")


def send_directive(teacher, name):
    click_button(teacher.locator(".site-header"), re.compile("My class|Class is"))
    click_button(teacher, name)
    teacher.keyboard.press("Escape")


def test_dashboard_shows_student_run_with_escaped_name_and_enlarges_it(teacher, create_student_page):
    student = create_student_page("<b>Ada</b>")
    step_to_epoch(student, 2)
    tile = teacher.locator(".student-tile")
    expect(tile).to_contain_text(re.compile(r"<b>Ada</b>Playground, epoch 2.*loss \d.*%"))
    wait_until(lambda: tile.locator("canvas").evaluate(COUNT_COLORS_SCRIPT) > 20)

    click_button(teacher, "Hide names")
    expect(tile.locator("strong")).to_have_text("Seat 1")
    tile.click()
    enlarged_frame = teacher.frame_locator("#student-run iframe")
    expect(locate_epoch_counter(enlarged_frame)).to_have_text("2")
    step_to_epoch(student, 3)
    expect(locate_epoch_counter(enlarged_frame)).to_have_text("3")
    assert "<b>Ada" not in teacher.locator("body").inner_text()

    click_button(teacher.locator("#student-run"), "Close")
    student.goto("/backprop")
    expect(tile.locator(".location")).to_have_text("Backprop")
    student.close()
    expect(tile).to_have_attribute("data-status", "away")


def test_every_lab_with_run_has_thumbnail_and_can_be_enlarged(teacher, create_student_page):
    student, tile = create_student_page(), teacher.locator(".student-tile")
    lab_paths = "/optimizers", "/neurons/perceptron", "/neurons/sigmoid", "/neurons/towers", "/lessons/layers"
    for lab_path in (*lab_paths, "/#runs=[(seed:1),(seed:2)]"):
        student.goto(lab_path)
        lab_frame = student.frame_locator("#lab iframe") if "lessons" in lab_path else student
        lab_frame.locator(
            "#transport[data-settled=true]" + "[data-kind=comparison]" * ("runs" in lab_path)
        ).wait_for()
        initial_epoch_text = locate_epoch_counter(lab_frame).inner_text()
        lab_frame.locator("[data-action=epoch]").click()
        expect(locate_epoch_counter(lab_frame)).not_to_have_text(initial_epoch_text)
        epoch = locate_epoch_counter(lab_frame).inner_text()
        expect(tile).to_contain_text(f"{student.title().removesuffix(' · glassnet')}, epoch {epoch}")
        wait_until(lambda: tile.locator("canvas").evaluate(COUNT_COLORS_SCRIPT) > 20)
        tile.click()
        expect(locate_epoch_counter(teacher.frame_locator("#student-run iframe"))).to_have_text(epoch)
        click_button(teacher.locator("#student-run"), "Close")


def test_student_restores_own_run_after_teacher_sends_two_pages(teacher, create_student_page):
    student = create_student_page()
    step_to_epoch(student, 3)
    teacher.get_by_label("Lesson to send").select_option("layers")
    click_button(teacher, "Send lesson")
    student.wait_for_url("**/lessons/layers")

    teacher.goto("/#data=(name:gauss)")
    step_to_epoch(wait_until_synced(teacher), 1)
    send_directive(teacher, "Send this page to everyone")
    student.wait_for_url(re.compile("gauss"))
    expect(locate_epoch_counter(student)).to_have_text("1")
    create_student_page("Late").wait_for_url(re.compile("gauss"))

    click_button(student, "Back to my work: Playground, epoch 3")
    expect(locate_epoch_counter(student)).to_have_text("3")
    student.reload()
    expect(student.locator("#saved-locations")).to_contain_text("Your teacher sent: Playground")
    expect(locate_epoch_counter(student)).to_have_text("3")


def test_student_work_is_restored_after_pause_and_follow_mode(teacher, create_student_page):
    student = create_student_page()
    step_to_epoch(student, 2)
    click_button(teacher, "Pause everyone")
    expect(student.locator("#paused")).to_be_visible()
    student.keyboard.press("Space")
    student.keyboard.press("Escape")
    expect(student.locator("#paused")).to_be_visible()

    teacher.goto(CIRCLE_URL)
    step_to_epoch(wait_until_synced(teacher), 4)
    send_directive(teacher, "Let the class follow my run")
    followed_frame = student.frame_locator("#following iframe")
    expect(locate_epoch_counter(followed_frame)).to_have_text("4")
    followed_frame.locator("body").press("Space")
    step_to_epoch(teacher, 5)
    expect(locate_epoch_counter(followed_frame)).to_have_text("5")

    send_directive(teacher, "Stop following")
    send_directive(teacher, "Resume the class")
    expect(student.locator("dialog[open]")).to_have_count(0)
    expect(locate_epoch_counter(student)).to_have_text("2")
    step_to_epoch(student, 3)


def test_removed_student_is_notified(room, create_student_page, page_errors):
    student = create_student_page()
    room.teacher.delete(room.path)
    expect(student.get_by_text("You are no longer in the room")).to_be_visible()
    student.close()
    # Requests in flight when the room is deleted are rejected, including the room's socket.
    page_errors[:] = [error for error in page_errors if not any(part in error for part in ("/api/", "401"))]


def test_user_without_room_opens_no_room_socket(page):
    socket_urls = []
    page.on("websocket", lambda socket: socket_urls.append(socket.url))
    page.goto(CIRCLE_URL)
    step_to_epoch(wait_until_synced(page), 1)
    assert [url for url in socket_urls if "/rooms/" in url] == []
