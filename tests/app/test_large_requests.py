"""A request that a worker parses gives the same result as one that the web process parses."""

import asyncio
import gc
import json
import tracemalloc

import pytest

from glassnet.app.browser.host import InlinePool
from glassnet.app.runs.timeline import SerializedTimeline, Timeline
from glassnet.app.workers.chunked_pickle import dump_chunks, load_chunks
from glassnet.app.workers.document_parser import MAX_MODEL_COUNT, estimate_parse_seconds, run_parser
from glassnet.app.workers.scheduler import Account, Scheduler
from tests.helpers.api_client import (
    SMALL_SPEC,
    create_inline_data,
    expect_json,
    get_validation_error,
)

PADDING = " " * 100_000  # makes any document large
XOR = create_inline_data([[0, 0], [0, 1], [1, 0], [1, 1.5]], [0, 1, 1, 0])


def post_text(server, path, text):
    response = server.api.post(path, content=text, headers={"Content-Type": "application/json"})
    body = response.json()
    return response.status_code, (body | {"id": None} if isinstance(body, dict) else body)


@pytest.mark.parametrize(
    "path, document, expected_status",
    [
        ("/api/runs", SMALL_SPEC | {"data": XOR}, 201),
        (
            "/api/runs",
            {"spec": SMALL_SPEC, "edits": [{"step": 2, "changes": {"batch_size": 3}}], "step": 9},
            201,
        ),
        ("/api/runs", SMALL_SPEC | {"batch_size": 0, "colour": 1}, 422),
        ("/api/runs", SMALL_SPEC | {"data": XOR | {"x": [[0], [1, 2]]}}, 422),
        ("/api/runs", SMALL_SPEC | {"data": {"name": "upload", "id": "unknown"}}, 422),
        ("/api/runs", '{"kind": "network",', 422),
        ("/api/datasets/selection", XOR, 200),
        ("/api/shapes", {"data": {"name": "digits"}, "layers": [{"type": "conv"}]}, 200),
        ("/api/backprop", {"preset": "mazur"}, 200),
        ("/api/convolve", {"input": [1, 2, 4], "kernel": [-1, 1]}, 200),
        ("/api/convolve", {"input": [0] * 300, "kernel": [1]}, 422),
        (
            "/api/towers",
            {"kind": "network", "data": {"name": "sine"}, "layers": [{"units": 4}, {"type": "sigmoid"}]},
            200,
        ),
        ("/api/experiments", {"name": "NaN", "setup": {"x": float("nan")}}, 422),
    ],
)
def test_padded_body_gets_the_same_response(server, path, document, expected_status):
    text = document if isinstance(document, str) else json.dumps(document)
    status, body = post_text(server, path, text)
    assert status == expected_status, body
    assert post_text(server, path, PADDING + text) == (status, body)


def test_large_body_can_name_an_upload(server):
    upload_id = expect_json(server.api.post("/api/datasets", content="a,b\n1,0\n2,1\n3,0\n4,1\n"), 201)["id"]
    spec = SMALL_SPEC | {"data": {"name": "upload", "id": upload_id, "target": "b"}}
    edits = [{"step": step, "changes": {"batch_size": 1 + step % 2}} for step in range(1, 40)]
    status, body = post_text(
        server, "/api/runs", PADDING + json.dumps({"spec": spec, "edits": edits, "step": 40})
    )
    assert (status, body["step"], body["spec"]["data"]["id"]) == (201, 40, upload_id)
    server.api.delete(f"/api/datasets/{upload_id}")


@pytest.mark.parametrize("text, expected_call_count", [("{}", 0), (PADDING, 3)], ids=["small", "large"])
def test_parser_gets_only_the_tables_that_the_caller_may_read(text, expected_call_count):
    calls = []

    class RecordingPool(InlinePool):
        async def run(self, function, *arguments):
            calls.append(function)
            return await super().run(function, *arguments)

    def parse(find_table):
        return [find_table("own"), find_table("foreign")]

    scheduler, find_table = Scheduler(RecordingPool(), None), {"own": "table"}.get
    tables = asyncio.run(
        run_parser(scheduler, Account("room"), parse, find_table, estimate_parse_seconds(text))
    )
    assert (tables, len(calls)) == (["table", None], expected_call_count)


def test_large_socket_messages_keep_their_order_and_report_errors(new_run):
    run = new_run(epochs=1)
    with run.subscribe() as subscriber:
        for batch_size in 0, 7:
            subscriber.send_text(
                PADDING + json.dumps({"type": "edit", "spec": SMALL_SPEC | {"batch_size": batch_size}})
            )
        subscriber.execute("step", by="batch")
    [error] = subscriber.errors
    assert "batch_size" in error
    assert run.get("/timeline")["edits"] == [{"step": 5, "changes": {"batch_size": 7}}]


def test_timeline_with_large_edits_replays_and_reaches_the_socket_unchanged(new_run):
    def create_data(offset):
        return create_inline_data([[offset + k / 7, k] for k in range(2000)], [0, 1] * 1000)

    run = new_run(data=create_data(0))
    for offset in 1, 2:
        run.train(steps=3)
        run.edit(data=create_data(offset))
    run.train(steps=3)
    timeline, copy = run.get("/timeline"), run.replay()
    assert timeline["edits"][1]["changes"]["data"]["x"] == create_data(2)["x"]
    assert copy.get_weights() == run.get_weights()
    with copy.subscribe() as subscriber:
        assert subscriber.receive_frame().metadata["setup"]["timeline"]["edits"] == timeline["edits"]
    assert copy.seek(0.02)["spec"]["data"]["x"] == create_data(1)["x"]


def test_weights_that_a_browser_respells_do_not_restart_the_run(new_run):
    run = new_run(epochs=1, layers=[], weights={"0.bias": [1.0]})
    assert run.edit(weights={"0.bias": [1]}, batch_size=3)["epoch"] == 1
    assert run.get("/timeline")["edits"][0]["changes"] == {"batch_size": 3}


def test_comparison_with_too_many_objects_is_rejected(server):
    member = SMALL_SPEC | {"layers": [{"type": "tanh"}] * 200}
    detail = get_validation_error(server, "/api/runs", {"kind": "comparison", "runs": [member] * 64})
    assert f"at most {MAX_MODEL_COUNT} objects" in detail


@pytest.mark.parametrize(
    "spec, changes, edit_count",
    [
        (SMALL_SPEC | {"layers": [{"units": 2}] * 200}, {"batch_size": 2}, 100),
        ({"kind": "comparison", "runs": [SMALL_SPEC] * 16}, {"runs": [SMALL_SPEC] * 16}, 30),
        (SMALL_SPEC | {"data": create_inline_data([[0, 1]] * 20_000, [0] * 20_000)}, {"batch_size": 2}, 1),
    ],
    ids=["layers", "comparison", "inline data"],
)
def test_memory_charged_for_a_timeline_covers_its_real_memory(spec, changes, edit_count):
    text = json.dumps({"spec": spec, "edits": [{"step": k, "changes": changes} for k in range(edit_count)]})

    def build_timeline():
        return Timeline.from_serialized(SerializedTimeline(**json.loads(text)))

    build_timeline()  # builds the schemas
    gc.collect()
    tracemalloc.start()
    try:
        timeline = build_timeline()
        gc.collect()
        real_bytes, _peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert real_bytes <= timeline.memory_bytes <= 5 * real_bytes


def test_chunked_pickle_round_trips_without_copying_large_bytes():
    value = {"large": bytes(range(256)) * 4000, "small": list(range(50_000))}
    chunks = dump_chunks(value)
    assert any(chunk is value["large"] for chunk in chunks)
    data = b"".join(chunks)
    assert load_chunks(data[offset : offset + 9999] for offset in range(0, len(data), 9999)) == value
