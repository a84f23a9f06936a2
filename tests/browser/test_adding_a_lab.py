"""A lab that is added as in docs/adding-a-lab.md works with comparisons, assignments and the teacher's
dashboard.
"""

import pytest
from playwright.sync_api import expect

from tests.browser.classroom_helpers import join_room, open_assignment, sign_in, step_to_epoch
from tests.browser.page_helpers import click_button, wait_until_synced
from tests.helpers.classroom_client import Room
from tests.helpers.server import find_free_port, run_server, wait_until
from tests.helpers.toy_lab_project import build_toy_lab_frontend, create_toy_lab_project

# The toy lab draws x as a bar, so the opaque fraction of a canvas equals x.
OPAQUE_FRACTION_SCRIPT = """(canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((value, index) => index % 4 === 3 && value > 127).length / (data.length / 4);
}"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Replace the shared server with one that runs a copy of the project with the toy lab."""
    directory = tmp_path_factory.mktemp("project")
    build_toy_lab_frontend(create_toy_lab_project(directory))
    port = find_free_port()
    origin = f"http://classroom.test:{port}"
    with run_server("--public-url", origin, port=port, env={"PYTHONPATH": str(directory)}) as toy_server:
        toy_server.origin = origin
        yield toy_server


@pytest.fixture
def room(server):
    return Room(server)


@pytest.fixture
def teacher(server, room, new_page):
    page = sign_in(new_page(base_url=server.origin))
    expect(page.get_by_role("button", name="Pause everyone")).to_be_enabled()
    return page


@pytest.fixture
def student(server, room, new_page):
    return join_room(new_page(base_url=server.origin), room.code, "Ada")


def wait_for_bar(canvas, expected_x):
    wait_until(lambda: canvas.evaluate(OPAQUE_FRACTION_SCRIPT) == pytest.approx(expected_x, abs=0.02))


def test_new_lab_can_be_compared(student):
    student.goto("/toy#runs=[(step_size:0.25),(step_size:0.5)]")
    student.locator("#transport[data-settled=true][data-kind=comparison]").wait_for()
    step_to_epoch(student, 1)
    expect(student.locator(".difference")).to_contain_text("Step size: 0.25 → 0.5")
    expect(student.locator("#ranking tbody th")).to_have_text(["0.5", "0.25"])
    for index, expected_x in enumerate([0.75, 0.5]):
        wait_for_bar(student.locator("#members canvas").nth(index), expected_x)

    click_button(student, "Sweep")
    expect(student.locator("#members .cell")).to_have_count(8)
    expect(student.locator(".difference")).to_contain_text("Step size")


def test_new_lab_can_be_assigned_and_graded(teacher, student):
    click_button(teacher, "Assignments")
    click_button(teacher, "New assignment")
    teacher.get_by_label("Configuration link").fill("/toy")
    teacher.get_by_label("Title").fill("Parabola")
    expect(teacher.locator("[name=metric] option")).to_have_text(["Distance to the minimum"])
    expect(teacher.locator("#assignment-form [name=bound]")).to_have_value("0.01")
    teacher.locator("#assignment-form [name=bound]").fill("0.6")
    teacher.get_by_label("Step size").check()
    click_button(teacher, "Assign")
    expected_terms = "Goal: Distance to the minimum ≤ 0.6. You may change: Step size."
    expect(teacher.locator("#marking .terms")).to_have_text(expected_terms)

    open_assignment(student, "Parabola")
    expect(student.locator("#assignment-bar .assignment-summary p")).to_have_text(expected_terms)
    step_to_epoch(student, 2)
    wait_for_bar(student.locator("#position canvas"), 0.75**2)
    click_button(student, "Submit")
    expect(student.locator(".latest h2")).to_contain_text("Passed")
    expect(teacher.locator("#marking")).to_contain_text("0.563")


def test_new_lab_has_its_thumbnail_on_dashboard(teacher, student):
    student.get_by_role("link", name="Toy", exact=True).click()
    student.wait_for_url("**/toy*")
    step_to_epoch(wait_until_synced(student), 2)
    tile = teacher.locator(".student-tile")
    expect(tile).to_contain_text("Toy, epoch 2")
    wait_for_bar(tile.locator("canvas"), 0.75**2)
