"""Share links and browser storage from release 0.1.0 restore the same runs and progress in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.classroom_helpers import join_room
from tests.browser.conftest import browser, new_page, page, page_errors  # noqa: F401
from tests.browser.page_helpers import wait_until_synced
from tests.compatibility.recordings import assert_contains, read_recording
from tests.helpers.api_client import expect_json
from tests.helpers.classroom_client import Room

# ruff: noqa: F811
pytestmark = pytest.mark.slow
LINKS = read_recording("links")


def wait_for_replay(page, epoch):
    expect(page.get_by_test_id("epoch")).to_have_text(str(epoch))
    expect(wait_until_synced(page).locator("#transport")).to_have_attribute("data-state", "paused")


@pytest.mark.parametrize("recorded", LINKS, ids=[entry["link"].partition("#")[0] for entry in LINKS])
def test_share_link_opens_same_result(server, page, recorded):
    page.goto(recorded["link"])
    wait_for_replay(page, recorded["result"]["epoch"])
    run_id = page.locator("#transport").get_attribute("data-run")
    assert_contains(expect_json(server.api.get(f"/api/runs/{run_id}")), recorded["result"])
    expect(page.locator("#notices [role=alert]")).to_have_count(0)


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("/backprop#preset=small&step=2", {"preset": "small"}),
        ("/neurons/boolean#table=[0,1,1,0]", {"table": [0, 1, 1, 0]}),
        ("/architectures#name=vgg16", {"name": "vgg16"}),
    ],
)
def test_link_to_lab_without_run_opens(page, link, expected):
    with page.expect_response(lambda response: response.request.method == "POST") as response_info:
        page.goto(link)
    assert_contains(response_info.value.request.post_data_json, expected)
    assert response_info.value.ok


def test_browser_storage_restores_progress_drafts_and_saved_work(server, page):
    room = Room(server)
    assignment_id = room.create_assignment()
    student_id = join_room(page, room.code, "Ada").locator("#classroom-menu").get_attribute("data-person")
    link = LINKS[0]["link"]
    storage_items = {
        "theme": "dark",
        "lesson:layers": json.dumps({"choice": 0, "experiments": 9, "explained": True, "solved": True}),
        f"draft {student_id} {assignment_id}": link.partition("#")[2],
        f"work {student_id}": json.dumps([{"title": "Playground", "address": link, "epoch": 3}]),
    }
    page.evaluate("(stored) => Object.assign(localStorage, stored)", storage_items)
    page.goto("/lessons/layers")
    expect(page.locator("#challenge-result")).to_contain_text("Challenge solved")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.get_by_role("button", name="Back to my work: Playground, epoch 3").click()
    wait_for_replay(page, 3)
    page.goto("/optimizers")
    page.locator(".user-button").click()
    page.locator("#my-assignments").get_by_role("button", name="Circle").click()
    wait_for_replay(page, 3)
