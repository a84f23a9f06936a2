import math
import re
from statistics import NormalDist

import pytest
from playwright.sync_api import expect

from tests.browser.page_helpers import click_button, fill_field, open_lab

ACTIVATION_FRAGMENTS = [
    pytest.param(f"preset=small&layers=[(units:2),({activation})]", marks=pytest.mark.slow)
    for activation in ("type:elu,alpha:2", "type:leaky_relu,slope:0.2", "type:gelu", "type:sin")
]
FUNCTIONS = vars(math) | {"σ": lambda a: 1 / (1 + math.exp(-a)), "ln": math.log}
FUNCTIONS |= {"Φ": NormalDist().cdf, "Φ_prime": NormalDist().pdf}
SYMBOL_REPLACEMENTS = {"−": "-", "×": "*", "½": "0.5", "²": "**2", "𝟙": "int", "≤": "<=", "′": "_prime"}

pytestmark = pytest.mark.slow


def open_backprop_lab(page, fragment=""):
    page.goto(f"/backprop#{fragment}")
    page.locator("#diagram .card").first.wait_for()
    return page


def evaluate_expression(text):
    return eval(text.translate(str.maketrans(SYMBOL_REPLACEMENTS)), FUNCTIONS)


def test_values_appear_on_step_forward_and_disappear_on_step_back(page):
    diagram = open_backprop_lab(page).locator("#diagram")
    expect(diagram).to_contain_text("0.1385")
    page.keyboard.press("r")
    expect(diagram).not_to_contain_text("0.3775")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#working")).to_contain_text("0.15 × 0.05 + 0.2 × 0.1 + 0.35")
    expect(diagram).to_contain_text("0.3775")
    expect(diagram).not_to_contain_text("0.3925")
    click_button(page, "By layer")
    expect(diagram).to_contain_text("0.3925")
    click_button(page, "Previous step")
    expect(diagram).not_to_contain_text("0.3775")


@pytest.mark.parametrize(
    "fragment",
    [
        "",
        "preset=small",
        "preset=softmax",
        "preset=softmax&loss=squared",
        "loss=cross_entropy",
        *ACTIVATION_FRAGMENTS,
    ],
)
def test_every_displayed_equation_is_correct(page, fragment):
    last_step = int(
        open_backprop_lab(page, f"{fragment}&step=0").get_by_test_id("step").inner_text().split("/")[1]
    )
    for step in range(1, last_step + 1):
        page.keyboard.press("ArrowRight")
        expect(page.get_by_test_id("step")).to_have_text(f"{step} / {last_step}")
        equations = page.locator("#working dd:has(.numbers)")
        expressions, results = (
            equations.locator(selector).all_text_contents() for selector in (".numbers", "strong")
        )
        assert expressions
        for expression, result in zip(expressions, results, strict=True):
            assert evaluate_expression(expression) == pytest.approx(
                evaluate_expression(result), rel=0.003, abs=1e-4
            ), expression


def test_play_advances_to_last_step_and_stops(page):
    page.clock.install()
    click_button(open_backprop_lab(page, "by=layer"), "Play")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.clock.run_for(20_000)
    expect(page.get_by_test_id("step")).to_have_text("5 / 5")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_clicked_weight_shows_gradient_paths_and_is_editable(page):
    open_backprop_lab(page).get_by_role("button", name="Path 2").hover()
    expect(page.locator("#diagram .card.active", has_text="target 0.99")).to_be_visible()
    page.get_by_role("button", name="W₂[1,1]").click()
    for method in "sum", "gradient", "difference":
        expect(page.get_by_test_id(method)).to_have_text("0.08216704")
    fill_field(page, "The weight's value", "−1")
    expect(page.get_by_role("button", name="W₂[1,1]")).to_contain_text("−1")


def test_update_lowers_loss_and_supports_reload_and_back(page):
    loss = open_backprop_lab(page).get_by_test_id("loss")
    click_button(page, "Apply update")
    expect(loss).to_have_text("0.291028")
    page.reload()
    expect(loss).to_have_text("0.291028")
    page.go_back()
    expect(loss).to_have_text("0.298371")


def test_example_layer_sizes_activation_and_loss_are_editable(page):
    fill_field(open_backprop_lab(page, "preset=small"), "x[1]", "0")
    expect(page.locator("#working")).to_contain_text("× 0")
    page.get_by_label("Activation").select_option("sin")
    expect(page.locator("#working")).to_contain_text("cos(")
    fill_field(page, "Layer sizes", "2-5-5-5-3")
    expect(page.locator("#chain")).to_contain_text("75 paths")
    page.get_by_label("Output and loss").select_option("softmax cross_entropy")
    click_button(page, "Class 3")
    expect(page).to_have_url(re.compile(r"y=\[0,0,1\]"))


def test_invalid_edit_or_link_shows_error_and_keeps_lab_working(page, page_errors):
    open_backprop_lab(page, "preset=large")
    expect(page.get_by_role("alert")).to_contain_text("This link cannot be opened")
    fill_field(page, "x[1]", "1e9")
    expect(page.get_by_role("alert")).to_contain_text("Input: Expected a number")
    expect(page.get_by_role("textbox", name="x[1]")).to_have_value("0.05")
    page_errors.clear()


def test_practice_mode_hides_each_value_until_answered(page):
    click_button(open_backprop_lab(page), "Practice")
    status = page.locator("#working [role=status]")
    fill_field(page, "a₁[1]", "-0.3775")
    expect(status).to_contain_text("sign")
    fill_field(page, "a₁[1]", "0.4")
    expect(status).to_contain_text("Not yet")
    assert not re.search("0.3775|0.2983|0.0004385", page.locator("main").inner_text())
    fill_field(page, "a₁[1]", "0.378")
    expect(page.locator("#diagram")).to_contain_text("0.3775")
    click_button(page, "Show answer")
    expect(page.get_by_role("textbox", name="a₁[2]")).to_be_focused()


def test_playground_point_opens_in_backprop_lab(page):
    data = "(name:inline,x:[[-1,-1],[0,0],[1,1]],y:[0,1,0])"
    canvas = open_lab(page, f"/#data={data}").locator("#boundary canvas")
    box = canvas.bounding_box()
    canvas.click(position={"x": box["width"] / 2 + 10, "y": box["height"] / 2 - 6})
    with page.context.expect_page() as page_info:
        page.get_by_role("link", name="Follow this point").click()
    expect(page_info.value.get_by_label("Layer sizes")).to_have_value("2-8-8-8-1")
    expect(page_info.value.get_by_role("textbox", name="y[1]")).to_have_value("1")


def test_playground_point_is_selectable_with_keyboard(page):
    data = "(name:inline,x:[[-1,-1],[0,0],[1,1]],y:[0,1,0])"
    open_lab(page, f"/#data={data}").locator("#boundary canvas").press("ArrowRight")
    expect(page.get_by_role("link", name="Follow this point")).to_be_focused()
    with page.context.expect_page() as page_info:
        page.keyboard.press("Enter")
    expect(page_info.value.get_by_role("textbox", name="y[1]")).to_have_value("1")
