"""The page subscribes only to the visualizations of the panels that a user can see."""

import pytest
from playwright.sync_api import expect

from tests.browser.page_helpers import click_button, get_recording, get_run, get_visualization, open_lab
from tests.helpers.server import wait_until

pytestmark = pytest.mark.slow

SET_DISPLAY_SCRIPT = "(panel, display) => { panel.style.display = display; }"


def test_hidden_panel_is_unsubscribed_until_it_is_shown(playground):
    panel = playground.locator("#landscape")
    get_visualization(playground, "landscape")
    panel.evaluate(SET_DISPLAY_SCRIPT, "none")
    wait_until(lambda: "landscape" not in get_recording(playground).visualizations)
    requested_types = get_recording(playground).visualization_requests.keys()
    assert not requested_types & {"landscape", "position"}
    assert requested_types >= {"boundary", "points", "health"}  # for the teacher's dashboard

    panel.evaluate(SET_DISPLAY_SCRIPT, "")
    get_visualization(playground, "landscape")
    expect(panel.locator("canvas")).to_be_visible()


def test_panel_below_viewport_is_refreshed_on_pause_or_when_scrolled_into_view(new_page):
    page = open_lab(new_page(viewport={"width": 390, "height": 600}))
    initial_position = get_visualization(page, "position")
    click_button(page, "Play")
    wait_until(lambda: get_run(page)["epoch"] > 30)
    assert get_visualization(page, "position") is initial_position

    click_button(page, "Pause")
    wait_until(lambda: get_run(page)["state"] == "paused")
    assert get_visualization(page, "landscape").arrays["epochs"][-1] == get_run(page)["at"]

    paused_position = get_visualization(page, "position")
    click_button(page, "Play")
    page.locator("#landscape").scroll_into_view_if_needed()
    wait_until(lambda: get_visualization(page, "position") is not paused_position)
