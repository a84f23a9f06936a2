"""The labs that have no run, through Python and REST: scripts/benchmark stateless_labs"""

from collections.abc import Callable
from functools import partial
from timeit import timeit
from typing import Any

from glassnet.core.labs.architectures.summary import summarize_architecture
from glassnet.core.labs.backprop.config import BackpropConfig
from glassnet.core.labs.backprop.trace import trace_backprop
from glassnet.core.labs.convolution.window_operation import WindowConfig, convolve
from glassnet.core.labs.hopfield.capacity import CapacityConfig, measure_capacity
from glassnet.core.labs.neurons.boolean import TruthTable, analyze_truth_table
from tests.helpers.server import Server, run_server

EDGE_KERNEL = [[1, 0, -1]] * 3
PYTHON_HANDLERS: dict[str, Callable[[Any], object]] = {
    "boolean": lambda body: analyze_truth_table(TruthTable(**body)),
    "backprop": lambda body: trace_backprop(BackpropConfig(**body)),
    "convolve": lambda body: convolve(WindowConfig(**body)),
    "architectures": lambda body: summarize_architecture(body["name"]),
    "capacity": lambda body: measure_capacity(CapacityConfig(**body)),
}
CASES: list[tuple[str, str, dict[str, Any]]] = [
    ("boolean", "2 inputs", {"table": [0, 1, 1, 0]}),
    ("boolean", "4 inputs", {"table": [0, 1, 1, 0] * 4}),
    ("backprop", "2-2-2", {"preset": "mazur"}),
    ("convolve", "5×5", {"input": [[1, 2, 3, 4, 5]] * 5, "kernel": EDGE_KERNEL}),
    ("convolve", "128×128", {"input": [list(range(128))] * 128, "kernel": EDGE_KERNEL}),
    ("architectures", "AlexNet", {"name": "alexnet"}),
    ("architectures", "GoogLeNet", {"name": "googlenet"}),
    ("capacity", "100 units", {"seed": 0}),
    ("capacity", "500 units", {"units": 500, "seed": 0}),
]


def post_request(server: Server, route: str, body: Any) -> None:
    server.api.post(f"/api/{route}", json=body).raise_for_status()


def measure_min_seconds(handler: Callable[[Any], object], body: dict[str, Any]) -> float:
    """Time five calls. If `body` has a seed, each call uses a different one, to avoid cache hits."""
    bodies = [body | {"seed": seed} if "seed" in body else body for seed in range(5)]
    return min(timeit(partial(handler, request_body), number=1) for request_body in bodies)


def main() -> None:
    print(f"{'milliseconds, best of 5':<28}{'Python':>9}{'REST':>9}")
    with run_server() as server:
        for route, size_label, body in CASES:
            durations = [
                measure_min_seconds(handler, body)
                for handler in (PYTHON_HANDLERS[route], partial(post_request, server, route))
            ]
            print(
                f"{route + ', ' + size_label:<28}"
                + "".join(f"{1000 * duration:9.1f}" for duration in durations),
                flush=True,
            )


if __name__ == "__main__":
    main()
