"""Smoke test of every lab. The slow tests cover each lab's behavior."""

import pytest

from glassnet.app.web.pages import PAGES

HAS_RENDERED_CANVAS_SCRIPT = """() =>
  [...document.querySelectorAll("main .panel:not(.side *) canvas")].some((canvas) =>
  canvas.getContext("2d").getImageData(0, 0, canvas.width || 1, canvas.height || 1).data.some(Boolean))"""
PATHS_WITHOUT_CANVAS = "/lessons", "/architectures/resnet18"  # the ResNet-18 weights are not installed


@pytest.mark.parametrize("path", [page.path for page in PAGES if page.path not in PATHS_WITHOUT_CANVAS])
def test_lab_renders_canvas_without_errors(page, path):
    page.goto(path)
    page.wait_for_function(HAS_RENDERED_CANVAS_SCRIPT)
    assert page.locator("#notices [role=alert]").count() == 0
