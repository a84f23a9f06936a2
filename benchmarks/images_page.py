"""The images lab in Chromium at Max: scripts/benchmark images_page [--seeds 3]

Time is measured from the click on Play until the page shows the target accuracy, so it includes all
visualizations.
"""

import statistics

import typer
from playwright.sync_api import Page, sync_playwright

from benchmarks.page_instrumentation import instrument_page, play_at_max
from benchmarks.report import report_metric
from tests.helpers.server import require_chromium, run_server

TARGETS = {"mnist": (0.95, 5), "fashion": (0.85, 30)}  # test accuracy, seconds


def measure_time_to_accuracy(page: Page, url: str, timeout: float) -> float:
    """Return the seconds from the click on Play until the page shows the target accuracy, or infinity if that
    takes longer than `timeout` seconds.
    """
    page.goto("about:blank")
    page.goto(url)
    page.locator("#transport[data-settled=true]").wait_for()
    page.wait_for_function("() => window.renderCount && window.Plotly")
    play_at_max(page)
    is_done_script = "(timeout) => window.solvedTime || performance.now() > window.clickTime + 1000 * timeout"
    page.wait_for_function(is_done_script, arg=timeout, timeout=0)
    return float(page.evaluate("() => ((window.solvedTime ?? Infinity) - window.clickTime) / 1000"))


def main(seeds: int = 3, workers: int = 2) -> None:
    with run_server("--workers", str(workers)) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require_chromium())
        for dataset_name, (target_accuracy, max_seconds) in TARGETS.items():
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            instrument_page(page, "mistakes", target_accuracy=target_accuracy)
            urls = [f"{server.url}/images#data=(name:{dataset_name})&seed={seed}" for seed in range(seeds)]
            durations = [measure_time_to_accuracy(page, url, 2 * max_seconds) for url in urls]
            page.goto("about:blank")  # releases the run
            page.close()
            print(
                f"{dataset_name}, seconds to {target_accuracy:.0%} by seed:",
                *(f"{duration:.2f}" for duration in durations),
            )
            report_metric(
                f"{dataset_name}, median time to {target_accuracy:.0%}",
                statistics.median(durations),
                "s",
                at_most=max_seconds,
            )


if __name__ == "__main__":
    typer.run(main)
