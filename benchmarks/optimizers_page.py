"""The optimizers lab in Chromium, with all seven optimizers: scripts/benchmark optimizers_page
[--seconds 5]
"""

import typer
from playwright.sync_api import sync_playwright

from benchmarks.page import measure_rates
from benchmarks.report import report_metric
from tests.helpers.server import require_chromium, run_server

SURFACES = "saddle", "sigmoid_neuron", "rosenbrock"
SPEEDS = "60 steps/s", "Max"

# The contour plot may skip frames under load, so count its renders. Each render starts with a context reset.
INSTRUMENTATION_SCRIPT = """() => {
  const context = document.querySelector(".map canvas").getContext("2d");
  window.renderCount = 0;
  context.reset = () => {
    window.renderCount++;
    CanvasRenderingContext2D.prototype.reset.call(context);
  };
}"""


def main(seconds: float = 5, workers: int = 2) -> None:
    with run_server("--workers", str(workers)) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require_chromium())
        for surface in SURFACES:
            for speed in SPEEDS:
                page = browser.new_page(viewport={"width": 1366, "height": 768})
                page.goto(f"{server.url}/optimizers#surface=(name:{surface})")
                page.locator("#losses .js-line").first.wait_for(state="attached")
                page.get_by_role("button", name="Add all", exact=True).click()
                page.locator("#standings tbody tr").nth(6).wait_for()
                page.evaluate(INSTRUMENTATION_SCRIPT)
                page.get_by_label("Speed", exact=True).select_option(label=speed)
                page.get_by_role("button", name="Play", exact=True).click()
                steps_per_second, frames_per_second = measure_rates(page, seconds)
                page.close()
                report_metric(f"{surface} at {speed}, displayed", steps_per_second, "steps/s")
                report_metric(f"{surface} at {speed}, rendered", frames_per_second, "frames/s", at_least=30)


if __name__ == "__main__":
    typer.run(main)
