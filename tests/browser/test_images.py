import pytest
from playwright.sync_api import expect

from tests.browser.page_helpers import (
    click_button,
    fill_field,
    get_spec,
    get_visualization,
    open_lab,
    wait_until_synced,
)
from tests.helpers.server import wait_until

DIGITS_URL = "/images#data=(name:digits)"
NESTED_LAYERS = (
    "[(type:conv,filters:2,size:3),(type:residual,layers:[(type:relu)]),"
    "(type:branches,branches:[[(type:conv,filters:1,size:1)],[(type:tanh)]])]"
)

pytestmark = pytest.mark.slow


def open_images_lab(page, url="/images"):
    open_lab(page, url).locator("#editor tbody tr").first.wait_for()
    get_visualization(page, "features")
    return wait_until_synced(page)


def locate_layer(page, path):
    return page.locator(f"#editor tbody button[value='{path}']")


def draw_stroke(page, *points):
    box = page.locator(".pad canvas").bounding_box()
    first, *rest = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in points]
    page.mouse.move(*first)
    page.mouse.down()
    for point in rest:
        page.mouse.move(*point, steps=5)


def test_lab_shows_cnn_summary_without_scrolling_and_outlines_receptive_field(page):
    open_images_lab(page)
    expect(page.locator("#editor header .note")).to_have_text("5,994 parameters")
    expect(page.locator("#editor tbody tr").nth(4).locator("td")).to_have_text(["16×8×8", "3,216", "14×14"])
    assert page.evaluate("() => document.documentElement.scrollHeight <= innerHeight")
    page.locator(".map-rows canvas").nth(3).hover()
    expect(page.locator(".network-input figcaption")).to_have_text("Receptive field: 14×14")


def test_shape_error_names_layer_and_can_be_fixed(page):
    original_layers = get_spec(open_images_lab(page, DIGITS_URL))["layers"]
    locate_layer(page, 3).click()
    size_input = page.locator(".layer-settings").get_by_role("textbox").nth(1)
    size_input.fill("9")
    size_input.press("Enter")
    expect(page.locator(".shape-error")).to_contain_text("Layer 4 is invalid.")
    assert get_spec(page)["layers"] == original_layers
    fill_field(page, "Padding", "4")
    expect(page.locator(".shape-error")).to_be_hidden()
    wait_until(lambda: get_spec(page)["layers"][3]["size"] == 9)


def test_nested_blocks_survive_edits_around_and_inside_them(page):
    _, *blocks = get_spec(open_images_lab(page, f"{DIGITS_URL}&layers={NESTED_LAYERS}"))["layers"]
    locate_layer(page, "2.branches.1.0").click()
    page.get_by_label("Add a layer…").select_option("sigmoid")
    wait_until(lambda: len(get_spec(page)["layers"][2]["branches"][1]) == 2)
    locate_layer(page, 0).click()
    click_button(page, "Remove")
    wait_until(lambda: len(get_spec(page)["layers"]) == 2)
    blocks[1]["branches"][1].append({"type": "sigmoid"})
    assert get_spec(page)["layers"] == blocks


def test_trained_network_classifies_digit_during_drawing(page):
    click_button(open_images_lab(page), "Step", times=3)
    draw_stroke(page, (0.1, 0.1), (0.1, 0.5))
    expect(page.locator(".answer")).to_contain_text("Predicted: 1")
    page.mouse.up()
    click_button(page, "Clear")
    draw_stroke(page, (0.5, 0.5), (0.85, 0.5), (0.65, 0.95))
    expect(page.locator(".answer")).to_contain_text("Predicted: 7")


def test_misclassified_example_can_be_inspected(page):
    misclassified_info = get_visualization(open_images_lab(page, DIGITS_URL), "mistakes").info
    page.locator(".misclassified button").first.click()
    expect(page.locator(".truth")).to_have_text(f"The true class is {misclassified_info['labels'][0]}.")


def test_comparison_of_image_runs_shows_predictions(page):
    page.goto("/images#each=(data:(name:digits),layers:[])&runs=[(seed:0),(seed:1)]")
    page.wait_for_function(
        """() => [...document.querySelectorAll("#members canvas")].filter((canvas) =>
          canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)
        ).length === 2"""
    )
