import pytest
from playwright.sync_api import expect

SMALL_INPUT_URL = "/convolution#input=[[1,2,3],[4,5,6],[7,8,9]]&kernel=[[1,0],[0,-2]]"


@pytest.fixture
def reduced_motion_page(new_page):
    return new_page(reduced_motion="reduce")


def locate_output_cells(page):
    return page.locator("#output .number-grid > span")


@pytest.mark.slow
def test_kernel_slides_automatically_unless_motion_is_reduced(page, reduced_motion_page):
    page.goto(SMALL_INPUT_URL)
    expect(page.locator("#working header")).to_contain_text("column 2")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    reduced_motion_page.goto(SMALL_INPUT_URL)
    expect(reduced_motion_page.locator("#working header")).to_contain_text("Row 1, column 1")
    expect(reduced_motion_page.get_by_role("button", name="Play")).to_be_visible()


def test_hover_or_arrow_keys_show_sum_of_products(reduced_motion_page):
    reduced_motion_page.goto(SMALL_INPUT_URL)
    locate_output_cells(reduced_motion_page).last.hover()
    expect(reduced_motion_page.locator(".sum")).to_have_text("5×1 + 6×0 + 8×0 + 9×(−2) = −13")
    reduced_motion_page.locator("#output .number-grid").press("ArrowUp")
    expect(reduced_motion_page.locator(".sum")).to_have_text("2×1 + 3×0 + 5×0 + 6×(−2) = −10")


def test_cell_edit_updates_output_and_url(reduced_motion_page):
    reduced_motion_page.goto(SMALL_INPUT_URL)
    for panel, value in ("input", "10"), ("kernel", "3"):
        cell = reduced_motion_page.locator(f"#{panel} input").first
        cell.fill(value)
        cell.press("Enter")
    expect(locate_output_cells(reduced_motion_page)).to_have_text(["20", "−6", "−4", "−3"])
    reduced_motion_page.reload()
    expect(locate_output_cells(reduced_motion_page).first).to_have_text("20")


@pytest.mark.slow
def test_formula_reports_stride_remainder(reduced_motion_page):
    reduced_motion_page.goto(SMALL_INPUT_URL)
    expect(reduced_motion_page.locator(".fit")).to_contain_text("fits evenly")
    reduced_motion_page.get_by_role("slider", name="Stride S").press("ArrowRight")
    expect(reduced_motion_page.locator(".fit")).to_contain_text("1 ÷ 2 leaves 1")
    expect(locate_output_cells(reduced_motion_page)).to_have_count(1)


@pytest.mark.slow
def test_output_follows_source_channel_and_operation_changes(reduced_motion_page):
    reduced_motion_page.goto("/convolution")
    shape = reduced_motion_page.locator("#output figcaption .note")
    reduced_motion_page.get_by_label("Source").select_option("coffee")
    expect(shape).to_have_text("94 × 94")
    reduced_motion_page.get_by_role("combobox", name="Input channels").select_option("3")
    reduced_motion_page.get_by_role("slider", name="Number of filters").press("ArrowRight")
    expect(shape).to_have_text("2 × 94 × 94")
    reduced_motion_page.get_by_label("Operation").select_option("max_pool")
    expect(shape).to_have_text("3 × 48 × 48")
    reduced_motion_page.get_by_label("Source").select_option("row")
    expect(locate_output_cells(reduced_motion_page)).to_have_text(["1", "2", "8", "8", "2", "9"])


@pytest.mark.slow
def test_lesson_challenge_is_solvable_with_visible_controls(reduced_motion_page):
    reduced_motion_page.goto("/lessons/sliding-filters")
    reduced_motion_page.locator("[name=reveal]").click()
    reduced_motion_page.locator("#challenge button").first.click()
    lab = reduced_motion_page.frame_locator("iframe:not(.loading)")
    expect(lab.locator("#input figcaption .note")).to_have_text("6 × 6")
    lab.get_by_role("slider", name="Kernel size F").press("ArrowLeft")
    lab.get_by_role("slider", name="Stride S").press("ArrowRight")
    expect(lab.locator("#kernel input")).to_have_count(4)
    for cell in lab.locator("#kernel input").all():
        cell.fill("0.25")
        cell.press("Enter")
    expect(locate_output_cells(lab)).to_have_text(["3", "7", "1", "2", "8", "3", "6", "2", "6"])
    with reduced_motion_page.expect_response("**/submissions*") as response_info:
        reduced_motion_page.locator("#challenge").get_by_role("button", name="Check").click()
    assert response_info.value.json()["passed"]
