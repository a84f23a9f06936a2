"""Importing custom data and exporting results in the browser."""

import json
import subprocess
import sys

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.app.test_tf_playground_import import DIVERGING_LINK_INDEX, LINKS
from tests.browser.page_helpers import (
    click_button,
    get_recording,
    get_run,
    get_spec,
    get_visualization,
    open_lab,
    train_to_epoch,
    wait_until_synced,
)
from tests.core.tables.fixtures import INJECTION_STRINGS, NONSTANDARD_CSV, STANDARD_CSV, format_csv
from tests.helpers.server import TIMEOUT_SECONDS, wait_until

pytestmark = pytest.mark.slow


def choose_file(page, content):
    click_button(page, "Upload")
    page.locator("[type=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content})


def test_nonstandard_csv_uploads_trains_and_predicts(playground):
    choose_file(playground, NONSTANDARD_CSV)
    dialog = playground.get_by_role("dialog")
    expect(dialog).to_contain_text("60 rows · 5 inputs · columns with imputed values: 1")
    expect(dialog).to_contain_text("Flower survey")
    expect(dialog.get_by_role("group", name="id", exact=True).get_by_label("Input")).not_to_be_checked()
    click_button(playground, "Use this table")
    train_to_epoch(playground, 120)
    expect(playground.locator("#boundary h2")).to_contain_text("slice")
    expect(playground.locator("#verdicts")).to_contain_text("Accuracy 100.0%")
    for length, kind in ("4,4", "lily"), ("1.3", "rose"):
        playground.locator("#predict").get_by_label("Länge").fill(length)
        expect(playground.locator("#predict strong")).to_contain_text(kind)
    playground.get_by_label("Y-axis column").select_option("colour")
    wait_until(lambda: get_visualization(playground, "points").info["names"][1] == "colour")
    click_button(playground, "Share")
    expect(playground.locator("#share")).to_contain_text("only you can open it")


def test_ambiguous_cell_is_reported_and_resolved_with_one_click(playground, page_errors):
    choose_file(playground, STANDARD_CSV.replace(b"2.8,", b"about 3,", 1))
    expect(playground.get_by_role("alert").filter(has_text="Row 3, column “Länge”")).to_be_visible()
    click_button(playground, "Missing values")
    expect(playground.get_by_role("dialog")).to_contain_text("columns with imputed values: 2")
    page_errors.clear()


def test_column_names_are_escaped_in_page_and_copied_code(playground, server):
    choose_file(
        playground,
        format_csv(
            [INJECTION_STRINGS, *([k, k % 5, k % 3, INJECTION_STRINGS[k % 2]] for k in range(5, 30))]
        ).encode(),
    )
    expect(playground.locator("#tables th strong")).to_have_text(INJECTION_STRINGS)
    click_button(playground, "Use this table")
    expect(playground.locator("#predict label span")).to_have_text(INJECTION_STRINGS[:3])
    assert playground.locator("img[src=x]").count() == 0

    click_button(playground, "Step")
    click_button(playground, "Export")
    outputs = []
    for name, program in ("curl", "sh"), ("Python", sys.executable):
        click_button(playground, f"Copy as {name}")
        code = playground.get_by_label("Code", exact=True).input_value()
        outputs.append(
            subprocess.check_output([program, "-c", code], timeout=TIMEOUT_SECONDS, env={}, text=True)
        )
    loss = get_run(playground)["metrics"]["train_loss"]
    assert json.loads(outputs[0])["metrics"]["train_loss"] == loss
    assert str(loss) in outputs[1]


def test_points_can_be_drawn_and_erased_during_training(playground):
    def draw_stroke():
        box = playground.locator(".drawing-canvas").bounding_box()
        playground.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 20)
        playground.mouse.down()
        playground.mouse.move(box["x"] + 0.7 * box["width"], box["y"] + 20)
        playground.mouse.up()
        return get_spec(playground)["data"]["points"]

    for name in "Draw data", "Play", "2":
        click_button(playground, name)
    initial_points = get_spec(playground)["data"]["points"]
    new_points = draw_stroke()[len(initial_points) :]
    assert len(new_points) > 8
    assert all(x2 > 5 and label == 2 for _x1, x2, label in new_points)
    click_button(playground, "Erase")
    assert not any(point in new_points for point in draw_stroke())
    assert get_run(playground)["state"] == "playing"
    assert len(get_recording(playground).setup["marks"]) == 2


def test_png_and_pytorch_script_can_be_downloaded(playground):
    with playground.expect_download() as download_info:
        playground.locator("#boundary").get_by_role("button", name="PNG").click()
    image = Image.open(download_info.value.path()).convert("RGB")
    assert image.width == pytest.approx(3 * playground.locator("#boundary").bounding_box()["width"], abs=3)
    # counts orange pixels
    assert sum(red > 200 > 80 > blue for red, _green, blue in image.get_flattened_data()) > 2000
    click_button(playground, "Export")
    with playground.expect_download() as download_info:
        playground.get_by_role("button", name="PyTorch script").click()
    assert "nn.Sequential(" in download_info.value.path().read_text()


def test_tf_playground_link_opens_with_hidden_controls(page):
    open_lab(page, "/#" + LINKS[4].partition("#")[2])
    for visit_index in range(2):
        assert get_spec(page)["penalty"]["l1"] == 0.01
        expect(page.get_by_role("textbox", name="Learning rate")).to_be_visible()
        for name in "Batch size", "Noise", "Add a layer":
            expect(page.get_by_label(name).first).to_be_hidden()
        if not visit_index:
            expect(page.locator("#notices")).to_contain_text("ignored: discretize")
        url = page.url
        page.goto("about:blank")
        open_lab(page, url)


def test_pasted_link_that_diverges_shows_diagnosis(playground):
    playground.context.grant_permissions(["clipboard-read", "clipboard-write"])
    playground.evaluate("(link) => navigator.clipboard.writeText(link)", LINKS[DIVERGING_LINK_INDEX])
    with playground.expect_event("load"):
        playground.keyboard.press("Control+V")
    expect(playground.get_by_role("textbox", name="Batch size")).to_have_value("30")
    wait_until_synced(playground).get_by_role("button", name="Play").click()
    expect(playground.locator("#health")).to_contain_text("iverged")


def test_only_embedded_lab_can_be_framed_by_another_site(page, start_server, tmp_path, page_errors):
    server = start_server("--public-url", "http://classroom.test:8000", "--open-to-all")
    paths = "/?embed&hide=compare,curves", "/teach?embed", "/"
    slides = tmp_path / "slides.html"
    slides.write_text(
        "".join(f'<iframe width=1200 height=700 src="{server.url}{path}"></iframe>' for path in paths)
    )
    page.goto(slides.as_uri())
    lab, *blocked_frames = (page.frame_locator("iframe").nth(k) for k in range(3))
    expect(lab.locator("[data-metric=test_loss]")).not_to_have_text("–")
    lab.get_by_role("button", name="Step", exact=True).click()
    expect(lab.get_by_test_id("epoch")).to_have_text("1")
    for selector in ".site-header", "#compare", "#curves":
        expect(lab.locator(selector)).to_be_hidden()
    assert [frame.locator("main").count() for frame in blocked_frames] == [0, 0]
    page.close()  # close the page before its server stops
    assert [
        error for error in page_errors if "frame-ancestors" not in error and "autofocus" not in error
    ] == []
    page_errors.clear()


def test_drawing_from_curve_tab_selects_drawn_curve(playground):
    for name in "1-D regression", "Draw data":
        click_button(playground, name)
    wait_until(lambda: get_spec(playground)["data"]["name"] == "drawn_curve")
    expect(playground.get_by_role("button", name="Draw a curve")).to_have_attribute("aria-pressed", "true")


def test_touch_draws_without_scrolling(new_page):
    page = new_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    initial_points = get_spec(open_lab(page, "/#data=(name:drawn_points)"))["data"]["points"]
    page.locator(".drawing-canvas").scroll_into_view_if_needed()
    box, scroll_y = page.locator(".drawing-canvas").bounding_box(), page.evaluate("scrollY")
    cdp_session = page.context.new_cdp_session(page)
    for kind, y_fraction in ("touchStart", 0.7), ("touchMove", 0.5), ("touchMove", 0.3), ("touchEnd", None):
        points = (
            [{"x": box["x"] + box["width"] / 2, "y": box["y"] + y_fraction * box["height"]}]
            if y_fraction
            else []
        )
        cdp_session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    wait_until(lambda: len(get_spec(page)["data"]["points"]) > len(initial_points) + 5)
    assert page.evaluate("scrollY") == scroll_y
