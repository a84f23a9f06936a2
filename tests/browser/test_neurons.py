import pytest
from playwright.sync_api import expect

from tests.browser.page_helpers import (
    click_button,
    fill_field,
    get_run,
    get_spec,
    get_visualization,
    locate_button,
    open_lab,
    wait_until_synced,
)

pytestmark = pytest.mark.slow


def open_neuron_lab(page, view, fragment=""):
    return open_lab(page, f"/neurons/{view}{fragment}")


def to_page_coordinates(page, panel, x_fraction, y_fraction):
    box = page.locator(f"#{panel} canvas").first.bounding_box()
    return box["x"] + x_fraction * box["width"], box["y"] + y_fraction * box["height"]


def drag_on_canvas(page, panel, start, end):
    page.mouse.move(*to_page_coordinates(page, panel, *start))
    page.mouse.down()
    page.mouse.move(*to_page_coordinates(page, panel, *end), steps=4)
    page.mouse.up()
    wait_until_synced(page)


def test_threshold_and_inhibition_compute_gates_except_xor(page):
    page.goto("/neurons#inhibitory=[false,false]&threshold=2")
    outputs = page.locator("#truth .bit")
    expect(outputs).to_have_text(list("0001"))
    page.get_by_role("slider", name="Threshold").press("Home")
    locate_button(page, "x₁").click()
    locate_button(page, "x₂").click()
    expect(outputs).to_have_text(list("1000"))
    expect(page.locator("#truth .note")).to_have_text("NOR")
    expect(page).to_have_url("/neurons#inhibitory=[true,true]&threshold=0")
    locate_button(page, "XOR").click()
    expect(page.locator("#repertoire [role=status]")).to_contain_text("none computes XOR")


def test_toggling_output_shows_inseparability_proof(page):
    page.goto("/neurons/boolean#table=[0,1,1,1]")
    result_text = page.locator("#single .status-message")
    expect(result_text).to_contain_text("x₁ + x₂ − 1 ≥ 0")
    locate_button(page, "11 → 1").click()
    expect(result_text).to_contain_text("Rows 01 and 10 must fire, and 00 and 11 must not")
    expect(page.locator("#wide .status-message")).to_contain_text("the unit for 11 reaches 0")
    locate_button(page, "4").click()
    expect(page.locator(".separable-count")).to_contain_text("1,882 of the 65,536")


@pytest.mark.parametrize("fragment", ["table=[0,1,1]", "table=[0,1"])
def test_invalid_link_shows_error_and_opens_default_table(page, page_errors, fragment):
    page.goto(f"/neurons/boolean#{fragment}")
    expect(page.get_by_role("alert")).to_contain_text("This link cannot be opened.")
    expect(page.locator("#truth .bit")).to_have_count(8)
    page.evaluate("location.hash = 'table=[1,0]'")
    expect(page.locator("#truth .bit")).to_have_text(["1", "0"])
    page_errors[:] = [error for error in page_errors if "422" not in error and "/api/boolean" not in error]


def test_step_applies_previewed_update_and_play_converges(page):
    open_neuron_lab(page, "perceptron")
    rows = page.locator("#update tbody tr")
    previewed_values = rows.last.locator("td").all_inner_texts()
    click_button(page, "Step")
    expect(rows.first.locator("td")).to_have_text(previewed_values)
    page.get_by_label("Speed").select_option(label="Max")
    click_button(page, "Play")
    expect(page.locator("#mistakes .status-message")).to_contain_text("Converged")


def test_inseparable_point_prevents_convergence(page):
    open_neuron_lab(page, "perceptron", "#data=(name:inline,x:[[-1,0],[1,0]],y:[1,1])")
    result_text = page.locator("#mistakes .status-message")
    locate_button(page, "negative class").click()
    page.locator("#plane canvas").press("Enter")
    expect(result_text).to_contain_text("It cannot converge")
    page.locator("#plane canvas").press("Enter")
    page.mouse.click(*to_page_coordinates(page, "plane", 0.5, 0.2))
    expect(result_text).to_contain_text("It will converge")
    data = get_spec(page)["data"]
    assert data["y"] == [1, 1, 0]
    assert data["x"][2][1] > 1


def test_sliders_curve_and_surface_edit_same_parameters(page):
    open_neuron_lab(page, "sigmoid")
    loss = page.locator("#fit [data-metric=train_loss]")
    expect(loss).to_have_text("0.416")
    drag_on_canvas(page, "ground", (0.4, 0.6), (0.66, 0.66))
    w, b = get_spec(page)["start"]
    assert (w, b) == pytest.approx((1.8, -2.2), abs=0.5)
    expect(page.get_by_role("textbox", name="Weight w")).to_have_value(f"{w:g}")
    drag_on_canvas(page, "fit", (0.5, 0.5), (0.6, 0.5))
    assert get_spec(page)["start"][1] < b - 0.5
    fill_field(page, "Weight w", "0")
    fill_field(page, "Bias b", "0")
    expect(loss).to_have_text("0.125")
    click_button(page, "Step")
    assert get_run(page)["metrics"]["train_loss"] < 0.125


def test_drawn_curve_is_approximated_and_opens_in_playground(page):
    open_neuron_lab(page, "towers")
    drag_on_canvas(page, "built", (0.1, 0.15), (0.5, 0.15))
    assert min(get_spec(page)["data"]["heights"][5:22]) > 0.7
    fill_field(page, "Towers", "3")
    three_tower_loss = get_visualization(page, "towers").info["loss"]
    fill_field(page, "Towers", "24")
    assert get_visualization(page, "towers").info["loss"] < three_tower_loss / 5
    loss = page.locator("#built .note").inner_text().split()[-1]
    page.get_by_role("link", name="Open in the playground").click()
    expect(page.locator("#boundary [data-metric=train_loss]")).to_have_text(loss)


@pytest.mark.parametrize("view", ["", "/perceptron", "/boolean", "/sigmoid", "/towers"])
def test_each_page_fits_phone_in_chinese(new_page, view):
    page = new_page(viewport={"width": 390, "height": 800})
    page.goto(f"/neurons{view}?lang=zh")
    expect(page.locator(".site-header [aria-current]")).to_have_text("神经元")
    page.wait_for_function("() => document.querySelector('.figure canvas').width !== 300")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
