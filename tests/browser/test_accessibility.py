"""Checks for every page: WCAG 2.2 AA, canvas labels, keyboard access and no external requests."""

import pytest
from playwright.sync_api import expect

from glassnet.app.web.pages import PAGES
from tests.browser.page_helpers import open_page, wait_until_synced
from tests.helpers.server import ROOT, TEACHER_KEY, require_dependency

EXTRA_PATHS = [
    "/join",
    "/teach",
    "/docs",
    "/lessons/momentum",
    "/#data=(name:penguins)",
    "/#data=(name:drawn_points)",
]
PATHS = [page.path for page in PAGES] + EXTRA_PATHS
DEVICE_PROFILES = {
    "laptop": {},
    "dark phone in Chinese": {
        "viewport": {"width": 390, "height": 800},
        "color_scheme": "dark",
        "locale": "zh",
    },
}
AXE_AUDIT_SCRIPT = """async () => {
  const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
  const { violations } = await axe.run({ runOnly, iframes: false });
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}`));
}"""
UNLABELED_CANVASES_SCRIPT = """() => [...document.querySelectorAll("canvas")]
  .filter((canvas) => canvas.checkVisibility() && !canvas.closest("[aria-label], [aria-hidden=true]"))
  .map((canvas) => canvas.parentElement.outerHTML.slice(0, 80))"""
ANIMATION_COUNT_SCRIPT = (
    "() => document.getAnimations().filter((animation) => animation.effect.getTiming().duration > 0).length"
)

pytestmark = pytest.mark.slow


def find_accessibility_violations(page):
    axe_path = ROOT / "node_modules/axe-core/axe.min.js"
    page.evaluate(
        require_dependency(axe_path if axe_path.exists() else None, "axe-core: run npm ci").read_text("utf-8")
        + "; 0"
    )
    return page.evaluate(AXE_AUDIT_SCRIPT) + page.evaluate(UNLABELED_CANVASES_SCRIPT)


@pytest.mark.parametrize("profile", DEVICE_PROFILES)
@pytest.mark.parametrize("path", PATHS)
def test_page_is_accessible_and_makes_no_external_requests(new_page, server, path, profile):
    page, requested_urls = new_page(reduced_motion="reduce", **DEVICE_PROFILES[profile]), []
    page.on("request", lambda request: requested_urls.append(request.url))
    policy = open_page(page, path).headers["content-security-policy"]
    assert policy.startswith("default-src 'self'; style-src")  # forbids inline scripts
    assert find_accessibility_violations(page) == []
    assert page.evaluate(ANIMATION_COUNT_SCRIPT) == 0
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")
    assert [url for url in requested_urls if not url.startswith((server.url, "data:", "blob:"))] == []


@pytest.mark.parametrize(
    ("buttons", "content_selector"),
    [
        (["Share"], "#share input"),
        (["Export"], "#export-forms"),
        (["Sweep"], "#ranking tbody tr"),
        (["Custom", "Penguins", "Columns…"], "#tables tbody tr"),
    ],
)
def test_dialogs_opened_with_keyboard_are_accessible(playground, buttons, content_selector):
    for name in buttons:
        button = playground.get_by_role("button", name=name, exact=True)
        expect(button).to_be_enabled()
        button.press("Enter")
        wait_until_synced(playground)
    playground.locator(content_selector).first.wait_for()
    playground.wait_for_function(f"() => ({ANIMATION_COUNT_SCRIPT})() === 0")
    assert find_accessibility_violations(playground) == []


def test_teacher_room_page_is_accessible(page):
    page.request.post("/api/session", data={"key": TEACHER_KEY})
    room = page.request.post("/api/rooms", data={"name": "Audited"}).json()
    page.goto(f"/teach#{room['id']}", wait_until="networkidle")
    violations = find_accessibility_violations(page)
    page.request.delete(f"/api/rooms/{room['id']}")
    assert violations == []
