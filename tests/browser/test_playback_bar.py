"""The playback bar, the side panels and the page layout."""

import inspect
import re

import pytest
from playwright.sync_api import expect

from glassnet.core.optimizers import Nesterov
from tests.browser.page_helpers import (
    assert_no_error,
    click_button,
    fill_field,
    get_run,
    get_spec,
    open_lab,
    train_to_epoch,
    wait_until_synced,
)
from tests.helpers.server import wait_until

pytestmark = pytest.mark.slow


def test_playground_opens_paused_then_plays_pauses_and_steps(playground):
    page, epoch_counter = playground, playground.get_by_test_id("epoch")
    assert (get_run(page)["state"], epoch_counter.inner_text()) == ("paused", "0")
    page.get_by_label("Speed").select_option(label="Max")
    click_button(page, "Play")
    expect(epoch_counter).to_have_text(re.compile(r"^\d{3,}$"))
    click_button(page, "Pause")
    paused_epoch = int(epoch_counter.inner_text())
    click_button(page, "Step")
    assert epoch_counter.inner_text() == str(paused_epoch + 1)
    step = get_run(page)["step"]
    click_button(page, "One batch")
    assert get_run(page)["step"] == step + 1


def test_keyboard_shortcuts_control_run_and_reset_reproduces_it(playground):
    page = playground
    page.keyboard.type("ssb")
    first_status = get_run(page)
    page.keyboard.type("r")
    assert get_run(page)["step"] == 0
    page.keyboard.type("ssb")
    assert (first_status["epoch"], first_status["metrics"]) == (2, get_run(page)["metrics"])
    page.keyboard.type("++ ")
    assert (get_run(page)["state"], page.get_by_label("Speed").input_value()) == (
        "playing",
        "max",
    )
    page.keyboard.type(" ")
    page.get_by_role("textbox", name="Learning rate").press("r")
    assert get_run(page)["state"] == "paused"
    assert get_run(page)["epoch"] >= 2


def test_edit_keeps_weights_and_adds_timeline_marker(playground):
    page = playground
    click_button(page, "Step", times=3)
    status_before_edit = get_run(page)
    page.get_by_label("Optimizer", exact=True).select_option("nesterov")
    assert get_run(page)["metrics"] == status_before_edit["metrics"]
    assert get_spec(page)["optimizer"]["learning_rate"] == 0.01
    click_button(page, "Step", times=3)
    latest_status = get_run(page)

    page.locator(".timeline .edit-markers > *").click()
    assert get_run(page)["metrics"] == status_before_edit["metrics"]
    page.get_by_label("Timeline").press("Home")
    assert get_run(page)["step"] == 0
    expect(page.get_by_label("Optimizer", exact=True)).to_have_value("adam")
    page.get_by_label("Timeline").press("End")
    assert get_run(page)["metrics"] == latest_status["metrics"]


def test_run_stops_at_epoch_or_goal_and_play_continues_past_it(playground):
    page = playground
    train_to_epoch(page, 7)
    assert page.get_by_test_id("epoch").inner_text() == "7"

    click_button(page, "Stop at epoch 7")
    page.get_by_label("At epoch").fill("")
    page.get_by_label("Or when").select_option("train_accuracy")
    page.get_by_label("Goal").fill("80")
    click_button(page, "Set")
    click_button(page, "Play")
    expect(page.locator("#transport")).to_have_attribute("data-state", "finished")
    assert get_run(page)["metrics"]["train_accuracy"] >= 0.8

    click_button(page, "Play")
    assert get_run(page)["state"] == "playing"
    assert get_spec(page)["target"]["suspended"] is True


def test_play_past_goal_still_stops_at_epoch(page):
    open_lab(page, "/#target=(epoch:40,metric:train_accuracy,at_least:0.6)")
    page.get_by_label("Speed").select_option(label="Max")
    click_button(page, "Play")
    expect(page.locator("#transport")).to_have_attribute("data-state", "finished")
    assert get_run(page)["epoch"] < 40
    click_button(page, "Play")
    expect(page.get_by_test_id("epoch")).to_have_text("40")
    expect(page.locator("#transport")).to_have_attribute("data-state", "finished")
    click_button(page, "Play")
    wait_until(lambda: get_run(page)["epoch"] > 50)


def test_invalid_number_shows_error_and_changes_nothing(playground):
    fill_field(playground, "Batch size", "2.5")
    expect(playground.get_by_role("alert")).to_contain_text("Enter an integer from 1")
    assert get_run(playground)["revision"] == 0
    fill_field(playground, "Learning rate", "０。０５")
    assert get_spec(playground)["optimizer"]["learning_rate"] == 0.05
    fill_field(playground, "Test split", "20%")
    assert get_spec(playground)["data"]["test_share"] == 0.2


def test_every_dataset_and_menu_option_trains(playground):
    page = playground
    for tab in page.locator("#data .tabs button").all():
        tab.click()
        for thumbnail in page.locator(".thumbnails button:visible:not(.upload)").all():
            thumbnail.click()
            click_button(page, "Step")
            assert get_spec(page)["data"]["name"] == thumbnail.get_attribute("value")
            assert get_run(page)["epoch"] == 1
            assert_no_error(page)

    open_lab(page)
    for summary in page.locator("#training summary").all():
        summary.click()
    for menu in page.locator("#training select").all():
        for value in menu.evaluate("(menu) => [...menu.options].map((option) => option.value)"):
            menu.select_option(value)
            click_button(page, "Step")
            assert menu.input_value() == value
            assert_no_error(page)


def test_code_dialog_shows_optimizer_source(playground):
    playground.get_by_label("Optimizer", exact=True).select_option("nesterov")
    wait_until_synced(playground).locator("#training").get_by_role("button", name="Show the code").click()
    expect(playground.locator("dialog code")).to_contain_text(inspect.getsource(Nesterov.update))
    expect(playground.locator("dialog math").first).to_be_visible()


def test_layout_fits_laptop_and_scrolls_only_vertically_on_phone(playground):
    overflow_script = "(box) => [box.scrollWidth > box.clientWidth, box.scrollHeight > box.clientHeight]"
    assert playground.locator("html").evaluate(overflow_script) == [False, False]
    assert playground.locator(".side").evaluate(overflow_script) == [False, False]
    playground.set_viewport_size({"width": 360, "height": 740})
    assert wait_until_synced(playground).locator("html").evaluate(overflow_script) == [False, True]


def test_every_playground_control_has_tooltip(playground):
    # Units need no tooltip: the caption under the network and the main plot describe them.
    controls = playground.locator("main :is(button, input, select, summary):not(.node):visible")
    assert (
        controls.evaluate_all("(all) => all.filter((c) => !c.closest('[data-tip]')).map((c) => c.outerHTML)")
        == []
    )
    playground.get_by_role("button", name="Reset").hover()
    expect(playground.get_by_role("tooltip")).to_contain_text("reproduces the run")


def test_language_switch_keeps_spec_and_theme_and_translates_all_text(page):
    open_lab(page, "/#seed=7")
    click_button(page, "Dark theme")
    page.get_by_role("link", name="中文").click()
    expect(page.get_by_role("button", name="重置")).to_be_visible()
    assert get_spec(page)["seed"] == 7
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")

    tooltips = page.locator("[data-tip]").evaluate_all("(all) => all.map((element) => element.dataset.tip)")
    text = "\n".join([page.locator("body").inner_text(), *tooltips])
    assert re.findall(r"\b[a-z]{2,} [a-z]{3,}\b", text) == []
