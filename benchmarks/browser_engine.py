"""The browser engine in Chromium, over plain HTTP: scripts/benchmark browser_engine [--networks 6]

The networks are the first ones that the simulated students of the classroom benchmarks use.
"""

import statistics
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

import typer
from playwright.sync_api import Page, sync_playwright

from benchmarks.networks import build_student_spec
from benchmarks.page import measure_rates
from benchmarks.page_instrumentation import encode_fragment, instrument_page, play_at_max
from benchmarks.report import report_metric
from tests.helpers.server import Server, find_free_port, require_chromium, run_server

START_COUNT = 3
ENGINE_TIMEOUT_MS = 120_000
# The page requests 60 epochs/s. The epoch counter is read between two frames, hence the margin.
MIN_EPOCHS_PER_SECOND = 59


def get_launch_options() -> dict[str, Any]:
    flags = ["--host-resolver-rules=MAP classroom.test 127.0.0.1", "--no-proxy-server"]
    return {"executable_path": require_chromium(), "args": flags}


def open_in_browser_engine(page: Page, server: Server) -> float:
    """Return the seconds from the server's first frame until the browser engine's first frame."""
    page.goto("about:blank")
    page.goto(f"http://classroom.test:{server.port}/?engine=browser")
    page.locator("#transport[data-settled=true]").wait_for()
    start_time = monotonic()
    page.wait_for_function("() => document.querySelector('[data-engine=browser]')", timeout=ENGINE_TIMEOUT_MS)
    return monotonic() - start_time


def main(networks: int = 6, seconds: float = 3) -> None:
    port = find_free_port()
    flags = "--public-url", f"http://classroom.test:{port}", "--open-to-all"
    with (
        run_server(*flags, port=port) as server,
        sync_playwright() as playwright,
        TemporaryDirectory() as profile,
    ):
        # An incognito context caches only in memory, where the largest files do not fit.
        context = playwright.chromium.launch_persistent_context(profile, **get_launch_options())
        page = context.new_page()
        instrument_page(page, "boundary")
        report_metric("ready, empty cache", open_in_browser_engine(page, server), "s")
        warm_seconds = [open_in_browser_engine(page, server) for _ in range(START_COUNT)]
        report_metric("ready, warm cache, median", statistics.median(warm_seconds), "s", at_most=5)

        play_at_max(page)
        epoch_rate, frame_rate = measure_rates(page, seconds)
        report_metric("first screen at Max", epoch_rate, "epochs/s", at_least=120)
        report_metric("first screen at Max", frame_rate, "frames/s")

        page.get_by_label("Speed", exact=True).select_option("60")
        for index in range(networks):
            spec = build_student_spec(index, seed=index)
            page.evaluate("fragment => location.hash = fragment", encode_fragment(spec))
            epoch_rate, frame_rate = measure_rates(page, seconds)
            *__, activation = (layer["type"] for layer in spec["layers"])
            label = f"{'-'.join(str(layer['units']) for layer in spec['layers'][::2])} {activation}"
            report_metric(label, epoch_rate, "epochs/s", at_least=MIN_EPOCHS_PER_SECOND)
            report_metric(label, frame_rate, "frames/s", at_least=20)


if __name__ == "__main__":
    typer.run(main)
