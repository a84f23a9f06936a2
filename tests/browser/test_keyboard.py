"""Every page is usable with the keyboard alone."""

import pytest
from playwright.sync_api import expect

from glassnet.app.web.pages import PAGES
from tests.browser.page_helpers import get_visualization_request, open_lab, open_page, wait_for_route
from tests.helpers.server import TEACHER_KEY

RECORD_LISTENERS_SCRIPT = """
  const listen = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    if (["click", "pointerdown"].includes(type)) this.hasPointerListener = true;
    return listen.call(this, type, ...rest);
  };
"""
RECORD_FOCUS_SCRIPT = """() => {
  const element = document.activeElement;
  if (element.wasFocused || element === document.body) return "cycle complete";
  element.wasFocused = true;
  const hasFocusRing = (node) => node && getComputedStyle(node).outlineStyle !== "none";
  return hasFocusRing(element) || hasFocusRing(element.parentElement) ? "" : element.outerHTML.slice(0, 100);
}"""
UNREACHED_ELEMENTS_SCRIPT = """(exemptSelector) => [...document.querySelectorAll("body *")]
  .filter((element) => element.hasPointerListener || element.onclick || element.onpointerdown
    || element.matches("a[href], button, input, select, summary, textarea"))
  .filter((element) => element.checkVisibility({ visibilityProperty: true }))
  .filter((element) => !element.matches(`:disabled, ${exemptSelector}`))
  .filter((element) => ![element, ...element.querySelectorAll("*")].some((part) => part.wasFocused))
  .map((element) => element.outerHTML.slice(0, 100))"""
# Elements that Tab need not reach, each with the reason or the keyboard alternative.
EXEMPT_SELECTORS = {
    ".node, .number-grid input": "one tab stop for the group, then the arrow keys",
    "canvas.links": "Enter on a unit lists its weights",
    "#diagram canvas": "the menu of weights",
    "#unrolled canvas, #gradient canvas": "the sliders for step and unit",
    ".cards button": "reachable, but recreated when focus selects a path",
    "span[data-table]": "not interactive: no setting computes these",
    "#fit canvas": "the sliders for w and b",
    ".js-plotly-plot *, .js-plotly-plot": "hovering only repeats the numbers",
    ".ground canvas, #landscape canvas, #geometry canvas, #single canvas": "a tab stop only in 3-D",
}

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "path", [page.path for page in PAGES] + ["/join", "/teach", "/#data=(name:penguins)"]
)
def test_tab_reaches_every_clickable_element_with_visible_focus(page, path):
    page.add_init_script(RECORD_LISTENERS_SCRIPT)
    open_page(page, path)
    page.locator(".site-header a").first.focus()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Tab")
    missing_focus_rings = []
    while (element_html := page.evaluate(RECORD_FOCUS_SCRIPT)) != "cycle complete":
        missing_focus_rings += [element_html] if element_html else []
        page.keyboard.press("Tab")
    assert (missing_focus_rings, page.evaluate(UNREACHED_ELEMENTS_SCRIPT, ", ".join(EXEMPT_SELECTORS))) == (
        [],
        [],
    )


def test_digit_can_be_drawn_with_arrow_keys(page):
    pad = open_lab(page, "/images#data=(name:digits)").get_by_label("A pad to draw on")
    for key in ["ArrowUp"] * 2 + ["Shift+ArrowDown"] * 3 + ["ArrowLeft", "Shift+ArrowRight"]:
        pad.press(key)
    assert get_visualization_request(page, "features")["strokes"] == [
        [[50, 30], [50, 40], [50, 50], [50, 60]],
        [[40, 60], [50, 60]],
    ]
    expect(page.locator(".truth")).to_contain_text("Your drawing")


def test_form_is_disabled_until_script_loads(page):
    pending_routes = []
    page.route("**/js/pages/*", lambda route: pending_routes.append(route))
    page.goto("/teach", wait_until="commit")
    page.get_by_label("Teacher's key").fill(TEACHER_KEY)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign in")).to_be_disabled()
    wait_for_route(page, pending_routes).continue_()
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
