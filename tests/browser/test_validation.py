"""The validation set on the page: its curve, early stopping, and the ranking of a sweep."""

import pytest
from playwright.sync_api import expect

from tests.browser.page_helpers import (
    click_button,
    fill_field,
    get_run,
    get_spec,
    open_lab,
    wait_until_synced,
)
from tests.helpers.server import wait_until

pytestmark = pytest.mark.slow

OVERFITTING_URL = (
    "/#data=(name:moons,noise:0.5,size:200,test_share:0.4)"
    "&layers=[(type:dense,units:32),(type:relu),(type:dense,units:32),(type:relu)]"
)


def test_early_stopping_returns_to_best_validation_epoch(page):
    open_lab(page, OVERFITTING_URL)
    expect(page.locator("[data-metric=validation_loss]")).to_be_hidden()
    fill_field(page, "Validation split", "30%")
    expect(page.locator("[data-metric=validation_loss]")).to_be_visible()
    page.get_by_role("button", name="Stop at").click()
    page.get_by_label("Early stopping").fill("25")
    click_button(page, "Set")
    page.get_by_label("Speed").select_option(label="Max")
    click_button(page, "Play")
    for _visit in range(2):
        page.locator("#transport[data-state=finished]").wait_for()
        run = get_run(page)
        assert run["epoch"] == run["best_epoch"] + 25
        expect(page.locator("#transport")).to_contain_text(f"epoch {run['best_epoch']}")
        page.reload()

    click_button(wait_until_synced(page), "Play")
    wait_until(lambda: get_run(page)["epoch"] > run["epoch"] + 5)
    assert get_spec(page)["target"]["patience"] == 25


def test_sweep_ranks_by_validation(page):
    open_lab(page, "/#data=(name:moons,validation_share:0.2)&target=(epoch:5)")
    click_button(page, "Sweep")
    expect(page.locator("#ranking th.metric")).to_contain_text("alidation")
    expect(page.locator("#rival-curves [value=validation]")).to_have_attribute("aria-pressed", "true")
