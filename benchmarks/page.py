"""The playground in Chromium at Max: scripts/benchmark page [--seconds 5]

Every measurement is read from the page, so it includes the server, the socket and rendering.
"""

import statistics
from typing import Any

import typer
from playwright.sync_api import Page, sync_playwright

from benchmarks.networks import build_network_spec
from benchmarks.page_instrumentation import instrument_page, open_spec, play_at_max
from benchmarks.report import report_metric
from tests.helpers.server import Server, require_chromium, run_server

TARGETS = {"4-2": ((4, 2), 600), "six layers of 8": ((8,) * 6, 220)}  # widths, epochs/s
SEEDS = range(10)

READ_COUNTERS_SCRIPT = """() => ({
  seconds: performance.now() / 1000,
  epochs: Number(document.querySelector("[data-testid=epoch]").textContent.replace(/\\D/g, "")),
  frames: window.renderCount,
})"""


def start_training(page: Page, server: Server, spec: dict[str, Any]) -> None:
    open_spec(page, server, "/", spec)
    page.wait_for_function("() => window.renderCount && window.Plotly")
    play_at_max(page)


def measure_rates(page: Page, seconds: float) -> tuple[float, float]:
    """Return (displayed epochs per second, rendered frames per second)."""
    page.wait_for_timeout(1000)
    initial_counters = page.evaluate(READ_COUNTERS_SCRIPT)
    page.wait_for_timeout(1000 * seconds)
    deltas = {
        name: value - initial_counters[name] for name, value in page.evaluate(READ_COUNTERS_SCRIPT).items()
    }
    return deltas["epochs"] / deltas["seconds"], deltas["frames"] / deltas["seconds"]


def measure_time_to_accuracy(page: Page) -> float:
    """Return the seconds from the click on Play until the page shows 95% test accuracy.

    Returns infinity after a timeout of 3 s.
    """
    page.wait_for_function("() => window.solvedTime || performance.now() > window.clickTime + 3000")
    return float(page.evaluate("() => ((window.solvedTime ?? Infinity) - window.clickTime) / 1000"))


def main(seconds: float = 5, workers: int = 2) -> None:
    with run_server("--workers", str(workers)) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require_chromium())
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        instrument_page(page, "boundary", target_accuracy=0.95)

        for name, (widths, target) in TARGETS.items():
            start_training(page, server, build_network_spec(widths))
            epochs_per_second, frames_per_second = measure_rates(page, seconds)
            page.get_by_role("button", name="Pause", exact=True).click()
            report_metric(f"{name}, displayed", epochs_per_second, "epochs/s", at_least=target)
            report_metric(f"{name}, rendered", frames_per_second, "frames/s", at_least=30)

        durations = []
        for seed in SEEDS:
            start_training(page, server, {"kind": "network", "seed": seed})
            durations.append(measure_time_to_accuracy(page))
            page.get_by_role("button", name="Pause", exact=True).click()
        print("first screen, seconds to 95% by seed:", *(f"{duration:.2f}" for duration in durations))
        report_metric("first screen, median time to 95%", statistics.median(durations), "s", at_most=1)
        report_metric(
            "first screen, solved within a second",
            sum(duration < 1 for duration in durations),
            "seeds",
            at_least=9,
        )


if __name__ == "__main__":
    typer.run(main)
