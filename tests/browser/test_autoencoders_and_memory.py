"""The autoencoder pages, and the three pages under /memory."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.page_helpers import (
    click_button,
    fill_field,
    get_recording,
    get_run,
    get_visualization,
    open_lab,
    train_to_epoch,
)
from tests.helpers.server import wait_until

pytestmark = pytest.mark.slow


def test_linear_autoencoder_matches_pca_and_latent_space_is_interactive(page):
    open_lab(page, "/autoencoders#data=(name:digits)")
    page.locator("#preset-list").get_by_role("button", name="Linear").click()
    wait_until(lambda: get_recording(page).setup["facts"].get("linear") and get_run(page)["epoch"] > 0)
    click_button(page, "Reset")  # a preset starts playing, so the run may already be past epoch 100
    train_to_epoch(page, 100)
    info = get_visualization(page, "pca").info
    assert info["error"] == pytest.approx(info["pca_error"], rel=0.1)
    expect(page.locator("#curves .legend")).to_contain_text("PCA with 8")

    initial_text = page.locator("#code").inner_text()
    page.locator("#code canvas[tabindex]").first.press("ArrowRight")
    expect(page.locator("#code")).not_to_have_text(initial_text, use_inner_text=True)


def test_corruption_edit_keeps_weights(page):
    open_lab(page, "/autoencoders#data=(name:bend)")
    click_button(page, "Step", times=2)
    fill_field(page, "Gaussian noise σ", "0.5")
    assert get_run(page)["epoch"] == 2
    assert get_visualization(page, "reconstructions").info["damaged"]


def test_clicking_pretraining_stage_seeks_to_it(page):
    open_lab(page, "/autoencoders/pretraining#pretraining=(epochs:2)")
    page.locator(".stages button").nth(2).click()
    expect(page.locator("#pretrained .description")).to_contain_text("Layer 2 is frozen")
    assert get_run(page)["epoch"] == 4
    expect(page.locator("#rebuilding .js-line")).to_have_count(2)


def test_hopfield_network_recalls_corrupted_pattern(page):
    open_lab(page, "/memory")
    page.get_by_label("Speed").select_option(label="Max")
    click_button(page, "Play")
    expect(page.locator("#recall")).to_contain_text("This is exactly “Heart”.")
    expect(page.locator("#capacity .js-line")).to_have_count(1)


def test_invalid_tour_is_reported(page):
    open_lab(page, "/memory/tour#distance_weight=1.5")
    page.get_by_label("Speed").select_option(label="Max")
    click_button(page, "Play")
    expect(page.locator("#map")).to_contain_text("Invalid tour")
    click_button(page, "Try 20 restarts")
    expect(page.locator("#starts")).to_contain_text(re.compile(r"Valid tours: \d+ of 20"))


def test_gradient_vanishes_in_rnn_but_not_in_lstm(page):
    def get_first_to_last_gradient_ratio():
        gradients = get_visualization(page, "lookback").arrays["h"].ravel()
        return gradients[0] / gradients[-1]

    open_lab(page, "/memory/recurrent")
    assert get_first_to_last_gradient_ratio() > 1e-3
    click_button(page, "RNN")
    assert get_first_to_last_gradient_ratio() < 1e-9
