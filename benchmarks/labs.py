"""Training speed of each lab through Python, REST, the WebSocket and the page: scripts/benchmark labs

Reports steps per second over about one second, or until the run finishes. The socket and the page play at Max
with the lab's visualizations. The page's rendered frames per second are in parentheses.
"""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1")  # as in a worker; read once, when NumPy loads

from time import perf_counter
from typing import Any

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.networks import build_network_spec
from benchmarks.page_instrumentation import instrument_page, open_spec
from benchmarks.students import CNN_SPEC
from glassnet.core import Run
from glassnet.core.optimizers import Optimizer
from tests.helpers.server import Server, require_chromium, run_server

RawSpec = dict[str, Any]

MEASUREMENT_SECONDS = 1.0
BASE_NETWORK_SPEC = build_network_spec([8, 8])
ROSENBROCK = {"kind": "surface", "surface": {"name": "rosenbrock"}}
OPTIMIZER_SPECS = [
    ROSENBROCK | {"optimizer": {"type": name, "learning_rate": 1e-4}} for name in Optimizer.get_variants()
]
CITIES = np.random.default_rng(0).random((20, 2)).tolist()


def build_sequence_spec(layer_type: str, length: int) -> RawSpec:
    data = {"name": "first_bit", "length": length}
    return {"kind": "network", "data": data, "layers": [{"type": layer_type, "units": 16}]}


CASES: dict[str, tuple[str, RawSpec]] = {
    "playground, 8-8": ("/", BASE_NETWORK_SPEC),
    "  batch of 1": ("/", BASE_NETWORK_SPEC | {"batch_size": 1}),
    "  full batch": ("/", BASE_NETWORK_SPEC | {"batch_size": 250}),
    "  20 layers": ("/", build_network_spec([8] * 20)),
    "  256-256": ("/", build_network_spec([256, 256])),
    "  5,000 points": ("/", BASE_NETWORK_SPEC | {"data": {"name": "circle", "size": 5000}}),
    "  penguins": ("/", {"kind": "network", "data": {"name": "penguins"}}),
    "optimizers, all seven": ("/optimizers", {"kind": "comparison", "runs": OPTIMIZER_SPECS}),
    "perceptron, XOR": ("/neurons/perceptron", {"kind": "perceptron", "data": {"name": "xor", "size": 40}}),
    "  5,000 points ": ("/neurons/perceptron", {"kind": "perceptron", "data": {"name": "xor", "size": 5000}}),
    "autoencoder, digits": ("/autoencoders", {"kind": "autoencoder"}),
    "  MNIST": ("/autoencoders", {"kind": "autoencoder", "data": {"name": "mnist", "standardize": False}}),
    "pretraining": ("/autoencoders/pretraining", {"kind": "pretraining"}),
    "images, digits": (
        "/images",
        {"kind": "network", "data": {"name": "digits"}, "layers": [{"type": "conv"}]},
    ),
    "  CNN on MNIST": ("/images", CNN_SPEC),
    "Hopfield": ("/memory", {"kind": "hopfield"}),
    "tour, 20 cities": ("/memory/tour", {"kind": "tour", "cities": CITIES}),
    "RNN, 10 steps": ("/memory/recurrent", build_sequence_spec("rnn", 10)),
    "  LSTM, 100 steps": ("/memory/recurrent", build_sequence_spec("lstm", 100)),
}

# Returns [steps per second, rendered frames per second].
PLAY_SCRIPT = """async (seconds) => {
  const [startTime, initialRenderCount] = [performance.now(), window.renderCount];
  document.querySelector("#transport [data-action=play]").click();
  while (performance.now() < startTime + 1000 * seconds && window.renderedRun.state !== "finished")
    await new Promise(requestAnimationFrame);
  const elapsedSeconds = (performance.now() - startTime) / 1000;
  const renderCount = window.renderCount - initialRenderCount;
  return [window.renderedRun.step / elapsedSeconds, renderCount / elapsedSeconds];
}"""


def measure_python_rate(spec: RawSpec) -> tuple[int, float]:
    """Return a step count that takes about MEASUREMENT_SECONDS, and the steps per second."""
    step_count = 10
    while True:
        run = Run(spec)
        start_time = perf_counter()
        completed_steps = run.train(steps=step_count).state.clock.step
        if (elapsed := perf_counter() - start_time) > MEASUREMENT_SECONDS / 2 or completed_steps < step_count:
            return completed_steps, completed_steps / elapsed
        step_count = int(step_count * min(20, MEASUREMENT_SECONDS / elapsed))


def measure_rest_rate(server: Server, spec: RawSpec, step_count: int) -> float:
    run_path = "/api/runs/" + server.api.post("/api/runs", json=spec).raise_for_status().json()["id"]
    start_time = perf_counter()
    completed_steps: int = server.api.post(f"{run_path}/train", json={"steps": step_count}).json()["step"]
    return completed_steps / (perf_counter() - start_time)


def measure_socket_rate(server: Server, spec: RawSpec) -> float:
    with server.subscribe(server.api.post("/api/runs", json=spec).json()["id"]) as subscriber:
        subscriber.receive_frame()
        start_time = perf_counter()
        subscriber.send("play", speed=None)
        last_frame = subscriber.wait_for_frame(
            lambda frame: (
                perf_counter() > start_time + MEASUREMENT_SECONDS or frame.run["state"] == "finished"
            )
        )
        rate: float = last_frame.run["step"] / (perf_counter() - start_time)
        subscriber.execute("pause")
    return rate


def measure_and_format_page_rate(page: Page, server: Server, path: str, spec: RawSpec) -> str:
    open_spec(page, server, path, spec)
    page.get_by_label("Speed", exact=True).select_option(label="Max")
    page.wait_for_timeout(1000)  # Plotly loads after the first frame, in the labs that use it
    rate, frame_rate = page.evaluate(PLAY_SCRIPT, 2 * MEASUREMENT_SECONDS)
    page.goto("about:blank")
    return f"{rate:9,.0f} ({frame_rate:.0f})"


def main() -> None:
    print(f"{'steps a second':<24}{'Python':>9}{'REST':>9}{'socket':>9}{'page':>9}")
    with run_server("--workers", "2") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require_chromium())
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        instrument_page(page)
        for name, (path, spec) in CASES.items():
            step_count, rate = measure_python_rate(spec)
            rates = rate, measure_rest_rate(server, spec, step_count), measure_socket_rate(server, spec)
            formatted_rates = "".join(f"{step_rate:9,.0f}" for step_rate in rates)
            print(
                f"{name:<24}{formatted_rates}{measure_and_format_page_rate(page, server, path, spec)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
