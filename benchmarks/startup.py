"""Startup time, time to first render, and idle CPU use: scripts/benchmark startup"""

import statistics
from time import perf_counter, sleep

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.classroom import get_cpu_seconds
from benchmarks.report import report_metric
from benchmarks.throttling_proxy import run_throttling_proxy
from tests.helpers.server import require_chromium, run_server

REPEAT_COUNT = 5
IDLE_SECONDS = 10
# The page writes its metrics in the animation frame that renders the first decision boundary, so their
# appearance marks the first render.
FIRST_RENDER_SCRIPT = """new MutationObserver(() => {
  if (/\\d/.test(document.querySelector(".scores dd")?.textContent))
    window.firstRenderTime ??= performance.now();
}).observe(document, { subtree: true, childList: true })"""


def open_uncached_page(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.add_init_script(FIRST_RENDER_SCRIPT)
    page.goto(url, wait_until="commit")
    page.wait_for_function("() => window.firstRenderTime", polling=200)
    return page


def report_idle_cpu(label: str, processes: list[psutil.Process]) -> None:
    initial_cpu_seconds = get_cpu_seconds(processes)
    sleep(IDLE_SECONDS)
    report_metric(
        label,
        100 * (get_cpu_seconds(processes) - initial_cpu_seconds) / IDLE_SECONDS,
        "% of a core",
        at_most=1,
    )


def main() -> None:
    durations = []
    for _ in range(REPEAT_COUNT):
        start_time = perf_counter()
        with run_server("--workers", "2"):
            durations.append(perf_counter() - start_time)
    report_metric("ready after the command, median", statistics.median(durations), "s", at_most=2)

    with run_server("--workers", "2") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require_chromium())
        for round_trip_ms in 2, 20:
            durations = []
            with run_throttling_proxy(server.port, 10e6, round_trip_ms / 1000) as url:
                for _ in range(REPEAT_COUNT):
                    with open_uncached_page(browser, url) as page:
                        durations.append(page.evaluate("firstRenderTime") / 1000)
            label = f"first render, 10 Mbit/s, {round_trip_ms} ms round trip"
            report_metric(label, statistics.median(durations), "s", at_most=0.7)

        with open_uncached_page(browser, server.url) as page:
            page.wait_for_timeout(5000)
            report_idle_cpu(
                "the server, with a paused page",
                [psutil.Process(server.process.pid), *server.list_descendants()],
            )
            chromium_processes = [
                process for process in psutil.Process().children(recursive=True) if "chrom" in process.name()
            ]
            report_idle_cpu("Chromium, with a paused page", chromium_processes)


if __name__ == "__main__":
    main()
