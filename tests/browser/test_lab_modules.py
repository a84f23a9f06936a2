"""Comparisons use the sweep parameters and thumbnails that a lab's `index.ts` exports."""

import pytest
from playwright.sync_api import expect

from tests.browser.page_helpers import click_button
from tests.helpers.server import wait_until

HAS_RENDERED_PIXELS_SCRIPT = """(canvas) =>
  canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"""

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("path", "expected_label"), [("/autoencoders", "Latent size"), ("/memory/recurrent", "Recurrent layer")]
)
def test_sweep_menu_lists_the_labs_own_parameters(page, path, expected_label):
    page.goto(f"{path}#target=(epoch:1)")
    click_button(page, "Sweep")
    menu = page.get_by_role("combobox", name="Vary", exact=True)
    expect(menu.get_by_role("option", name=expected_label, exact=True)).to_have_count(1)


@pytest.mark.parametrize("path", ["/autoencoders", "/images"])
def test_comparison_cell_is_drawn_for_a_run_without_a_decision_boundary(page, path):
    page.goto(f"{path}#runs=[(data:(name:mnist),seed:1),(data:(name:mnist),seed:2)]")
    wait_until(lambda: page.locator("#members canvas").last.evaluate(HAS_RENDERED_PIXELS_SCRIPT))


def test_comparison_uses_the_lab_modules_of_its_runs_on_a_page_of_another_kind(page):
    encoded_member = "kind:autoencoder,data:(name:mnist)"
    page.goto(f"/#own=(seed:1)&runs=[({encoded_member},seed:1),({encoded_member},seed:2)]")
    wait_until(lambda: page.locator("#members canvas").last.evaluate(HAS_RENDERED_PIXELS_SCRIPT))
