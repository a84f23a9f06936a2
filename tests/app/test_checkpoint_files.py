"""A run moves between the engines by its checkpoint file, which the server treats as untrusted input."""

import json
import pickle
import random

import numpy as np
import pytest

from glassnet.app.labs import LABS
from glassnet.app.runs.checkpoint_file import decode_checkpoint_file
from glassnet.app.runs.tensor_file import decode_tensors, encode_tensors
from glassnet.app.settings import MAX_MESSAGE_BYTES
from glassnet.core.errors import InputError
from tests.helpers.api_client import DIVERGING_CHANGES, SMALL_SPEC, RemoteRun, expect_json
from tests.helpers.browser_host import HostedRun

SGD = {"type": "sgd", "learning_rate": 0.1}
EARLY_STOPPING = {"data": SMALL_SPEC["data"] | {"validation_share": 0.2}, "target": {"patience": 50}}
IMAGE_LAB_PATHS = "/images", "/autoencoders", "/autoencoders/pretraining"
SPECS = {
    "network": SMALL_SPEC,
    "early stopping": SMALL_SPEC | EARLY_STOPPING,
    "diverging": SMALL_SPEC | DIVERGING_CHANGES,
    "large": SMALL_SPEC | {"layers": [{"type": "dense", "units": 400}] * 2},
    "table": {"kind": "network", "data": {"name": "penguins"}},
    "comparison": {"kind": "comparison", "runs": [SMALL_SPEC, SMALL_SPEC | {"optimizer": SGD}]},
    "race": {"kind": "comparison", "runs": [{"kind": "surface"}, {"kind": "surface", "optimizer": SGD}]},
    **{lab.path: {"kind": lab.kind, **lab.default_spec} for lab in LABS if lab.kind},
}


def download_checkpoint(run):
    return run.server.api.get(f"{run.path}/checkpoint").raise_for_status().content


def upload_checkpoint(run, data, mode="replace"):
    return run.server.api.put(f"{run.path}/checkpoint", content=data, params={"mode": mode})


def describe_run(run):
    report = run.get()
    del report["id"]
    return report, run.get_weights(), run.server.api.get(f"{run.path}/export/csv").text


@pytest.mark.parametrize("name", SPECS)
def test_run_that_visits_the_browser_engine_equals_one_that_stays_on_the_server(server, name):
    moved, reference = (RemoteRun(server, SPECS[name]) for _ in range(2))
    with moved.subscribe() as subscriber:
        subscriber.receive_frame()
    is_supported = name not in ("large", *IMAGE_LAB_PATHS)
    assert (subscriber.setup["engine_speeds"]["browser"] is not None) == is_supported
    if not is_supported:
        assert (
            "not available in the browser"
            in expect_json(server.api.get(f"{moved.path}/checkpoint"), 422)["detail"]
        )
        return
    moved.train(steps=3)
    hosted_run = HostedRun(download_checkpoint(moved))
    hosted_run.train_to_epoch(6)
    upload_checkpoint(moved, hosted_run.close()).raise_for_status()
    reference.train(steps=moved.get()["step"])
    for run in moved, reference:
        run.train(epochs=2)
    assert describe_run(moved) == describe_run(reference)


def test_edits_and_rewinding_survive_both_moves(new_run):
    moved, reference = new_run(epochs=40), new_run(epochs=40)
    spec = moved.edit(optimizer=SGD)["spec"]
    hosted_run = HostedRun(download_checkpoint(moved))
    hosted_run.train_to_epoch(50)
    hosted_run.execute("edit", spec=spec | {"batch_size": 7})
    hosted_run.train_to_epoch(60)
    hosted_run.execute("seek", epoch=45)
    upload_checkpoint(moved, hosted_run.close()).raise_for_status()

    for changes in {"optimizer": SGD}, {"batch_size": 7}:
        reference.edit(**changes)
        reference.train(epochs=10)
    reference.seek(45)
    assert describe_run(moved) == describe_run(reference)
    for epoch in 60, 13:
        assert moved.seek(epoch)["metrics"] == reference.seek(epoch)["metrics"]


@pytest.mark.parametrize("data", [{"name": "mnist"}, {"name": "upload", "id": "0123456789abcdef"}])
def test_browser_engine_disconnects_instead_of_acknowledging_an_edit_that_needs_the_server(new_run, data):
    hosted_run = HostedRun(download_checkpoint(new_run(epochs=2)))
    assert hosted_run.execute("edit", spec={"kind": "network", "data": data}) is None
    assert hosted_run.errors == []
    assert decode_checkpoint_file(hosted_run.close()).current.clock.epoch == 2


def test_browser_engine_reports_an_invalid_edit_and_obeys_the_teachers_pause(new_run):
    hosted_run = HostedRun(download_checkpoint(new_run()))
    hosted_run.execute("edit", spec=SMALL_SPEC | {"batch_size": 0})
    hosted_run.set_paused(True)
    assert hosted_run.execute("step").run["epoch"] == 0
    hosted_run.set_paused(False)
    assert hosted_run.execute("step").run["epoch"] == 1
    assert "batch_size" in hosted_run.errors[0] and "paused the class" in hosted_run.errors[1]
    hosted_run.close()


def test_fast_forward_continues_from_the_files_state_and_replays_only_the_rest(new_run):
    original = new_run(epochs=5)
    arrays, metadata = decode_tensors(download_checkpoint(original))
    original.edit(optimizer=SGD)
    original.train(epochs=5)
    results = []
    for scale in 1, 0.5:
        replayed = original.replay()
        data = encode_tensors(arrays | {"0/theta": arrays["0/theta"] * scale}, metadata)
        upload_checkpoint(replayed, data, "fast_forward").raise_for_status()
        with replayed.subscribe() as subscriber:
            subscriber.wait_for_frame(lambda frame: "progress" not in frame.run)
        assert replayed.get("/timeline") == original.get("/timeline")
        results.append(describe_run(replayed) == describe_run(original))
    assert results == [True, False]


@pytest.mark.parametrize("other_run_options", [{"epochs": 2}, {"epochs": 9, "seed": 1}])
def test_fast_forward_refuses_a_state_that_is_not_on_the_timeline(new_run, other_run_options):
    response = upload_checkpoint(
        new_run(**other_run_options), download_checkpoint(new_run(epochs=5)), "fast_forward"
    )
    assert "not a state on this run's timeline" in expect_json(response, 422)["detail"]


def set_header(**changes):
    return lambda arrays, header, timeline: header.update(changes)


def set_state(index=0, **changes):
    return lambda arrays, header, timeline: header["states"][index].update(changes)


def set_array(name, transform):
    return lambda arrays, header, timeline: arrays.update({name: transform(arrays[name])})


def set_spec(**changes):
    return lambda arrays, header, timeline: timeline["spec"].update(changes)


CORRUPTIONS = {
    "weights of another shape": set_array("0/theta", lambda array: array[:-1]),
    "weights of another dtype": set_array("0/theta", np.float64),
    "earlier weights of another shape": set_array("1/theta", lambda array: array[None]),
    "optimizer state of another dtype": set_array("0/Adam.m", np.float64),
    "history with another width": set_array("history", lambda array: array[:, 1:]),
    "history out of order": set_array("history", lambda array: array[::-1]),
    "empty history": set_array("history", lambda array: array[:0]),
    "missing weights": set_state(array_names=["Adam.m"]),
    "missing loss": set_state(metrics={}),
    "unknown metric": set_state(metrics={"train_loss": 1, "grade": 1}),
    "inconsistent clock": set_state(clock=[10, 900, 0]),
    "no initial state": set_state(1, clock=[5, 1, 0]),
    "unknown segment": set_header(segment_index=1),
    "state past the end": set_header(end_step=3),
    "later format": set_header(version=2),
    "another network": set_spec(layers=[]),
    "image dataset": set_spec(data={"name": "mnist"}),
    "upload": set_spec(data={"name": "upload", "id": "0123456789abcdef"}),
}


def corrupt_checkpoint(data, corruption):
    arrays, metadata = decode_tensors(data)
    header, timeline = json.loads(metadata["run"]), json.loads(metadata["timeline"])
    corruption(arrays, header, timeline)
    return encode_tensors(arrays, {"run": json.dumps(header), "timeline": json.dumps(timeline)})


def test_malformed_checkpoint_is_refused_and_changes_nothing(new_run):
    run = new_run(epochs=2)
    valid_data, expected = download_checkpoint(run), describe_run(run)
    files = {name: corrupt_checkpoint(valid_data, corruption) for name, corruption in CORRUPTIONS.items()}
    files |= {"empty": b"", "truncated": valid_data[:-1], "pickle": pickle.dumps({"theta": 1})}
    responses = {name: upload_checkpoint(run, data) for name, data in files.items()}
    assert {name: response.status_code for name, response in responses.items()} == dict.fromkeys(files, 422)
    assert upload_checkpoint(run, bytes(MAX_MESSAGE_BYTES + 1)).status_code == 413
    assert describe_run(run) == expected
    assert upload_checkpoint(run, corrupt_checkpoint(valid_data, set_header())).status_code == 204


def test_randomly_damaged_checkpoint_is_decoded_or_raises_input_error(server):
    valid_data = download_checkpoint(RemoteRun(server, SPECS["comparison"], epochs=2))
    header_end, generator, refused_count = int.from_bytes(valid_data[:8], "little"), random.Random(0), 0
    for _ in range(300):
        data = bytearray(valid_data)
        data[generator.randrange(header_end)] = generator.choice(b'019-e."[{,')
        try:
            decode_checkpoint_file(bytes(data))
        except InputError:
            refused_count += 1
    assert refused_count > 250
