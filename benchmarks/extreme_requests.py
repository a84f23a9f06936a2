"""Legal requests at the limits of docs/limits.md, for the bystander benchmark."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from tests.helpers.server import Server

MB = 2**20
JSON_HEADERS = {"Content-Type": "application/json"}
TANH = {"type": "tanh"}
NETWORK: dict[str, Any] = {"kind": "network"}
DEEP_NETWORK = NETWORK | {"layers": [{"units": 4}, TANH] * 100}
WIDE_NETWORK = NETWORK | {"layers": [{"units": 1000}] * 4 + [{"units": 990}], "dtype": "float64"}
CNN = NETWORK | {"data": {"name": "mnist"}, "layers": [{"type": "conv", "filters": 8, "size": 5}, TANH]}


def encode_json(document: Any) -> str:
    return json.dumps(document, separators=(",", ":"))


def build_inline_data(size_bytes: int, value: float = 1) -> dict[str, Any]:
    """The default `value` gives the most objects per byte."""
    pair_count = size_bytes // len(encode_json([[value, 2], [3, value], 0, 1]))  # a slight underestimate
    return {"name": "inline", "x": [[value, 2], [3, value]] * pair_count, "y": [0, 1] * pair_count}


def build_inline_spec(size_bytes: int, value: float = 1) -> dict[str, Any]:
    return NETWORK | {"data": build_inline_data(size_bytes, value), "layers": []}


def build_comparison(spec: dict[str, Any], run_count: int = 64, **changes: Any) -> dict[str, Any]:
    return {"kind": "comparison", "runs": [spec | changes] * run_count}


def build_timeline(spec: dict[str, Any], changes: list[dict[str, Any]], edit_count: int) -> dict[str, Any]:
    edits = [{"step": 1 + index, "changes": changes[index % len(changes)]} for index in range(edit_count)]
    return {"spec": spec, "edits": edits, "step": edit_count}


def create_csv(row_count: int, column_count: int, cell: str) -> bytes:
    rows = (f"{cell}{digit}," * (column_count - 1) + f"{digit % 2}\n" for digit in range(10))
    return "".join(rows).encode() * (row_count // 10)


def send_request(server: Server, method: str, path: str, document: Any = None) -> bytes:
    content = None if document is None else encode_json(document)
    response = server.api.request(method, path, content=content, headers=JSON_HEADERS, timeout=None)
    if response.is_error:
        raise RuntimeError(f"{method} {path} is not a legal request: {response.text}")
    return response.content


def post_json(path: str, build_document: Callable[[], Any], server: Server) -> None:
    send_request(server, "POST", path, build_document())


@contextmanager
def create_run(server: Server, document: Any, query: str = "") -> Iterator[str]:
    """Yield the id of a new run, and delete the run afterwards."""
    response = send_request(server, "POST", f"/api/runs{query}", document)
    run_id = response.partition(b'"id":"')[2].partition(b'"')[0].decode()  # parsing all of it takes seconds
    try:
        yield run_id
    finally:
        send_request(server, "DELETE", f"/api/runs/{run_id}")


def exercise_run(build_document: Callable[[], Any], server: Server, subpaths: tuple[str, ...] = ()) -> None:
    """Create a run, watch it, step it, rewind it, and get its timeline and each of `subpaths`."""
    with create_run(server, build_document()) as run_id:
        with server.subscribe(run_id, ping_interval=None) as subscriber:
            subscriber.execute("step", by="batch")
            subscriber.execute("seek", epoch=0)
        for subpath in ("timeline", *subpaths):
            send_request(server, "GET", f"/api/runs/{run_id}/{subpath}")


def edit_run(build_spec: Callable[[], Any], changes: dict[str, Any], server: Server) -> None:
    spec = build_spec()
    with create_run(server, spec) as run_id, server.subscribe(run_id, ping_interval=None) as subscriber:
        subscriber.execute("step", by="batch")
        subscriber.send_text(encode_json({"type": "edit", "spec": spec | changes}))
        subscriber.execute("pause")
        if subscriber.errors:
            raise RuntimeError(f"The edit is not legal: {subscriber.errors}")
        send_request(server, "PUT", f"/api/runs/{run_id}/spec", spec)


def submit_timeline(server: Server) -> None:
    timeline = build_timeline(DEEP_NETWORK, [{"batch_size": 2}, {"batch_size": 3}], 500)
    lessons = json.loads(send_request(server, "GET", "/api/lessons"))
    details = (json.loads(send_request(server, "GET", f"/api/lessons/{entry['id']}")) for entry in lessons)
    lesson_id = next(lesson["id"] for lesson in details if lesson["challenge"]["submit"] == "run")
    with create_run(server, timeline) as run_id:
        send_request(server, "POST", f"/api/lessons/{lesson_id}/submissions", {"run": run_id})


def upload_table(content: bytes, server: Server, should_train: bool = True) -> None:
    upload_id = (
        server.api.post("/api/datasets", content=content, timeout=None).raise_for_status().json()["id"]
    )
    if should_train:
        data = {"name": "upload", "id": upload_id, "target": "column 2"}
        send_request(server, "POST", "/api/datasets/selection", data)
        exercise_run(lambda: NETWORK | {"data": data, "layers": []}, server, ("export/data",))
    send_request(server, "DELETE", f"/api/datasets/{upload_id}")


def predict(spec: dict[str, Any], x: list[Any], server: Server) -> None:
    with create_run(server, spec) as run_id:
        send_request(server, "POST", f"/api/runs/{run_id}/predict", {"x": x})


def save_experiment(server: Server) -> None:
    experiment = {"name": "Large", "setup": build_inline_spec(128 * MB, 1 / 3)}
    path = (
        f"/api/experiments/{json.loads(send_request(server, 'POST', '/api/experiments', experiment))['id']}"
    )
    send_request(server, "GET", path)
    send_request(server, "DELETE", path)


def export_long_history(server: Server) -> None:
    with create_run(server, build_comparison(NETWORK, layers=[], batch_size=250), "?epochs=1000") as run_id:
        send_request(server, "GET", f"/api/runs/{run_id}/export/csv")


def get_generated_pages(server: Server) -> None:
    for path in (
        "/openapi.json",
        "/api/catalog",
        "/api/catalog/labs",
        "/lessons",
        "/api/architectures/googlenet",
    ):
        send_request(server, "GET", path)


def run_concurrently(send: Callable[[Server], None], count: int, server: Server) -> None:
    with ThreadPoolExecutor(count) as executor:
        list(executor.map(send, [server] * count))


_SLOW_STEP_NETWORK = NETWORK | {
    "layers": [{"units": 1000}] * 2,
    "batch_size": 10_000,
    "data": {"size": 20_000},
}
_DRAWING = {"name": "drawn_points", "points": [[0.5, 1.5, 1], [1.5, 0.5, 0]] * 1000}
_THOUSAND_CLASSES = NETWORK | {"data": {"name": "inline", "x": [[0], [1]], "y": [0, 999]}}
_SWEEP_EDITS = [{"runs": build_comparison(NETWORK, batch_size=size)["runs"]} for size in (2, 3)]

REQUESTS: dict[str, Callable[[Server], None]] = {
    "generated pages, first use": get_generated_pages,
    "timeline, 200 layers, 2,000 edits": partial(
        exercise_run, lambda: build_timeline(DEEP_NETWORK, [{"batch_size": 2}, {"batch_size": 3}], 2000)
    ),
    "timeline, 64 runs, 300 edits": partial(
        exercise_run, lambda: build_timeline(build_comparison(NETWORK), _SWEEP_EDITS, 300)
    ),
    "timeline, 64 MB": partial(
        exercise_run,
        lambda: build_timeline(
            build_inline_spec(16 * MB, 1 / 3), [{"data": build_inline_data(16 * MB, 1 / 3)}], 3
        ),
    ),
    "timeline, graded": submit_timeline,
    "inline data, 16 MB": partial(
        exercise_run, lambda: build_inline_spec(16 * MB), subpaths=("export/pytorch",)
    ),
    "inline data, edited": partial(edit_run, lambda: build_inline_spec(16 * MB, 1 / 3), {"batch_size": 7}),
    "inline data, selection": partial(
        post_json, "/api/datasets/selection", lambda: build_inline_data(16 * MB)
    ),
    "4 million parameters": partial(
        exercise_run, lambda: WIDE_NETWORK, subpaths=("weights", "export/safetensors")
    ),
    "three runs with the slowest step": partial(
        run_concurrently, partial(exercise_run, lambda: _SLOW_STEP_NETWORK), 3
    ),
    "comparison, 12,000 objects": partial(
        edit_run, lambda: build_comparison(NETWORK, layers=[{"units": 2}] * 180), {"target": {"epoch": 9}}
    ),
    "comparison, 64 drawings": partial(
        edit_run, lambda: build_comparison(NETWORK, data=_DRAWING), {"target": {"epoch": 9}}
    ),
    "comparison, slowest scoring": partial(exercise_run, lambda: build_comparison(CNN, 16)),
    "comparison, history export": export_long_history,
    "two uploads of 128 MB": lambda server: run_concurrently(
        partial(upload_table, create_csv(100_000, 100, "0.123456789"), should_train=False), 2, server
    ),
    "table, 1 million rows": lambda server: upload_table(create_csv(10**6, 10, "1."), server),
    "table, 1,000 columns": lambda server: upload_table(create_csv(10_000, 1000, "1."), server),
    "predict, 16 MB of inputs": lambda server: predict(NETWORK, [[1, 2]] * (16 * MB // 6 - 10), server),
    "predict, 4 million outputs": partial(predict, _THOUSAND_CLASSES, [[0]] * 4000),
    "experiment, 128 MB": save_experiment,
    "convolution, 256 × 256, 8 filters": partial(
        post_json,
        "/api/convolve",
        lambda: {"input": [[[0.1] * 256] * 256], "kernel": [[[[0.3] * 15] * 15]] * 8, "stride": 3},
    ),
    "layer shapes, 10,000 layers": partial(
        post_json,
        "/api/shapes",
        lambda: {"data": {"name": "mnist"}, "layers": [{"type": "residual", "layers": [TANH] * 50}] * 200},
    ),
    "Hopfield capacity, four at once": partial(
        run_concurrently, partial(post_json, "/api/capacity", lambda: {"units": 500, "per_unit": 0.5}), 4
    ),
    "TensorFlow Playground link, 10,000 characters": partial(
        post_json,
        "/api/imports/playground",
        lambda: {"url": "https://playground.tensorflow.org/#networkShape=8,8,8" + "&a=1" * 2400},
    ),
}
